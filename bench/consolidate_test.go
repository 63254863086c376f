//go:build bench

package bench

import (
	"encoding/json"
	"os/exec"
	"slices"
	"testing"
	"time"

	"curator/consolidate/judge/judgetest"
	"curator/internal/library"
	"curator/internal/llm/llmtest"
	"curator/internal/run"
	"curator/internal/similar/overlap"
	"curator/internal/testenv"
)

// BenchmarkConsolidate measures the pipeline around a scripted model that merges what it is offered.
// It says nothing of a real model's judgement.
func BenchmarkConsolidate(b *testing.B) {
	b.Run("one-shot", func(b *testing.B) { consolidateWith(b, judgetest.MergeAll) })
	b.Run("revising", func(b *testing.B) { consolidateWith(b, judgetest.MergeAndRevise) })
}

func consolidateWith(b *testing.B, model llmtest.Model) {
	// The mean time of a reply in Hermes's published run.
	const replyTime = 4500 * time.Millisecond
	h := newHome(b, small)
	server := llmtest.New(b, func(req llmtest.Request) llmtest.Reply {
		reply := model(req)
		reply.Delay = replyTime
		return reply
	})
	testenv.Write(b, h.hermesHome(), map[string]string{"settings.toml": server.SettingsTOML()})
	cmd := h.curator("run", "--yes", "--json")
	start := time.Now()
	out := h.must(cmd)
	elapsed, calls := time.Since(start), len(server.Requests())
	var report run.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		b.Fatal(err)
	}
	h.must(h.curator("run", "--yes"))
	c := report.Consolidation
	for unit, value := range map[string]int{
		"ns/op": 0, "seconds": int(elapsed.Round(time.Second).Seconds()), "calls": calls, "tokens": c.PromptTokens + c.CompletionTokens,
		"skills-after": report.Counts.After, "skills-if-held-accepted": report.Counts.IfAccepted, "merges-held": report.Counts.Waiting,
		"routing-%": 100 * c.Routing.Found / c.Routing.Checked, "second-run-calls": len(server.Requests()) - calls,
		"index-tokens-before": c.Routing.IndexTokensBefore, "index-tokens-after": c.Routing.IndexTokensAfter,
	} {
		b.ReportMetric(float64(value), unit)
	}
}

// BenchmarkOverlaps compares two sizes of library: for the whole command, and for the search alone.
func BenchmarkOverlaps(b *testing.B) {
	const rounds = 5
	homes := []*home{newHome(b, small), newHome(b, large)}
	var commands []func() *exec.Cmd
	var skills [][]overlap.Skill
	for _, h := range homes {
		commands = append(commands, func() *exec.Cmd { return h.curator("overlaps", "--json") })
		skills = append(skills, overlap.Read(library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills))
	}
	timings := sideBySide(b, rounds, commands...)
	reportRatio(b, "command-3460/346", timings[1].median, timings[0].median)

	var samples [2][]time.Duration
	for range rounds {
		for i := range samples {
			start := time.Now()
			overlap.Find(skills[i])
			samples[i] = append(samples[i], time.Since(start))
			slices.Sort(samples[i])
		}
	}
	reportRatio(b, "search-3460/346", samples[1][rounds/2], samples[0][rounds/2])
}
