package console

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"slices"
	"time"

	"curator/internal/hermes"
	"curator/internal/history"
	"curator/internal/text"
)

// run is what curator's run.json and Hermes's have in common.
type run struct {
	Started string `json:"started_at"`
	Model   string
	Counts  struct{ Before, After int }

	Consolidated []history.ReportedMerge

	id, dir string
	time    time.Time
}

func runURL(id string) string { return "/runs/" + url.PathEscape(id) }

func (r run) title() string {
	if r.Started == "" {
		return "Curator run"
	}
	return fmt.Sprintf("Curator run: %s → %s skills", grouped(r.Counts.Before), grouped(r.Counts.After))
}

// readRuns lists the reports in dir. Those in known are not read again.
func readRuns(dir string, known map[string]run) (map[string]run, []event) {
	runs := map[string]run{}
	var events []event
	entries, _ := os.ReadDir(dir) // no run has left a report
	for _, entry := range entries {
		r, ok := known[entry.Name()]
		if !ok || r.Started == "" {
			r = readRun(dir, entry.Name())
		}
		if entry.IsDir() && !r.time.IsZero() {
			runs[r.id] = r
			events = append(events,
				event{Time: r.time, Source: "run", Title: r.title(), URL: runURL(r.id), Tag: r.Model})
		}
	}
	return runs, prepare(events)
}

// readRun falls back on the folder's name, so that a report is listed even if its run.json is damaged.
func readRun(dir, id string) run {
	r := run{id: id, dir: dir}
	if data, err := r.file("run.json"); err == nil {
		_ = json.Unmarshal([]byte(data), &r)
	}
	var ok bool
	r.time, ok = hermes.ParseTime(r.Started)
	if !ok {
		const layout = "20060102-150405"
		r.time, _ = time.Parse(layout, id[:min(len(id), len(layout))])
	}
	return r
}

func (r run) file(name string) (string, error) {
	root, err := os.OpenRoot(r.dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	data, err := fs.ReadFile(root.FS(), r.id+"/"+name)
	return text.Decode(data), err
}

type runPage struct {
	ID       string      `json:"id"`
	Title    string      `json:"title"`
	Time     time.Time   `json:"time,omitzero"`
	Report   string      `json:"report"`
	Changes  []changeRow `json:"changes"`
	Commands []command   `json:"commands"`
	Pager    pager       `json:"pager"`
}

func runView(r *request) (any, error) {
	lib, id := read(r, &r.lib), r.http.PathValue("id")
	stored, reported := lib.runs[id]
	entries := slices.Concat(keep(lib.proposals, func(e *entry) bool { return e.Run == id }), lib.byRun[id])
	p := runPage{ID: id, Title: stored.title(), Time: stored.time}
	switch {
	case reported:
		var err error
		p.Report, err = stored.file("REPORT.md")
		r.note(err)
	case len(entries) > 0:
		// Another machine made the run, and kept its report.
		p.Time = entries[0].Time
	default:
		return nil, notFound("There is no such run.")
	}
	if len(lib.byRun[id]) > 0 {
		p.Commands = []command{r.command("Undo the run", "revert", "--run", id)}
	}
	entries, p.Pager = paginate(r, entries, filesPerPage)
	p.Changes = r.changeRows(entries)
	return p, nil
}
