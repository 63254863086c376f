package main

import "strings"

// libraryFlags are the flags that chose this library.
func (a *app) libraryFlags() (flags []string) {
	if a.profile != "" {
		flags = append(flags, "-p", a.profile)
	}
	if a.dir != "" {
		flags = append(flags, "--dir", a.dir)
	}
	return flags
}

// forThisLibrary adds the flags that chose this library to each command that a hint offers. The packages that write
// hints know nothing of flags. They offer a command after a colon, or after ", or", and end it with the clause.
func (a *app) forThisLibrary(hint string) string {
	flags := strings.TrimPrefix(a.command(), "curator")
	if strings.TrimSpace(flags) == "" {
		return hint
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(hint, "curator ")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		out.WriteString("curator ")
		hint = after
		if !strings.HasSuffix(before, ": ") && !strings.HasSuffix(before, ", or ") {
			continue
		}
		command := after[:commandEnd(after)]
		out.WriteString(command)
		if !strings.Contains(command, " --dir ") && !strings.Contains(command, " -p ") && !strings.HasSuffix(command, "--help") {
			out.WriteString(flags)
		}
		hint = after[len(command):]
	}
}

// commandEnd returns where the clause that s starts with ends, outside the quotes of [text.ShellWord].
func commandEnd(s string) int {
	isQuoted := false
	for i := 0; i < len(s); i++ {
		switch rest := s[i:]; {
		case s[i] == '\'':
			isQuoted = !isQuoted
		case isQuoted:
		case s[i] == '\\':
			i++
		case strings.ContainsRune(";)\n", rune(s[i])), strings.HasPrefix(rest, ", "), strings.HasPrefix(rest, " ("), strings.HasPrefix(rest, " -- "):
			return i
		}
	}
	return len(s)
}
