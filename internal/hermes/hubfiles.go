package hermes

import (
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"curator/internal/durable"
	"curator/internal/regular"
	"curator/internal/text"
)

func hubFile(library, name string) string { return filepath.Join(library, ".hub", name) }

// HubRecord is a whole entry of lock.json, as Hermes needs it to list, check and uninstall a skill.
type HubRecord struct {
	HubEntry
	Files    []string `json:"files"`
	Metadata struct {
		Revision string `json:"source_revision,omitempty"`
		// Commit is the commit that the record was derived from. Hermes's own records have none.
		Commit string `json:"curator_commit,omitempty"`
	} `json:"metadata"`
	InstalledAt string `json:"installed_at"`
	UpdatedAt   string `json:"updated_at"`
}

// HubLock is lock.json being edited. Entries and fields that are not set keep their values.
type HubLock struct {
	path           string
	top, installed fields
	changed        bool
}

// OpenHubLock reads a library's lock.json. A missing file has no entries.
func OpenHubLock(library string) (*HubLock, error) {
	l := &HubLock{path: hubFile(library, "lock.json"), top: fields{"version": json.RawMessage("1")}, installed: fields{}}
	if _, err := ReadHubLock(library); err != nil {
		return nil, err
	}
	err := readJSON(l.path, "repair the JSON", &l.top)
	maps.Copy(l.installed, l.top.object("installed"))
	return l, err
}

// Get returns the entry for a name. Fields of an unexpected type are left empty.
func (l *HubLock) Get(name string) (record HubRecord, ok bool) {
	raw, ok := l.installed[name]
	_ = json.Unmarshal(raw, &record)
	return record, ok
}

// Set adds or updates an entry. Hermes's scan of an older version is dropped.
func (l *HubLock) Set(name string, record HubRecord) {
	entry := fields{}
	maps.Copy(entry, l.installed.object(name))
	_ = json.Unmarshal(encodeJSON(record), &entry)
	entry.set("scan_provenance", struct{}{})
	l.installed.set(name, entry)
	l.changed = true
}

// Delete removes an entry.
func (l *HubLock) Delete(name string) {
	delete(l.installed, name)
	l.changed = true
}

// Save writes the file, if anything was changed.
func (l *HubLock) Save() error {
	if !l.changed {
		return nil
	}
	l.top.set("installed", l.installed)
	return writeHubJSON(l.path, l.top)
}

func writeHubJSON(path string, top fields) error {
	return durable.WriteFile(path, append(encodeJSON(top), '\n'), 0o644)
}

// Audit is a line of .hub/audit.log.
type Audit struct {
	Time                                 time.Time
	Action, Name, Source, Trust, Verdict string
	Detail                               string
}

// line spells the entry. No field can break the line, and only Detail holds spaces.
func (a Audit) line() string {
	words := []string{a.Time.UTC().Format(time.RFC3339), a.Action, a.Name, a.Source + ":" + a.Trust, a.Verdict}
	for i, word := range words {
		words[i] = strings.ReplaceAll(text.Line(word), " ", "_")
	}
	return strings.Join(append(words, text.Line(a.Detail)), " ") + "\n"
}

// Append adds the line, unless the log ends with it already.
func (a Audit) Append(library string) error { return AppendAudits(library, []Audit{a}) }

// AppendAudits adds lines in one write, unless the log ends with them already.
func AppendAudits(library string, audits []Audit) error {
	var lines strings.Builder
	for _, a := range audits {
		lines.WriteString(a.line())
	}
	line, path := lines.String(), hubFile(library, "audit.log")
	logged, _ := regular.ReadFile(path)
	if strings.HasSuffix(string(logged), line) {
		return nil
	}
	if len(logged) > 0 && logged[len(logged)-1] != '\n' {
		line = "\n" + line
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	durable.Step("append " + path)
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = log.WriteString(line)
	return errors.Join(err, log.Sync(), log.Close())
}

// Tap is an entry of .hub/taps.json.
type Tap struct {
	Repo string `json:"repo"`
	Path string `json:"path"`
}

const fixTaps = `repair the JSON, which should read {"taps": [{"repo": "owner/repo", "path": "skills/"}]}` +
	", or delete the file"

// ReadTaps returns the taps that a person added. A missing file has none.
func ReadTaps(library string) ([]Tap, error) {
	var file struct{ Taps []Tap }
	err := readJSON(hubFile(library, "taps.json"), fixTaps, &file)
	return file.Taps, err
}

// EditTaps removes the taps that drop is true for, then appends add. It keeps fields that it does not know.
func EditTaps(library string, drop func(Tap) bool, add ...Tap) error {
	taps, err := ReadTaps(library)
	path, top := hubFile(library, "taps.json"), fields{}
	var file struct{ Taps []json.RawMessage }
	if err := errors.Join(err, readJSON(path, fixTaps, &top), readJSON(path, fixTaps, &file)); err != nil {
		return err
	}
	kept := []json.RawMessage{}
	for i, raw := range file.Taps {
		if i < len(taps) && !drop(taps[i]) {
			kept = append(kept, raw)
		}
	}
	for _, tap := range add {
		kept = append(kept, encodeJSON(tap))
	}
	top.set("taps", kept)
	return writeHubJSON(path, top)
}
