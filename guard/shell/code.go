package shell

import (
	"cmp"
	"slices"
	"strings"
	"text/scanner"
)

// A token is a name, a punctuation mark, or a string's content.
type token struct {
	text   string
	quoted bool
}

func (t token) is(text string) bool { return !t.quoted && t.text == text }

// tokenize splits code by the rules that scripting languages share. Line ends inside brackets are dropped.
func tokenize(code string) []token {
	var sc scanner.Scanner
	sc.Init(strings.NewReader(code))
	sc.Mode, sc.Whitespace = scanner.ScanIdents, 1<<' '|1<<'\t'|1<<'\r'
	sc.Error = func(*scanner.Scanner, string) {}
	var tokens []token
	for depth, r := 0, sc.Scan(); r != scanner.EOF; r = sc.Scan() {
		switch r {
		case '"', '\'', '`':
			tokens = append(tokens, token{quotedText(&sc, r), true})
			continue
		case '#':
			for sc.Peek() != '\n' && sc.Next() != scanner.EOF { //nolint:revive // the condition skips the comment
			}
			continue
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		}
		if r != '$' && (r != '\n' || depth <= 0) {
			tokens = append(tokens, token{text: sc.TokenText()})
		}
	}
	return tokens
}

func quotedText(sc *scanner.Scanner, quote rune) string {
	end := string(quote)
	if sc.Peek() == quote {
		sc.Next()
		if sc.Peek() != quote {
			return ""
		}
		sc.Next()
		end = strings.Repeat(end, 3)
	}
	var b strings.Builder
	for r := sc.Next(); r != scanner.EOF; r = sc.Next() {
		if r == '\\' {
			r = sc.Next()
			if r == 'n' {
				r = '\n'
			}
			b.WriteRune(r)
			continue
		}
		b.WriteRune(r)
		if text, done := strings.CutSuffix(b.String(), end); done {
			return text
		}
	}
	return b.String()
}

// maxExpression is how many tokens of one expression are read.
const maxExpression = 200

// expression returns the tokens up to the end of the expression that tokens start with.
func expression(tokens []token) []token {
	tokens = tokens[:min(len(tokens), maxExpression)]
	depth := 0
	for i, t := range tokens {
		switch {
		case t.is("(") || t.is("["):
			depth++
		case t.is(")") || t.is("]"):
			depth--
		}
		if depth < 0 || depth == 0 && (t.is(",") || t.is(";") || t.is("\n")) {
			return tokens[:i]
		}
	}
	return tokens
}

// receiver returns the value that a method is called on: tokens end just before its dot.
func receiver(tokens []token) []token {
	tokens = tokens[max(0, len(tokens)-maxExpression):]
	depth := 0
	for i, t := range slices.Backward(tokens) {
		switch {
		case t.is(")"):
			depth++
		case t.is("("):
			depth--
		}
		if depth < 0 || depth == 0 && slices.ContainsFunc([]string{"\n", ";", ",", "=", ":", "with"}, t.is) {
			return tokens[i+1:]
		}
	}
	return tokens
}

// code follows the file calls of inline code whose paths are built from strings, variables and the home folder.
func (s *scope) code(code string) {
	if len(code) > maxText {
		return
	}
	tokens := tokenize(code)
	names := map[string]string{}
	for i := 0; i+1 < len(tokens); i++ {
		switch next := tokens[i+1]; {
		case tokens[i].quoted:
		case next.is("=") && (i == 0 || !tokens[i-1].is(",") && !tokens[i-1].is("(")):
			names[tokens[i].text] = s.evaluate(expression(tokens[i+2:]), names)
		case next.is("(") || next.quoted:
			s.codeCall(tokens, i, names)
		}
	}
}

// evaluate gives the path that an expression builds, with unknown for the parts that it cannot follow.
func (s *scope) evaluate(tokens []token, names map[string]string) string {
	var b strings.Builder
	for i := 0; i < len(tokens) && b.Len() < 1<<14; i++ {
		t := tokens[i]
		if t.quoted {
			b.WriteString(interpolate(t.text, names))
			continue
		}
		switch t.text {
		case ",", "/", "joinpath":
			b.WriteString("/")
		case "home", "homedir":
			value, ok := names[t.text]
			if !ok {
				value = strings.TrimSuffix(s.expandHome("~/"), "/")
			}
			b.WriteString(value)
		case "environ", "getenv", "env", "ENV":
			i += 2
			if i < len(tokens) {
				value, _ := s.lookup(tokens[i].text)
				b.WriteString(cmp.Or(value, unknown))
			}
		case "(", ")", "[", "]", "}", ".", "+", "f", "r", "os", "path", "pathlib", "Path", "File", "Dir", "process",
			"join", "str", "expanduser", "expand_path", "abspath", "resolve":
			value, ok := names[t.text]
			if ok && (i+1 == len(tokens) || !tokens[i+1].quoted) && (i == 0 || !tokens[i-1].is(".")) {
				b.WriteString(value)
			}
		default:
			b.WriteString(cmp.Or(names[t.text], unknown))
		}
	}
	return s.expandHome(b.String())
}

// interpolate fills in {name}, ${name} and #{name}.
func interpolate(text string, names map[string]string) string {
	before, rest, open := strings.Cut(text, "{")
	name, after, closed := strings.Cut(rest, "}")
	if !open || !closed || len(text) > 1<<12 {
		return text
	}
	return strings.TrimRight(before, "$#") + cmp.Or(names[name], unknown) + interpolate(after, names)
}

// codeCall follows the call whose name is tokens[at].
func (s *scope) codeCall(tokens []token, at int, names map[string]string) {
	var args [][]token
	rest := tokens[at+1:]
	if rest[0].is("(") {
		rest = rest[1:]
	}
	for len(args) < 3 {
		arg := expression(rest)
		args = append(args, arg)
		rest = rest[len(arg):]
		if len(rest) == 0 || !rest[0].is(",") {
			break
		}
		rest = rest[1:]
	}
	arg := func(i int) string {
		if i >= len(args) {
			return ""
		}
		if a := args[i]; len(a) > 2 && a[1].is("=") {
			return s.evaluate(a[2:], names)
		}
		return s.evaluate(args[i], names)
	}
	var owner []token
	if at > 0 && tokens[at-1].is(".") {
		owner = receiver(tokens[:at-1])
	}
	self := func() string { return s.evaluate(owner, names) }
	modules := []string{"os", "shutil", "File", "FileUtils", "fs", "io"}
	onModule := len(owner) == 0 || slices.Contains(modules, owner[len(owner)-1].text)

	switch name := strings.TrimSuffix(tokens[at].text, "Sync"); name {
	case "open", "fopen":
		s.codeOpen(self, arg)
	case "write_text", "write_bytes", "touch":
		s.write(self())
	case "writeFile", "appendFile", "createWriteStream", "file_put_contents", "write_file":
		s.write(arg(0))
	case "rmtree", "rm_rf", "rm":
		s.remove(true, arg(0))
	case "copyFile", "copyfile":
		s.write(arg(1))
	case "unlink":
		if onModule || tokens[at].text != name {
			s.remove(false, arg(0))
		} else {
			s.remove(false, self())
		}
	case "system", "popen", "exec", "terminal", "run", "call", "check_call", "check_output", "Popen":
		s.codeCommand(args[0], names)
	default:
		if onModule && len(owner) > 0 {
			s.moduleCall(name, arg)
		}
	}
}

// moduleCall follows names that mean a file call only on a module such as os: a list has remove too.
func (s *scope) moduleCall(name string, arg func(int) string) {
	switch name {
	case "remove", "delete":
		s.remove(false, arg(0))
	case "write", "truncate", "chmod":
		s.write(arg(0))
	case "rename", "replace", "move", "mv":
		s.transfer("mv", []string{"--", arg(0), arg(1)})
	case "copy", "copy2", "cp":
		s.transfer("cp", []string{"--", arg(0), arg(1)})
	case "chdir":
		s.chdir(arg(0))
	}
}

func (s *scope) codeOpen(self func() string, arg func(int) string) {
	writes := func(mode string) bool {
		return strings.Trim(mode, "rwaxbt+") == "" && strings.ContainsAny(mode, "wax+")
	}
	switch mode := arg(1); {
	case writes(mode):
		s.write(arg(0))
	case writes(arg(0)): // Path.open
		s.write(self())
	case strings.HasPrefix(mode, ">"): // Perl
		s.write(s.expandHome(strings.TrimLeft(mode, "> ")) + arg(2))
	}
}

// codeCommand follows a command given as one string or as a list of words.
func (s *scope) codeCommand(arg []token, names map[string]string) {
	if len(arg) == 0 || !arg[0].is("[") {
		s.sub().script(s.evaluate(arg, names))
		return
	}
	var argv []string
	for rest := arg[1:]; len(rest) > 0 && !rest[0].is("]"); {
		word := expression(rest)
		argv = append(argv, s.evaluate(word, names))
		rest = rest[min(len(word)+1, len(rest)):]
	}
	s.sub().run(argv, stream{})
}
