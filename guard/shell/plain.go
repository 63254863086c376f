package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"curator/internal/text"
)

const (
	// maxPlainValue stops variables that are built from each other from growing without end.
	maxPlainValue = 2 << 10
	// maxNesting keeps the parser, which recurses, off input made only to exhaust it.
	maxNesting = 5000
)

// A Pipeline is a command spelled plainly, and the bytes of the code that it came from.
type Pipeline struct {
	Text       string
	Start, End int
}

// A Simplifier spells code plainly: no quotes, known variables filled in, no wrappers such as sudo,
// and every way to feed a program to an interpreter as "source | sh".
//
// Unlike [Analyze], it reads code for any machine. It looks at no file, reads each command once whether or not it
// would run, and keeps what it cannot know as "$NAME" or "$(command)".
type Simplifier struct {
	scope *scope
	keep  func(variable string) bool
	// written maps a file's name to the command that wrote it.
	written map[string]string
	// silent holds the statements that were followed and spell as nothing, so that nesting them costs no more.
	silent map[*syntax.Stmt]bool
	// dir is where the last cd of this piece of code went.
	dir string
}

// NewSimplifier starts one shell, whose variables last from call to call. Those that keep accepts stay as names.
func NewSimplifier(keep func(variable string) bool) *Simplifier {
	p := &Simplifier{scope: placeholderScope(), keep: keep, written: map[string]string{}}
	p.scope.out.substitute = func(stmts []*syntax.Stmt) string { return "$(" + p.join(stmts, "; ") + ")" }
	return p
}

func placeholderScope() *scope {
	s := newScope("$PWD", func(name string) string { return "$" + name })
	s.args = []string{"$0", "$1"}
	s.vars["IFS"] = " "
	return s
}

// Pipelines spells each command in code. It reports false if code is not valid shell.
func (p *Simplifier) Pipelines(code string) ([]Pipeline, bool) {
	nesting := 0
	for _, opener := range []string{"(", "{", "[", "|", "&&", "if ", "do", "!"} {
		nesting += strings.Count(code, opener)
	}
	if nesting > maxNesting {
		return nil, false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(code), "")
	if err != nil {
		return nil, false
	}
	syntax.Walk(file, prepare)
	p.silent = map[*syntax.Stmt]bool{}
	var all []Pipeline
	syntax.Walk(file, func(node syntax.Node) bool {
		if loop, ok := node.(*syntax.WordIter); ok && len(loop.Items) > 0 {
			p.assign([]*syntax.Assign{{Name: loop.Name, Value: loop.Items[0]}})
		}
		stmt, ok := node.(*syntax.Stmt)
		if !ok {
			return true
		}
		plain := p.statement(stmt)
		if plain != "" {
			end := min(int(stmt.End().Offset()), len(code))
			all = append(all, Pipeline{plain, min(int(stmt.Pos().Offset()), end), end})
		}
		return plain == ""
	})
	return all, true
}

// ForgetDir is for the start of code that may run in any folder.
func (p *Simplifier) ForgetDir() { p.dir = "" }

// prepare takes out escapes, and the expansions that could fail, grow without bound, or cut up a "$NAME".
func prepare(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Word:
		// Only a tilde that comes first is expanded.
		node.Parts = slices.Insert(node.Parts, 0, syntax.WordPart(&syntax.Lit{}))
	case *syntax.Lit:
		node.Value = strings.ReplaceAll(node.Value, `\`, "")
	case *syntax.ParamExp:
		node.Repl, node.Slice, node.Index, node.Excl = nil, nil, nil, false
	case *syntax.ArithmExp:
		node.X = &syntax.Word{}
	}
	return true
}

// statement returns "" for a compound command, whose parts are read one by one.
func (p *Simplifier) statement(stmt *syntax.Stmt) string {
	if p.silent[stmt] {
		return ""
	}
	var plain string
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		p.assign(cmd.Assigns)
		plain = p.call(cmd.Args)
	case *syntax.DeclClause:
		p.assign(cmd.Args)
	case *syntax.Subshell:
		plain = p.join(cmd.Stmts, "; ")
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			plain = p.join([]*syntax.Stmt{cmd.X, cmd.Y}, " | ")
		}
	}
	if plain == "" {
		p.silent[stmt] = true
		return ""
	}
	return p.redirected(plain, stmt.Redirs)
}

func (p *Simplifier) redirected(plain string, redirects []*syntax.Redirect) string {
	for _, r := range redirects {
		if r.Hdoc != nil && plain == "cat" {
			plain = "echo " + text.Cut(p.scope.literal(r.Hdoc), maxPlainValue)
		}
	}
	for _, r := range redirects {
		target := p.scope.literal(r.Word)
		if r.Op == syntax.RdrOut && r.N == nil && target != "/dev/null" {
			p.written[path.Base(target)] = plain
		}
		if source, ok := substituted(target); ok && (r.Op == syntax.WordHdoc || r.Op == syntax.RdrIn) {
			plain = source + " | " + plain
		} else {
			plain += " " + r.Op.String() + " " + target
		}
	}
	return plain
}

// join returns "" if any statement is compound.
func (p *Simplifier) join(stmts []*syntax.Stmt, separator string) string {
	var parts []string
	for _, stmt := range stmts {
		parts = append(parts, p.statement(stmt))
	}
	if slices.Contains(parts, "") {
		return ""
	}
	return strings.Join(parts, separator)
}

func (p *Simplifier) assign(list []*syntax.Assign) {
	for _, a := range list {
		if a.Name == nil {
			continue
		}
		p.scope.assign([]*syntax.Assign{a})
		name := a.Name.Value
		if value := p.scope.vars[name]; value == unknown || len(value) > maxPlainValue || p.keep(name) {
			delete(p.scope.vars, name)
		}
	}
}
