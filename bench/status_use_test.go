//go:build bench

package bench

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

// BenchmarkStatusWithRecords has up to a thousand transcripts, which between them read every skill.
func BenchmarkStatusWithRecords(b *testing.B) {
	for _, size := range []int{small, large} {
		h := newHome(b, size)
		h.writeUsage(inUse, true)
		h.settled()
		transcripts := map[string]string{}
		for i, file := range strings.Split(strings.Trim(h.must(h.command("git", "ls-files", "-z", "*/SKILL.md")), "\x00"), "\x00") {
			name := fmt.Sprintf(".claude/projects/p%d/s%d.jsonl", i%10, i%1000)
			transcripts[name] += fmt.Sprintf(`{"type":"assistant","timestamp":%q,"message":{"role":"assistant","content":`+
				`[{"type":"tool_use","id":"t%d","name":"Read","input":{"file_path":%q}}]}}`+"\n",
				time.Now().AddDate(0, 0, -i%100).Format(time.RFC3339), i, h.library()+"/"+file)
		}
		testenv.Write(b, h.dir, transcripts)
		h.must(h.command("find", h.dir+"/.claude", "-exec", "touch", "-t", "202601010000", "{}", "+"))
		h.must(h.curator("snapshot"))
		if out := h.must(h.curator("usage")); !strings.Contains(out, "claude 1") {
			b.Fatalf("the transcripts were not read:\n%s", out)
		}
		t := sideBySide(b, 41,
			func() *exec.Cmd { return h.curator("status") }, func() *exec.Cmd { return h.command("git", "status") })
		reportRatio(b, fmt.Sprint("x-git-status@", size), t[0].median, t[1].median)
		reportRatio(b, fmt.Sprint("x-git-status-cpu@", size), t[0].cpu, t[1].cpu)
	}
}
