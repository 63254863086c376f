package library

import (
	"io/fs"
	"path"
	"path/filepath"
	"time"

	"curator/internal/hermes"
	"curator/internal/library/layout"
	"curator/internal/npxlock"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Origin says where a skill came from.
type Origin string

// The origins.
const (
	Bundled  Origin = "bundled"
	Hub      Origin = "hub"
	Agent    Origin = "agent"
	User     Origin = "user"
	External Origin = "external"
)

// Skill is a folder with a SKILL.md, less any skills nested in it.
type Skill struct {
	// Path is the skill's identity: relative to the library, or absolute in one of Hermes's external_dirs.
	Path string
	// Name is what Hermes calls it. Names can repeat.
	Name string
	// Dir is its folder on disk.
	Dir    string
	Origin Origin
	// OriginIsSynced reports that only another machine's records show the origin.
	OriginIsSynced bool
	State          hermes.State

	Pinned, Locked, Adopted bool
	// Private reports that an ignore rule keeps the skill on this machine. The repository sets it.
	Private bool

	// Record is its usage, and RecordKeys are the keys of .usage.json that it was read from.
	Record     hermes.Record
	RecordKeys []string
	Memory     Memory
	Use        Use

	// CronJob names a job that uses the skill, or is "".
	CronJob string
	// Binding says what else loads the skill by name, as in "loaded by a bundle in FILE", or is "".
	Binding string
	// Anchor names a linked skill or a clone that would break if this skill moved, or is "".
	Anchor string
	// Npx is its entry in a lock of "npx skills", or nil.
	Npx *npxlock.Entry
	// Head is the frontmatter of its SKILL.md and a little more, or nil if that was not found near the start.
	Head []byte
	// Entries are what its folder held.
	Entries []fs.DirEntry
	// Problem says why the skill cannot be read. Curator then leaves it alone.
	Problem error
}

// Memory is what curator itself remembers of a skill.
type Memory struct {
	FirstSeen time.Time `json:"first_seen,omitzero"`
	// Imported reports whether the skill was there when the repository was set up.
	Imported bool `json:"imported,omitempty"`
	// Revived is when its idle clock was last restarted: it came back, was edited, or was merged into.
	Revived time.Time `json:"revived,omitzero"`
	// LastUsed is the day of its last use that no record here shows: by another agent, or on another machine.
	LastUsed time.Time `json:"last_used,omitzero"`
	// Recorded is the day of the last activity in its record, for other machines and for when the record is lost.
	Recorded time.Time `json:"recorded,omitzero"`
	// Origin and Counts are what this machine's own records showed at the last sync, for other machines.
	// Origin is [User] only for a skill that was written here.
	Origin Origin `json:"origin,omitempty"`
	Counts Counts `json:"counts,omitzero"`
}

// Folder returns the last element of the skill's path.
func (s *Skill) Folder() string { return path.Base(s.Path) }

// Category returns the path above the skill, or "".
func (s *Skill) Category() string {
	if dir := path.Dir(layout.Unarchived(s.Path)); dir != "." {
		return dir
	}
	return ""
}

// Doc reads and parses the skill's SKILL.md. A failure to read it is the doc's Problem.
func (s *Skill) Doc() skillmd.Doc {
	data, err := regular.ReadStart(filepath.Join(s.Dir, skillmd.FileName), layout.MaxFileSize)
	if err != nil {
		return skillmd.Doc{Problem: err}
	}
	return skillmd.Parse(data)
}

// Has reports whether the skill bears a mark.
func (s *Skill) Has(mark layout.Mark) bool { return *s.flag(mark) }

func (s *Skill) flag(mark layout.Mark) *bool {
	switch mark {
	case layout.Pinned:
		return &s.Pinned
	case layout.Locked:
		return &s.Locked
	}
	return &s.Adopted
}

// IsLocal reports whether the skill was written here, by the agent or a person.
func (s *Skill) IsLocal() bool { return s.Origin == Agent || s.Origin == User }

// IsManaged reports whether a run may change the skill without asking.
// What an agent made on another machine may be a teammate's, so only that machine's runs may.
func (s *Skill) IsManaged() bool {
	return s.Origin == Agent && !s.OriginIsSynced || s.IsLocal() && s.Adopted
}

// LastActivity is the latest use, view or patch that any machine has recorded, or zero.
func (s *Skill) LastActivity() time.Time {
	used := hermes.Latest(s.LastUsed(), s.Use.recorded, s.Memory.LastUsed)
	if len(s.RecordKeys) == 0 {
		return hermes.Latest(s.Memory.Recorded, used)
	}
	return hermes.Latest(s.Record.LastActivity(), used)
}

// IdleSince is when the skill's idle clock last started. [Skill.Idle] says how far it has run.
func (s *Skill) IdleSince(now time.Time) time.Time {
	start := s.Record.LastActivity()
	if start.IsZero() {
		start = s.Record.Created
	}
	if start.IsZero() {
		start = s.watchedSince()
	}
	if start.IsZero() {
		return now
	}
	return hermes.Latest(start, s.LastActivity(), s.Memory.Revived)
}

// IsYoung reports whether the skill appeared within minAge. Skills of the first import are never young.
func (s *Skill) IsYoung(now time.Time, minAge time.Duration) bool {
	born := now
	for _, t := range []time.Time{s.Memory.FirstSeen, s.Record.Created} {
		if !t.IsZero() && t.Before(born) {
			born = t
		}
	}
	return !s.Memory.Imported && now.Sub(born) < minAge
}
