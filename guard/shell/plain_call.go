package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var interpreters = strings.Fields("sh bash zsh dash ksh eval source . python node perl ruby php")

// call spells one command. A file that an earlier command wrote is replaced by that command.
func (p *Simplifier) call(words []*syntax.Word) string {
	var argv []string
	for _, word := range words {
		argv = append(argv, p.scope.literal(word))
	}
	if len(argv) == 0 {
		return ""
	}
	argv = unwrapped(argv)
	if source, ok := p.written[path.Base(argv[0])]; ok && strings.Contains(argv[0], "/") {
		return source + " | sh"
	}
	if !strings.ContainsAny(argv[0], " $") {
		argv[0] = path.Base(argv[0])
	}
	if source := p.interpreted(argv); source != "" {
		return source + " | sh"
	}
	if argv[0] == "cd" {
		p.dir = append(argv, "~")[1]
	}
	for i := 1; i < len(argv); i++ {
		argv[i] = p.argument(argv[0], argv[i-1], argv[i])
	}
	plain := strings.Join(argv, " ")
	for _, file := range outputs(argv) {
		p.written[path.Base(file.Path)] = plain
	}
	return plain
}

// unwrapped takes off wrappers, and the prompt of a pasted session.
func unwrapped(argv []string) []string {
	if argv[0] == "$" && len(argv) > 1 {
		argv = argv[1:]
	}
	for {
		inner, _, _ := placeholderScope().unwrap(program(argv[0]), argv[1:])
		if len(inner) == 0 {
			return argv
		}
		argv = inner
	}
}

// interpreted returns the command whose output an interpreter is told to run, or "".
func (p *Simplifier) interpreted(argv []string) string {
	if !slices.Contains(interpreters, program(argv[0])) {
		return ""
	}
	script := first(parseLeading(argv[1:], "").operands)
	if source, ok := substituted(script); ok || script == "" {
		return source
	}
	return p.written[path.Base(script)]
}

func substituted(word string) (string, bool) {
	inner, ok := strings.CutPrefix(word, "$(")
	return strings.TrimSuffix(inner, ")"), ok
}

// argument spells out the folder that rm empties, and what an upload holds.
func (p *Simplifier) argument(name, previous, arg string) string {
	if name == "rm" && p.dir != "" && slices.Contains([]string{"*", "./*", "."}, arg) {
		return strings.TrimSuffix(p.dir, "/") + "/*"
	}
	field, file, attached := strings.Cut(arg, "@")
	switch {
	case name == "curl" && attached:
	case name == "scp" || previous == "-T":
		field, file = "", arg
	default:
		return arg
	}
	if source, ok := p.written[path.Base(file)]; ok && len(source) < maxPlainValue {
		return field + "$(" + source + ")"
	}
	return arg
}

// outputs returns the files that a download or an archiver leaves.
func outputs(argv []string) []Effect {
	if !slices.Contains([]string{"curl", "wget", "tar", "zip"}, argv[0]) {
		return nil
	}
	s := placeholderScope()
	s.writer(argv[0], argv[1:], stream{})
	return s.out.Effects
}
