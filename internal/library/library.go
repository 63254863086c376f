// Package library reads a skills folder: its skills, their origins, their use and what protects them.
// It writes nothing.
package library

import (
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"curator/internal/hermes"
	"curator/internal/library/layout"
	"curator/internal/npxlock"
	"curator/internal/regular"
	"curator/internal/text"
)

// Input is what [Load] cannot learn from the folder alone.
type Input struct {
	Location
	ExternalDirs []string
	// SubagentFolders are searched for subagents that load skills.
	SubagentFolders []string
	// Observe may be nil. It is called while the folder is being searched.
	Observe func() Evidence
	// Recall may be nil. It is called while the folder is being searched.
	Recall func() Recalled
}

// Recalled is what the repository knows of a library.
type Recalled struct {
	// CommittedMarks are the mark files of the live branch. They hold even if the files were deleted.
	CommittedMarks map[string]bool
	// MirroredMarks are the mark files last copied to .usage.json. One that git no longer has was ended
	// by a person, so the flag that it left in the record does not count.
	MirroredMarks map[string]bool
	Memory        map[string]Memory
	// Elsewhere holds what each other machine remembers of a skill.
	Elsewhere map[string][]Memory
	// Merged holds the skills that went into umbrellas, by the paths that they had.
	Merged map[string]Merged
}

// Library is a skills folder at one instant.
type Library struct {
	Location
	// Skills are the live skills, in path order.
	Skills   []*Skill
	Usage    hermes.Usage
	Manifest hermes.Manifest
	// Jobs is the number of cron jobs.
	Jobs int
	// Marks are the mark files, committed or on disk.
	Marks Marks
	// NpxLock holds what "npx skills" says it installed in this folder, whether or not that is still here.
	NpxLock npxlock.Lock
	// Warnings are about folders that could not be searched and skills that could not be read.
	Warnings []error
	// Damage reports a state file that could not be read. Protections may then be missing, so nothing may be written.
	Damage error
	// UseUnknown reports records of use that could not be read. No skill is then known to be idle.
	UseUnknown error

	byPath   map[string]*Skill
	byName   map[string][]*Skill
	archived func() []*Skill
	mirrored Marks
	fileUses func() map[string][]*NeededError
	// folderNames are what a path through the library may call its folder.
	folderNames func() []string
	// strayKeys holds the keys of records that are no skill's exact name, by their folded spelling.
	strayKeys map[string][]string
}

// Load reads the library. Check [Library.Damage] before trusting that a skill is unprotected.
func Load(in Input) *Library {
	l := &Library{Location: in.Location}
	var recalled Recalled
	var hub map[string]hermes.HubEntry
	var loading loaders
	var seen Evidence
	var state sync.WaitGroup
	state.Go(func() {
		var errs [4]error
		l.Usage, errs[0] = hermes.ReadUsage(in.StateDir())
		l.Manifest, errs[1] = hermes.ReadManifest(in.Dir)
		hub, errs[2] = hermes.ReadHubLock(in.StateDir())
		loading = readLoaders(in)
		errs[3] = loading.damage
		l.Damage = errors.Join(errs[:]...)
	})
	if in.Recall != nil {
		state.Go(func() { recalled = in.Recall() })
	}
	if in.Observe != nil {
		state.Go(func() { seen = in.Observe() })
	}
	found := discover(in.Location, in.ExternalDirs)
	state.Wait()
	marks, _, err := in.ReadMarks(recalled.CommittedMarks)
	l.Marks, l.Damage = marks, errors.Join(l.Damage, err)

	l.Skills, l.Warnings = withoutHostSkills(found.skills, marks), found.warnings
	l.byPath, l.byName = make(map[string]*Skill, len(l.Skills)), make(map[string][]*Skill, len(l.Skills))
	for _, skill := range l.Skills {
		l.byPath[skill.Path] = skill
		l.byName[skill.Name] = append(l.byName[skill.Name], skill)
	}
	l.strayKeys = map[string][]string{}
	for key := range l.Usage {
		if len(l.byName[key]) == 0 {
			folded := recordKey(key)
			l.strayKeys[folded] = append(l.strayKeys[folded], key)
		}
	}
	for _, skill := range l.Skills {
		skill.Memory = recalled.Memory[skill.Path]
		l.attachRecord(skill)
		skill.Origin = l.originOf(skill, hub)
	}
	l.Damage = errors.Join(l.Damage, l.attachNpx())
	l.attachElsewhere(recalled.Elsewhere)
	l.mirrored = recalled.MirroredMarks
	l.attachMarks()
	l.attachAnchors(found.links)
	l.folderNames = sync.OnceValue(func() []string {
		return slices.Compact([]string{filepath.Base(l.Dir), filepath.Base(regular.RealPath(l.Dir))})
	})
	l.Jobs = loading.ownJobs
	l.attachLoaders(loading)
	l.attachUse(seen, recalled)
	l.fileUses = sync.OnceValue(l.findFileUses)
	l.archived = sync.OnceValue(l.loadArchived)
	return l
}

// At returns the live skill with this path, or nil.
func (l *Library) At(path string) *Skill { return l.byPath[path] }

// Named returns the live skills that Hermes calls name.
func (l *Library) Named(name string) []*Skill { return l.byName[name] }

// Owner returns the innermost live skill that a path lies in, or nil.
func (l *Library) Owner(file string) *Skill {
	for {
		if skill := l.byPath[file]; skill != nil {
			return skill
		}
		cut := strings.LastIndexByte(file, '/')
		if cut < 0 {
			return nil
		}
		file = file[:cut]
	}
}

// Archived returns the skills in the archive, in path order. Their paths start with [layout.ArchiveDir].
func (l *Library) Archived() []*Skill { return l.archived() }

func (l *Library) loadArchived() []*Skill {
	skills := discoverArchive(l.Location)
	for _, skill := range skills {
		if len(l.byName[skill.Name]) == 0 {
			l.attachRecord(skill)
		}
		skill.State, skill.Origin = hermes.Archived, l.originOf(skill, nil)
	}
	return skills
}

// attachRecord joins the records under the skill's name, folder and path: real libraries use all three.
func (l *Library) attachRecord(skill *Skill) {
	keys := []string{skill.Name, skill.Folder(), skill.Path}
	if len(l.strayKeys) > 0 {
		for _, spelling := range []string{skill.Name, skill.Path, path.Join(skill.Category(), skill.Name)} {
			keys = append(keys, l.strayKeys[recordKey(spelling)]...)
		}
	}
	for _, key := range keys {
		record, ok := l.Usage[key]
		belongsToAnother := key != skill.Name && len(l.byName[key]) > 0
		if !ok || belongsToAnother || slices.Contains(skill.RecordKeys, key) {
			continue
		}
		if len(skill.RecordKeys) > 0 {
			record = joinRecords(skill.Record, record)
		}
		skill.Record, skill.RecordKeys = record, append(skill.RecordKeys, key)
	}
	skill.State = hermes.Active
	if skill.Record.State == hermes.Stale {
		skill.State = hermes.Stale
	}
}

// recordKey is equal for the spellings of a key, category:name and category/name among them.
func recordKey(key string) string { return strings.ReplaceAll(text.Fold(key), ":", "/") }

func joinRecords(a, b hermes.Record) hermes.Record {
	a.ByAgent, a.Pinned, a.Locked = a.ByAgent || b.ByAgent, a.Pinned || b.Pinned, a.Locked || b.Locked
	a.Uses, a.Views, a.Patches = a.Uses+b.Uses, a.Views+b.Views, a.Patches+b.Patches
	a.LastUsed = hermes.Latest(a.LastUsed, b.LastUsed)
	a.LastViewed = hermes.Latest(a.LastViewed, b.LastViewed)
	a.LastPatched = hermes.Latest(a.LastPatched, b.LastPatched)
	if a.Created.IsZero() {
		a.Created = b.Created
	}
	if a.BadTime == "" {
		a.BadTime = b.BadTime
	}
	return a
}

func (l *Library) originOf(skill *Skill, hub map[string]hermes.HubEntry) Origin {
	if skill.Origin == External {
		return External
	}
	if l.Marks[layout.SourceFile(skill.Path)] {
		return Hub
	}
	for name, entry := range hub {
		if layout.Within(skill.Path, entry.InstallPath) && entry.InstallPath != "" {
			return Hub
		}
		// With no skill at the recorded path, it may have been moved by hand: go by name.
		if l.byPath[entry.InstallPath] == nil && (name == skill.Name || name == skill.Folder()) {
			return Hub
		}
	}
	if _, shipped := l.Manifest[skill.Name]; shipped {
		return Bundled
	}
	if skill.Record.ByAgent {
		return Agent
	}
	return User
}
