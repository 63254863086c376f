// Package shell works out which files a shell command would change, without
// running any of it.
//
// It reports only what the text shows. A target that depends on a program's
// output, or on a script file, is left out rather than guessed.
package shell

import (
	"maps"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// An Effect is one change to the file system.
type Effect struct {
	// Path is absolute. It is not cleaned, since ".." may follow a symlink.
	Path string
	// Remove is set when the entry itself goes, and a final symlink is not followed.
	Remove bool
	// Deep is set when what lies under Path changes too.
	Deep bool
	// Reaches, if set, narrows a Deep effect to the files it accepts, named relative to Path.
	Reaches func(rel string) bool
	// Sweep is set if git does the writing.
	Sweep *Sweep
}

// A Sweep says which of the files under a path git rewrites.
type Sweep struct {
	// From is the revision whose files replace those that differ. It is "" if git overwrites no uncommitted work.
	From string
	// Branch is where a forced switch goes. A file that is already as it is there does not change.
	Branch string
	// Untracked and Ignored say that it also takes those files away.
	Untracked, Ignored bool
}

// A Command is a program that the text runs, with wrappers such as sudo taken off.
type Command struct {
	Name string
	Args []string
	// Repo is the work tree that a git command acts on.
	Repo string
}

// Result is what a text would do.
type Result struct {
	Effects  []Effect
	Commands []Command
	// Reads lists the files given to cat and its like.
	Reads []string
	// Vars holds the variables that the text sets or unsets. The name "*" means a cleared environment.
	Vars map[string]string
	// Dir is the shell's directory afterwards, or "" if that is unknown.
	Dir string
	// Background is set when a job outlives the command.
	Background bool
}

// Analyze reads a shell command that starts in dir. Text after a syntax error is left out, as a shell leaves it.
func Analyze(command, dir string, getenv func(string) string) Result {
	s := newScope(dir, getenv)
	s.script(command)
	s.out.Dir = s.dir
	return s.out.Result
}

// AnalyzeCode reads a Python, JavaScript, Ruby, Perl or PHP program that starts in dir.
func AnalyzeCode(code, dir string, getenv func(string) string) Result {
	s := newScope(dir, getenv)
	s.code(code)
	return s.out.Result
}

// These bound the work on a hostile text.
const (
	maxDepth    = 8
	maxSteps    = 20_000
	maxDirReads = 2_000
	maxText     = 1 << 20
)

type analysis struct {
	Result
	getenv          func(string) string
	funcs           map[string]*syntax.Stmt
	steps, dirReads int
	// substitute, if set, gives the value of $(stmts) and <(stmts).
	substitute func(stmts []*syntax.Stmt) string
}

// A scope is the state of one shell or subshell.
type scope struct {
	out   *analysis
	dir   string
	stack []string
	vars  map[string]string
	args  []string
	depth int
}

// A stream is what is known of the data in a pipe.
type stream struct {
	text  string
	found []Effect // the files that find lists
}

func newScope(dir string, getenv func(string) string) *scope {
	out := &analysis{getenv: getenv, funcs: map[string]*syntax.Stmt{}}
	out.Vars = map[string]string{}
	return &scope{out: out, dir: dir, vars: map[string]string{}}
}

func (s *scope) sub() *scope {
	child := *s
	child.vars = maps.Clone(s.vars)
	return &child
}

func (s *scope) script(text string) {
	if s.depth >= maxDepth || len(text) > maxText {
		return
	}
	s.depth++
	defer func() { s.depth-- }()
	for stmt, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err == nil {
			s.stmt(stmt, stream{})
		}
	}
}

func (s *scope) stmts(list []*syntax.Stmt, in stream) (out stream) {
	for _, stmt := range list {
		out = s.stmt(stmt, in)
	}
	return out
}

func (s *scope) stmt(stmt *syntax.Stmt, in stream) stream {
	s.out.steps++
	if stmt == nil || s.out.steps > maxSteps {
		return stream{}
	}
	if stmt.Background {
		s.out.Background = true
		s = s.sub()
	}
	for _, r := range stmt.Redirs {
		in = s.redirect(r, in)
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.CallExpr:
		return s.call(cmd, in)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			return s.sub().stmt(cmd.Y, s.sub().stmt(cmd.X, in))
		}
		s.stmt(cmd.X, in)
		return s.stmt(cmd.Y, in)
	case *syntax.Subshell:
		return s.sub().stmts(cmd.Stmts, in)
	case *syntax.Block:
		return s.stmts(cmd.Stmts, in)
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			s.stmts(cmd.Cond, in)
			s.stmts(cmd.Then, in)
		}
	case *syntax.WhileClause:
		s.stmts(cmd.Cond, in)
		s.stmts(cmd.Do, in)
	case *syntax.ForClause:
		s.loop(cmd, in)
	case *syntax.CaseClause:
		for _, item := range cmd.Items {
			s.stmts(item.Stmts, in)
		}
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			s.out.funcs[cmd.Name.Value] = cmd.Body
		}
	case *syntax.DeclClause:
		s.assign(cmd.Args)
	case *syntax.TimeClause:
		return s.stmt(cmd.Stmt, in)
	}
	return stream{}
}

func (s *scope) loop(cmd *syntax.ForClause, in stream) {
	iter, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		s.stmts(cmd.Do, in)
		return
	}
	for _, item := range s.fields(iter.Items) {
		s.vars[iter.Name.Value] = item
		s.stmts(cmd.Do, in)
	}
}

func (s *scope) redirect(r *syntax.Redirect, in stream) stream {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return stream{text: s.document(r)}
	case syntax.WordHdoc:
		return stream{text: s.literal(r.Word)}
	case syntax.RdrIn, syntax.DplIn:
		s.substitutions(r.Word)
		return stream{}
	}
	for _, target := range s.fields([]*syntax.Word{r.Word}) {
		if r.Op != syntax.DplOut || strings.Trim(target, "0123456789-") != "" {
			s.write(target)
		}
	}
	return in
}

func (s *scope) assign(list []*syntax.Assign) {
	for _, a := range list {
		switch {
		case a.Name == nil || a.Naked:
		case a.Array != nil || a.Index != nil:
			s.set(a.Name.Value, unknown)
		case a.Append:
			s.set(a.Name.Value, s.vars[a.Name.Value]+s.literal(a.Value))
		default:
			s.set(a.Name.Value, s.literal(a.Value))
		}
	}
}

func (s *scope) set(name, value string) {
	if len(value) > maxText/16 {
		value = unknown
	}
	s.vars[name] = value
	s.out.Vars[name] = value
}

func (s *scope) call(cmd *syntax.CallExpr, in stream) stream {
	argv := s.fields(cmd.Args)
	if len(cmd.Assigns) > 0 && len(argv) > 0 {
		s = s.sub()
	}
	s.assign(cmd.Assigns)
	return s.run(argv, in)
}

// abs returns "" for a path that cannot be placed.
func (s *scope) abs(path string) string {
	switch {
	case path == "" || strings.HasPrefix(path, unknown):
		return ""
	case filepath.IsAbs(path):
		return path
	case s.dir == "":
		return ""
	}
	return s.dir + string(filepath.Separator) + path
}

// add records e. Of a partly known path it keeps only that something is written in the known folder.
func (s *scope) add(e Effect) {
	e.Path = s.abs(e.Path)
	if e.Path == "" {
		return
	}
	if known, _, partly := strings.Cut(e.Path, unknown); partly {
		e = Effect{Path: known + unknown}
	}
	s.out.Effects = append(s.out.Effects, e)
}

func (s *scope) write(paths ...string) {
	for _, path := range paths {
		s.add(Effect{Path: path})
	}
}

func (s *scope) remove(deep bool, paths ...string) {
	for _, path := range paths {
		s.add(Effect{Path: path, Remove: true, Deep: deep})
	}
}

func (s *scope) isDir(path string) bool {
	info, err := os.Stat(s.abs(path))
	return err == nil && info.IsDir()
}

func (s *scope) chdir(path string) {
	s.vars["OLDPWD"] = s.dir
	s.dir = s.abs(path)
	if strings.Contains(s.dir, unknown) {
		s.dir = ""
	} else if s.dir != "" {
		s.dir = filepath.Clean(s.dir)
	}
}
