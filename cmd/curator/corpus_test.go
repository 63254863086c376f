package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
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
	before := w.files()

	var report run.Report
	w.decode(&report, "run")
	needed := map[string]bool{}
	for _, skip := range report.Skipped {
		needed[skip.Skills[0]] = strings.Contains(skip.Reason, " is needed by ")
	}
	t.Logf("skipped: %v", report.Skipped)
	if len(needed) > len(skills)/20 {
		t.Errorf("%d idle skills are kept for their files, which few of these use", len(needed))
	}
	var staying []string
	for _, skill := range skills {
		if idleDays[skill.Name] < 90 || needed[skill.Path] {
			staying = append(staying, skill.Path)
		}
	}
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
	all := w.livePaths()
	w.curator("run", "--yes")
	if !slices.Equal(w.livePaths(), all) {
		t.Errorf("after a year with no session, only %v of %v are live", w.livePaths(), all)
	}

	// With no sessions on record, a use of any skill shows that the agent was at work.
	for _, gone := range []string{".cache", ".hermes/state.db", ".hermes/curator/skills.git/curator/use.json"} {
		if err := os.RemoveAll(filepath.Join(w.home, gone)); err != nil {
			t.Fatal(err)
		}
	}
	usage, err := os.ReadFile(w.lib(".usage.json"))
	if err != nil {
		t.Fatal(err)
	}
	w.write(map[string]string{".usage.json": `{"gone": {"last_used_at": "2027-12-24"},` + string(usage[1:])})
	w.curator("run", "--yes")
	if live, want := w.livePaths(), []string{"tax-notes", "weekly-report"}; !slices.Equal(live, want) {
		t.Errorf("a year on, %v are live; want only the pinned skill and the cron job's, %v", live, want)
	}
	w.curator("restore", "fax-orders", "deploy-shop")
	w.requireClean("after restoring")
}
