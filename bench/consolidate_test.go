//go:build bench

package bench

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/library"
	"curator/internal/llm"
	"curator/internal/llm/llmtest"
	"curator/internal/run"
	"curator/internal/similar/overlap"
	"curator/internal/testenv"
)

// BenchmarkConsolidate measures the pipeline around a scripted model that routes every hinted group.
// It says nothing of a real model's judgement.
func BenchmarkConsolidate(b *testing.B) {
	// The mean time of a reply in Hermes's published run.
	const replyTime = 4500 * time.Millisecond
	h, model := newHome(b, small), judgetest.MergeAndFind()
	server := llmtest.New(b, func(req llmtest.Request) llmtest.Reply {
		reply := model(req)
		reply.Delay = replyTime
		return reply
	})
	testenv.Write(b, h.hermesHome(), map[string]string{"settings.toml": server.SettingsTOML()})
	sizes := map[string]int{}
	for _, skill := range library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills {
		data, err := os.ReadFile(filepath.Join(skill.Dir, "SKILL.md"))
		if err != nil {
			b.Fatal(err)
		}
		sizes[skill.Path] = llm.EstimateTokens(string(data))
	}
	cmd := h.curator("run", "--yes", "--json")
	start := time.Now()
	out := h.must(cmd)
	elapsed, calls := time.Since(start), len(server.Requests())
	var report run.Report
	if err := json.Unmarshal([]byte(out), &report); err != nil {
		b.Fatal(err)
	}
	sent, read := 0, 0
	for _, req := range server.Requests() {
		sent += llm.EstimateTokens(string(req.Body))
		if judgetest.Is(req, judge.Edit) && req.Last().Role == "user" {
			reading, _ := judgetest.Opening[judge.Reading](req)
			for _, card := range reading.Skills {
				read += sizes[card.Path]
			}
		}
	}
	b.ReportMetric(float64(sent)/float64(read), "tokens-sent/read")
	h.must(h.curator("run", "--yes"))
	for unit, value := range map[string]int{
		"ns/op": 0, "seconds": int(elapsed.Round(time.Second).Seconds()), "calls": calls, "tokens-sent": sent,
		"cpu-seconds": int(cmd.ProcessState.UserTime().Seconds()), "merges": report.Consolidation.Changes,
		"second-run-calls": len(server.Requests()) - calls,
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
