package console

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"curator/internal/hermes"
	"curator/internal/run"
	"curator/internal/text"
)

// storedRun is what the pages need of a report, curator's or Hermes's.
type storedRun struct {
	id, dir string
	time    time.Time
	// isRead is false if run.json is damaged, or not written yet.
	isRead  bool
	counts  run.Counts
	index   run.Index
	model   string
	failure string
}

func runURL(id string) string { return "/runs/" + url.PathEscape(id) }

func (r storedRun) title() string {
	if !r.isRead {
		return "Curator run"
	}
	return fmt.Sprintf("Curator run: %s → %s skills", grouped(r.counts.Before), grouped(r.counts.After))
}

// readRuns lists the reports in dir. Those in known are not read again.
func readRuns(dir string, known map[string]storedRun) (map[string]storedRun, []event) {
	runs := map[string]storedRun{}
	var events []event
	entries, _ := os.ReadDir(dir) // no run has left a report
	for _, entry := range entries {
		r := known[entry.Name()]
		if !r.isRead {
			r = readRun(dir, entry.Name())
		}
		if !entry.IsDir() || r.time.IsZero() {
			continue
		}
		e := event{Time: r.time, Source: "run", Title: r.title(), URL: runURL(r.id), Tag: r.model}
		if r.failure != "" {
			e.Failed, e.Tag, e.Detail = true, "failed", excerpt(r.failure, 300)
		}
		runs[r.id], events = r, append(events, e)
	}
	return runs, prepare(events)
}

// readRun falls back on the folder's name, so that a report is listed even if its run.json is damaged.
func readRun(dir, id string) storedRun {
	r := storedRun{id: id, dir: dir}
	var report run.Report
	if data, err := r.file("run.json"); err == nil {
		_ = json.Unmarshal([]byte(data), &report)
	}
	r.counts, r.index, r.model = report.Counts, report.Index, report.Model
	if failure := report.ModelFailure(); failure != "" {
		r.failure = "The model failed: " + failure
	}
	if r.time, r.isRead = hermes.ParseTime(report.StartedAt); !r.isRead {
		const layout = "20060102-150405"
		r.time, _ = time.Parse(layout, id[:min(len(id), len(layout))])
	}
	return r
}

// runsInOrder puts the oldest first.
func (s *libraryState) runsInOrder() []storedRun {
	return slices.SortedFunc(maps.Values(s.runs), func(a, b storedRun) int {
		return cmp.Or(a.time.Compare(b.time), strings.Compare(a.id, b.id))
	})
}

func (r storedRun) file(name string) (string, error) {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	data, err := fs.ReadFile(root.FS(), r.id+"/"+name)
	return text.Decode(data), err
}

// runSummary is how a run ended.
type runSummary struct {
	Title string    `json:"title"`
	URL   string    `json:"url,omitempty"`
	Time  time.Time `json:"time,omitzero"`
	Model string    `json:"model,omitempty"`
	// Counts is nil if the run has left no report that can be read.
	Counts *run.Counts `json:"counts,omitempty"`
	// Failure says what went wrong, and Next what to do about that.
	Failure string `json:"failure,omitempty"`
	Next    string `json:"next,omitempty"`
	Undone  bool   `json:"undone"`
}

func (s *libraryState) summarize(ctx context.Context, stored storedRun) runSummary {
	summary := runSummary{
		Title: stored.title(), URL: runURL(stored.id), Time: stored.time, Model: stored.model,
		Failure: excerpt(stored.failure, 500), Undone: s.isRunUndone(ctx, stored.id),
	}
	if stored.isRead {
		summary.Counts = &stored.counts
	}
	return summary
}

type runPage struct {
	ID string `json:"id"`
	runSummary
	Report   string      `json:"report"`
	Changes  []changeRow `json:"changes"`
	Commands []command   `json:"commands"`
	Pager    pager       `json:"pager"`
}

func runView(r *request) (any, error) {
	lib, id := read(r, &r.lib), r.http.PathValue("id")
	stored, reported := lib.runs[id]
	entries := slices.Concat(keep(lib.proposals, func(e *entry) bool { return e.Run == id }), lib.byRun[id])
	p := runPage{ID: id}
	switch {
	case reported:
		var err error
		p.Report, err = stored.file("REPORT.md")
		r.note(err)
	case len(entries) > 0:
		// Another machine made the run, and kept its report.
		stored = storedRun{id: id, time: entries[0].Time}
	default:
		return nil, notFound("There is no such run.")
	}
	p.runSummary = lib.summarize(r.http.Context(), stored)
	if len(lib.byRun[id]) > 0 && !p.Undone {
		p.Commands = []command{r.command("Undo the run", "revert", "--run", id)}
	}
	entries, p.Pager = paginate(r, entries, filesPerPage)
	p.Changes = r.changeRows(entries)
	return p, nil
}
