package repo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"curator/internal/agent"
	"curator/internal/agent/records"
	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/settings"
)

// reading says how much of the agents' own records a view takes in.
type reading int

const (
	noRecords reading = iota
	// recentRecords may miss for an hour that an old session was resumed.
	recentRecords
	// allRecords is for a write, which decides by what it finds.
	allRecords
)

// keptUse is the summary of the agents' records as this write will store it.
type keptUse struct {
	summary records.Summary
	// stored is what the file holds.
	stored []byte
}

// useFile remembers what the agents' records showed, since agents delete them. It has this machine's paths.
func (r *Repo) useFile() string { return filepath.Join(r.PrivateDir(), "use.json") }

// CacheDir holds what may be deleted at any time. It is "" for a user who has no home.
func CacheDir(getenv func(string) string) string {
	base := cmp.Or(getenv("XDG_CACHE_HOME"), getenv("LOCALAPPDATA"), filepath.Join(agent.UserHome(getenv), ".cache"))
	if !filepath.IsAbs(base) {
		return ""
	}
	return filepath.Join(base, "curator")
}

// recordsCache says how far each record was read. It is outside the repository, so that it also serves a library
// that has none, and one reading serves every library.
func recordsCache(getenv func(string) string) string {
	if dir := CacheDir(getenv); dir != "" {
		return filepath.Join(dir, "records")
	}
	return ""
}

// subagentFolders lists where a subagent that loads the library's skills may be defined.
func (r *Repo) subagentFolders(wanted reading) []string {
	var folders []string
	if (records.Source{Agent: records.Claude}).ListsProject(r.Dir) {
		folders = append(folders, filepath.Join(filepath.Dir(r.Dir), "agents"))
	}
	if r.Getenv == nil || wanted == noRecords {
		return folders
	}
	return append(folders, agent.SubagentFolders(r.Getenv, wanted == allRecords)...)
}

// readUse reads what is new in the agents' records.
func (v *View) readUse(ctx context.Context, wanted reading) library.Evidence {
	if v.Getenv == nil || wanted == noRecords {
		return library.Evidence{}
	}
	sources, sourcesErr := records.Sources(v.Home, v.Getenv)
	cache := recordsCache(v.Getenv)
	cached, _ := regular.ReadFile(cache)
	state := records.Decode(cached)
	var readErr error
	changed := true
	if wanted == allRecords {
		readErr = state.Update(ctx, sources, v.Now)
	} else {
		changed, readErr = state.Refresh(ctx, sources, v.Now)
	}
	kept, keptErr := v.readKeptUse()
	seen := library.Evidence{
		Sources: sources, Summary: state.Summary(kept), Readers: map[string]library.Reach{},
		Unreadable: errors.Join(sourcesErr, readErr, keptErr),
	}
	if keptErr == nil {
		v.use.summary = seen.Summary
	}
	if len(seen.Summary) == 0 {
		return seen
	}
	if changed && cache != "" {
		// A cache that cannot be written only costs time.
		if data, err := state.Encode(); err == nil && os.MkdirAll(filepath.Dir(cache), 0o700) == nil {
			_ = durable.Replace(cache, data, 0o600)
		}
	}
	for _, source := range sources {
		seen.Readers[source.Dir] = v.ReachOf(source, v.foldersOf(source))
	}
	return seen
}

// foldersOf lists where a source's agent searches for skills.
func (v *View) foldersOf(source records.Source) []string {
	folders := agent.Named(string(source.Agent)).SkillsFolders(source.Dir, v.Getenv)
	switch {
	case source.Agent != records.Hermes:
		return folders
	case source.Dir == v.Home:
		return append(folders, v.Settings.ExternalDirs...)
	}
	theirs, err := settings.Load(source.Dir, v.Getenv)
	if err != nil {
		// It may be any folder.
		return []string{v.Dir}
	}
	return append(folders, theirs.ExternalDirs...)
}

func (v *View) readKeptUse() (kept records.Summary, err error) {
	v.use.stored, err = regular.ReadFile(v.Repo.useFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		err = json.Unmarshal(v.use.stored, &kept)
	}
	if err != nil {
		return nil, hint.Errorf("repair it, or delete it to forget the sessions that the agents have deleted",
			"cannot read %s: %w", v.Repo.useFile(), err)
	}
	return kept, nil
}

func (tx *Tx) keepUse() error {
	if len(tx.use.summary) == 0 {
		return nil
	}
	data, err := json.Marshal(tx.use.summary)
	if err != nil || bytes.Equal(data, tx.use.stored) {
		return err
	}
	return durable.WriteFile(tx.Repo.useFile(), data, 0o600)
}

// merged lists the skills that are in umbrellas.
func (s *State) merged() map[string]library.Merged {
	merged := map[string]library.Merged{}
	for skill, removal := range s.Removed {
		if removal.Into != "" {
			merged[skill] = library.Merged{Archive: removal.Archive, Into: removal.Into}
		}
	}
	return merged
}

// noteEdits restarts the idle clock of each skill that a person or an agent has changed.
func (tx *Tx) noteEdits(before, after gitstore.Tree) {
	if tx.stateRef.IsZero() {
		return
	}
	for _, skill := range change.Touched(before, after) {
		if tx.Library.At(skill) != nil && change.HasSkill(before, skill) && change.HasSkill(after, skill) {
			tx.RestartClock(skill)
		}
	}
}

// withUse adds to a memory the day of a use that only an agent's own records show. Hooks and other machines do not
// read those.
func withUse(memory library.Memory, skill *library.Skill) library.Memory {
	if used := skill.LastUsed(); used.After(skill.Record.LastActivity()) {
		memory.LastUsed = hermes.Latest(memory.LastUsed, used.UTC().Truncate(24*time.Hour))
	}
	return memory
}
