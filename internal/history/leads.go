package history

import (
	"cmp"
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// Fate says where a skill's text is.
type Fate int

// The fates, the nearest to the agent first.
const (
	// Live is in the index under its own name.
	Live Fate = iota + 1
	// Merged is in a live umbrella.
	Merged
	// Archived by a run, or by a run's proposal. It comes back when an agent asks.
	Archived
	// PutAway by a person, or by nobody that history knows. Only a restore brings it back.
	PutAway
)

// A Lead says where a skill's name leads now.
type Lead struct {
	Fate Fate
	// Name and Path are the skill's own, from when it was live.
	Name, Path string
	// Into is the path of the umbrella that holds it after all later merges, or "".
	// If that umbrella has been archived since, Fate and Archive are the umbrella's.
	Into string
	// Archive is the folder in the archive that holds the text. It is "" if that is live.
	Archive string
	// File is the library path of the very file to read.
	File string
	// Commit moved Archive there. It is zero if that is not known.
	Commit gitstore.ID
}

// Holder is the live path of the skill that has the text.
func (l Lead) Holder() string { return cmp.Or(l.Into, l.Path) }

// Leads follows names in one view.
type Leads struct {
	view   *repo.View
	merges Merges
	// former are the skills that left the index, at the paths where they lived. Dir is their library path now, if any.
	former []*library.Skill
}

// NewLeads reads the archive, and the merges that stand.
func NewLeads(v *repo.View) *Leads {
	l := &Leads{view: v, merges: FindMerges(v.Library, v, ReportedMerges(v.Repo.ReportsDir()))}
	byPath := map[string]*library.Skill{}
	add := func(skill library.Skill) {
		if known := byPath[skill.Path]; known == nil {
			byPath[skill.Path], l.former = &skill, append(l.former, &skill)
		} else if known.Dir != v.State.Removed[skill.Path].Archive {
			*known = skill // Of several archives, the recorded one counts, or else the last.
		}
	}
	for _, merge := range l.merges {
		if merge.Archive == "" {
			add(library.Skill{Path: merge.Skill, Name: l.nameBeforeMerge(merge.Skill)})
		}
	}
	for _, skill := range v.Library.Archived() {
		add(library.Skill{Path: v.State.LivePath(skill.Path), Name: skill.Name, Dir: skill.Path, Record: skill.Record})
	}
	return l
}

func (l *Leads) nameBeforeMerge(skill string) string {
	store, removal := l.view.Store, l.view.State.Removed[skill]
	if removal.Commit.IsZero() || !store.Has(removal.Commit) {
		return path.Base(skill)
	}
	return change.Name(store.TreeOf(removal.Commit), removal.Archive)
}

// Follow says where a name, a path or category:name leads now. It reports false if no skill is known by it.
// Of several skills with the name, it takes the nearest to the agent.
func (l *Leads) Follow(name string) (Lead, bool) { return l.FollowWithout(name, "") }

// FollowWithout is [Leads.Follow] as if the live skill at a path were not there.
func (l *Leads) FollowWithout(name, without string) (Lead, bool) {
	live := slices.DeleteFunc(slices.Clone(l.view.Library.Skills), func(s *library.Skill) bool { return s.Path == without })
	for _, spelling := range slices.Compact([]string{name, strings.Replace(name, ":", "/", 1)}) {
		if found := l.view.Match(live, spelling); len(found) > 0 {
			skill := found[0]
			return Lead{Fate: Live, Name: skill.Name, Path: skill.Path, File: mainFile(skill.Path)}, true
		}
		var leads []Lead
		for _, skill := range l.view.Match(l.former, spelling) {
			if lead, ok := l.of(skill); ok {
				leads = append(leads, lead)
			}
		}
		if len(leads) > 0 {
			return slices.MinFunc(leads, func(a, b Lead) int { return cmp.Compare(a.Fate, b.Fate) }), true
		}
	}
	return Lead{}, false
}

// Owner finds the skill that a library path lies in, or lay in when that skill was live.
func (l *Leads) Owner(file string) (Lead, bool) {
	for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
		if l.view.Library.At(dir) != nil {
			return l.Follow(dir)
		}
		if i := slices.IndexFunc(l.former, func(s *library.Skill) bool { return s.Path == dir }); i >= 0 {
			return l.of(l.former[i])
		}
	}
	return Lead{}, false
}

// Away lists the skills that have left the index and whose text is still in the library.
func (l *Leads) Away() []Lead {
	var leads []Lead
	for _, skill := range l.former {
		if l.view.Library.At(skill.Path) != nil {
			continue
		}
		if lead, ok := l.of(skill); ok {
			leads = append(leads, lead)
		}
	}
	return leads
}

// Names lists the names and folders of all skills that have left the index, without following any.
func (l *Leads) Names() (names []string) {
	for _, skill := range l.former {
		names = append(names, skill.Name, skill.Folder())
	}
	return names
}

func mainFile(skill string) string { return skill + "/" + skillmd.FileName }

func (l *Leads) of(skill *library.Skill) (Lead, bool) {
	lead := Lead{Name: skill.Name, Path: skill.Path}
	umbrellas := l.merges.Umbrellas(cmp.Or(skill.Dir, skill.Path))
	if len(umbrellas) > 0 {
		if merged, ok := l.inUmbrella(lead, skill, umbrellas[len(umbrellas)-1]); ok {
			return merged, true
		}
	}
	if skill.Dir == "" {
		return Lead{}, false
	}
	lead.Archive, lead.File = skill.Dir, mainFile(skill.Dir)
	lead.Fate, lead.Commit = l.whoArchived(skill)
	if len(umbrellas) > 0 {
		// Its umbrella was deleted, and no run deletes.
		lead.Fate = PutAway
	}
	return lead, true
}

func (l *Leads) inUmbrella(lead Lead, skill *library.Skill, into string) (Lead, bool) {
	lead.Fate, lead.Into = Merged, into
	dir := into
	if l.view.Library.At(into) == nil {
		i := slices.IndexFunc(l.former, func(s *library.Skill) bool { return s.Path == into && s.Dir != "" })
		if i < 0 {
			return l.inMovedUmbrella(lead)
		}
		dir, lead.Archive = l.former[i].Dir, l.former[i].Dir
		lead.Fate, lead.Commit = l.whoArchived(l.former[i])
	}
	lead.File = l.sourceFile(dir, lead)
	if lead.File == "" && skill.Dir != "" {
		// The umbrella has no record of it, as after a merge by Hermes, so only the archive is sure to have it all.
		lead.File = mainFile(skill.Dir)
	}
	lead.File = cmp.Or(lead.File, mainFile(dir))
	return lead, true
}

// inMovedUmbrella looks through every skill, for an umbrella that a person has renamed.
func (l *Leads) inMovedUmbrella(lead Lead) (Lead, bool) {
	for _, umbrella := range l.view.Library.Skills {
		if lead.File = l.sourceFile(umbrella.Path, lead); lead.File != "" {
			lead.Into = umbrella.Path
			return lead, true
		}
	}
	return Lead{}, false
}

// sourceFile asks an umbrella's record for a source's text. Format 1 knows its sources only by name.
func (l *Leads) sourceFile(umbrella string, lead Lead) string {
	sources := change.SourcesOnDisk(l.view.Abs(umbrella))
	copied := path.Base(l.view.State.Removed[lead.Path].Copy)
	for _, matches := range []func(change.Source) bool{
		func(s change.Source) bool { return s.Path == lead.Path },
		func(s change.Source) bool { return s.Name == lead.Name && path.Base(path.Dir(s.File)) == copied },
		func(s change.Source) bool { return s.Name == lead.Name },
	} {
		i := slices.IndexFunc(sources, matches)
		if i >= 0 && regular.Exists(l.view.Abs(umbrella+"/"+sources[i].File)) {
			return umbrella + "/" + sources[i].File
		}
	}
	return ""
}

func (l *Leads) whoArchived(skill *library.Skill) (Fate, gitstore.ID) {
	removal, actor := l.view.State.Removed[skill.Path], change.Unknown
	if removal.Archive != skill.Dir || removal.Commit.IsZero() || !l.view.Store.Has(removal.Commit) {
		removal = repo.Removal{}
	} else {
		actor = change.ParseHeader(l.view.Store.Commit(removal.Commit)).Actor
	}
	if actor == change.Curator || actor == change.Unknown && l.wasIdleInHermes(skill.Record) {
		return Archived, removal.Commit
	}
	return PutAway, removal.Commit
}

// wasIdleInHermes recognises the work of Hermes's own runs, which record no more than the day.
func (l *Leads) wasIdleInHermes(record hermes.Record) bool {
	since := hermes.Latest(record.LastActivity(), record.Created)
	limit := time.Duration(l.view.Settings.ArchiveAfterDays) * 24 * time.Hour
	return record.ByAgent && !since.IsZero() && limit > 0 && record.ArchivedAt.Sub(since) >= limit
}

// ReportedMerges reads the merges in the reports of Hermes's own runs, newest first. It passes over a damaged report.
func ReportedMerges(dir string) (merges []ReportedMerge) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range slices.Backward(entries) {
		var report struct {
			Consolidated []ReportedMerge
			// Only curator's reports name their run, and its merges are in history.
			Run    string
			DryRun bool `json:"dry_run"`
		}
		data, _ := regular.ReadFile(filepath.Join(dir, entry.Name(), "run.json"))
		_ = json.Unmarshal([]byte(text.Decode(data)), &report)
		if report.Run == "" && !report.DryRun {
			merges = append(merges, report.Consolidated...)
		}
	}
	return merges
}
