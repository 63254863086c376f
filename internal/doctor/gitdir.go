package doctor

import (
	"cmp"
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
	"curator/repo"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// pointerFault says what is wrong with the .git file of a library in a Hermes home, or is "".
func pointerFault(r *repo.Repo) string {
	data, err := regular.ReadFile(r.Abs(".git"))
	own, _ := filepath.EvalSymlinks(r.GitDir())
	target, _ := filepath.EvalSymlinks(gitstore.Pointer(r.Dir))
	switch {
	case r.GitDir() != repo.HomeGitDir(r.Home) || !exists(r.Dir), err != nil && !repo.IsGitDir(r.GitDir()):
		return ""
	case err != nil:
		return "is missing, so plain git does not find the history"
	case gitstore.Pointer(r.Dir) == "" || !repo.IsGitDir(target):
		return "leads to no history"
	case target != own:
		return "leads to the history of another home, " + target
	case filepath.IsAbs(strings.TrimSpace(strings.TrimPrefix(string(data), "gitdir:"))):
		return "holds an absolute path, so a copy of this home would commit into this history"
	}
	return ""
}

func findPointerFault(_ context.Context, r *repo.Repo) []Finding {
	fault, done := pointerFault(r), "pointed it at "+r.GitDir()
	if fault == "" {
		return nil
	}
	// A missing pointer is what keeps a snapshot from recording an emptied folder.
	if isDeleted, err := r.IsDeleted(); err != nil || isDeleted {
		return Of(err)
	}
	if !r.Exists() {
		done = "began a new history in " + r.GitDir()
	}
	return []Finding{{Message: r.Abs(".git") + " " + fault, Fix: fixWith(done, func(ctx context.Context) error {
		if repo.IsGitDir(r.GitDir()) {
			return gitstore.SetPointer(r.Dir, r.GitDir())
		}
		return r.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil })
	})}}
}

func findExposed(_ context.Context, r *repo.Repo) []Finding {
	if !r.InHome || r.GitDir() != r.Abs(".git") {
		return nil
	}
	const fault = " is a folder, which hermes curator rollback would rewind or remove, and hermes backup leaves out"
	return []Finding{{Message: r.GitDir() + fault, Fix: func(ctx context.Context) (done string, err error) {
		move := func(*gitstore.Store) error {
			done, err = moveGitDir(ctx, r)
			return err
		}
		// Windows cannot rename a folder that holds an open file, such as the lock.
		if runtime.GOOS == "windows" {
			err = move(nil)
		} else {
			err = r.WithLock(ctx, repo.StaleLockAge, move)
		}
		if err == nil && r.Exists() {
			// The git hooks are found by their path.
			err = r.CatchUp(ctx)
		}
		return done, err
	}}}
}

// moveGitDir moves the git directory from inside the library to beside it, and opens r there.
// If one is there already, the one that is behind is set aside. Nothing is deleted.
func moveGitDir(ctx context.Context, r *repo.Repo) (done string, err error) {
	inside, beside := r.GitDir(), repo.HomeGitDir(r.Home)
	if exists(filepath.Join(inside, "modules")) {
		return "", hint.Errorf("avoid hermes curator rollback, or move it by hand: git init --separate-git-dir",
			"%s holds submodules, which a move would break", inside)
	}
	if err := durable.WriteFile(filepath.Join(filepath.Dir(beside), ".gitignore"), []byte("*\n"), 0o644); err != nil {
		return "", err
	}
	done = "the history is now in " + beside + ", and git works in the library as before"
	renames := [][2]string{{inside, beside}}
	if exists(beside) {
		aside := filepath.Join(filepath.Dir(beside), r.Clock().UTC().Format("set-aside-20060102-150405.git"))
		done += "; a second git directory is kept as " + aside
		renames = [][2]string{{beside, aside}, {inside, beside}}
		if hasHeadOf(r, beside, inside) {
			renames = [][2]string{{inside, aside}}
		}
	}
	for _, rename := range renames {
		durable.Step("move " + rename[0])
		if err := os.Rename(rename[0], rename[1]); err != nil {
			return "", hint.Run("move it by hand, then run:", "doctor", "--fix").Wrap(err)
		}
	}
	moved, err := repo.Open(r.Options)
	if err := cmp.Or(err, gitstore.SetPointer(r.Dir, beside)); err != nil {
		return "", err
	}
	*r = *moved
	if exists(filepath.Join(beside, "worktrees")) {
		store := gitstore.Open(beside, r.Dir)
		defer store.Close()
		_, err = store.Git(ctx, "worktree", "repair")
	}
	return done, err
}

// hasHeadOf is true of a git directory and an old copy of it that Hermes's rollback has brought back.
func hasHeadOf(r *repo.Repo, gitDir, other string) bool {
	ours, theirs := gitstore.Open(gitDir, r.Dir), gitstore.Open(other, r.Dir)
	defer ours.Close()
	defer theirs.Close()
	_, head := theirs.Head()
	return head.IsZero() || ours.Has(head) && ours.Err() == nil && theirs.Err() == nil
}
