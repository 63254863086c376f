package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/layout"
	"curator/repo"
)

// ProveGit says why the git hooks would let an agent's commit through, or returns nil. It changes nothing.
// If a skill is locked, it asks the installed hook to approve a reset that would drop the lock.
func ProveGit(ctx context.Context, v *repo.View) error {
	dir := filepath.Join(v.Store.CommonDir(), stubsDir)
	if config, err := v.Store.LocalConfig(); err != nil || config["core.hookspath"] != hooksPath(v.Location, v.Store, dir) {
		return errors.New("git does not run curator's hooks: core.hooksPath has changed")
	}
	for name := range strings.FieldsSeq(stubNames) {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode()&0o100 == 0 && runtime.GOOS != "windows" {
			return fmt.Errorf("the git hook %s is missing or not executable", name)
		}
	}
	before := beforeALock(ctx, v)
	if _, noShell := exec.LookPath("sh"); before.IsZero() || noShell != nil {
		return nil // There is nothing to try, or only git knows where its shell is.
	}
	cmd := exec.CommandContext(ctx, "sh", filepath.ToSlash(filepath.Join(dir, "reference-transaction")), "prepared", "probe")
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
			if added, _ := v.Store.Log(ctx, "-1", "--diff-filter=A", "--no-renames", v.Head.String(), "--", file.Path); len(added) > 0 {
				return added[0].Parent()
			}
		}
	}
	return gitstore.ID{}
}
