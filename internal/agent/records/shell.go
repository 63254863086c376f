package records

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// unknown stands for a part of a word that the text does not show. No path may hold it.
	unknown = "\x00"
	// maxScript is the length past which a command is not parsed, which bounds the parser's depth.
	maxScript  = 64 << 10
	maxNesting = 3
)

var (
	viewers = regexp.MustCompile(`^(cat|head|tail|sed|awk|nl|less|more|bat|type|Get-Content)$`)
	runners = regexp.MustCompile(`^((ba|z|da)?sh|source|\.|python[\d.]*|node|tsx|ts-node|bun|deno|ruby|perl|php|` +
		`pwsh|Rscript|osascript|swift|go)$`)
	wrappers = regexp.MustCompile(`^(sudo|env|exec|command|nohup|time|timeout|nice|npx|uv|uvx|poetry|pipenv)$`)
	// fileName keeps expressions, addresses and other text among the arguments from being stored as paths.
	fileName = regexp.MustCompile(`^([A-Za-z]:)?[^:=;|(){}"']*\.[A-Za-z][A-Za-z0-9]{0,5}$`)
)

// shell finds the files that a past command read or ran.
// Unlike package shell it never looks at the disk, which has changed since, and it keeps a program's path.
type shell struct {
	Source
	dir    string
	vars   map[string]string
	depth  int
	opened []string
}

func (s Source) newShell(workDir, chosenDir string) *shell {
	vars := map[string]string{"HOME": s.Home, strings.ToUpper(string(s.Agent)) + "_HOME": s.Dir}
	return &shell{Source: s, dir: cmp.Or(s.absolute(workDir, chosenDir), workDir), vars: vars}
}

func (s *shell) script(text string) {
	if len(text) > maxScript || s.depth > maxNesting || !isSkillPath(text) && !isSkillPath(s.dir) {
		return
	}
	for statement, err := range syntax.NewParser().StmtsSeq(strings.NewReader(text)) {
		if err != nil {
			continue
		}
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Assign:
				if node.Name != nil && node.Value != nil {
					s.assign(node.Name.Value, s.word(node.Value.Parts))
				}
			case *syntax.CallExpr:
				var words []string
				for _, arg := range node.Args {
					words = append(words, s.word(arg.Parts))
				}
				s.command(words)
			}
			return true
		})
	}
}

func (s *shell) assign(name, value string) {
	if len(value) > maxPath {
		value = unknown
	}
	s.vars[name] = value
}

func (s *shell) word(parts []syntax.WordPart) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			word.WriteString(strings.ReplaceAll(part.Value, `\ `, " "))
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(s.word(part.Parts))
		case *syntax.ParamExp:
			word.WriteString(s.variable(part))
		default:
			word.WriteString(unknown)
		}
	}
	return word.String()
}

func (s *shell) variable(p *syntax.ParamExp) string {
	if p.Param != nil && s.vars[p.Param.Value] != "" {
		return s.vars[p.Param.Value]
	}
	if p.Exp != nil && p.Exp.Word != nil && p.Exp.Op == syntax.DefaultUnsetOrNull {
		return s.word(p.Exp.Word.Parts)
	}
	return unknown
}

func (s *shell) command(words []string) {
	if len(words) == 0 {
		return
	}
	program, args := filepath.Base(words[0]), words[1:]
	switch {
	case program == "cd" || program == "pushd":
		s.dir = s.absolute(s.dir, slices.Concat([]string{"~"}, args)[len(args)])
	case wrappers.MatchString(program):
		if i := slices.IndexFunc(args, isProgram); i >= 0 {
			s.command(args[i:])
		}
	case viewers.MatchString(program):
		if program != "sed" || !slices.ContainsFunc(args, editsInPlace) {
			s.open(slices.DeleteFunc(args, func(arg string) bool { return !isFile(arg) })...)
		}
	case runners.MatchString(program):
		s.run(program, args)
	case strings.Contains(words[0], "/") || isFile(words[0]):
		s.open(words[0])
	}
}

// run notes an interpreter's script. The arguments after it are the script's own.
func (s *shell) run(program string, args []string) {
	for i, arg := range args {
		switch {
		case arg == "-c" || arg == "-lc" || arg == "-e" && !strings.HasSuffix(program, "sh"):
			if strings.HasSuffix(program, "sh") && i+1 < len(args) {
				s.nested(strings.ReplaceAll(args[i+1], unknown, "$UNKNOWN"))
			}
			return
		case isFile(arg):
			s.open(arg)
			return
		}
	}
}

// nested reads the script of an inner shell.
func (s *shell) nested(text string) {
	inner := s.newShell(s.dir, "")
	inner.depth = s.depth + 1
	inner.script(text)
	s.opened = append(s.opened, inner.opened...)
}

func (s *shell) open(files ...string) {
	for _, file := range files {
		s.opened = append(s.opened, s.absolute(s.dir, file))
	}
}

func isProgram(word string) bool {
	name := filepath.Base(word)
	return viewers.MatchString(name) || runners.MatchString(name) || isFile(word)
}

func isFile(word string) bool {
	return !strings.HasPrefix(word, "-") && !isPattern(word) && fileName.MatchString(word)
}

// isPattern reports whether a word picks files by their names: that surveys skills, and uses none.
func isPattern(word string) bool { return strings.ContainsAny(word, "*?") }

func editsInPlace(arg string) bool {
	return strings.HasPrefix(arg, "-i") || strings.HasPrefix(arg, "--in-place")
}
