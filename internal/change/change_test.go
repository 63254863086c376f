package change

import (
	"reflect"
	"strings"
	"testing"

	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

func treeOf(t *testing.T, files map[string]string) gitstore.Tree {
	store := gitstore.Open(t.TempDir(), "")
	tree := store.Tree(gitstore.ID{})
	for path, content := range files {
		tree = tree.With(store.NewFile(path, []byte(content)))
	}
	return tree
}

// The check must catch a merge that a bug, or a model, has made lossy.
func TestCheckLoss(t *testing.T) {
	before := treeOf(t, map[string]string{"a/SKILL.md": "Run one.\nRun two.\n", "a/go.sh": "go", "u/SKILL.md": "Keep this.\n", "u/own.md": "own"})
	merge, err := new(Builder).Build(before, Intent{Action: Merge, Skills: []string{"a"}, Into: "u"})
	if err != nil || checkLoss(before, merge) != nil {
		t.Fatal(err, checkLoss(before, merge))
	}
	store := before.Store()
	for name, damage := range map[string]gitstore.File{
		"a file is not copied":        {Path: "u/go.sh"},
		"a copy is summarised":        store.NewFile("u/references/a.md", []byte("Run one.\n")),
		"a copy loses its mode":       {Path: "u/go.sh", Mode: gitstore.Executable, ID: gitstore.BlobID([]byte("go"))},
		"a file is not archived":      {Path: ".archive/a/go.sh"},
		"the umbrella loses its text": store.NewFile("u/SKILL.md", []byte("New words.\n")),
		"the umbrella loses a file":   {Path: "u/own.md"},
	} {
		if checkLoss(before, Change{merge.Header, merge.Tree.With(damage)}) == nil {
			t.Errorf("passed although %s", name)
		}
	}
	if checkLoss(before, Change{Header{Action: Edit}, before.With(gitstore.File{Path: "a/SKILL.md"})}) == nil {
		t.Error("passed an edit that deletes a skill")
	}
}

func TestMergeKeepsAnUmbrellasLineEndingsAndLimit(t *testing.T) {
	before := treeOf(t, map[string]string{"a/SKILL.md": "A", "x/a/SKILL.md": "Another", "u/SKILL.md": "\ufeff---\r\nname: u\r\n---\r\nText"})
	intent := Intent{Action: Merge, Skills: []string{"a", "x/a"}, Into: "u", Overview: "One\nTwo", Description: "New"}
	merge, err := new(Builder).Build(before, intent)
	if err != nil {
		t.Fatal(err)
	}
	if got := string(merge.Tree.Read("u/SKILL.md")); !strings.HasPrefix(got, "\ufeff---") || strings.Count(got, "\n") != strings.Count(got, "\r\n") {
		t.Errorf("got %q", got)
	}
	if got := string(merge.Tree.Read("u/references/a-2.md")); got != "Another" {
		t.Errorf("the second source with that folder name is %q", got)
	}
	intent.Overview = strings.Repeat("x", skillmd.MaxChars)
	if _, err := new(Builder).Build(before, intent); err == nil {
		t.Error("built an umbrella that Hermes could not edit")
	}
}

func TestMergeRespellsSymlinks(t *testing.T) {
	before := treeOf(t, map[string]string{"a/SKILL.md": "A", "b/SKILL.md": "B", "b/lib.sh": "lib"})
	link := before.Store().NewFile("a/lib.sh", []byte("../b/lib.sh"))
	link.Mode = gitstore.Symlink
	merge, err := new(Builder).Build(before.With(link), Intent{Action: Merge, Skills: []string{"a"}, Into: "u"})
	if got := string(merge.Tree.Read("u/assets/a/lib.sh")); err != nil || got != "../../../b/lib.sh" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestArchivesDoNotSwallowEachOther(t *testing.T) {
	before := treeOf(t, map[string]string{"a/scripts/b/SKILL.md": "B", ".archive/a/SKILL.md": "A"})
	archive, err := new(Builder).Build(before, Intent{Action: Archive, Skills: []string{"a/scripts/b"}})
	if err != nil || Owner(archive.Tree, archive.Moves[0].To) != archive.Moves[0].To || len(OwnFiles(archive.Tree, ".archive/a")) != 1 {
		t.Errorf("moved %v, %v", archive.Moves, err)
	}
}

func FuzzHeader(f *testing.F) {
	f.Add("a -> b", "why\n\nCurator-Actor: user")
	f.Add(" \"x\"\n", "Curator-Actor: user")
	f.Fuzz(func(t *testing.T, name, prose string) {
		if !gitstore.ValidPath(name) {
			return
		}
		want := Header{ID: "1", Action: Merge, Actor: Agent, Session: name, Skills: []string{name}, Into: name, Moves: []Move{{name, name}}}
		sent := want
		sent.Subject, sent.Reason, sent.Details = "s "+prose, prose, []string{prose}
		got := ParseHeader(gitstore.Commit{Message: sent.Message()})
		if got.Subject, got.Reason, got.Details = "", "", nil; !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v from:\n%s", got, sent.Message())
		}
	})
}

func checkLoss(before gitstore.Tree, c Change) error { return CheckLoss(before, c, "") }
