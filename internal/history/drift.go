package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/install/hub"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/npxlock"
	"curator/repo"
)

// Status says how a skill stands to its baseline.
type Status string

// The statuses.
const (
	// Clean skills are as they were shipped, installed or created.
	Clean Status = "clean"
	// Patched skills have a record of every difference: a commit's trailers, or a skill_manage call that succeeded.
	Patched Status = "patched"
	// Drifted skills have a difference with no record.
	Drifted Status = "drifted"
	// Missing skills were deleted outside curator.
	Missing Status = "missing"
)

// Drift is one skill's standing.
type Drift struct {
	Name   string `json:"name"`
	Path   string `json:"path"`
	Status Status `json:"status"`
	// Baseline says what the skill is compared with: "as shipped".
	Baseline string `json:"baseline,omitempty"`
	Note     string `json:"note,omitempty"`
	// Unrecorded are the files, in the skill, that have a difference with no record.
	Unrecorded []string `json:"unrecorded,omitempty"`
	// InHistory reports that a missing skill can be restored.
	InHistory bool `json:"in_history,omitempty"`
	// Undo is the curator command that undoes what "npx skills" did to the skill, if it did any harm.
	Undo []string `json:"undo,omitempty"`

	base, now gitstore.Tree
}

// NeedsAttention reports whether the skill is drifted or missing.
func (d Drift) NeedsAttention() bool { return d.Status == Drifted || d.Status == Missing }

// Files returns the skill's differences from its baseline, if there is a copy of that.
// They can be read while the view is open.
func (d Drift) Files() []diff.File {
	if isEmpty(d.base) {
		return nil
	}
	var files []diff.File
	for _, delta := range d.base.Diff(d.now) {
		file := diff.File{Old: side(d.base, delta.Old), New: side(d.now, delta.New)}
		for _, s := range []*diff.Side{file.Old, file.New} {
			if s != nil {
				s.Path = d.Path + "/" + s.Path
			}
		}
		files = append(files, file)
	}
	return files
}

// Sources are what drift reads besides the library and its history. Either may be empty.
type Sources struct {
	Calls []stores.SkillCall
	// Shipped is the folder of the skills that ship with Hermes.
	Shipped string
}

// ReadSources reads them for a library of Hermes's. Another has none. With an error, it still returns the rest.
func ReadSources(ctx context.Context, v *repo.View, getenv func(string) string) (Sources, error) {
	if !v.InHome {
		return Sources{}, nil
	}
	calls, err := stores.SkillCalls(ctx, v.Home)
	return Sources{calls, hub.BundledDir(v.Home, getenv)}, err
}

type drifter struct {
	view         *repo.View
	now          gitstore.Tree
	calls        callIndex
	shipped      func() *library.Library
	installed    map[string]records.Installation
	acknowledged acknowledgements
	// folders counts the live skills by the name of their folder.
	folders map[string]int
	// committed holds the skills that are as their project has them.
	committed map[string]bool
	// past is the whole history, or nil if only some folders are compared: git then picks their commits.
	past     []pastCommit
	cached   cache
	accounts map[accountKey]account
}

func newDrifter(ctx context.Context, v *repo.View, src Sources, dirs []string) (*drifter, error) {
	d := &drifter{view: v, calls: indexCalls(src.Calls), folders: map[string]int{}, accounts: map[accountKey]account{}}
	d.shipped = sync.OnceValue(func() *library.Library {
		if src.Shipped == "" {
			return &library.Library{}
		}
		return library.Load(library.Input{Location: library.Location{Dir: src.Shipped, Home: src.Shipped}})
	})
	for _, skill := range v.Library.Skills {
		d.folders[skill.Folder()]++
	}
	var errs [4]error
	d.now, errs[0] = v.Present(ctx, dirs...)
	d.installed, errs[1] = records.Installations(ctx, v.Library, v.Store, v.Head)
	d.committed, errs[3] = committedSkills(ctx, v, d.now)
	if len(dirs) > 0 {
		d.acknowledged, errs[2] = readAcknowledgements(ctx, v)
	} else {
		errs[2] = d.readAllHistory(ctx)
	}
	return d, cmp.Or(errs[:]...)
}

func (d *drifter) readAllHistory(ctx context.Context) (err error) {
	d.cached = readCache(d.view)
	d.past = d.cached.Commits
	if d.cached.Head != d.view.Head {
		d.past, err = readPast(ctx, d.view, nil, d.cached.Commits)
	}
	d.acknowledged = newAcknowledgements()
	for i := range d.past {
		if c := &d.past[i]; c.Header.Action == change.Acknowledge {
			d.acknowledged.add(c.Header, d.view.Store.Tree(c.After), c.Time)
		}
	}
	return err
}

// remember saves the next comparison the work of this one. What a failed read gave is never kept.
func (d *drifter) remember() {
	isNew := d.cached.Head != d.view.Head
	for key := range d.accounts {
		_, isKnown := d.cached.Accounts[key]
		isNew = isNew || !isKnown
	}
	if isNew && d.view.Store.Err() == nil {
		cache{d.view.Head, d.past, d.accounts}.write(d.view)
	}
}

// Drifts returns the standing of every skill that is tracked or missing, in path order. It needs no repository.
func Drifts(ctx context.Context, v *repo.View, src Sources) ([]Drift, error) {
	d, err := newDrifter(ctx, v, src, nil)
	if err != nil {
		return nil, err
	}
	drifts, err := d.judgeAll(ctx, v.Library.Skills)
	if err != nil {
		return nil, err
	}
	d.remember()
	missing, err := d.missing(ctx)
	drifts = append(drifts, missing...)
	slices.SortStableFunc(drifts, func(a, b Drift) int { return strings.Compare(a.Path, b.Path) })
	return drifts, err
}

// DriftOf returns the standing of the live or missing skill that name stands for.
func DriftOf(ctx context.Context, v *repo.View, src Sources, name string) (Drift, error) {
	skill, err := v.Library.Find(name)
	if err != nil {
		return missingNamed(ctx, v, src, name, err)
	}
	if skill.Origin == library.External {
		// A link may have taken the place of a skill that history has.
		if drift, err := missingNamed(ctx, v, src, skill.Path, new(library.UnknownError)); err == nil {
			return drift, nil
		}
	}
	var dirs []string
	if change.HasSkill(v.Store.TreeOf(v.Head), skill.Path) || v.Head.IsZero() && gitstore.ValidPath(skill.Path) {
		// Any other may have been moved here by hand, which only the whole library shows.
		dirs = []string{skill.Path}
	}
	d, err := newDrifter(ctx, v, src, dirs)
	if err != nil {
		return Drift{}, err
	}
	drifts, err := d.judgeAll(ctx, []*library.Skill{skill})
	if err != nil || len(drifts) == 0 {
		return Drift{}, cmp.Or(err, untracked(skill))
	}
	return drifts[0], nil
}

func (d *drifter) judgeAll(ctx context.Context, skills []*library.Skill) ([]Drift, error) {
	skills = slices.DeleteFunc(slices.Clone(skills), func(skill *library.Skill) bool {
		return skill.Origin == library.External || !change.HasSkill(d.now, skill.Path)
	})
	t, err := traceSkills(ctx, d.view, d.now, library.Paths(skills), d.past, false)
	if err != nil {
		return nil, err
	}
	drifts := make([]Drift, len(skills))
	for i, skill := range skills {
		drifts[i] = d.judge(skill, t.traces[i])
		if skill.Npx != nil {
			d.noteOverwrite(&drifts[i], skill, bridged(t.traces[i].steps, drifts[i].now))
		}
	}
	return drifts, d.view.Store.Err()
}

func (d *drifter) judge(skill *library.Skill, t *trace) Drift {
	now := own(d.now, skill.Path)
	drift := Drift{Name: skill.Name, Path: skill.Path, Status: Clean, now: now}
	steps, calls := bridged(t.steps, now), d.calls.of(d.folders[skill.Folder()] > 1, t.paths()...)
	var b driftBase
	up := d.upstreamOf(skill)
	switch {
	case npxlock.IsHash(up.hash):
		b = d.npxBaseline(skill, steps, calls)
	case up.hash == "" && d.committed[skill.Path]:
		b = driftBase{tree: now, words: asCommitted}
	case up.hash == "":
		b = sinceCheckout(localBaseline(steps, calls), steps)
	case up.is(now) || hermes.HasHash(readFolder(skill.Dir), up.hash):
		b = driftBase{tree: now, words: up.words}
		if !isEmpty(up.shipped) && !up.is(up.shipped) {
			drift.Note = "Hermes ships a later release, and copies it in as it starts"
		}
	case withModesOf(up.shipped, now).ID() == now.ID():
		b = driftBase{tree: now, words: up.words}
	default:
		b = up.baselineOf(d.view.Store, steps, calls)
	}
	drift.Baseline, drift.base = b.words, b.tree
	if b.tree.ID() == now.ID() && !b.isVague {
		return drift
	}
	a := d.accountFor(now, b, calls)
	drift.Status, drift.Unrecorded = a.Status, a.Unrecorded
	notes := slices.Clone(a.Notes)
	if d.committed[skill.Path] {
		drift.Status, drift.Unrecorded, notes = Patched, nil, []string{"the project has committed this version"}
	}
	if skill.Origin == library.Bundled {
		notes = append(notes, "Hermes now withholds its updates to it")
	}
	drift.Note = strings.Join(notes, "; ")
	return drift
}

// bridged drops the times when a skill was deleted: what comes back is a change from what went.
func bridged(steps []step, now gitstore.Tree) []step {
	var kept []step
	for _, s := range steps {
		if isEmpty(s.was) && len(kept) > 0 {
			s.was = kept[len(kept)-1].is
		}
		if !isEmpty(s.is) {
			kept = append(kept, s)
		}
	}
	if len(kept) == 0 {
		return []step{{is: now}}
	}
	return kept
}
