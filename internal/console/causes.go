package console

import (
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/hermes/stores"
	"curator/internal/history"
)

// writes returns what history needs to tell who changed a skill: the calls of skill_manage, and of the file tools.
func (r *request) writes() (calls, fileCalls []stores.SkillCall) {
	a := readQuietly(r, &r.activity)
	return a.skillCalls, a.log.FileCalls()
}

// explainer returns a function that links a skill's revision to the messages behind it, the latest of each session.
func (r *request) explainer(c *card) func(*changeRow, *entry) {
	const shownSessions = 5
	view, a := readQuietly(r, &r.lib).view, readQuietly(r, &r.activity)
	calls, fileCalls := r.writes()
	return func(row *changeRow, revision *entry) {
		if revision.proposal != nil {
			return
		}
		landed, skill := change.Load(view.Store, revision.Commit), c.Path
		if !change.HasSkill(landed.After, skill) {
			skill = c.livePath
		}
		seen := map[string]bool{}
		for _, call := range slices.Backward(history.Causes(view, landed, revision.Time, skill, calls, fileCalls)) {
			switch {
			case seen[call.Session] || len(seen) == shownSessions:
				continue
			case call.Session == revision.Session:
				row.Session = a.callLink(call.Call)
			default:
				row.Causes = append(row.Causes, a.callLink(call.Call))
			}
			seen[call.Session] = true
		}
	}
}

// passage is lines of a file that came from the same place.
type passage struct {
	Line int    `json:"line"`
	Text string `json:"text"`
	// Change has no URL for lines that are not committed.
	Change  link      `json:"change"`
	Session link      `json:"session,omitzero"`
	Time    time.Time `json:"time,omitzero"`
	// Writer is the actor that the commit names, where no conversation is known. It is "unknown" if it names none.
	Writer change.Actor `json:"writer,omitempty"`
}

// passages answers "why does it say that?". masked is the content as it may be shown, which has the same lines.
func (r *request) passages(c *card, file, content, masked string) []passage {
	lib := read(r, &r.lib)
	read(r, &r.activity)
	var origins []history.Origin
	if lib.view != nil {
		calls, fileCalls := r.writes()
		var err error
		lib.mu.Lock()
		origins, err = history.Blame(r.http.Context(), lib.view, calls, fileCalls, c.Path, file, content)
		lib.mu.Unlock()
		r.note(err)
	}
	var found []passage
	for i, line := range slices.Collect(strings.Lines(masked)) {
		p := passage{Change: link{Text: "Unknown revision"}, Writer: change.Unknown}
		if i < len(origins) {
			p = r.passageOf(c, origins[i])
		}
		p.Line, p.Text = i+1, line
		if last := len(found) - 1; last >= 0 &&
			(strings.TrimSpace(line) == "" || found[last].Change == p.Change && found[last].Session == p.Session) {
			found[last].Text += line
		} else {
			found = append(found, p)
		}
	}
	return found
}

func (r *request) passageOf(c *card, origin history.Origin) passage {
	a := readQuietly(r, &r.activity)
	p := passage{Change: link{Text: "Not committed"}, Writer: change.Unknown}
	if !origin.Commit.IsZero() {
		revision := readQuietly(r, &r.lib).commit(origin.Commit.String()[:12])
		if revision == nil {
			return passage{Change: link{Text: "Unknown revision"}, Writer: change.Unknown}
		}
		p.Change, p.Time = link{revision.Subject, revision.urlFor(c)}, revision.Time
		// Whoever starts a history, or brings a text back, did not write it.
		if kind := revision.Action.Kind(); !kind.Begins && !kind.GoesBack {
			p.Writer, p.Session = revision.Actor, a.link(revision.Session)
		}
	}
	if origin.Call != nil {
		p.Session, p.Time = a.callLink(origin.Call.Call), origin.Call.Time
	}
	if p.Session.Text != "" {
		p.Writer = ""
	}
	return p
}
