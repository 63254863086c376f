package shell

import (
	"cmp"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands in for text that only running the command would give.
const unknown = "\uf8fe"

// maxBraceWords keeps brace expansion, which is exponential, short.
const maxBraceWords = 512

// environ shows a scope's variables to the expander.
type environ struct {
	*scope
	// optional names have a default in the word, so they may read as unset.
	optional map[string]bool
}

func (e environ) Each(func(string, expand.Variable) bool) {}

func (e environ) Get(name string) expand.Variable {
	if name == "@" || name == "*" {
		return expand.Variable{Set: true, Kind: expand.Indexed, List: e.args[min(1, len(e.args)):]}
	}
	value, ok := e.lookup(name)
	if !ok {
		if e.optional[name] || name == "IFS" || strings.HasPrefix(name, "HOME ") {
			return expand.Variable{}
		}
		value = unknown
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (s *scope) lookup(name string) (string, bool) {
	if name == "PWD" {
		return cmp.Or(s.dir, unknown), true
	}
	if n, err := strconv.Atoi(name); err == nil && n >= 0 && n < len(s.args) {
		return s.args[n], true
	}
	if value, ok := s.vars[name]; ok {
		return value, true
	}
	value := s.out.getenv(name)
	return value, value != ""
}

func (s *scope) config(word *syntax.Word) *expand.Config {
	env := environ{s, map[string]bool{}}
	syntax.Walk(word, func(node syntax.Node) bool {
		if p, ok := node.(*syntax.ParamExp); ok && p.Param != nil && p.Exp != nil {
			env.optional[p.Param.Value] = p.Exp.Op == syntax.DefaultUnset || p.Exp.Op == syntax.DefaultUnsetOrNull
		}
		// A nested statement's words get a config of their own.
		_, nested := node.(*syntax.Stmt)
		return !nested
	})
	return &expand.Config{
		Env: env,
		CmdSubst: func(w io.Writer, sub *syntax.CmdSubst) error {
			_, err := io.WriteString(w, s.printed(sub.Stmts))
			return err
		},
		ProcSubst: func(sub *syntax.ProcSubst) (string, error) {
			if s.out.substitute != nil {
				return s.out.substitute(sub.Stmts), nil
			}
			s.sub().stmts(sub.Stmts, stream{})
			return unknown, nil
		},
		ReadDir2: s.readDir,
	}
}

// printed follows the commands of a substitution, and returns their output.
func (s *scope) printed(stmts []*syntax.Stmt) string {
	if s.out.substitute != nil {
		return s.out.substitute(stmts)
	}
	return cmp.Or(s.sub().stmts(stmts, stream{}).text, unknown)
}

func (s *scope) readDir(dir string) ([]fs.DirEntry, error) {
	s.out.dirReads++
	if s.out.dirReads > maxDirReads {
		return nil, fs.ErrNotExist
	}
	return os.ReadDir(dir)
}

// guarded runs an expansion. The expander panics on syntax that it does not support.
func guarded[T any](fallback T, expansion func() (T, error)) (value T) {
	defer func() {
		if recover() != nil {
			value = fallback
		}
	}()
	value, err := expansion()
	if err != nil {
		return fallback
	}
	return value
}

func (s *scope) fields(words []*syntax.Word) []string {
	var all []string
	for _, word := range words {
		if braceWords(word) > maxBraceWords {
			all = append(all, s.literal(word))
			continue
		}
		all = append(all, guarded([]string{unknown}, func() ([]string, error) {
			return expand.Fields(s.config(word), word)
		})...)
	}
	return all
}

// braceWords returns an upper bound on the words that braces make of word.
func braceWords(word *syntax.Word) int {
	n := 1
	for _, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			continue
		}
		for _, group := range strings.Split(lit.Value, "{")[1:] {
			group, _, _ = strings.Cut(group, "}")
			n *= strings.Count(group, ",") + 1 + 100*strings.Count(group, "..")
			if n > maxBraceWords {
				return n
			}
		}
	}
	return n
}

func (s *scope) literal(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	return guarded(unknown, func() (string, error) { return expand.Literal(s.config(word), word) })
}

func (s *scope) document(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	return guarded(unknown, func() (string, error) { return expand.Document(s.config(r.Hdoc), r.Hdoc) })
}

// substitutions follows the commands inside a word whose value does not matter.
func (s *scope) substitutions(word *syntax.Word) { s.literal(word) }
