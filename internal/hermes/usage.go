package hermes

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"
)

// UsageFile is the name of the usage records, in the library.
const UsageFile = ".usage.json"

const usageFix = "run: curator doctor --fix (it keeps the damaged file, and brings pins and locks back from git)"

// State is where a skill stands in its life.
type State string

// The states that Hermes knows.
const (
	Active   State = "active"
	Stale    State = "stale"
	Archived State = "archived"
)

// Record is what Hermes knows of a skill's use. Times that it lacks are zero.
type Record struct {
	ByAgent, Pinned, Locked bool
	State                   State
	Uses, Views, Patches    int

	Created, LastUsed, LastViewed, LastPatched, ArchivedAt time.Time

	// BadTime describes a time that could not be read. The skill's idleness is then unknown.
	BadTime string
}

// LastActivity is the latest use, view or patch.
func (r Record) LastActivity() time.Time {
	return Latest(r.LastUsed, r.LastViewed, r.LastPatched)
}

// Activity counts uses, views and patches.
func (r Record) Activity() int { return r.Uses + r.Views + r.Patches }

// Latest returns the latest of some times.
func Latest(times ...time.Time) time.Time {
	var latest time.Time
	for _, t := range times {
		if t.After(latest) {
			latest = t
		}
	}
	return latest
}

// Usage holds the records by key: usually a skill's name, sometimes its folder or path.
type Usage map[string]Record

// ReadUsage reads a library's records. A missing file has none; a damaged one is a [DamagedError].
func ReadUsage(library string) (Usage, error) {
	path := filepath.Join(library, UsageFile)
	var stored map[string]storedRecord
	if err := readJSON(path, usageFix, &stored); err != nil {
		// Hermes ignores values that are not objects. Only such a file pays for the second pass.
		if stored, err = readObjectsOnly(path); err != nil {
			return Usage{}, err
		}
	}
	usage := make(Usage, len(stored))
	for key, record := range stored {
		usage[key] = record.typed()
	}
	return usage, nil
}

func readObjectsOnly(path string) (map[string]storedRecord, error) {
	var raw fields
	if err := readJSON(path, usageFix, &raw); err != nil {
		return nil, err
	}
	stored := map[string]storedRecord{}
	for key, value := range raw {
		var record storedRecord
		if json.Unmarshal(value, &record) == nil {
			stored[key] = record
		}
	}
	return stored, nil
}

type storedRecord struct {
	CreatedBy     loose `json:"created_by"`
	AgentCreated  loose `json:"agent_created"`
	Pinned        loose `json:"pinned"`
	Locked        loose `json:"locked"`
	State         loose `json:"state"`
	UseCount      loose `json:"use_count"`
	ViewCount     loose `json:"view_count"`
	PatchCount    loose `json:"patch_count"`
	CreatedAt     loose `json:"created_at"`
	LastUsedAt    loose `json:"last_used_at"`
	LastViewedAt  loose `json:"last_viewed_at"`
	LastPatchedAt loose `json:"last_patched_at"`
	ArchivedAt    loose `json:"archived_at"`
}

func (s storedRecord) typed() Record {
	record := Record{
		ByAgent: s.CreatedBy.word() == "agent" || s.AgentCreated.isTrue(),
		Pinned:  s.Pinned.isTrue(),
		Locked:  s.Locked.isTrue(),
		State:   State(s.State.word()),
		Uses:    int(s.UseCount.number()),
		Views:   int(s.ViewCount.number()),
		Patches: int(s.PatchCount.number()),
	}
	read := func(name string, value loose) time.Time {
		if !value.isTrue() {
			return time.Time{}
		}
		t, ok := ParseTime(string(value))
		if !ok {
			record.BadTime = fmt.Sprintf("%s is %q", name, value)
		}
		return t
	}
	record.Created = read("created_at", s.CreatedAt)
	record.LastUsed = read("last_used_at", s.LastUsedAt)
	record.LastViewed = read("last_viewed_at", s.LastViewedAt)
	record.LastPatched = read("last_patched_at", s.LastPatchedAt)
	if s.ArchivedAt != "" {
		record.ArchivedAt, _ = ParseTime(string(s.ArchivedAt))
	}
	return record
}
