package hermes

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"curator/internal/text"

	"github.com/tidwall/gjson"
)

// UsageFile is the name of the usage records, in the library.
const UsageFile = ".usage.json"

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

// NameKey is equal for the spellings of a skill's name, category:name and category/name among them.
func NameKey(name string) string { return strings.ReplaceAll(text.Fold(name), ":", "/") }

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
	content, found, err := readText(path, "")
	usage := Usage{}
	if err != nil || !found {
		return usage, err
	}
	// Every command reads this file, and gjson does so several times faster. encoding/json explains a fault better.
	records := gjson.Parse(content)
	if !gjson.Valid(content) || !records.IsObject() {
		cause := cmp.Or(decodeJSON(content, new(fields)), errors.New("it is not valid JSON"))
		return usage, &DamagedError{path, cause, ""}
	}
	records.ForEach(func(key, value gjson.Result) bool {
		// Hermes ignores values that are not objects.
		if value.IsObject() {
			usage[key.Str] = parseRecord(value)
		}
		return true
	})
	return usage, nil
}

func parseRecord(object gjson.Result) Record {
	var r Record
	object.ForEach(func(key, field gjson.Result) bool {
		switch name, value := strings.ToLower(key.Str), loose(field.String()); name {
		case "created_by":
			r.ByAgent = r.ByAgent || value.word() == "agent"
		case "agent_created":
			r.ByAgent = r.ByAgent || value.isTrue()
		case "pinned":
			r.Pinned = value.isTrue()
		case "locked":
			r.Locked = value.isTrue()
		case "state":
			r.State = State(value.word())
		case "use_count":
			r.Uses = int(value.number())
		case "view_count":
			r.Views = int(value.number())
		case "patch_count":
			r.Patches = int(value.number())
		case "created_at":
			r.Created = r.readTime(name, value)
		case "last_used_at":
			r.LastUsed = r.readTime(name, value)
		case "last_viewed_at":
			r.LastViewed = r.readTime(name, value)
		case "last_patched_at":
			r.LastPatched = r.readTime(name, value)
		case "archived_at":
			// Idleness does not depend on this one, so a fault in it is no BadTime.
			r.ArchivedAt = new(Record).readTime(name, value)
		}
		return true
	})
	return r
}

func (r *Record) readTime(name string, value loose) time.Time {
	if len(value) < len("2006-01-02") && !value.isTrue() {
		return time.Time{}
	}
	t, ok := ParseTime(string(value))
	if !ok {
		r.BadTime = fmt.Sprintf("%s is %q", name, value)
	}
	return t
}
