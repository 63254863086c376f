//go:build e2e

package gitdir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A .git folder loses history in these rows, so the doctor must warn of it first.
func (h home) expectWarning(layout string) {
	h.t.Helper()
	h.expect(h.try("curator", "doctor"), map[string]string{
		folder: "hermes curator rollback would rewind", absolute: "holds an absolute path", relative: "No problems found",
	}[layout])
}

func TestListingBackupAndRollback(t *testing.T) {
	eachLayout(t, func(t *testing.T, h home, layout string) {
		h.expectWarning(layout)
		h.hermes("2 local", "skills", "list")
		h.hermes("snapshot created", "curator", "backup")
		later := h.commitSkill("later")
		if tracked := h.git("ls-files"); strings.Contains(tracked, ".curator_backups") {
			t.Fatalf("git tracks Hermes's backups:\n%s", tracked)
		}
		if layout == folder {
			// The move protects the history even from a backup that holds the old folder.
			h.curator("doctor", "--fix")
		}
		h.hermes("restored from", "curator", "rollback", "-y")
		if h.has("later") {
			t.Fatal("Hermes did not roll back")
		}
		h.assertSound(later)
		h.expect(h.curator("drift"), "missing  later")
		h.curator("restore", "--missing")
		if !h.has("later/SKILL.md") {
			t.Error("the skill did not come back")
		}
	})
}

func TestRollbackToBeforeTheRepository(t *testing.T) {
	h := newHome(t)
	h.addSkill("tax")
	h.hermes("snapshot created", "curator", "backup")
	h.setUp(relative)
	head := h.git("rev-parse", "HEAD")
	h.hermes("restored from", "curator", "rollback", "-y")
	if h.has(".git") || h.has(".curator-marks") {
		t.Fatal("Hermes kept the pointer or the marks")
	}
	h.assertSound(head)
	h.curator("restore", "deploy")
}

func TestRollbackThatFailsOnAnAbsoluteLink(t *testing.T) {
	h := newHome(t)
	h.setUp(relative)
	if err := os.Symlink(t.TempDir(), filepath.Join(h.library(), "zz-link")); err != nil {
		t.Fatal(err)
	}
	h.hermes("snapshot created", "curator", "backup")
	later := h.commitSkill("ops/later")
	h.hermes("rollback failed", "curator", "rollback", "-y")
	if !h.has("ops/ops") {
		t.Skip("this Hermes no longer nests the current files in the old ones")
	}
	h.expect(h.try("curator", "doctor"), "doubled in ops/ops")
	h.expect(h.git("rev-list", "HEAD"), later)
}

func TestBackupAndImportIntoANewHome(t *testing.T) {
	eachLayout(t, func(t *testing.T, h home, layout string) {
		head := h.git("rev-parse", "HEAD")
		h.git("gc", "-q")
		zip := filepath.Join(t.TempDir(), "backup.zip")
		h.hermes("Backup complete", "backup", "-o", zip)
		fresh := anotherHome(t)
		fresh.hermes("Import complete", "import", "--force", zip)
		if fresh.has(".git") {
			t.Fatal("Hermes's backup now keeps .git")
		}
		if layout == folder {
			// Hermes left the history out. The marks are files, so the lock is still there.
			fresh.assertSound()
			return
		}
		fresh.expect(fresh.try("curator", "doctor"), "lost its refs/ folder")
		fresh.assertSound(head)
	})
}

func TestImportOverALiveHome(t *testing.T) {
	eachLayout(t, func(t *testing.T, h home, layout string) {
		zip := filepath.Join(t.TempDir(), "backup.zip")
		h.hermes("Backup complete", "backup", "-o", zip)
		later := h.commitSkill("later")
		h.hermes("Import complete", "import", "--force", zip)
		if layout != folder {
			h.expect(h.try("curator", "doctor"), "are on no branch")
		}
		h.assertSound(later)
	})
}

func TestProfiles(t *testing.T) {
	eachLayout(t, func(t *testing.T, h home, layout string) {
		head, exported := h.git("rev-parse", "HEAD"), filepath.Join(t.TempDir(), "profile.tar.gz")
		h.hermes("created", "profile", "create", "clone", "--clone", "--no-alias")
		h.hermes("created", "profile", "create", "whole", "--clone-all", "--no-alias")
		h.hermes("Exported", "profile", "export", "default", "-o", exported)
		h.hermes("Imported", "profile", "import", exported, "--name", "from-default")
		h.hermes("Exported", "profile", "export", "whole", "-o", exported)
		h.hermes("Imported", "profile", "import", exported, "--name", "from-named")
		for profile, hasHistory := range map[string]bool{"clone": layout == folder, "whole": true, "from-default": layout == folder, "from-named": true} {
			// No doctor comes first: an ordinary write must not reach the original either.
			copied := h.in(profile)
			commits := []string{copied.commitSkill("only-" + profile)}
			if hasHistory {
				commits = append(commits, head)
			}
			copied.assertSound(commits...)
			if now := h.git("rev-parse", "HEAD"); now != head {
				t.Fatalf("a write in the profile %s moved the original's branch", profile)
			}
		}
	})
}
