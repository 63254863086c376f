package change

import (
	"maps"
	"slices"
	"testing"

	"curator/internal/gitstore"
)

func TestJoin(t *testing.T) {
	index := "# u\n" + indexOpening("\n")
	for _, tt := range []struct {
		name                     string
		base, ours, theirs, want files
		conflicts                []string
	}{
		{
			name: "an edit follows a rename",
			base: files{"x/SKILL.md": "1"}, ours: files{"x/SKILL.md": "2", "x/new": "n"}, theirs: files{"ops/x/SKILL.md": "1"},
			want: files{"ops/x/SKILL.md": "2", "ops/x/new": "n"},
		},
		{
			name: "an edit keeps all of a deleted skill",
			base: files{"x/SKILL.md": "1", "x/run": "r"}, ours: files{}, theirs: files{"x/SKILL.md": "2", "x/run": "r"},
			want: files{"x/SKILL.md": "2", "x/run": "r"},
		},
		{
			name: "two archives under different names are one",
			base: files{"x/SKILL.md": "1"}, ours: files{".archive/x-20260101000000/SKILL.md": "2"}, theirs: files{".archive/x-20260202000000/SKILL.md": "1"},
			want: files{".archive/x-20260202000000/SKILL.md": "2"},
		},
		{
			name: "a rename onto another skill is a conflict, and the edited one stays whole",
			base: files{"x/SKILL.md": "1", "x/run": "r"}, ours: files{"x/SKILL.md": "2", "x/run": "r", "ops/x/SKILL.md": "other"},
			theirs: files{"ops/x/SKILL.md": "1"}, conflicts: []string{"ops/x/SKILL.md"},
			want: files{"x/SKILL.md": "2", "x/run": "r", "ops/x/SKILL.md": "other"},
		},
		{
			name: "a file against a folder is a conflict",
			base: files{}, ours: files{"notes/a": "1"}, theirs: files{"notes": "2"},
			want: files{"notes/a": "1"}, conflicts: []string{"notes"},
		},
		{
			name: "an umbrella's index is a set",
			base: files{"u/SKILL.md": index + "- [a](a)\n"}, ours: files{"u/SKILL.md": index + "- [a](a)\n- [b](b)\n"},
			theirs: files{"u/SKILL.md": index + "- [c](c)\n"},
			want:   files{"u/SKILL.md": index + "- [c](c)\n- [b](b)\n"},
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			store := gitstore.Open(t.TempDir(), "")
			treeOf := func(content files) gitstore.Tree {
				tree := store.Tree(gitstore.ID{})
				for path, data := range content {
					tree = tree.With(store.NewFile(path, []byte(data)))
				}
				return tree
			}
			joined, err := Join{Base: treeOf(tt.base), Ours: treeOf(tt.ours), Theirs: treeOf(tt.theirs)}.Merge(t.Context())
			if err != nil {
				t.Fatal(err)
			}
			got := files{}
			for file := range joined.Tree.Files("", nil) {
				got[file.Path] = string(joined.Tree.Read(file.Path))
			}
			if !maps.Equal(got, tt.want) || !slices.Equal(joined.Conflicts, tt.conflicts) {
				t.Errorf("got %q with conflicts in %q, want %q and %q", got, joined.Conflicts, tt.want, tt.conflicts)
			}
		})
	}
}
