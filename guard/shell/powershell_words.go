package shell

import (
	"cmp"
	"path/filepath"
	"strings"
	"unicode"
)

// A psWord is one word of a PowerShell command, with its variables filled in. A list such as a,b has several values.
type psWord struct {
	values []string
	// source is the word as it was written.
	source string
}

func (w psWord) text() string { return first(w.values) }

// A psReader reads PowerShell, and follows each command as it comes to its end.
type psReader struct {
	*scope
	rest string
}

// psSeparators end a word.
const psSeparators = " \t\r\n;|&<>(){},"

func (r *psReader) take(prefix string) (found bool) {
	r.rest, found = strings.CutPrefix(r.rest, prefix)
	return found
}

func (r *psReader) takeUntil(end string) (text string) {
	text, r.rest, _ = strings.Cut(r.rest, end)
	return text
}

func (r *psReader) takeByte() string {
	next := r.rest[:min(1, len(r.rest))]
	r.rest = r.rest[len(next):]
	return next
}

// block follows commands up to a closing bracket, and returns what the last one gives.
func (r *psReader) block() (out []string) {
	r.depth++
	if r.depth > 4*maxDepth {
		r.rest = ""
	}
	defer func() { r.depth-- }()
	var words []psWord
	var piped []string
	finish := func() {
		if len(words) > 0 {
			out = r.psStatement(words, piped)
		}
		words, piped = nil, nil
	}
	for r.rest != "" && !r.take(")") && !r.take("}") && r.out.steps < maxSteps {
		switch {
		case r.take(" "), r.take("\t"), r.take("\r"), r.take("`\n"), r.take("`\r\n"):
		case r.take("<#"):
			r.takeUntil("#>")
		case r.take("#"):
			r.takeUntil("\n")
			finish()
		case r.take("\n"):
			if len(words) > 0 {
				finish()
			}
		case r.take("&&"), r.take("||"), r.take(";"), r.take("&"):
			finish()
		case r.take("|"):
			finish()
			piped = out
			r.vars["_"] = cmp.Or(first(out), unknown)
		case r.take("{"):
			finish()
			r.block()
		case r.take(">&"):
			r.takeByte()
		case r.take(">>"), r.take(">"):
			n := len(words) - 1
			if n > 0 && len(words[n].source) == 1 && strings.ContainsAny(words[n].source, "123456*") {
				words = words[:n]
			}
			r.rest = strings.TrimLeft(r.rest, " \t")
			r.write(r.psPaths(r.word().values)...)
		case r.take("="):
			words = append(words, psWord{[]string{"="}, "="})
		case r.take("<"), r.take(","):
		default:
			words = append(words, r.word())
		}
	}
	finish()
	return out
}

func (r *psReader) word() (w psWord) {
	start := r.rest
	for r.out.steps++; ; {
		w.values = append(w.values, r.item()...)
		next, isList := strings.CutPrefix(strings.TrimLeft(r.rest, " \t"), ",")
		if !isList {
			w.source = start[:len(start)-len(r.rest)]
			return w
		}
		r.rest = strings.TrimLeft(next, " \t\r\n")
	}
}

func (r *psReader) item() []string {
	if r.take("(") || r.take("@(") {
		values := r.block()
		if len(values) == 0 {
			return []string{unknown}
		}
		return values
	}
	for _, quote := range []string{"'", `"`} {
		if r.take("@" + quote) {
			return []string{r.takeUntil("\n" + quote + "@")}
		}
	}
	var text strings.Builder
	isVariable := strings.HasPrefix(r.rest, "$")
	for r.rest != "" && !strings.Contains(psSeparators, r.rest[:1]) && (!isVariable || r.rest[0] != '=') {
		switch {
		case r.take("'"):
			text.WriteString(r.takeUntil("'"))
		case r.take(`"`):
			for r.rest != "" && !r.take(`"`) {
				text.WriteString(r.piece())
			}
		default:
			text.WriteString(r.piece())
		}
	}
	return []string{text.String()}
}

// piece reads one character, escape or variable.
func (r *psReader) piece() string {
	switch {
	case r.take("`"):
		return r.takeByte()
	case r.take("$("):
		return cmp.Or(first(r.block()), unknown)
	case r.take("${"):
		return r.psVariable(r.takeUntil("}"))
	case r.take("$"):
		after := strings.TrimLeftFunc(r.rest, func(c rune) bool {
			return unicode.IsLetter(c) || unicode.IsDigit(c) || c == '_' || c == ':'
		})
		name := r.rest[:len(r.rest)-len(after)]
		r.rest = after
		if name == "_" {
			r.take(".FullName")
		}
		return r.psVariable(name)
	}
	return r.takeByte()
}

func (s *scope) psVariable(name string) string {
	name = strings.ToLower(name)
	value := s.vars[name]
	if variable, isEnv := strings.CutPrefix(name, "env:"); isEnv {
		value, _ = s.lookup(strings.ToUpper(variable))
	}
	switch name {
	case "home", "env:userprofile":
		value = cmp.Or(value, s.out.getenv("USERPROFILE"), s.out.getenv("HOME"))
	case "pwd":
		value = s.dir
	}
	return cmp.Or(value, unknown)
}

// psPaths resolves ~, backslashes and wildcards, as cmdlets do on every system.
func (s *scope) psPaths(values []string) []string {
	var paths []string
	for _, value := range values {
		value = strings.ReplaceAll(value, `\`, "/")
		if value == "~" || strings.HasPrefix(value, "~/") {
			value = s.psVariable("home") + value[1:]
		}
		var matches []string
		if strings.ContainsAny(value, "*?") && s.out.dirReads < maxDirReads {
			s.out.dirReads += maxDirReads / 20
			matches, _ = filepath.Glob(s.abs(value))
		}
		if len(matches) == 0 {
			matches = []string{value}
		}
		paths = append(paths, matches...)
	}
	return paths
}
