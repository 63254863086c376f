//go:build bench

package bench

import (
	"strings"
	"testing"
	"time"

	"curator/internal/library"
	"curator/internal/testenv"
)

// BenchmarkLongHistory compares 5,000 commits with 100, on the same 3,460 skills.
// The homes have no messages: reading those costs both the same, and would flatter the ratios.
func BenchmarkLongHistory(b *testing.B) {
	var homes [2]*servedHome
	var edited string
	for i, commits := range []int{5000, 100} {
		h := &servedHome{home: newHome(b, large)}
		h.must(h.curator("init"))
		skills := library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills
		h.writeCommits(skills, commits)
		homes[i], edited = h, skills[0].Path
	}
	compare := func(name string, rounds int, work func(h *servedHome)) {
		costs := costsSideBySide(rounds, func() { work(homes[0]) }, func() { work(homes[1]) })
		reportRatio(b, name, costs[0].wall, costs[1].wall)
		reportRatio(b, name+"-cpu", costs[0].cpu, costs[1].cpu)
	}
	drift := func(h *servedHome) {
		if out := h.must(h.curator("drift")); !strings.Contains(out, " drifted, ") {
			b.Fatalf("no drift in %.400s", out)
		}
	}
	compare("first-drift", 1, drift)
	compare("second-drift", 5, drift)
	compare("drift-after-a-commit", 1, func(h *servedHome) {
		testenv.Write(b, h.library(), map[string]string{edited + "/new.md": time.Now().String()})
		testenv.Git(b, h.library(), "add", edited)
		testenv.Git(b, h.library(), "-c", "core.hooksPath=/dev/null", "commit", "--quiet", "-m", "by hand")
		drift(h)
	})
	// A start ends when the overview knows the drift.
	compare("second-start", 5, func(h *servedHome) { h.start()() })
}
