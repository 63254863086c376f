package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"curator/internal/run"
	"curator/internal/testenv"
)

func TestRulesOnTheCorpus(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	if err := os.CopyFS(w.lib(), os.DirFS(testenv.Corpus(t))); err != nil {
		t.Fatal(err)
	}
	var skills []listedSkill
	if w.decode(&skills, "list"); len(skills) != 485 {
		t.Fatalf("found %d skills, want 485", len(skills))
	}
	idleDays := map[string]int{}
	for i, skill := range skills {
		idleDays[skill.Name] = []int{0, 29, 31, 89, 91, 400}[i%6]
	}
	w.writeUsage(idleDays)
	var staying []string
	for _, skill := range skills {
		if idleDays[skill.Name] < 90 {
			staying = append(staying, skill.Path)
		}
	}
	before := w.files()

	var report run.Report
	w.decode(&report, "run")
	if live := w.livePaths(); !slices.Equal(live, staying) {
		t.Fatalf("%d skills are live, want %d; skipped: %v", len(live), len(staying), report.Skipped)
	}
	w.requireClean("after the run")
	w.curator("run")
	if commits, want := w.git("rev-list", "--count", "HEAD"), strconv.Itoa(1+len(skills)-len(staying)); commits != want {
		t.Errorf("%s commits after two runs, want %s: the import, and one for each archive", commits, want)
	}
	w.curator("revert", "--run", report.Run)
	w.requireFiles(before, "after undoing the run")
}

func TestCapturedHome(t *testing.T) {
	t.Parallel()
	w := worldAt(t, filepath.Dir(testenv.CapturedHome(t)))
	at := func(now string) { w.env = append(w.env, "TEST_NOW="+now) }

	// The agent was last active at about 10:27.
	w.env = append(w.env, "CURATOR_INTERVAL_HOURS=0.1")
	at("2026-12-25T11:00:00Z")
	var gate struct{ Reason string }
	if w.decode(&gate, "run", "--if-due"); gate.Reason != "the agent was active 33m ago" {
		t.Errorf("the gate says %q", gate.Reason)
	}

	at("2027-12-25")
	w.curator("run", "--yes")
	if live, want := w.livePaths(), []string{"tax-notes", "weekly-report"}; !slices.Equal(live, want) {
		t.Errorf("a year on, %v are live; want only the pinned skill and the cron job's, %v", live, want)
	}
	w.curator("restore", "fax-orders", "deploy-shop")
	w.requireClean("after restoring")
}
