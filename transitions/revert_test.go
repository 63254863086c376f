package transitions

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
)

func TestRevertKeepsAPinThatItHasJustBroughtBack(t *testing.T) {
	dir := filepath.Join(testenv.Isolate(t), "skills")
	testenv.Write(t, dir, map[string]string{"a/SKILL.md": "A\n", "b/SKILL.md": "B\n"})
	r, err := repo.Open(repo.Options{Location: library.Location{Dir: dir}, Settings: settings.Default()})
	if err != nil {
		t.Fatal(err)
	}
	id := func(landed []change.Landed, err error) string {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return landed[0].ID
	}
	ctx, a := t.Context(), []string{"a"}
	id(Archive(ctx, r, ArchiveRequest{Skills: a}))
	restore := id(Restore(ctx, r, RestoreRequest{Skills: a}))
	id(SetMark(ctx, r, MarkRequest{Skills: a, Mark: layout.Pinned, On: true}))
	unpin := id(SetMark(ctx, r, MarkRequest{Skills: a, Mark: layout.Pinned}))

	_, err = Revert(ctx, r, []string{unpin, restore})
	if _, statErr := os.Stat(r.Abs("a/SKILL.md")); !errors.As(err, new(*library.ProtectedError)) || statErr != nil {
		t.Errorf("got %v; the skill: %v", err, statErr)
	}
}
