package repo

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/settings"
	"curator/internal/testenv"
)

// newRepo returns a library under git, with the skills a and b.
func newRepo(t *testing.T) *Repo {
	t.Helper()
	dir := filepath.Join(testenv.Isolate(t), "skills")
	testenv.Write(t, dir, map[string]string{"a/SKILL.md": "A\n", "b/SKILL.md": "B\n"})
	r, err := Open(Options{Location: library.Location{Dir: dir}, Settings: settings.Default()})
	if err == nil {
		err = r.Write(t.Context(), Normal, func(*Tx) error { return nil })
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func archive(tx *Tx, skill string) error {
	c, err := tx.Build(change.Intent{Action: change.Archive, Skills: []string{skill}})
	if err == nil {
		_, err = tx.Apply(c, 0)
	}
	return err
}

func TestAFailedWriteLandsNothing(t *testing.T) {
	r := newRepo(t)
	head := testenv.Git(t, r.Dir, "rev-parse", "HEAD")
	err := r.Write(t.Context(), Normal, func(tx *Tx) error {
		return errors.Join(archive(tx, "a"), archive(tx, "unknown"))
	})
	if err == nil || !exists(r.Abs("a/SKILL.md")) || testenv.Git(t, r.Dir, "rev-parse", "HEAD") != head {
		t.Errorf("got %v, and part of the write landed", err)
	}
}

func TestAMarkBindsTheRestOfItsWrite(t *testing.T) {
	r := newRepo(t)
	for _, mark := range []layout.Mark{layout.Pinned, layout.Locked} {
		err := r.Write(t.Context(), Dry, func(tx *Tx) error {
			if _, err := tx.Apply(change.SetMark(tx.Tree, []string{"a"}, mark, true), 0); err != nil {
				t.Fatal(err)
			}
			return archive(tx, "a")
		})
		if !errors.As(err, new(*library.ProtectedError)) {
			t.Errorf("archiving a skill that was just %s gave %v", mark, err)
		}
	}
}

func TestNoFailedReadHidesAMark(t *testing.T) {
	r := newRepo(t)
	err := r.Write(t.Context(), Normal, func(tx *Tx) error {
		_, err := tx.Apply(change.SetMark(tx.Tree, []string{"a"}, layout.Locked, true), 0)
		return err
	})
	// Only history then says that the skill is locked.
	if err := errors.Join(err, os.RemoveAll(r.Abs(layout.MarksDir)), os.RemoveAll(r.Abs(".usage.json"))); err != nil {
		t.Fatal(err)
	}
	defer func() { gitstore.BeforeRead = nil }()
	for failing := 1; ; failing++ {
		reads := 0
		gitstore.BeforeRead = func(string) error {
			reads++
			if reads == failing {
				return os.ErrInvalid
			}
			return nil
		}
		v, err := r.View()
		if err != nil {
			continue
		}
		if !v.Library.At("a").Locked {
			t.Errorf("with read %d failing, the lock is gone", failing)
		}
		_ = v.Close()
		if reads < failing {
			return
		}
	}
}

func TestAnUnreadableExcludeFileIsNotReplaced(t *testing.T) {
	r := newRepo(t)
	file := filepath.Join(r.gitDir, "info", "exclude")
	// Permissions do not bind root, but nobody can read a pipe as a file.
	if err := errors.Join(os.Remove(file), exec.Command("mkfifo", file).Run()); err != nil {
		t.Skip("cannot make a pipe:", err)
	}
	err := r.Write(t.Context(), Normal, func(*Tx) error { return nil })
	if info, _ := os.Lstat(file); err == nil || info == nil || info.Mode().IsRegular() {
		t.Errorf("got %v, and the file was replaced", err)
	}
}

func TestWhatCannotBeLookedForIsNotAbsent(t *testing.T) {
	r := newRepo(t)
	// Every look at this name fails, for root too.
	const name = "c\x00"
	for _, m := range []change.Move{{From: name, To: "c"}, {From: "a", To: name + "/a"}} {
		var failure *os.PathError
		if err := r.moveEntry(m.From, m.To, nil); !errors.As(err, &failure) || failure.Op == "mkdir" {
			t.Errorf("moving %q to %q gave %v", m.From, m.To, err)
		}
	}
	d := disk{Location: r.Location}
	if _, _, err := d.read(gitstore.File{Path: name}); err == nil {
		t.Error("it was read as deleted")
	}
	if !exists(r.Abs(name)) || !d.hasUntracked(name) {
		t.Error("it counts as absent")
	}
}
