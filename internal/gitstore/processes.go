package gitstore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// presence says whether a git that can hold locks is running somewhere.
type presence int

const (
	cannotTell presence = iota
	absent
	running
)

// gitIn looks for such a git in these folders. A lock need not be open: git commit closes its own for the editor.
func gitIn(dirs []string) presence {
	programs, _ := filepath.Glob("/proc/[0-9]*/comm")
	if runtime.GOOS != "linux" || len(programs) == 0 {
		return cannotTell
	}
	found := absent
	for _, program := range programs {
		name, _ := os.ReadFile(program)
		if string(name) != "git\n" && !strings.HasPrefix(string(name), "git-") {
			continue
		}
		process := filepath.Dir(program)
		line, _ := os.ReadFile(filepath.Join(process, "cmdline"))
		args := strings.Split(string(line), "\x00")[1:]
		if slices.Contains(lockFree, subcommand(args)) {
			continue
		}
		switch cwd, err := os.Readlink(filepath.Join(process, "cwd")); {
		case errors.Is(err, fs.ErrPermission):
			found = cannotTell
		case err == nil && slices.ContainsFunc(dirs, func(dir string) bool { return worksIn(dir, cwd, args) }):
			return running
		}
	}
	return found
}

func worksIn(dir, cwd string, args []string) bool {
	resolved, _ := filepath.EvalSymlinks(dir)
	if below, err := filepath.Rel(resolved, cwd); err == nil && filepath.IsLocal(below) {
		return true
	}
	return slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, dir) })
}
