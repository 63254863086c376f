package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/regular"
)

// git follows the commands that overwrite files without making a commit, and
// those that turn hooks off. Commits are for the git hooks to judge.
func (s *scope) git(args []string) {
	global := parseLeading(args, "C c git-dir work-tree namespace config-env")
	s = s.sub()
	for _, dir := range global.values("C") {
		s.chdir(dir)
	}
	top := workTree(s.dir)
	if tree := cmp.Or(global.value("work-tree"), s.vars["GIT_WORK_TREE"]); tree != "" {
		s.chdir(tree)
		top = s.dir
	}
	s.out.Commands = append(s.out.Commands, Command{Name: "git", Args: global.operands, Repo: top})
	verb, rest := first(global.operands), tail(global.operands)
	if verb == "clone" {
		s.write(first(tail(parse(rest, "b o c branch depth origin filter").operands)))
	}
	gitDir := s.abs(cmp.Or(global.value("git-dir"), s.vars["GIT_DIR"]))
	if gitDir == "" && top != "" {
		gitDir = filepath.Join(top, ".git")
	}
	config := parse(rest, "f file type")
	if verb == "config" && config.has("f file") {
		if changesHooks(config) {
			s.write(config.value("f file"))
		}
	} else if gitDir != "" && (s.overridesHooks(global) || verb == "config" && changesHooks(config)) {
		s.write(filepath.Join(gitDir, "config"))
	}
	if top != "" {
		s.gitFiles(top, verb, rest)
	}
}

// decidesHooks reports whether a setting, or a section of them, can change which hooks git runs.
func decidesHooks(key string) bool {
	key = strings.ToLower(key)
	return key == "core" || strings.HasPrefix(key, "core.hookspath") || strings.HasPrefix(key, "include")
}

// overridesHooks reports whether git is given such a setting for one command.
func (s *scope) overridesHooks(global options) bool {
	keys := global.values("c config-env")
	for name, value := range s.vars {
		if strings.HasPrefix(name, "GIT_CONFIG_KEY_") || name == "GIT_CONFIG_PARAMETERS" {
			keys = append(keys, strings.Split(value, "'")...)
		}
	}
	return slices.ContainsFunc(keys, decidesHooks)
}

// changesHooks judges the arguments of git config.
func changesHooks(o options) bool {
	if o.has("global system get get-all get-regexp") || first(o.operands) == "get" {
		return false
	}
	if o.has("e edit") || first(o.operands) == "edit" {
		return true
	}
	i := slices.IndexFunc(o.operands, decidesHooks)
	removes := o.has("unset unset-all remove-section") ||
		slices.Contains([]string{"unset", "remove-section"}, first(o.operands))
	return i >= 0 && (i < len(o.operands)-1 || removes)
}

func (s *scope) gitFiles(top, verb string, args []string) {
	o := parse(args, "s source b B c C m message e")
	// A repository above does not hold the files of one nested in it.
	how := &Sweep{From: "HEAD"}
	sweep := func(paths ...string) {
		for _, path := range paths {
			root := s.abs(path)
			inRepo := func(rel string) bool { return workTree(filepath.Join(root, rel)) == top }
			s.add(Effect{Path: root, Deep: true, Reaches: inRepo, Sweep: how})
		}
	}
	switch verb {
	case "rm":
		if !o.has("n dry-run") {
			s.remove(true, o.operands...)
		}
	case "mv":
		s.transfer("mv", args)
	case "restore":
		how.From = cmp.Or(o.value("s source"), how.From)
		if !o.has("S staged") || o.has("W worktree") {
			sweep(o.operands...)
		}
	case "checkout", "switch":
		isMissing := func(arg string) bool { return !regular.HasEntry(s.abs(arg)) }
		paths := slices.DeleteFunc(slices.Clone(o.operands), isMissing)
		if i := slices.Index(args, "--"); i >= 0 {
			paths = args[i+1:]
		}
		switch {
		case len(paths) == 0 && len(o.operands) > 0:
			paths = []string{top}
			how.Branch = o.operands[0]
			if !o.has("f force discard-changes") {
				how.From = ""
			}
		case len(o.operands) > len(paths):
			how.From = o.operands[0]
		}
		sweep(paths...)
	case "reset":
		how.From = cmp.Or(first(o.operands), how.From)
		if o.has("hard") {
			sweep(top)
		}
	case "clean":
		*how = Sweep{Untracked: true, Ignored: o.has("x X")}
		if len(o.operands) == 0 {
			o.operands = []string{"."}
		}
		if !o.has("n dry-run") {
			sweep(o.operands...)
		}
	case "stash":
		how.Untracked, how.Ignored = o.has("u include-untracked a all"), o.has("a all")
		if sub := first(o.operands); sub == "pop" || sub == "apply" {
			how.From = ""
		}
		if sub := cmp.Or(first(o.operands), "push"); sub == "push" && len(o.operands) > 1 {
			sweep(o.operands[1:]...)
		} else if slices.Contains([]string{"push", "save", "pop", "apply"}, sub) {
			sweep(top)
		}
	}
}

// workTree returns the top of the git work tree that holds path, or "".
func workTree(path string) string {
	if path == "" {
		return ""
	}
	for path = filepath.Clean(path); !regular.HasEntry(filepath.Join(path, ".git")); path = filepath.Dir(path) {
		if filepath.Dir(path) == path {
			return ""
		}
	}
	return path
}
