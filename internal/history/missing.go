package history

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/text"
	"curator/repo"
)

type acknowledgements struct {
	// versions are fingerprints, so that they hold wherever a skill moves.
	versions map[gitstore.ID]bool
	// absences say when each path was last acknowledged to hold no skill.
	absences map[string]time.Time
}

func newAcknowledgements() acknowledgements {
	return acknowledgements{map[gitstore.ID]bool{}, map[string]time.Time{}}
}

func readAcknowledgements(ctx context.Context, v *repo.View) (acknowledgements, error) {
	a := newAcknowledgements()
	commits, err := v.Log(ctx, nil, "--grep=^Curator-Action: "+string(change.Acknowledge))
	for _, commit := range commits {
		if header := change.ParseHeader(commit); header.Action == change.Acknowledge {
			a.add(header, v.Store.Tree(commit.Tree), commit.Time)
		}
	}
	return a, err
}

func (a acknowledgements) add(header change.Header, tree gitstore.Tree, at time.Time) {
	for _, skill := range header.Skills {
		if version := own(tree, skill); isEmpty(version) {
			a.absences[skill] = hermes.Latest(a.absences[skill], at)
		} else {
			a.versions[version.ID()] = true
		}
	}
}

// covers reports whether a person has acknowledged a skill's absence since it went.
func (a acknowledgements) covers(skill string, went time.Time) bool {
	at, ok := a.absences[skill]
	return ok && !at.Before(went)
}

// missing lists what history has lost outside curator, then what Hermes's own files list and no folder holds.
func (d *drifter) missing(ctx context.Context) ([]Drift, error) {
	var missing []Drift
	known := map[string]bool{}
	gone, err := excuseCheckouts(ctx, d.view, d.now, d.gone())
	for _, skill := range gone {
		known[skill.Name], known[skill.Path] = true, true
		if skill.Missing {
			missing = append(missing, Drift{
				Name: skill.Name, Path: skill.Path, Status: Missing, Baseline: "as last seen",
				Note: d.deletionNote(skill), InHistory: true,
				base: own(skill.Tree, skill.Dir), now: d.view.Store.NewTree(),
			})
			d.noteRelink(&missing[len(missing)-1])
		}
	}
	for _, skill := range slices.Concat(d.view.Library.Skills, d.view.Library.Archived()) {
		known[skill.Name], known[skill.Folder()], known[d.view.State.LivePath(skill.Path)] = true, true, true
	}
	listed := func(name, skill, note string) {
		if !known[name] && !known[skill] && !d.acknowledged.covers(skill, time.Time{}) {
			missing = append(missing, Drift{Name: name, Path: skill, Status: Missing, Note: note})
		}
	}
	suppressed, suppressedErr := hermes.ReadSuppressed(d.view.StateDir())
	for name := range d.view.Library.Manifest {
		if !suppressed[name] && !known[name] {
			listed(name, d.shippedPath(name),
				"bundled; bring it back with: hermes skills reset --restore "+text.ShellWord(name))
		}
	}
	entries, hubErr := hermes.ReadHubLock(d.view.StateDir())
	for name, entry := range entries {
		isParent := slices.ContainsFunc(d.view.Library.Skills, func(skill *library.Skill) bool {
			return path.Dir(skill.Path) == entry.InstallPath
		})
		if !isParent {
			listed(name, cmp.Or(entry.InstallPath, name),
				"installed from "+cmp.Or(entry.Identifier, "a hub")+"; install it again")
		}
	}
	return missing, errors.Join(err, d.view.Store.Err(), suppressedErr, hubErr)
}

func (d *drifter) deletionNote(skill Gone) string {
	session := skill.deletion.Session
	if calls := d.calls.of(false, skill.Path); len(calls) > 0 && calls[len(calls)-1].Action == opDelete {
		session = calls[len(calls)-1].Session
	}
	switch {
	case session != "":
		return "deleted by the agent in the session " + session
	case skill.deletion.Actor == change.Agent || skill.deletion.Actor == change.User:
		return "deleted by the " + string(skill.deletion.Actor)
	}
	return "deleted, with no record of by whom"
}

// missingNamed looks among the missing skills for a name that notLive says no live skill has.
func missingNamed(ctx context.Context, v *repo.View, src Sources, name string, notLive error) (Drift, error) {
	if !errors.As(notLive, new(*library.UnknownError)) {
		return Drift{}, notLive
	}
	d, err := newDrifter(ctx, v, src, nil)
	if err != nil {
		return Drift{}, err
	}
	missing, err := d.missing(ctx)
	if err != nil {
		return Drift{}, err
	}
	skills := make([]*library.Skill, len(missing))
	for i, skill := range missing {
		skills[i] = &library.Skill{Path: skill.Path, Name: skill.Name}
	}
	switch matches := v.Match(skills, name); len(matches) {
	case 0:
		return Drift{}, notLive
	case 1:
		return missing[slices.Index(skills, matches[0])], nil
	default:
		return Drift{}, &library.AmbiguousError{Name: name, Paths: library.Paths(matches)}
	}
}

func untracked(skill *library.Skill) error {
	return cmp.Or(skill.Check(library.AsExternal|library.AsUnreadable),
		hint.Errorf("see why with: git check-ignore -v "+text.ShellWord(skill.Path+"/SKILL.md"),
			"git does not track %s, so it has no baseline", skill.Path))
}
