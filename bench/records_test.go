//go:build bench

package bench

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"testing"
	"time"

	"curator/internal/agent/records"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/internal/testenv"
)

var (
	transcriptMB = flag.Int("transcript-mb", 1024, "how many megabytes of transcripts BenchmarkRecords reads")
	recordsHome  = flag.String("records-home", "", "the home whose records TestFirstRead reads")
)

// A turn is a remark, a call and its result. The arguments are time, id, remark, command and result.
const (
	claudeTurn = `{"parentUuid":"%[2]s","isSidechain":false,"message":{"role":"assistant","content":[{"type":"text",` +
		`"text":%[3]s}],"usage":{"input_tokens":4,"output_tokens":210}},"type":"assistant","uuid":"%[2]s",` +
		`"timestamp":"%[1]s","cwd":"/home/a/project","sessionId":"%[2]s","version":"2.1.358","gitBranch":"main"}
{"parentUuid":"%[2]s","isSidechain":false,"message":{"role":"assistant","content":[{"type":"tool_use",` +
		`"id":"toolu_%[2]s","name":"Bash","input":{"command":%[4]q}}]},"type":"assistant","uuid":"%[2]s",` +
		`"timestamp":"%[1]s","cwd":"/home/a/project","sessionId":"%[2]s","version":"2.1.358","gitBranch":"main"}
{"parentUuid":"%[2]s","isSidechain":false,"type":"user","message":{"role":"user","content":[{"tool_use_id":` +
		`"toolu_%[2]s","type":"tool_result","content":%[5]s}]},"uuid":"%[2]s","timestamp":"%[1]s",` +
		`"toolUseResult":{"stdout":%[5]s},"cwd":"/home/a/project","sessionId":"%[2]s"}
`
	codexTurn = `{"timestamp":"%[1]s","type":"response_item","payload":{"type":"message","id":"msg_%[2]s",` +
		`"role":"assistant","content":[{"type":"output_text","text":%[3]s}]}}
{"timestamp":"%[1]s","type":"response_item","payload":{"type":"function_call","name":"exec_command",` +
		`"arguments":"{\"cmd\":\"%[4]s\"}","call_id":"call_%[2]s"}}
{"timestamp":"%[1]s","type":"response_item","payload":{"type":"function_call_output","call_id":"call_%[2]s",` +
		`"output":%[5]s}}
{"timestamp":"%[1]s","type":"event_msg","payload":{"type":"token_count","info":{"total_tokens":48211}}}
`
)

// writeTranscripts fills a year with sessions of Claude Code and Codex, and returns how many uses they hold.
// Their text is the corpus's, which mentions skills far more than most work does.
func writeTranscripts(b *testing.B, h *home) (uses int) {
	var remarks, results [][]byte
	for _, skill := range library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills {
		data, err := os.ReadFile(filepath.Join(skill.Dir, skillmd.FileName))
		if err != nil {
			b.Fatal(err)
		}
		remark, _ := json.Marshal(skillmd.Parse(data).Description)
		result, _ := json.Marshal(string(data))
		remarks, results = append(remarks, remark), append(results, result)
	}
	random := rand.New(rand.NewPCG(1, 1))
	var session bytes.Buffer
	for n, left := 0, *transcriptMB<<20; left > 0; n, left = n+1, left-session.Len() {
		at := time.Now().UTC().Add(-time.Duration(1+random.IntN(365*24)) * time.Hour)
		turn, file := claudeTurn, fmt.Sprintf(".claude/projects/p%d/%d.jsonl", n%30, n)
		if n%3 == 0 {
			turn, file = codexTurn, fmt.Sprintf(".codex/sessions/%s/rollout-%d.jsonl", at.Format("2006/01/02"), n)
		}
		session.Reset()
		for range 1 + random.IntN(40) {
			command := "go test ./... | tail -20"
			if random.IntN(20) == 0 {
				command = "cat " + filepath.Join(h.library(), h.names[random.IntN(len(h.names))], "SKILL.md")
				uses++
			}
			at = at.Add(20 * time.Second)
			id := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64())
			fmt.Fprintf(&session, turn, at.Format("2006-01-02T15:04:05.000Z"), id,
				remarks[random.IntN(len(remarks))], command, results[random.IntN(len(results))])
		}
		testenv.Write(b, h.dir, map[string]string{file: session.String()})
		for _, path := range []string{file, filepath.Dir(file)} {
			if err := os.Chtimes(filepath.Join(h.dir, path), at, at); err != nil {
				b.Fatal(err)
			}
		}
	}
	return uses
}

func sourcesIn(home string) []records.Source {
	sources, _ := records.Sources("", func(name string) string { return map[string]string{"HOME": home}[name] })
	return sources
}

// TestFirstRead is the process that BenchmarkRecords measures, so that the peak of memory is the read's own.
func TestFirstRead(t *testing.T) {
	if *recordsHome == "" {
		t.Skip("BenchmarkRecords runs this")
	}
	var state records.State
	if err := state.Update(t.Context(), sourcesIn(*recordsHome), time.Now()); err != nil {
		t.Fatal(err)
	}
	cache, err := state.Encode()
	if err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, *recordsHome, map[string]string{"cache": string(cache)})
	status, _ := os.ReadFile("/proc/self/status")
	fmt.Printf("%s\n", status)
}

func BenchmarkRecords(b *testing.B) {
	h := newHome(b, small)
	uses, sources := writeTranscripts(b, h), sourcesIn(h.dir)
	var status string
	first := costsSideBySide(5,
		func() { status = h.must(exec.Command(os.Args[0], "-test.run=^TestFirstRead$", "-records-home", h.dir)) },
		func() { h.must(h.command("grep", "-rc", "SKILL.md", h.dir+"/.claude", h.dir+"/.codex")) },
	)
	reportRatio(b, "first-x-grep", first[0].wall, first[1].wall)
	reportRatio(b, "first-x-grep-cpu", first[0].cpu, first[1].cpu)
	if peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(status); peak != nil {
		kilobytes, _ := strconv.Atoi(peak[1])
		b.ReportMetric(float64(kilobytes)/1024, "peak-MB")
	}

	load := func() *records.State {
		cache, err := os.ReadFile(filepath.Join(h.dir, "cache"))
		if err != nil {
			b.Fatal(err)
		}
		return records.Decode(cache)
	}
	for _, source := range sources {
		for range load().Uses(source) {
			uses--
		}
	}
	if uses != 0 {
		b.Fatalf("the read missed %d uses", uses)
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "."}, {"commit", "-qm", "Add skills"}} {
		testenv.Git(b, h.library(), args...)
	}
	var skills []records.Skill
	for _, skill := range library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills {
		skills = append(skills, records.Skill{Name: skill.Name, Path: skill.Path, Dir: skill.Dir})
	}
	later := costsSideBySide(21,
		func() { h.must(h.command("git", "status")) },
		func() {
			state := load()
			if changed, err := state.Refresh(b.Context(), sources, time.Now()); changed || err != nil {
				b.Fatal("nothing is new, yet Refresh read again", err)
			}
			state.Summary(nil).UsageIn(records.Library{Skills: skills}, sources)
		},
		func() {
			if err := load().Update(b.Context(), sources, time.Now()); err != nil {
				b.Fatal(err)
			}
		},
	)
	reportRatio(b, "refresh-x-git-status-cpu", later[1].cpu, later[0].cpu)
	reportRatio(b, "update-x-git-status-cpu", later[2].cpu, later[0].cpu)
}
