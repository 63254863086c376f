package shell

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// match stands in for each file that find lists.
const match = "/\uf8fd"

// find follows -delete and -exec, and returns the files listed for xargs.
func (s *scope) find(args []string) stream {
	for slices.Contains([]string{"-L", "-H", "-P"}, first(args)) {
		args = args[1:]
	}
	roots := args
	isTest := func(a string) bool { return strings.HasPrefix(a, "-") || a == "(" || a == "!" }
	if i := slices.IndexFunc(args, isTest); i >= 0 {
		roots = args[:i]
	}
	expr := args[len(roots):]
	if len(roots) == 0 {
		roots = []string{"."}
	}
	var found []Effect
	for _, root := range roots {
		if reaches, known := findFilter(root, expr); known {
			found = append(found, Effect{Path: s.abs(root), Deep: true, Reaches: reaches})
		}
	}
	for i, arg := range expr {
		rest := expr[i+1:]
		switch arg {
		case "-delete":
			s.forEach(found, []string{"rm", match})
		case "-exec", "-execdir", "-ok":
			if end := slices.IndexFunc(rest, func(a string) bool { return a == ";" || a == "+" }); end >= 0 {
				s.forEach(found, replaced(rest[:end], "{}", match))
			}
		case "-fprint", "-fprintf", "-fls":
			s.write(first(rest))
		}
	}
	return stream{found: found}
}

// findFilter turns find's tests into a filter. It gives up on tests that need more than a name, such as -mtime.
func findFilter(root string, expr []string) (reaches func(string) bool, known bool) {
	var tests []func(rel string) bool
	for i := 0; i < len(expr); i++ {
		value := first(expr[i+1:])
		switch arg := expr[i]; arg {
		case "-name", "-iname", "-path", "-ipath":
			tests = append(tests, nameTest(root, arg, value))
			i++
		case "-maxdepth":
			withinDepth := func(rel string) bool {
				return len(value) != 1 || strings.Count(rel, "/") < int(value[0]-'0')
			}
			tests = append(tests, withinDepth)
			i++
		case "-type", "-mindepth":
			i++
		case "-print", "-print0", "-depth", "-xdev", "-delete":
		case "-exec", "-execdir", "-ok":
			i = len(expr)
		default:
			return nil, false
		}
	}
	return func(rel string) bool {
		return !slices.ContainsFunc(tests, func(test func(string) bool) bool { return !test(filepath.ToSlash(rel)) })
	}, true
}

func nameTest(root, test, glob string) func(string) bool {
	mode := pattern.EntireString
	if strings.HasPrefix(test, "-i") {
		mode |= pattern.NoGlobCase
	}
	expr, globErr := pattern.Regexp(glob, mode)
	re, err := regexp.Compile(expr)
	return func(rel string) bool {
		name := filepath.Base(rel)
		if strings.HasSuffix(test, "path") {
			name = strings.TrimSuffix(root, "/") + "/" + rel
		}
		return globErr == nil && err == nil && re.MatchString(name)
	}
}

// forEach runs argv once, and spreads what it does to the stand-in over the files found.
func (s *scope) forEach(found []Effect, argv []string) {
	before := len(s.out.Effects)
	s.sub().run(argv, stream{})
	effects := slices.Clone(s.out.Effects[before:])
	s.out.Effects = s.out.Effects[:before]
	for _, e := range effects {
		if !strings.HasPrefix(e.Path, match) {
			s.add(e)
			continue
		}
		for _, files := range found {
			files.Remove = e.Remove
			s.add(files)
		}
	}
}

func (s *scope) xargs(args []string, in stream) {
	o := parseLeading(args, "I n P d L s E a")
	with := func(items ...string) []string {
		if o.has("I i") {
			return replaced(o.operands, cmp.Or(o.value("I"), "{}"), first(items))
		}
		return slices.Concat(o.operands, items)
	}
	items := strings.Fields(in.text)
	switch {
	case len(o.operands) == 0:
	case len(in.found) > 0:
		s.forEach(in.found, with(match))
	case len(items) == 0:
		s.sub().run(with(unknown), stream{})
	case o.has("I i"):
		for _, item := range items {
			s.sub().run(with(item), stream{})
		}
	default:
		s.sub().run(with(items...), stream{})
	}
}

func replaced(args []string, old, with string) []string {
	out := make([]string, len(args))
	for i, arg := range args {
		out[i] = strings.ReplaceAll(arg, old, with)
	}
	return out
}
