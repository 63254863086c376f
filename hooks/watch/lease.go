package watch

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// forgetAfter is how long the traces of a call or a shell are kept, if nothing ends them.
const forgetAfter = 24 * time.Hour

// A Lease says that a tool call is under way.
type Lease struct {
	Session string `json:"session"`
	Task    string `json:"task,omitempty"`
	// Dir is where the call's relative paths start.
	Dir string `json:"dir,omitempty"`
	// Until is when the call counts as ended. Zero is for a call that cannot touch a locked skill.
	Until time.Time `json:"until,omitzero"`
	// Edits names a locked skill that a person has open in an editor. Such a lease is no call.
	Edits string `json:"edits,omitempty"`

	// Start is by the file system's clock, so that it compares with the times of files.
	Start time.Time `json:"-"`
	file  string
}

// Begin opens a lease. Calls that share a key each get their own, unless it is unique to the call.
func (w *Watch) Begin(key string, unique bool, lease Lease) error {
	name := fileName(key)
	if !unique {
		name += "-" + strconv.FormatInt(time.Now().UnixNano(), 36)
	}
	return save(w.path("calls", name), lease)
}

// Leases lists the leases that have not been ended, expired ones too.
func (w *Watch) Leases() []Lease {
	entries, _ := os.ReadDir(w.path("calls"))
	var leases []Lease
	for _, entry := range entries {
		lease := Lease{file: w.path("calls", entry.Name())}
		info, err := entry.Info()
		if err != nil {
			continue
		}
		lease.Start = info.ModTime()
		if time.Since(lease.Start) > forgetAfter {
			lease.End()
		} else if load(lease.file, &lease) {
			leases = append(leases, lease)
		}
	}
	return leases
}

// Is reports whether the lease was begun under key.
func (l Lease) Is(key string) bool { return strings.HasPrefix(filepath.Base(l.file), fileName(key)) }

// Open reports whether the lease still holds.
func (l Lease) Open() bool { return time.Now().Before(l.Until) }

// End closes the lease.
func (l Lease) End() { _ = os.Remove(l.file) } // One that stays expires.
