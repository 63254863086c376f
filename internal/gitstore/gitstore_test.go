package gitstore

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

func newStore(t *testing.T) (*Store, string) {
	testenv.Isolate(t)
	dir := t.TempDir()
	testenv.Git(t, dir, "init", "-q", "-b", "main")
	store := Open(filepath.Join(dir, ".git"), dir)
	t.Cleanup(func() { store.Close() })
	return store, dir
}

// Names that sort differently as files and as folders, edited at random, loose and packed.
func TestGitAcceptsWhatWeBuild(t *testing.T) {
	store, dir := newStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"a", "a.b", "a-b", "a0", "税"}
	tree, tip := store.Tree(ID{}), ID{}
	for step := range 30 {
		var files []File
		for range 1 + random.IntN(25) {
			path := names[random.IntN(len(names))]
			for random.IntN(3) > 0 {
				path += "/" + names[random.IntN(len(names))]
			}
			if random.IntN(3) == 0 {
				files = append(files, File{Path: path})
			} else {
				files = append(files, store.NewFile(path, fmt.Append(nil, strings.Repeat("x", step*40), path)))
			}
		}
		next := tree.With(files...)
		commit := store.PutCommit(Commit{Tree: next.ID(), Parents: []ID{tip}, Author: Person{"a <b>\n", "c"}, Time: time.Now(), Message: "m\n"})
		if err := store.Flush(); err != nil {
			t.Fatal(err)
		}
		if err := store.UpdateRefs(t.Context(), "test", RefUpdate{"refs/heads/main", tip, commit}); err != nil {
			t.Fatal(err)
		}
		var ours strings.Builder
		for _, delta := range tree.Diff(next) {
			ours.WriteString(delta.New.Path + "\x00")
		}
		if theirs := testenv.Git(t, dir, "diff-tree", "--root", "-r", "-z", "--name-only", "--no-commit-id", "HEAD"); ours.String() != theirs {
			t.Fatalf("step %d: we list %q, git lists %q", step, ours.String(), theirs)
		}
		tree, tip = next, commit
	}
	testenv.Git(t, dir, "fsck", "--strict")
	testenv.Git(t, dir, "gc", "-q", "--prune=now")
	log, err := store.Log(t.Context())
	if err != nil || len(log) != 30 || log[0].Tree != store.Commit(tip).Tree || log[0].Parent() != log[1].ID || store.Err() != nil {
		t.Fatalf("after gc: %d commits, %v, %v", len(log), err, store.Err())
	}
}

func TestVersionsOfALargeFolderSurviveAsDeltas(t *testing.T) {
	testenv.Slow(t)
	store, dir := newStore(t)
	var files []File
	for i := range 2000 {
		files = append(files, store.NewFile(fmt.Sprintf("%s-%d%s", strings.Repeat("n", i%150), i, []string{"", "/f"}[i%2]), []byte("x")))
	}
	trees, tip := []Tree{store.Tree(ID{}).With(files...)}, ID{}
	for i := range 70 {
		trees = append(trees, trees[i].With(File{Path: files[i*17].Path}, files[i].At(".archive/"+files[i].Path), files[i].At(files[i].Path[:2]+"new")))
		tip = store.PutCommit(Commit{Tree: trees[i+1].ID(), Parents: []ID{tip}, Author: Person{"a", "b"}, Time: time.Now(), Message: "m\n"})
	}
	if whole := 70 * encodedSize(trees[0].entries()); store.PendingBytes() > whole/10 {
		t.Errorf("%d bytes are pending, against %d for whole trees", store.PendingBytes(), whole)
	}
	for _, from := range []string{"memory", "the pack"} {
		clear(store.trees)
		for _, tree := range trees {
			if store.putTree(tree.entries(), Tree{}) != tree.ID() {
				t.Fatalf("a tree read from %s is not the one that was stored: %v", from, store.Err())
			}
		}
		if err := store.Flush(); err != nil {
			t.Fatal(err)
		}
		testenv.Git(t, dir, "fsck", "--strict", tip.String())
	}
}

func TestNothingIsStoredAfterABadRead(t *testing.T) {
	store, dir := newStore(t)
	missing := store.Tree(BlobID([]byte("never stored")))
	missing.With(store.NewFile("a", []byte("a")))
	if err := store.Flush(); err == nil {
		t.Fatal("flushed a tree that was built on an unreadable one")
	}
	if entries, _ := os.ReadDir(filepath.Join(dir, ".git", "objects")); len(entries) != 2 {
		t.Errorf("objects holds %v, want only info and pack", entries)
	}
}

func TestMergeFile(t *testing.T) {
	store, _ := newStore(t)
	file := func(s string) File { return store.NewFile("f", []byte(s)) }
	base := file("1\r\n2\r\n3\r\n4")
	merged, clean, err := store.MergeFile(t.Context(), base, file("one\r\n2\r\n3\r\n4"), file("1\r\n2\r\n3\r\nfour"))
	if got := string(store.Blob(merged.ID)); err != nil || !clean || got != "one\r\n2\r\n3\r\nfour" {
		t.Errorf("got %q, %v, %v", got, clean, err)
	}
	for _, theirs := range []File{file("uno\r\n2\r\n3\r\n4"), {}} {
		if _, clean, err := store.MergeFile(t.Context(), base, file("one\r\n2\r\n3\r\n4"), theirs); clean || err != nil {
			t.Errorf("against %v: clean = %v, %v", theirs, clean, err)
		}
	}
}

func TestValidPath(t *testing.T) {
	for _, path := range []string{"", "/a", "a//b", "a/../b", `a\..\b`, "a/.GIT/config", "a/.git./x", "GIT~1/x", "a/"} {
		if ValidPath(path) {
			t.Errorf("%q passed", path)
		}
	}
	if !ValidPath("a/.gitignore") {
		t.Error("a/.gitignore was refused")
	}
}
