package watch_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"curator/hooks/watch"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/testenv"
)

const original = "---\nname: brew\n---\nWarm the pot.\n"

// open returns the state of a library whose skill tea is locked, and has been seen once.
func open(t *testing.T) (*watch.Watch, string) {
	t.Parallel()
	dir := t.TempDir()
	testenv.Write(t, dir, map[string]string{
		"tea/SKILL.md": original, "tea/notes.md": "notes", "tea/green/SKILL.md": "nested", ".curator-marks/tea.locked": "",
		".git/HEAD": "ref: refs/heads/main\n", ".git/objects/info/packs": "",
	})
	store := gitstore.Open(filepath.Join(dir, ".git"), dir)
	t.Cleanup(func() { store.Close() })
	w := watch.Open(library.Location{Dir: dir}, store)
	if b := baseline(t, w, true); len(b.Skills) != 1 || b.Skills[0].Name != "brew" {
		t.Fatalf("locked skills: %+v", b.Skills)
	}
	return w, dir
}

func baseline(t *testing.T, w *watch.Watch, quiet bool) *watch.Baseline {
	t.Helper()
	b, err := w.Baseline(func() bool { return quiet })
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func wantChanged(t *testing.T, w *watch.Watch, want ...string) {
	t.Helper()
	if got, err := baseline(t, w, false).Changed(); err != nil || !slices.Equal(got, want) {
		t.Fatalf("changed: %q, %v; want %q", got, err, want)
	}
}

func TestRepairPutsBackAndKeepsTheAttempt(t *testing.T) {
	w, dir := open(t)
	testenv.Write(t, dir, map[string]string{"tea/SKILL.md": "edited", "tea/new.md": "new"})
	os.Remove(filepath.Join(dir, "tea", "notes.md"))
	wantChanged(t, w, "tea")
	if _, err := baseline(t, w, false).Repair("tea", "session", "tool"); err != nil {
		t.Fatal(err)
	}
	wantChanged(t, w)
	if data, _ := os.ReadFile(filepath.Join(dir, "tea", "SKILL.md")); string(data) != original {
		t.Errorf("SKILL.md is %q", data)
	}
	pending, _ := w.Displaced()
	if len(pending) != 1 {
		t.Fatalf("pending: %+v", pending)
	}
	var got []string
	for _, write := range pending[0].Writes() {
		got = append(got, write.Path+"="+string(write.Data))
	}
	if !slices.Equal(got, []string{"tea/SKILL.md=edited", "tea/new.md=new", "tea/notes.md="}) {
		t.Errorf("kept %q", got)
	}
}

func TestCachesAndNestedSkillsAreNotLocked(t *testing.T) {
	w, dir := open(t)
	testenv.Write(t, dir, map[string]string{"tea/__pycache__/a.pyc": "x", "tea/green/SKILL.md": "edited"})
	wantChanged(t, w)
}

func TestAnEditBetweenCallsStands(t *testing.T) {
	w, dir := open(t)
	testenv.Write(t, dir, map[string]string{"tea/notes.md": "a person's edit"})
	baseline(t, w, true)
	wantChanged(t, w)
}

func TestDeletingAMarkEndsALockOnlyBetweenCalls(t *testing.T) {
	w, dir := open(t)
	os.Remove(filepath.Join(dir, ".curator-marks", "tea.locked"))
	wantChanged(t, w, "tea")
	if _, err := baseline(t, w, false).Repair("tea", "", ""); err != nil {
		t.Fatal(err)
	}
	if err := os.Remove(filepath.Join(dir, ".curator-marks", "tea.locked")); err != nil {
		t.Fatalf("the mark was not put back: %v", err)
	}
	if b := baseline(t, w, true); len(b.Skills) != 0 {
		t.Errorf("still locked: %+v", b.Skills)
	}
}

func TestCallsThatShareAKeyEachHoldALease(t *testing.T) {
	w, _ := open(t)
	for _, until := range []time.Duration{time.Hour, -time.Hour} {
		if err := w.Begin("key", false, watch.Lease{Until: time.Now().Add(until)}); err != nil {
			t.Fatal(err)
		}
	}
	leases := w.Leases()
	if len(leases) != 2 || !leases[0].Is("key") || leases[0].Is("other") || leases[0].Open() == leases[1].Open() {
		t.Fatalf("want one open and one expired: %+v", leases)
	}
	leases[0].End()
	if left := w.Leases(); len(left) != 1 {
		t.Errorf("left: %+v", left)
	}
}
