package gitstore

import (
	"testing"
	"time"
)

func TestWhatCannotBeReadIsNotAbsent(t *testing.T) {
	store, _ := newStore(t)
	whole := store.Tree(ID{}).With(store.NewFile("a/SKILL.md", []byte("a")))
	commit := store.PutCommit(Commit{Tree: whole.ID(), Author: Person{"a", "b"}, Time: time.Now(), Message: "m\n"})
	if err := store.Flush(); err != nil {
		t.Fatal(err)
	}
	missing := BlobID([]byte("never stored"))
	for name, tree := range map[string]Tree{
		"a tree":          store.Tree(missing),
		"a commit":        store.TreeOf(missing),
		"an edit of them": store.Tree(missing).With(File{Path: "b"}),
	} {
		if !tree.File("a/SKILL.md").Exists() || tree.Dir("a").ID().IsZero() {
			t.Errorf("%s: a skill is taken to be absent", name)
		}
		if deltas := whole.Diff(tree); len(deltas) > 0 {
			t.Errorf("%s: the differences are %v", name, deltas)
		}
	}
	if err := store.UpdateRefs(t.Context(), "test", RefUpdate{Name: "refs/heads/main", New: commit}); err == nil {
		t.Error("moved a ref after a failed read")
	}
	if err := store.UpdateIndex(t.Context(), []File{{Path: "a/SKILL.md"}}); err == nil {
		t.Error("changed the index after a failed read")
	}
}
