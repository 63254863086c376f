package repo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"curator/internal/gitstore"
)

// LostBranches returns the updates that bring back the branches whose refs are gone. Their reflogs still
// name them: git deletes a reflog with its branch. hasFolder is false if git would not know the repository.
func (r *Repo) LostBranches() (updates []gitstore.RefUpdate, hasFolder bool, err error) {
	if !IsGitDir(r.gitDir) {
		return nil, true, nil
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	hasFolder = exists(filepath.Join(store.CommonDir(), "refs", "heads"))
	if hasFolder && !store.IsGarbled(store.Branch()) {
		if _, head := store.Head(); !head.IsZero() || r.IsInterrupted() {
			return nil, true, store.Err()
		}
	}
	logs := os.DirFS(filepath.Join(store.CommonDir(), "logs"))
	_ = fs.WalkDir(logs, "refs/heads", func(ref string, _ fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(logs, ref)
		lines := strings.Split(strings.TrimSpace(string(data)), "\n")
		_, rest, _ := strings.Cut(lines[len(lines)-1], " ")
		last, _ := gitstore.ParseID(rest[:min(len(rest), 40)])
		var now gitstore.ID
		if !store.IsGarbled(ref) {
			now = store.Ref(ref)
		}
		if now != last && (now.IsZero() || !hasFolder) && !last.IsZero() && store.Has(last) {
			updates = append(updates, gitstore.RefUpdate{Name: ref, Old: now, New: last})
		}
		return nil
	})
	return updates, hasFolder, store.Err()
}

// IsDeleted reports whether the live branch has skills and the folder is gone, or holds none of them.
func (r *Repo) IsDeleted() (bool, error) {
	// A project may have switched to a branch with no skills.
	if !IsGitDir(r.gitDir) || r.ProjectMoved() {
		return false, nil
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	_, head := store.Head()
	isDeleted := !exists(r.Dir) || isEmptied(r.Location, store.TreeOf(head))
	return isDeleted, store.Err()
}

// Refill writes each file of the live branch that the folder lacks, and returns how many. It overwrites nothing.
// It is a landing that moves no ref, so that the next command finishes it after a crash.
func (r *Repo) Refill(ctx context.Context) (int, error) {
	if err := errors.Join(os.MkdirAll(r.Dir, 0o755), os.MkdirAll(r.PrivateDir(), 0o700)); err != nil {
		return 0, err
	}
	var absent []gitstore.File
	err := r.WithLock(ctx, StaleLockAge, func(store *gitstore.Store) error {
		if err := r.finishLanding(ctx, store); err != nil {
			return err
		}
		branch, head := store.Head()
		tree := store.TreeOf(head)
		for file := range tree.Files("", nil) {
			if _, err := os.Lstat(r.Abs(file.Path)); errors.Is(err, fs.ErrNotExist) {
				absent = append(absent, gitstore.File{Path: file.Path})
			}
		}
		j := journal{Refs: []gitstore.RefUpdate{{Name: branch, Old: head, New: head}}, Disk: tree.With(absent...).ID()}
		if err := r.beginLanding(store, j); err != nil {
			return err
		}
		return r.complete(context.WithoutCancel(ctx), store, j)
	})
	return len(absent), err
}
