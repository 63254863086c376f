package install

import (
	"maps"
	"slices"
	"testing"

	"curator/internal/gitstore"
)

func TestAnUpdateKeepsLocalEdits(t *testing.T) {
	type files = map[string]string
	store := gitstore.Open(t.TempDir(), t.TempDir())
	defer store.Close()
	tree := func(content files) gitstore.Tree {
		tree := store.Tree(gitstore.ID{})
		for name, text := range content {
			tree = tree.With(store.NewFile(name, []byte(text)))
		}
		return tree
	}
	base := files{"f": "1\n2\n3\n4\n"}
	for _, tt := range []struct {
		name            string
		local, upstream files
		// want is the result, with --theirs if there are conflicts.
		want      files
		conflicts []string
	}{
		{"other lines", files{"f": "one\n2\n3\n4\n"}, files{"f": "1\n2\n3\nfour\n"}, files{"f": "one\n2\n3\nfour\n"}, nil},
		{"the same line", files{"f": "ours\n"}, files{"f": "theirs\n"}, files{"f": "theirs\n"}, []string{"f"}},
		{"a deleted file", files{"f": "ours\n", "g": "g"}, files{}, files{"g": "g"}, []string{"f"}},
		{"a file for a folder", files{"d/notes": "n"}, files{"d": "d"}, files{"d": "d"}, []string{"d"}},
		{"a folder for a file", files{"d": "d"}, files{"d/notes": "n"}, files{"d/notes": "n"}, []string{"d"}},
	} {
		deltas := tree(base).Diff(tree(tt.upstream))
		merged, conflicts, err := (&merger{}).threeWay(store).Apply(t.Context(), tree(tt.local), deltas)
		if err != nil || !slices.Equal(conflicts, tt.conflicts) {
			t.Errorf("%s: got the conflicts %v and %v", tt.name, conflicts, err)
		}
		if len(conflicts) > 0 {
			merged, conflicts, err = (&merger{theirs: true}).threeWay(store).Apply(t.Context(), tree(tt.local), deltas)
		}
		got := files{}
		for file := range merged.Files("", nil) {
			got[file.Path] = string(merged.Read(file.Path))
		}
		if err != nil || len(conflicts) > 0 || !maps.Equal(got, tt.want) {
			t.Errorf("%s: got %q, the conflicts %v and %v", tt.name, got, conflicts, err)
		}
	}
}
