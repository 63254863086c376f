package transitions

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/durable"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
)

func TestMergeWhileTheUmbrellaIsEdited(t *testing.T) {
	for _, tt := range []struct {
		name string
		// edit returns the umbrella's new text.
		edit     func(text string, n int) string
		finishes bool
	}{
		{"added to", func(text string, n int) string { return text + fmt.Sprintf("Note %d.\n", n) }, true},
		{"rewritten", func(text string, n int) string { return fmt.Sprintf("Note %d.\n", n) + text }, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := filepath.Join(testenv.Isolate(t), "skills")
			testenv.Write(t, dir, map[string]string{"a/SKILL.md": "A\n", "u/SKILL.md": "U\n"})
			r, err := repo.Open(repo.Options{Location: library.Location{Dir: dir}, Settings: settings.Default()})
			if err != nil {
				t.Fatal(err)
			}
			umbrella, edits := r.Abs("u/SKILL.md"), 0
			read := func() string { data, _ := os.ReadFile(umbrella); return string(data) }
			// An edit comes just before each attempt to replace the file.
			durable.BeforeStep = func(step string) {
				if step == "rename "+umbrella {
					edits++
					_ = os.WriteFile(umbrella, []byte(tt.edit(read(), edits)), 0o644)
				}
			}
			_, err = Merge(t.Context(), r, MergeRequest{Skills: []string{"a"}, Into: "u"})
			durable.BeforeStep = nil
			if (err == nil) != tt.finishes {
				t.Fatalf("got %v, and the umbrella is:\n%s", err, read())
			}
			if err := r.CatchUp(t.Context()); err != nil {
				t.Fatal(err)
			}
			if got := read(); strings.Count(got, "references/a.md") != 1 || strings.Count(got, "Note ") != edits {
				t.Errorf("after %d edits the umbrella is:\n%s", edits, got)
			}
		})
	}
}
