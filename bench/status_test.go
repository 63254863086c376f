//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"curator/e2e/hermestest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(hermestest.Main(m)) }

func (h *home) hermes(args ...string) *exec.Cmd {
	return h.command(filepath.Join(testenv.HermesVenv(h.b), "bin", "hermes"), args...)
}

// settled sets the repository up, and lets git note the files' times: in their first second it would hash them on every status.
func (h *home) settled() *home {
	time.Sleep(1100 * time.Millisecond)
	h.must(h.curator("init"))
	return h
}

func inUse(int) int { return 1 }

func BenchmarkStatus(b *testing.B) {
	var homes []*home
	for _, size := range []int{small, large} {
		h := newHome(b, size)
		h.writeUsage(inUse, true)
		homes = append(homes, h.settled())
		status := func() *exec.Cmd { return h.curator("status") }
		// The first call fills Python's bytecode cache.
		if out := h.must(h.hermes("curator", "status")); !strings.Contains(out, "agent-created skills") {
			b.Fatalf("Hermes did not read the library:\n%s", out)
		}
		t := sideBySide(b, 11, func() *exec.Cmd { return h.hermes("curator", "status") }, status)
		reportRatio(b, fmt.Sprint("x-faster-than-hermes@", size), t[0].median, t[1].median)
		t = sideBySide(b, 41, status, func() *exec.Cmd { return h.command("git", "status") })
		reportRatio(b, fmt.Sprint("x-git-status@", size), t[0].median, t[1].median)
	}
	t := sideBySide(b, 21, func() *exec.Cmd { return homes[1].curator("status") }, func() *exec.Cmd { return homes[0].curator("status") })
	reportRatio(b, "x-for-10x-skills", t[0].median, t[1].median)
	b.ReportMetric(t[0].peakMB, "peak-MB")
}

func BenchmarkStatusUnderLoad(b *testing.B) {
	const proposals, commits = 300, 5000
	plain, old, queued := newHome(b, small), newHome(b, small), newHome(b, small)
	for _, h := range []*home{plain, old} {
		h.writeUsage(inUse, true)
		h.settled()
	}
	old.addCommits(commits)
	queued.writeUsage(func(i int) int { return map[bool]int{true: 100, false: 1}[i < proposals] }, false)
	queued.settled().must(queued.curator("run"))
	// A few of the idle skills are left alone, as others need them.
	if out := queued.must(queued.curator("status")); !regexp.MustCompile(`\b(29\d|300) proposals`).MatchString(out) {
		b.Fatal(out)
	}
	t := sideBySide(b, 61,
		func() *exec.Cmd { return plain.curator("status") },
		func() *exec.Cmd { return old.curator("status") },
		func() *exec.Cmd { return queued.curator("status") })
	reportRatio(b, "x-with-5000-commits", t[1].median, t[0].median)
	reportRatio(b, "x-with-300-proposals", t[2].median, t[0].median)
}

// addCommits gives the library a long history of an agent's edits, spread over its skills.
func (h *home) addCommits(n int) {
	skills := strings.Split(strings.TrimRight(h.must(h.command("git", "ls-files", "-z", "*/SKILL.md")), "\x00"), "\x00")
	var script strings.Builder
	for i := range n {
		skill := filepath.Dir(skills[i%len(skills)])
		message := fmt.Sprintf("edit: %s\n\nCurator-Action: edit\nCurator-Actor: agent\nCurator-Id: %08x\nCurator-Skill: %s\n", skill, i, skill)
		note := fmt.Sprintln("Note", i)
		fmt.Fprintf(&script, "commit refs/heads/main\ncommitter a <a@example.com> %d +0000\ndata %d\n%s", time.Now().Unix(), len(message), message)
		if i == 0 {
			script.WriteString("from refs/heads/main^0\n")
		}
		fmt.Fprintf(&script, "M 100644 inline %s/references/note.md\ndata %d\n%s\n", skill, len(note), note)
	}
	load := h.command("git", "-c", "core.hooksPath="+os.DevNull, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(script.String())
	h.must(load)
	h.must(h.command("git", "reset", "--quiet", "--hard"))
	h.must(h.curator("snapshot"))
}
