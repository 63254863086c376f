package watch

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"time"

	"curator/internal/text"
)

// Outcome is what became of an agent's attempt.
type Outcome string

// The outcomes.
const (
	Refused Outcome = "refused"
	PutBack Outcome = "put back"
)

// An Attempt is a change that an agent was not allowed to make. It holds no text from the call, which could hold a key.
type Attempt struct {
	Time    time.Time `json:"time"`
	Outcome Outcome   `json:"outcome"`
	// Skill is "" for an attempt on something that locks depend on.
	Skill   string `json:"skill,omitempty"`
	Tool    string `json:"tool"`
	Session string `json:"session,omitempty"`
	Call    string `json:"call,omitempty"`
}

const (
	logFile    = "attempts.jsonl"
	maxLogSize = 256 << 10
)

// Log records an attempt, once even if two hooks report the same call.
func (w *Watch) Log(a Attempt) error {
	a.Time = time.Now()
	if past := w.Attempts(); len(past) > 0 && a.Call != "" {
		last := past[len(past)-1]
		last.Time = a.Time
		if last == a {
			return nil
		}
	}
	var err error
	if old, _ := os.ReadFile(w.path(logFile)); len(old) > maxLogSize {
		_, recent, _ := bytes.Cut(old[len(old)/2:], []byte("\n"))
		err = write(w.path(logFile), recent)
	}
	f, openErr := os.OpenFile(w.path(logFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if openErr != nil {
		return openErr
	}
	_, writeErr := f.WriteString(text.JSON(a, "") + "\n")
	return errors.Join(err, writeErr, f.Close())
}

// Attempts returns the recent attempts, oldest first.
func (w *Watch) Attempts() []Attempt {
	data, _ := os.ReadFile(w.path(logFile))
	var attempts []Attempt
	for line := range bytes.Lines(data) {
		var a Attempt
		if json.Unmarshal(line, &a) == nil {
			attempts = append(attempts, a)
		}
	}
	return attempts
}

// NoteHook records that an agent's hook has fired.
func (w *Watch) NoteHook() error {
	if now := time.Now(); os.Chtimes(w.path("fired"), now, now) == nil {
		return nil
	}
	return write(w.path("fired"), nil)
}

// ForgetHook undoes NoteHook, for when a hook is removed.
func (w *Watch) ForgetHook() { _ = os.Remove(w.path("fired")) }

// LastHook returns when an agent's hook last fired, or zero.
func (w *Watch) LastHook() time.Time {
	info, err := os.Stat(w.path("fired"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
