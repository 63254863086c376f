//go:build bench

package bench

import (
	"os/exec"
	"path/filepath"
	"testing"

	"curator/internal/library"
)

func aThirdIdle(i int) int { return map[bool]int{true: 100, false: 1}[i%3 == 0] }

// copyOf returns a contender that runs in a fresh copy of a home, and notes that copy in last.
func copyOf(h *home, last **home, start func(*home) *exec.Cmd) func() *exec.Cmd {
	return func() *exec.Cmd {
		fresh := &home{b: h.b, dir: h.b.TempDir(), names: h.names}
		h.must(exec.Command("cp", "-a", h.hermesHome(), filepath.Join(fresh.dir, ".hermes")))
		// A copy has new inodes, which a library in daily use does not.
		_ = fresh.command("git", "update-index", "-q", "--refresh").Run()
		h.must(exec.Command("sync"))
		*last = fresh
		return start(fresh)
	}
}

func (h *home) archived() int {
	return len(library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Archived())
}

func BenchmarkRun(b *testing.B) {
	bare, tracked, tenfold := newHome(b, small), newHome(b, small), newHome(b, large)
	for _, h := range []*home{bare, tracked, tenfold} {
		h.writeUsage(aThirdIdle, true)
	}
	tracked.settled()
	tenfold.settled()
	ours := func(h *home) *exec.Cmd { return h.curator("run") }
	var last [4]*home
	t := sideBySide(b, 5,
		copyOf(bare, &last[0], func(h *home) *exec.Cmd { return h.hermes("curator", "run", "--sync") }),
		copyOf(tracked, &last[1], ours), copyOf(bare, &last[2], ours), copyOf(tenfold, &last[3], ours))
	b.Logf("archived: Hermes %d, curator %d, at ten times the size %d", last[0].archived(), last[1].archived(), last[3].archived())
	if last[0].archived() == 0 || last[1].archived() < small/4 || last[3].archived() < large/4 {
		b.Fatal("the runs did not do the work")
	}
	reportRatio(b, "x-faster-than-hermes", t[0].median, t[1].median)
	reportRatio(b, "x-faster-with-first-import", t[0].median, t[2].median)
	reportRatio(b, "x-for-10x-skills", t[3].median, t[1].median)
	b.ReportMetric(t[3].peakMB, "peak-MB")
}

func BenchmarkFirstImport(b *testing.B) {
	homes := []*home{newHome(b, small), newHome(b, large)}
	initialize := func(h *home) *exec.Cmd { return h.curator("init") }
	t := sideBySide(b, 3, copyOf(homes[0], new(*home), initialize), copyOf(homes[1], new(*home), initialize))
	reportRatio(b, "x-for-10x-skills", t[1].median, t[0].median)
	b.ReportMetric(t[1].peakMB, "peak-MB")
}
