package stores

import (
	"slices"
	"strings"
	"time"
)

// Trace is what a session's messages say about it that its own row does not.
type Trace struct {
	// Days has the first message of each local day, and Last is the time of the latest.
	Days []Moment
	Last time.Time
	// Loaded are the skills that Hermes put into its messages.
	Loaded []string
	// Task is the id of the kanban task that it was started to work on.
	Task string
}

// Moment is a message and its time.
type Moment struct {
	Message int64
	Time    time.Time
}

const workerPrompt = "work kanban task "

// tracedText selects the few messages whose text a trace needs.
const tracedText = `CASE WHEN role = 'user' AND (content LIKE '` + workerPrompt + `%'
	OR instr(content, '[IMPORTANT: The ')) THEN content END AS traced`

// with returns the trace with one more message. Earlier logs share its lists, so they are copied to grow.
func (t Trace) with(r row) Trace {
	at := r.time("timestamp")
	// Compaction inserts old messages again.
	if at.After(t.Last) {
		if !sameDay(at, t.Last) {
			t.Days = append(slices.Clip(t.Days), Moment{int64(r.int("id")), at})
		}
		t.Last = at
	}
	text := r.text("traced")
	if task, ok := strings.CutPrefix(text, workerPrompt); ok && t.Task == "" {
		t.Task = task
	}
	// A job's prompt can quote another job's, skills and all.
	text, _, _ = strings.Cut(text, cronHintStart)
	for _, name := range LoadedSkills(text) {
		if !slices.Contains(t.Loaded, name) {
			t.Loaded = append(slices.Clip(t.Loaded), strings.Clone(name))
		}
	}
	return t
}

func sameDay(a, b time.Time) bool {
	a, b = a.Local(), b.Local()
	return a.YearDay() == b.YearDay() && a.Year() == b.Year()
}
