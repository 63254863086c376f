package history

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/hermes/stores"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/repo"
)

// NpxDamage returns the skills that "npx skills" has overwritten, brought back or replaced with a link,
// unless a person has dealt with that since.
func NpxDamage(ctx context.Context, v *repo.View) ([]Drift, error) {
	skills := slices.DeleteFunc(slices.Clone(v.Library.Skills), func(s *library.Skill) bool { return s.Npx == nil })
	if len(skills) == 0 {
		return nil, nil
	}
	d, err := newDrifter(ctx, v, Sources{}, nil)
	if err != nil {
		return nil, err
	}
	drifts, err := d.judgeAll(ctx, skills)
	if err != nil {
		return nil, err
	}
	missing, err := d.missing(ctx)
	return slices.DeleteFunc(append(drifts, missing...), func(drift Drift) bool { return drift.Undo == nil }), err
}

// lastNpxWrite returns the index of the latest step in which "npx skills" wrote a skill, or -1.
func (d *drifter) lastNpxWrite(skill *library.Skill, steps []step) int {
	for i, s := range slices.Backward(steps) {
		isOnDisk := s.Commit.IsZero() && records.IsAsNpxWrote(skill, d.now.Dir(skill.Path))
		if isOnDisk || records.NpxWrote(s.Header, skill.Path) {
			return i
		}
	}
	return -1
}

// npxBaseline is the skill as the tool last wrote it, or else as curator first saw it.
func (d *drifter) npxBaseline(skill *library.Skill, steps []step, calls []stores.SkillCall) driftBase {
	i := d.lastNpxWrite(skill, steps)
	if i < 0 {
		return localBaseline(steps, calls)
	}
	return driftBase{tree: steps[i].is, words: "as npx skills installed it", since: steps[i+1:]}
}

// noteOverwrite marks a skill in which the tool wrote over more than its own earlier copy, and compares it with
// what was there. Later updates by the tool do not hide that; a restore or an acknowledgement ends it.
func (d *drifter) noteOverwrite(drift *Drift, skill *library.Skill, steps []step) {
	for i := d.lastNpxWrite(skill, steps); i >= 0; i = d.lastNpxWrite(skill, steps[:i]) {
		if slices.ContainsFunc(steps[i:], d.settles) {
			return
		}
		if wasPutAway(skill, steps[i]) {
			drift.Status, drift.Note = Drifted, "npx skills brought it back, though it is in the archive"
			drift.Undo = []string{"uninstall", skill.Path}
			return
		}
		if i == 0 || steps[i-1].is.ID() == steps[i].is.ID() {
			continue
		}
		last := steps[i-1]
		switch {
		case skill.Locked && steps[i].Commit.IsZero():
			drift.Note = "npx skills overwrote it, though it is locked"
		case !isPristine(last) && change.HasSkill(steps[i].Before, skill.Path):
			drift.Note = "npx skills overwrote work that its source does not have"
		default:
			continue
		}
		drift.Status, drift.Baseline, drift.base = Drifted, "before npx skills overwrote it", last.is
		drift.Undo = []string{"restore", skill.Path, "--at", last.Commit.Short()}
		return
	}
}

func (d *drifter) settles(s step) bool {
	return s.Action.Kind().GoesBack || d.acknowledged.versions[s.is.ID()]
}

// isPristine reports whether a step left a skill as its source had it.
func isPristine(s step) bool {
	return records.NpxWrote(s.Header, s.path) || records.HasInstallation(s.Header) &&
		records.HasHash(s.After.Dir(s.path), s.Get("Content"))
}

// wasPutAway reports whether a step made a skill anew while its archived self was there.
func wasPutAway(skill *library.Skill, s step) bool {
	return !change.HasSkill(s.Before, skill.Path) && change.HasSkill(s.Before, layout.ArchiveDir+"/"+skill.Path)
}

// noteRelink marks a missing skill whose folder the tool has replaced with a link to its own copy.
func (d *drifter) noteRelink(drift *Drift) {
	if d.view.Library.At(drift.Path).IsNpxLink() {
		drift.Note = "npx skills replaced it with a link to its own copy"
		drift.Undo = []string{"restore", drift.Path}
	}
}
