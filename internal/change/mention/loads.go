package mention

import (
	"cmp"
	"strings"

	"curator/internal/text"
)

// Load is a skill's name where a text tells the agent to load it, and the file in it to read, or "".
type Load struct{ Name, File string }

var (
	loadCall = text.Pattern(`(skill_view\(\s*(?:name\s*=\s*)?)(["']?)([\w./:-]+)["']?` +
		`(?:\s*,\s*(?:file_path\s*=\s*)?["']([^"']+)["'])?\s*\)`)
	loadName     = text.Pattern("([`*\"]*)(\\w[\\w-]*)([`*\"]*)(?: \\((references/[^)\\s]+\\.md)\\))?")
	skillBefore  = text.Pattern(`(?i)(?:(?:^|[\s(*])skill(?:s?:)?\**\s|技能\**[:：]\** ?)$`)
	skillAfter   = text.Pattern(`(?i)^ (?:skill\b|技能)`)
	verbBefore   = text.Pattern(`(?i)(?:\b(?:load|see|see also):? |(?:加载|参见) ?)$`)
	itemStart    = text.Pattern(`^\s*(?:[-*+] |\| *)$`)
	listOfSkills = text.Pattern(`(?i)^#+ .*(?:skills|related|see also|技能)`)
)

// RenameLoads gives each load in Markdown to rename, and writes the answer in its place if that differs.
// A call is skill_view(…). In prose a name counts only beside a word such as "skill" or "load", or at the start
// of an entry under a heading such as "Related skills", since many skills are named after a program.
func RenameLoads(s string, rename func(load Load, isCall bool) Load) string {
	var out strings.Builder
	inFence, inList := false, false
	for line := range strings.Lines(s) {
		if trimmed := strings.TrimSpace(line); strings.HasPrefix(trimmed, "```") || strings.HasPrefix(trimmed, "~~~") {
			inFence = !inFence
		}
		isHeading := !inFence && strings.HasPrefix(line, "#")
		if isHeading {
			inList = listOfSkills().MatchString(line)
		}
		if !inFence && !isHeading && (inList || mayLoad(line)) {
			line = renameInProse(line, inList, rename)
		}
		if strings.Contains(line, "skill_view(") {
			line = loadCall().ReplaceAllStringFunc(line, func(call string) string { return renameCall(call, rename) })
		}
		out.WriteString(line)
	}
	return out.String()
}

func mayLoad(line string) bool {
	line = strings.ToLower(line)
	for _, word := range []string{"skill", "load", "see", "技能", "加载", "参见"} {
		if strings.Contains(line, word) {
			return true
		}
	}
	return false
}

func renameCall(call string, rename func(Load, bool) Load) string {
	parts := loadCall().FindStringSubmatch(call)
	opening, quote, was := parts[1], parts[2], Load{parts[3], parts[4]}
	is := rename(was, true)
	switch {
	case is == was:
		return call
	case is.File == "":
		return opening + quote + is.Name + quote + ")"
	}
	fileQuote := cmp.Or(quote, `"`)
	return opening + quote + is.Name + quote + ", file_path=" + fileQuote + is.File + fileQuote + ")"
}

func renameInProse(line string, inList bool, rename func(Load, bool) Load) string {
	var out strings.Builder
	done := 0
	for _, at := range loadName().FindAllStringSubmatchIndex(line, -1) {
		// The words around a name are all that counts, and a line may be long.
		before, after := line[max(at[0]-24, 0):at[0]], line[at[1]:min(at[1]+12, len(line))]
		opening, closing, was := line[at[2]:at[3]], line[at[6]:at[7]], Load{Name: line[at[4]:at[5]]}
		if at[8] >= 0 {
			was.File = line[at[8]:at[9]]
		}
		isMarked := opening != "" && len(opening) == len(closing)
		isBare := opening+closing == "" && strings.Contains(was.Name, "-") && isWordAlone(before, after)
		if !isMarked && !isBare {
			continue
		}
		isLoad := skillBefore().MatchString(before) || skillAfter().MatchString(after) ||
			isMarked && verbBefore().MatchString(before) || inList && itemStart().MatchString(before)
		if !isLoad || strings.Count(line[:at[0]], "`")%2 == 1 {
			continue
		}
		is := rename(was, false)
		if is == was {
			continue
		}
		out.WriteString(line[done:at[0]] + cmp.Or(opening, "`") + is.Name + cmp.Or(closing, "`"))
		if is.File != "" {
			out.WriteString(" (" + is.File + ")")
		}
		done = at[1]
	}
	return out.String() + line[done:]
}

// isWordAlone reports whether what stands between two texts is no part of a path or a file's name.
func isWordAlone(before, after string) bool {
	after = strings.TrimPrefix(after, ".")
	return (before == "" || !isPathChar(rune(before[len(before)-1]))) && (after == "" || !isPathChar(rune(after[0])))
}
