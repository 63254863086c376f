package repo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/regular"
)

// IsDeleted reports whether the live branch has skills and the folder is gone, or holds none of them.
func (r *Repo) IsDeleted() (bool, error) {
	if !isGitDir(r.gitDir) {
		return false, nil
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	_, head := store.Head()
	isDeleted := !exists(r.Dir) || isEmptied(r.Location, store.TreeOf(head))
	return isDeleted, store.Err()
}

// RebuildLibrary writes each file of the live branch that the folder lacks, and returns how many. It overwrites nothing.
func (r *Repo) RebuildLibrary(ctx context.Context) (int, error) {
	written, err := r.refill(ctx)
	if err != nil {
		return 0, err
	}
	return written, r.Write(ctx, catchingUp, func(tx *Tx) error {
		// The records of use went with the folder.
		for _, skill := range tx.Library.Skills {
			if len(skill.RecordKeys) == 0 {
				tx.restartClock(skill.Path)
			}
		}
		return nil
	})
}

// refill is a landing that moves no ref, so that the next command finishes it after a crash.
func (r *Repo) refill(ctx context.Context) (int, error) {
	if err := errors.Join(os.MkdirAll(r.Dir, 0o755), os.MkdirAll(r.PrivateDir(), 0o700)); err != nil {
		return 0, err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return 0, err
	}
	defer unlock()
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	if err := r.clearRemains(ctx, store, strangersLockPatience); err != nil {
		return 0, err
	}
	if err := r.finishLanding(ctx, store); err != nil {
		return 0, err
	}
	branch, head := store.Head()
	tree := store.TreeOf(head)
	var absent []gitstore.File
	for file := range tree.Files("", nil) {
		if _, err := os.Lstat(r.Abs(file.Path)); errors.Is(err, fs.ErrNotExist) {
			absent = append(absent, gitstore.File{Path: file.Path})
		}
	}
	j := journal{Refs: []gitstore.RefUpdate{{Name: branch, Old: head, New: head}}, Disk: tree.With(absent...).ID()}
	if err := r.beginLanding(store, j); err != nil {
		return 0, err
	}
	return len(absent), r.complete(context.WithoutCancel(ctx), store, j)
}

// PointerFault says what is wrong with the .git file of a library in a Hermes home, or is "".
func (r *Repo) PointerFault() string {
	if r.gitDir != homeGitDir(r.Home) || !exists(r.Dir) {
		return ""
	}
	file := r.Abs(".git")
	data, err := regular.ReadFile(file)
	own, _ := filepath.EvalSymlinks(r.gitDir)
	target, _ := filepath.EvalSymlinks(gitstore.Pointer(r.Dir))
	switch {
	case err != nil && !isGitDir(r.gitDir):
		return ""
	case err != nil:
		return file + " is missing, so plain git does not find the history"
	case gitstore.Pointer(r.Dir) == "" || !isGitDir(target):
		return file + " leads to no history"
	case target != own:
		return file + " leads to the history of another home, " + target
	case filepath.IsAbs(strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))):
		return file + " holds an absolute path, so a copy of this home would commit into this history"
	}
	return ""
}

// MendPointer writes the .git file afresh. A home with no history of its own begins one.
func (r *Repo) MendPointer(ctx context.Context) error {
	if !isGitDir(r.gitDir) {
		return r.Write(ctx, Normal, func(*Tx) error { return nil })
	}
	library, libraryErr := filepath.EvalSymlinks(r.Dir)
	gitDir, err := filepath.EvalSymlinks(r.gitDir)
	if err := errors.Join(libraryErr, err); err != nil {
		return err
	}
	return pointTo(library, gitDir)
}

// IsExposed reports whether the git directory is inside a library of Hermes's, whose rollback would rewind or remove it.
func (r *Repo) IsExposed() bool { return r.InHome && r.gitDir == r.Abs(".git") }

// MoveGitDir moves an exposed git directory beside the library. If one is there already, the one that
// is behind is set aside, and aside says where. Nothing is deleted.
func (r *Repo) MoveGitDir(ctx context.Context) (aside string, err error) {
	inside, beside := r.gitDir, homeGitDir(r.Home)
	if exists(filepath.Join(inside, "modules")) {
		return "", hint.Errorf("avoid hermes curator rollback, or move it by hand: git init --separate-git-dir", "%s holds submodules, which a move would break", inside)
	}
	// Windows cannot rename a folder that holds an open file.
	if r.Exists() && runtime.GOOS != "windows" {
		unlock, err := r.lock(ctx)
		if err != nil {
			return "", err
		}
		defer unlock()
	}
	if err := writeIfDifferent(filepath.Join(filepath.Dir(beside), ".gitignore"), "*\n"); err != nil {
		return "", err
	}
	renames := [][2]string{{inside, beside}}
	if exists(beside) {
		aside = filepath.Join(filepath.Dir(beside), r.Clock().UTC().Format("set-aside-20060102-150405.git"))
		renames = [][2]string{{beside, aside}, {inside, beside}}
		if r.holdsHeadOf(beside, inside) {
			renames = [][2]string{{inside, aside}}
		}
	}
	for _, rename := range renames {
		durable.Step("move " + rename[0])
		if err := os.Rename(rename[0], rename[1]); err != nil {
			return "", hint.Wrap(err, "move it by hand, then run: curator doctor --fix")
		}
	}
	r.gitDir = beside
	if err := r.MendPointer(ctx); err != nil || !exists(filepath.Join(beside, "worktrees")) {
		return aside, err
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	_, err = store.Git(ctx, "worktree", "repair")
	return aside, err
}

// holdsHeadOf is true of a git directory and an old copy of it that Hermes's rollback has brought back.
func (r *Repo) holdsHeadOf(gitDir, other string) bool {
	ours, theirs := gitstore.Open(gitDir, r.Dir), gitstore.Open(other, r.Dir)
	defer ours.Close()
	defer theirs.Close()
	_, head := theirs.Head()
	return head.IsZero() || ours.Has(head) && ours.Err() == nil && theirs.Err() == nil
}
