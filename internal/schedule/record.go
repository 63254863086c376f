package schedule

import (
	"encoding/json"
	"path/filepath"
	"time"

	"curator/internal/durable"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/secrets"
	"curator/internal/text"
)

// silence is how long a scheduler may go without a call before that is worth a word. It outlasts a weekend.
const silence = 3 * 24 * time.Hour

// Record is what this machine knows of a library's unattended runs.
// It is kept outside the library and needs no settings, so that it can tell of damage to either.
type Record struct {
	// Scheduler is "" unless curator installed the job.
	Scheduler Kind      `json:"scheduler"`
	Installed time.Time `json:"installed_at,omitzero"`
	// Called is the time of the last `run --if-due`, due or not.
	Called time.Time `json:"called_at,omitzero"`
	Last   *Outcome  `json:"last_run"`
}

// Outcome is how an unattended run ended.
type Outcome struct {
	At time.Time `json:"at"`
	// Summary and Report are set if the run finished.
	Summary string `json:"summary,omitempty"`
	Report  string `json:"report,omitempty"`
	// Error says why it failed, and Next what to do about that.
	Error string `json:"error,omitempty"`
	Next  string `json:"next,omitempty"`
}

// IsScheduled reports whether anything calls curator, also a scheduler that the user set up by hand.
func (r Record) IsScheduled(now time.Time) bool {
	return r.Scheduler != "" || now.Sub(r.Called) < silence
}

// IsSilent reports whether an installed job has stopped calling.
func (r Record) IsSilent(now time.Time) bool {
	return r.Scheduler != "" && now.Sub(r.Called) > silence && now.Sub(r.Installed) > silence
}

func (j Job) recordFile() string { return filepath.Join(j.Home, "logs", j.name()+".json") }

// Read returns the record, and starts no process. No skill depends on it, so a damaged one reads as empty.
func (j Job) Read() Record {
	var record Record
	data, _ := regular.ReadFile(j.recordFile())
	if json.Unmarshal([]byte(text.Decode(data)), &record) != nil {
		return Record{}
	}
	return record
}

// Current is [Job.Read], less an outcome that a run by hand has overtaken.
func (j Job) Current() Record {
	record := j.Read()
	state, _ := hermes.ReadRunState(j.StateDir())
	if record.Last != nil && state.LastRun.Truncate(time.Second).After(record.Last.At) {
		record.Last = nil
	}
	return record
}

func (j Job) edit(change func(*Record)) error {
	// A mistyped home must not come into being.
	if j.InHome && !regular.Exists(j.Home) {
		return nil
	}
	record := j.Read()
	change(&record)
	return durable.WriteFile(j.recordFile(), []byte(text.JSON(record, "  ")+"\n"), 0o600)
}

// Note records a call of `run --if-due`. One that was not due has neither a summary nor a failure.
func (j Job) Note(outcome Outcome, failure error, libraryFlags ...string) error {
	outcome.At = outcome.At.UTC().Truncate(time.Second)
	if failure != nil {
		outcome.Error, outcome.Next = secrets.Mask(failure.Error()), secrets.Mask(hint.Of(failure, libraryFlags...))
	}
	return j.edit(func(r *Record) {
		r.Called = outcome.At
		switch {
		case outcome.Summary != "" || failure != nil:
			r.Last = &outcome
		case r.Last != nil && r.Last.Summary == "":
			// What stopped the earlier call did not stop this one.
			r.Last = nil
		}
	})
}
