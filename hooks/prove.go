package hooks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/repo"
)

// CheckGit says why git would not reach curator through its hooks, or returns nil. It runs no hook.
func CheckGit(ctx context.Context, v *repo.View) error {
	if v.Project != nil {
		return checkProjectHooks(ctx, v.Project)
	}
	dir := filepath.Join(v.Store.CommonDir(), stubsDir)
	paths, err := hooksPaths(ctx, v.Store)
	if err != nil {
		return err
	}
	if len(paths) == 0 || paths[len(paths)-1] != hooksPath(v.Location, v.Store, dir) {
		return errors.New("git does not run curator's hooks: core.hooksPath has changed")
	}
	return checkStubs(dir, stubNames)
}

func checkStubs(dir, names string) error {
	for name := range strings.FieldsSeq(names) {
		file := filepath.Join(dir, name)
		script, err := regular.ReadFile(file)
		if err != nil || !canRun(file) {
			return fmt.Errorf("the git hook %s is missing or not executable", name)
		}
		if !bytes.Contains(script, []byte(stubSign)) {
			return fmt.Errorf("the git hook %s was replaced", name)
		}
		if strings.HasPrefix(name, "prepare-commit-msg") && !findsCurator(string(script)) {
			return errors.New("the git hooks cannot find curator, which has moved")
		}
	}
	return nil
}

// canRun also sees a file system that is mounted noexec. On Windows, git runs any file.
func canRun(file string) bool {
	_, err := exec.LookPath(file)
	return err == nil || runtime.GOOS == "windows"
}

func findsCurator(script string) bool {
	_, rest, _ := strings.Cut(script, "\ncurator=")
	line, _, _ := strings.Cut(rest, "\n")
	program, _ := shell.Fields(line, nil)
	return len(program) == 1 && canRun(program[0]) || canRun("curator")
}

// ProveGit says why the git hooks would let an agent's commit through, or returns nil. It changes nothing.
// If a skill is locked, it asks the installed hook to approve a reset that would drop the lock.
func ProveGit(ctx context.Context, v *repo.View) error {
	if err := CheckGit(ctx, v); err != nil || v.Project != nil {
		return err
	}
	dir := filepath.Join(v.Store.CommonDir(), stubsDir)
	before := beforeALock(ctx, v)
	if sh, _ := exec.LookPath("sh"); before.IsZero() || sh == "" {
		return nil // There is nothing to try, or only git knows where its shell is.
	}
	hook := filepath.ToSlash(filepath.Join(dir, "reference-transaction"))
	cmd := exec.CommandContext(ctx, "sh", hook, "prepared", "probe")
	cmd.Dir, cmd.Stdin = v.Dir, strings.NewReader(fmt.Sprintln(v.Head, before, v.Branch))
	cmd.Env = append(cmd.Environ(), "CURATOR_ACTOR=agent", "GIT_DIR="+v.Store.Dir())
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), "drops the lock") {
		return errors.New("the git hooks let an agent drop a lock")
	}
	return nil
}

// beforeALock returns a commit that lacks one of today's locks, or zero.
func beforeALock(ctx context.Context, v *repo.View) gitstore.ID {
	for file := range v.Store.TreeOf(v.Head).Files(layout.MarksDir, nil) {
		if _, mark, _ := layout.ParseMark(file.Path); mark == layout.Locked {
			added, _ := v.Store.Log(ctx, "-1", "--full-history", "--diff-filter=A", "--no-renames",
				v.Head.String(), "--", file.Path)
			if len(added) > 0 {
				return added[0].Parent()
			}
		}
	}
	return gitstore.ID{}
}
