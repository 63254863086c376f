package main

import (
	"fmt"
	"strings"
	"testing"

	"curator/internal/testenv"
)

// A landing copies untracked files to the umbrella and back, and history has no copy of them.
func TestUntrackedFilesSurviveAKilledMergeOrUndo(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	unmerged := func(t *testing.T) *world {
		w := worldAt(t, t.TempDir())
		w.write(map[string]string{
			"a/SKILL.md": skillText("a"), "a/.env": "A=1", "a/certs/ca.pem": "ca", "u/SKILL.md": skillText("u"),
		})
		return w
	}
	merge := []string{"merge", "a", "--into", "u"}
	merged := func(t *testing.T) *world {
		w := unmerged(t)
		w.curator(merge...)
		w.write(map[string]string{"u/references/a/.env": "A=2"})
		return w
	}
	undo := []string{"revert", "HEAD"}
	for _, tt := range []struct {
		setUp func(*testing.T) *world
		args  []string
		// step is the one to be killed before, and file the one that it is about.
		step, file string
	}{
		{unmerged, merge, "copy", "a/certs/ca.pem"},
		{unmerged, merge, "move", "a"},
		{merged, undo, "set aside", "a/.env"},
		{merged, undo, "move", "u/references/a/.env"},
		{merged, undo, "remove", "u/references/a/certs/ca.pem"},
	} {
		t.Run(tt.step+" "+tt.file, func(t *testing.T) {
			t.Parallel()
			whole, killed := tt.setUp(t), tt.setUp(t)
			whole.curator(tt.args...)
			cmd := killed.command(tt.args...)
			cmd.Env = append(cmd.Env, fmt.Sprintf("TEST_KILL_AT=%s %s", tt.step, tt.file))
			out, _ := cmd.CombinedOutput()
			if !strings.Contains(string(out), "killed before") {
				t.Fatalf("not killed:\n%s", out)
			}
			killed.curator("snapshot")
			killed.requireFiles(whole.files(), string(out))
			killed.requireClean(string(out))
		})
	}
}
