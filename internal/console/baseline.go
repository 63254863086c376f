package console

import (
	"curator/internal/diff"
	"curator/internal/history"
	"curator/internal/install/hub"
	"curator/internal/library"
)

type baselineTab struct {
	// Pending is always false: the page waits for the comparison.
	Pending bool `json:"pending"`
	// Status is "" for a skill that has no baseline, and "unknown" if the comparison failed.
	Status   string    `json:"status"`
	Words    string    `json:"baseline"`
	Note     string    `json:"note,omitempty"`
	Commands []command `json:"commands"`
	Diff     diffPage  `json:"diff"`
}

// baselineOf compares one skill as it is now, as the diff command does. The comparison of all skills may be older.
func (r *request) baselineOf(lib *libraryState, c *card) *baselineTab {
	if lib.view == nil {
		return &baselineTab{Status: "unknown"}
	}
	if skill := lib.view.Library.At(c.Path); skill == nil || skill.Origin == library.External {
		return &baselineTab{}
	}
	var sources history.Sources
	if r.InHome {
		sources = history.Sources{Calls: read(r, &r.activity).skillCalls, Shipped: hub.BundledDir(r.Home, r.Getenv)}
	}
	lib.mu.Lock()
	defer lib.mu.Unlock()
	d, err := history.DriftOf(r.http.Context(), lib.view, sources, c.Path)
	if err != nil {
		r.note(err)
		return &baselineTab{Status: "unknown"}
	}
	b := &baselineTab{Status: string(d.Status), Words: d.Baseline, Note: d.Note, Diff: r.showDiff(diff.Fold(d.Files()))}
	if d.Status == history.Drifted {
		b.Commands = []command{r.command("If it is as you want it", "acknowledge", c.Path)}
		if r.InHome && isDamaged(r, &r.activity) {
			b.Note = "whether a conversation made these changes is unknown"
		}
	}
	return b
}
