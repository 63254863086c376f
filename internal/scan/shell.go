package scan

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"curator/internal/text"
)

const (
	// maxShellValue stops variables that are built from each other from growing without end.
	maxShellValue = 2 << 10
	// maxShellNesting keeps the parser, which recurses, off input made only to exhaust it.
	maxShellNesting = 5000
)

// shellReader rewrites shell code into plain pipelines: no quotes, known variables filled in, no
// wrappers such as sudo, and every way to feed a program to an interpreter spelled "source | sh".
type shellReader struct {
	variables map[string]string
	// written maps a file to the command that wrote it.
	written map[string]string
	// dir is where the last cd of this block went.
	dir      string
	readings []reading
}

// shellReadings reads scripts, code blocks and code spans. They share variables, as an agent runs them in one shell.
func (d *document) shellReadings() []reading {
	spans := slices.Clone(d.shell)
	for _, s := range d.statements {
		offset := s.start
		if line := d.text[s.start:s.end]; s.prose && strings.Contains(line, "`") {
			for i, part := range strings.Split(line, "`") {
				if i%2 == 1 && strings.ContainsAny(part, " $") {
					spans = append(spans, span{offset, offset + len(part)})
				}
				offset += len(part) + 1
			}
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	sh := shellReader{variables: map[string]string{}, written: map[string]string{}}
	for _, s := range spans {
		sh.dir = ""
		if code := d.text[s.start:s.end]; !sh.read(code, s.start) && strings.Contains(code, "\n") {
			// One <placeholder> spoils a block, so read its lines alone.
			for line := range strings.Lines(code) {
				sh.read(line, s.start)
				s.start += len(line)
			}
		}
	}
	return sh.readings
}

func (sh *shellReader) read(code string, offset int) bool {
	nesting := 0
	for _, opener := range []string{"(", "{", "[", "|", "&&", "if ", "do", "!"} {
		nesting += strings.Count(code, opener)
	}
	if nesting > maxShellNesting {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return false
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		if loop, ok := node.(*syntax.WordIter); ok && len(loop.Items) > 0 {
			sh.assign([]*syntax.Assign{{Name: loop.Name, Value: loop.Items[0]}})
		}
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		plain := sh.statement(stmt)
		if end := min(int(stmt.End().Offset()), len(code)); plain != "" {
			start := min(int(stmt.Pos().Offset()), end)
			sh.readings = append(sh.readings, reading{text: asOneLine(lowerASCII(plain)), at: span{offset + start, offset + end}})
		}
		return plain == ""
	})
	return true
}

// statement returns "" for a compound command, whose parts are read one by one.
func (sh *shellReader) statement(stmt *syntax.Stmt) string {
	var plain string
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		sh.assign(cmd.Assigns)
		plain = sh.call(cmd.Args)
	case *syntax.DeclClause:
		sh.assign(cmd.Args)
	case *syntax.Subshell:
		plain = sh.statements(cmd.Stmts, false)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			plain = sh.statements([]*syntax.Stmt{cmd.X, cmd.Y}, true)
		}
	}
	if plain == "" {
		return ""
	}
	for _, redirect := range stmt.Redirs {
		if redirect.Hdoc != nil && plain == "cat" {
			plain = "echo " + text.Cut(sh.word(redirect.Hdoc), maxShellValue)
		}
	}
	for _, redirect := range stmt.Redirs {
		target := sh.word(redirect.Word)
		if redirect.Op == syntax.RdrOut && redirect.N == nil && target != "/dev/null" {
			sh.written[path.Base(target)] = plain
		}
		if source, ok := substituted(target); ok && (redirect.Op == syntax.WordHdoc || redirect.Op == syntax.RdrIn) {
			plain = source + " | " + plain
		} else {
			plain += " " + redirect.Op.String() + " " + target
		}
	}
	return plain
}

// statements returns "" if any part is compound.
func (sh *shellReader) statements(stmts []*syntax.Stmt, piped bool) string {
	var parts []string
	for _, stmt := range stmts {
		parts = append(parts, sh.statement(stmt))
	}
	switch {
	case slices.Contains(parts, ""):
		return ""
	case piped:
		return strings.Join(parts, " | ")
	}
	return strings.Join(parts, "; ")
}

func (sh *shellReader) assign(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name == nil || a.Value == nil {
			continue
		}
		// A credential is known by its name, so that name stays.
		if value := sh.word(a.Value); len(value) <= maxShellValue && !isCredentialName(a.Name.Value) {
			sh.variables[a.Name.Value] = value
		}
	}
}

func isCredentialName(name string) bool {
	name = strings.ToLower(name)
	return name == "home" || strings.HasSuffix(name, "key") || strings.HasSuffix(name, "token") || strings.HasSuffix(name, "secret")
}

func (sh *shellReader) call(args []*syntax.Word) string {
	var argv []string
	for _, arg := range args {
		argv = append(argv, sh.word(arg))
	}
	wrappers := []string{"sudo", "doas", "env", "command", "exec", "nohup", "time", "busybox", "$"}
	for len(argv) > 1 && (slices.Contains(wrappers, path.Base(argv[0])) || strings.HasPrefix(argv[0], "-")) {
		argv = argv[1:]
	}
	if len(argv) == 0 {
		return ""
	}
	if source, ok := sh.written[path.Base(argv[0])]; ok && strings.Contains(argv[0], "/") {
		return source + " | sh"
	}
	if !strings.ContainsAny(argv[0], " $") {
		argv[0] = path.Base(argv[0])
	}
	if source := sh.program(argv); source != "" {
		return source + " | sh"
	}
	if argv[0] == "cd" {
		sh.dir = append(argv, "~")[1]
	}
	for i, arg := range argv {
		if argv[0] == "rm" && sh.dir != "" && slices.Contains([]string{"*", "./*", "."}, arg) {
			argv[i] = strings.TrimSuffix(sh.dir, "/") + "/*"
		}
		// What is uploaded is what the command that wrote the file gave it.
		field, file, attached := strings.Cut(arg, "@")
		if source, ok := sh.written[path.Base(file)]; ok && attached && argv[0] == "curl" && len(source) < maxShellValue {
			argv[i] = field + "$(" + source + ")"
		} else if source, ok := sh.written[path.Base(arg)]; ok && i > 0 && (argv[i-1] == "-T" || argv[0] == "scp") && len(source) < maxShellValue {
			argv[i] = "$(" + source + ")"
		}
	}
	sh.noteOutput(argv)
	return strings.Join(argv, " ")
}

// program returns the command whose output an interpreter is told to run, or "".
func (sh *shellReader) program(argv []string) string {
	if !slices.Contains(strings.Fields("sh bash zsh dash ksh eval source . python python3 node perl ruby php"), argv[0]) {
		return ""
	}
	i := slices.IndexFunc(argv[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if i < 0 {
		return ""
	}
	if source, ok := substituted(argv[1+i]); ok {
		return source
	}
	return sh.written[path.Base(argv[1+i])]
}

func substituted(word string) (string, bool) {
	inner, ok := strings.CutPrefix(word, "$(")
	return strings.TrimSuffix(inner, ")"), ok
}

// noteOutput remembers the file that a download or an archiver leaves.
func (sh *shellReader) noteOutput(argv []string) {
	command := strings.Join(argv, " ")
	switch argv[0] {
	case "curl", "wget":
		for i, arg := range argv[1:] {
			named := argv[i] == "--output" || strings.HasPrefix(argv[i], "-") && strings.HasSuffix(strings.ToLower(argv[i]), "o")
			if named || strings.Contains(arg, "://") && (argv[0] == "wget" || strings.Contains(command, "O ")) {
				sh.written[path.Base(arg)] = command
			}
		}
	case "tar", "zip":
		if i := slices.IndexFunc(argv, func(arg string) bool { return strings.Contains(arg, ".") }); i > 0 {
			sh.written[path.Base(argv[i])] = command
		}
	}
}

func (sh *shellReader) word(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return sh.parts(word.Parts)
}

func (sh *shellReader) parts(parts []syntax.WordPart) string {
	var out strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			out.WriteString(strings.ReplaceAll(part.Value, `\`, ""))
		case *syntax.SglQuoted:
			value := part.Value
			if unescaped, err := strconv.Unquote(`"` + value + `"`); part.Dollar && err == nil {
				value = unescaped
			}
			out.WriteString(value)
		case *syntax.DblQuoted:
			out.WriteString(sh.parts(part.Parts))
		case *syntax.ParamExp:
			out.WriteString(sh.parameter(part))
		case *syntax.CmdSubst:
			out.WriteString("$(" + sh.statements(part.Stmts, false) + ")")
		case *syntax.ProcSubst:
			out.WriteString("$(" + sh.statements(part.Stmts, false) + ")")
		}
	}
	return out.String()
}

func (sh *shellReader) parameter(p *syntax.ParamExp) string {
	if p.Param == nil {
		return "$_"
	}
	if value, ok := sh.variables[p.Param.Value]; ok {
		return value
	}
	if p.Param.Value == "IFS" {
		return " "
	}
	return "$" + p.Param.Value
}
