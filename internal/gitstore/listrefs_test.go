package gitstore

import (
	"path/filepath"
	"testing"

	"curator/internal/testenv"
)

func TestRefsAreListedWhileGitHoldsALock(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	git := func(args ...string) string { return testenv.Git(t, dir, args...) }
	git("init", "-b", "main")
	git("commit", "--allow-empty", "-m", "one")
	git("branch", "packed")
	git("tag", "other")
	git("pack-refs", "--all")
	git("commit", "--allow-empty", "-m", "two")
	testenv.Write(t, dir, map[string]string{".git/refs/heads/main.lock": ""})
	store := Open(filepath.Join(dir, ".git"), dir)
	defer store.Close()
	refs := store.Refs("refs/heads/")
	if len(refs) != 2 || refs["refs/heads/main"].String() != git("rev-parse", "main") || refs["refs/heads/packed"].IsZero() || store.Err() != nil {
		t.Errorf("got %v, %v", refs, store.Err())
	}
	testenv.Write(t, dir, map[string]string{".git/refs/heads/broken": ""})
	if store.Refs("refs/heads/"); store.Err() == nil {
		t.Error("an empty ref is damage, and must be reported")
	}
}
