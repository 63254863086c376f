package watch

import (
	"os"
	"time"
)

// A Topic is a kind of note. Notes carry a small fact from one hook to a later one, and are forgotten after a day.
type Topic string

// The topics.
const (
	// ShellDir holds, by session, where its shell was left.
	ShellDir Topic = "shells"
	// Settled holds the calls that were refused or recorded, since two hooks can report one call.
	Settled Topic = "settled"
	// Used holds the day on which a skill's use was last recorded.
	Used Topic = "used"
	// Away holds the names of the skills that have left the index.
	Away Topic = "away"
	// Restored holds, by session and name, the file of a skill that came back after the agent had made its list.
	Restored Topic = "restored"
)

// Recall returns a note, or "".
func (w *Watch) Recall(topic Topic, key string) string {
	note, _ := os.ReadFile(w.path(string(topic), fileName(key)))
	return string(note)
}

// Note keeps a note.
func (w *Watch) Note(topic Topic, key, note string) error {
	old, _ := os.ReadDir(w.path(string(topic)))
	for _, entry := range old {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > forgetAfter {
			_ = os.Remove(w.path(string(topic), entry.Name()))
		}
	}
	return write(w.path(string(topic), fileName(key)), []byte(note))
}
