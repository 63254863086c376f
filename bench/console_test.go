//go:build bench

package bench

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"curator/internal/change"
	"curator/internal/hermes/stores/sample"
	"curator/internal/library"
	"curator/internal/testenv"
)

const messagesPerSession = 40

// servedHome is a home with a long past, and a console on it.
type servedHome struct {
	*home
	base, token string
	pid         int
	// firstPage is how long after the start the overview came, and driftKnown when it had the drift.
	firstPage, driftKnown time.Duration
	skill                 *library.Skill
}

// newServedHome makes a tenth of the large home, or all of it: 3,460 skills, 5,000 commits, 200,000 messages,
// 1,000 tasks. Both have eight cron jobs, and a fiftieth of the skills are idle.
func newServedHome(b *testing.B, tenths int) *servedHome {
	h := &servedHome{home: newHome(b, small*tenths)}
	h.writeUsage(func(i int) int { return 100 * (i % 50 / 49) }, true)
	h.must(h.curator("init"))
	skills := library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills
	// A skill that a session reads or edits is not idle.
	skills = slices.DeleteFunc(skills, func(skill *library.Skill) bool { return slices.Index(h.names, skill.Name)%50 == 49 })
	h.skill = skills[0]
	h.writeCommits(skills, 500*tenths)
	h.writeStores(skills, tenths)
	h.start()
	return h
}

// writeCommits adds commits up to count, counting the import. Every fifth is a snapshot of an edit with no record.
func (h *servedHome) writeCommits(skills []*library.Skill, count int) {
	var stream strings.Builder
	branch := strings.TrimSpace(h.must(h.command("git", "symbolic-ref", "HEAD")))
	for i := 1; i < count; i++ {
		skill := skills[i*7%len(skills)].Path
		header := change.Header{
			ID: fmt.Sprintf("%08x", i), Action: change.Edit, Actor: change.Agent, Session: fmt.Sprint("s", i), Subject: "edit: " + skill, Skills: []string{skill},
		}
		if i%5 == 0 {
			header.Action, header.Actor, header.Session = change.Snapshot, change.Unknown, ""
		}
		message := header.Message()
		fmt.Fprintf(&stream, "commit %s\ncommitter test <test@example.com> %d +0000\ndata %d\n%s\n", branch, time.Now().Unix(), len(message), message)
		if i == 1 {
			fmt.Fprintf(&stream, "from %s^0\n", branch)
		}
		fmt.Fprintf(&stream, "M 100644 inline %s/references/learned.md\ndata <<END\nLesson %d.\nEND\n", skill, i)
	}
	load := h.command("git", "-c", "core.hooksPath="+os.DevNull, "fast-import", "--quiet")
	load.Stdin = strings.NewReader(stream.String())
	h.must(load)
	h.must(h.command("git", "-c", "core.hooksPath="+os.DevNull, "reset", "--quiet", "--hard"))
}

func (h *servedHome) writeStores(skills []*library.Skill, tenths int) {
	prose := strings.Repeat("The export has one row for each order, and a total that must be dropped. ", 6)
	sessions := make([]sample.Session, 20_000*tenths/messagesPerSession)
	for i := range sessions {
		name := skills[i*7%len(skills)].Name
		turns := []sample.Turn{
			sample.User(prose), sample.Agent(prose), sample.Call("skill_view", sample.OK, "name", name),
			sample.Call("skill_manage", sample.OK, "action", "write_file", "name", name, "file_path", "references/learned.md", "file_content", fmt.Sprintf("Lesson %d.\n", i)),
			sample.Call("memory", sample.OK, "action", "add", "content", fmt.Sprint("Note ", i)),
		}
		for range (messagesPerSession - 8) / 4 {
			turns = append(turns, sample.User(prose), sample.Call("terminal", prose+prose, "command", "make report"), sample.Agent(prose))
		}
		if i%100 == 0 {
			turns[0] = sample.User(fmt.Sprintf("Back up the shop database, as ticket-%d says. 请采集微信的文章。", i))
		}
		sessions[i] = sample.Session{ID: fmt.Sprint("s", i), Source: "cli", Start: time.Now().Add(-time.Duration(len(sessions)-i) * time.Hour), Turns: turns}
	}
	tasks := make([]sample.Task, 100*tenths)
	for i := range tasks {
		tasks[i] = sample.Task{ID: fmt.Sprint("t", i), Title: "Export the orders", Body: prose, Status: "done", Created: sessions[i].Start, Runs: []sample.Run{{Outcome: "completed", Session: sessions[i].ID}}}
	}
	for _, err := range []error{sample.WriteSessions(h.hermesHome(), sessions...), sample.WriteTasks(h.hermesHome(), tasks...)} {
		if err != nil {
			h.b.Fatal(err)
		}
	}
	files := map[string]string{"SOUL.md": prose, "memories/MEMORY.md": "Note 1\n§\n" + prose, "plugins/shell/plugin.yaml": "provides_tools: [terminal]"}
	var jobs []string
	for i := range 8 {
		jobs = append(jobs, fmt.Sprintf(`{"id": "j%d", "name": "Report", "enabled": true, "schedule": {"kind": "cron", "expr": "0 9 * * *"}}`, i))
		for day := range 28 {
			files[fmt.Sprintf("cron/output/j%d/2026-02-%02d_09-00-00.md", i, day+1)] = "# Cron Job\n\n## Response\n" + prose
		}
	}
	files["cron/jobs.json"] = "[" + strings.Join(jobs, ",") + "]"
	testenv.Write(h.b, h.hermesHome(), files)
}

// start serves until stop is called, or the benchmark ends.
func (h *servedHome) start() (stop func()) {
	cmd, began := h.curator("serve", "--addr", "127.0.0.1:0"), time.Now()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		h.b.Fatal(err)
	}
	stop = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	h.b.Cleanup(stop)
	h.pid = cmd.Process.Pid
	line, _ := bufio.NewReader(out).ReadString('\n')
	address, err := url.Parse(strings.TrimSpace(line))
	if err != nil {
		h.b.Fatal(err)
	}
	h.base, h.token = "http://"+address.Host, address.Query().Get("token")
	h.timePage("/")
	h.firstPage = time.Since(began)
	for body, _ := h.get("/api/overview"); strings.Contains(string(body), `"pending": true`); body, _ = h.get("/api/overview") {
		time.Sleep(20 * time.Millisecond)
	}
	h.driftKnown = time.Since(began)
	return stop
}

// get fails on any status but 200, and on a page that reports a problem.
func (h *servedHome) get(path string) ([]byte, error) {
	req, _ := http.NewRequestWithContext(h.b.Context(), http.MethodGet, h.base+path, nil)
	req.Header.Set("Authorization", "Bearer "+h.token)
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if _, problem, found := strings.Cut(string(body), `role="alert"`); found || resp.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s %.400s", path, resp.Status, problem)
	}
	return body, err
}

func (h *servedHome) timePage(path string) time.Duration {
	began := time.Now()
	if _, err := h.get(path); err != nil {
		h.b.Fatal(err)
	}
	return time.Since(began)
}

// cpuFor is the CPU time that the server takes for a page. It is 0 on a system that has no /proc.
func (h *servedHome) cpuFor(path string) time.Duration {
	used := func() (total time.Duration) {
		threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", h.pid))
		for _, thread := range threads {
			var running time.Duration
			stats, _ := os.ReadFile(thread)
			_, _ = fmt.Sscan(string(stats), &running)
			total += running
		}
		return total
	}
	before := used()
	h.timePage(path)
	return used() - before
}

// pages gives one URL for each view. Both homes show the same skill, which has one edit in each.
func (h *servedHome) pages() [][2]string {
	var oldest struct {
		Data struct{ Changes []struct{ URL string } }
	}
	body, err := h.get("/api/changes?action=init")
	if err != nil || json.Unmarshal(body, &oldest) != nil {
		h.b.Fatal(err)
	}
	skill := "/skills/" + h.skill.Path
	return [][2]string{
		{"overview", "/"},
		{"skills", "/skills"},
		{"skills-search", "/skills?q=use"},
		{"skills-search-word", "/skills?q=invoice"},
		{"skills-search-common", "/skills?q=file"},
		{"skills-search-sentence", "/skills?q=pull+the+text+out+of+a+scanned+PDF"},
		{"skills-search-chinese", "/skills?q=" + url.QueryEscape("微信采集")},
		{"skills-search-nothing", "/skills?q=zyzzyva"},
		{"skill", skill},
		{"skill-origins", skill + "?as=origins"},
		{"skill-history", skill + "?tab=history"},
		{"skill-baseline", skill + "?tab=baseline"},
		{"skill-sessions", skill + "?tab=sessions"},
		{"changes", "/changes"},
		{"change", "/changes/00000001"},
		{"import", oldest.Data.Changes[0].URL},
		{"sessions", "/sessions"},
		{"messages-search-rare", "/sessions?q=shop+database"},
		{"messages-search-once", "/sessions?q=ticket-0"},
		{"messages-search-common", "/sessions?q=export"},
		{"messages-search-chinese", "/sessions?q=" + url.QueryEscape("微信采集")},
		{"messages-search-nothing", "/sessions?q=zyzzyva"},
		{"session", "/sessions/s1"},
		{"timeline", "/timeline"},
		{"timeline-search", "/timeline?q=export"},
		{"soul", "/soul"},
		{"memory", "/memory"},
		{"tasks", "/tasks"},
		{"task", "/tasks/default/t1"},
		{"cron", "/cron"},
		{"job", "/cron/j1"},
		{"plugins", "/plugins"},
	}
}

// BenchmarkConsole times each page on the large home and on a tenth of it, in turn,
// and then has 20 readers on the large one while a run archives its idle skills.
func BenchmarkConsole(b *testing.B) {
	const rounds = 21
	tenth, whole := newServedHome(b, 1), newServedHome(b, 10)
	reportRatio(b, "first-page-after-start", whole.firstPage, tenth.firstPage)
	reportRatio(b, "drift-after-start", whole.driftKnown, tenth.driftKnown)
	reportRatio(b, "first-search", whole.timePage("/skills?q=first"), tenth.timePage("/skills?q=first"))
	pages, tenthPages := whole.pages(), tenth.pages()
	for i, page := range pages {
		var fast, slow []time.Duration
		for range rounds {
			fast, slow = append(fast, tenth.timePage(tenthPages[i][1])), append(slow, whole.timePage(page[1]))
		}
		b.Logf("%s: first visit %v, slowest %v", page[0], slow[0].Round(time.Millisecond), slices.Max(slow).Round(time.Millisecond))
		slices.Sort(fast)
		slices.Sort(slow)
		reportRatio(b, page[0], slow[rounds/2], fast[rounds/2])
		if strings.Contains(page[0], "search") {
			for round := range rounds {
				fast[round], slow[round] = tenth.cpuFor(page[1]), whole.cpuFor(page[1])
			}
			slices.Sort(fast)
			slices.Sort(slow)
			reportRatio(b, page[0]+"-cpu", slow[rounds/2], fast[rounds/2])
		}
	}

	var reads, failures atomic.Int64
	var finished atomic.Bool
	var readers sync.WaitGroup
	for reader := range 20 {
		readers.Go(func() {
			// One more round after the run, so that every reader sees what it did.
			for i, left := reader, len(pages); left > 0; i++ {
				if _, err := whole.get(pages[i%len(pages)][1]); err != nil && failures.Add(1) <= 5 {
					b.Error(err)
				}
				if reads.Add(1); finished.Load() {
					left--
				}
			}
		})
	}
	out, err := whole.curator("run", "--yes").CombinedOutput()
	during := reads.Load()
	finished.Store(true)
	readers.Wait()
	if archived := strings.Count(whole.must(whole.curator("log", "--json", "-n", "200")), `"action": "archive"`); err != nil || archived == 0 {
		b.Fatalf("the run archived nothing: %v\n%s", err, out)
	}
	b.ReportMetric(float64(failures.Load()), "reader-errors")
	b.Logf("%d reads, %d of them during the run", reads.Load(), during)
}
