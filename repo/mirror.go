package repo

import (
	"maps"
	"slices"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// mirrorState tells Hermes that the skill whose files are now in dir, and which lives at path, is archived or active.
func (tx *Tx) mirrorState(dir, path string, state hermes.State) {
	skill := tx.Library.At(path)
	if skill == nil {
		skill = &library.Skill{Name: change.Name(tx.Tree, dir)}
	}
	name := skill.Name
	hasLiveNamesake := slices.ContainsFunc(tx.Library.Named(name), func(other *library.Skill) bool {
		return other.Path != path && change.HasSkill(tx.Tree, other.Path)
	})
	if hasLiveNamesake && state == hermes.Archived {
		return
	}
	tx.SetState(skill, state)
	if _, isBundled := tx.Library.Manifest[name]; isBundled {
		tx.suppressed[name] = state == hermes.Archived
	}
}

// SetState sets the state in a skill's record. If that makes the record, the skill's idle clock runs on.
func (tx *Tx) SetState(skill *library.Skill, state hermes.State) {
	key := skill.Name
	if len(skill.RecordKeys) > 0 {
		key = skill.RecordKeys[0]
	}
	tx.EditRecord(hermes.RecordEdit{Key: key, State: state, Created: skill.IdleSince(tx.Now)})
}

// recordUmbrella gives a new umbrella to the agent if all its sources were the agent's.
func (tx *Tx) recordUmbrella(c change.Landed) {
	byAgent := !slices.ContainsFunc(c.Skills, func(path string) bool {
		skill := tx.Library.At(path)
		return skill != nil && !skill.IsManaged()
	})
	tx.EditRecord(hermes.RecordEdit{Key: change.Name(c.After, c.Into), State: hermes.Active, ByAgent: &byAgent})
}

// importMarks commits the pins and locks that were set in Hermes.
func (tx *Tx) importMarks() {
	for _, mark := range []layout.Mark{layout.Pinned, layout.Locked} {
		var skills []string
		for _, skill := range tx.Library.Skills {
			if !skill.Has(mark) || tx.Library.Marks[mark.File(skill.Path)] {
				continue
			}
			if tx.Private.OwnsMark(skill, mark) {
				tx.Private.SetMark(skill, mark, true, "Set in Hermes.")
			} else {
				skills = append(skills, skill.Path)
			}
		}
		if len(skills) > 0 {
			c := change.SetMark(tx.Tree, skills, mark, true)
			c.Actor, c.Reason = change.Unknown, "Set in Hermes."
			tx.commit(c)
		}
	}
	tx.mirrorMarks()
}

// mirrorMarks copies to Hermes's records each mark that has begun or ended, and each whose record was wiped.
// A record that Hermes has changed is left as it is, for status to show.
func (tx *Tx) mirrorMarks() {
	marks := tx.marks()
	for _, file := range slices.Sorted(maps.Keys(tx.State.Mirrored)) {
		if !marks[file] && tx.mirrorFile(file, false) {
			delete(tx.State.Mirrored, file)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(marks)) {
		path, mark, _ := layout.ParseMark(file)
		skill := tx.Library.At(path)
		if skill == nil {
			continue
		}
		if _, hasRecord := tx.Library.Usage[skill.MirrorKeys(mark)[0]]; !hasRecord || !tx.State.Mirrored[file] {
			tx.State.Mirrored[file] = tx.mirrorFile(file, true)
		}
	}
}

// mirrorFile reports whether the mark's skill is there to be mirrored.
func (tx *Tx) mirrorFile(file string, on bool) bool {
	path, mark, _ := layout.ParseMark(file)
	skill := tx.Library.At(path)
	if skill != nil {
		tx.MirrorMark(skill, mark, on)
	}
	return skill != nil
}

// MirrorMark makes Hermes's record of a skill agree with a mark.
func (tx *Tx) MirrorMark(skill *library.Skill, mark layout.Mark, on bool) {
	keys := skill.MirrorKeys(mark)
	if on {
		keys = keys[:1]
	}
	for _, key := range keys {
		// Records go by name. One that another skill shares must not lose its flag, nor hand that skill to the agent.
		if slices.ContainsFunc(tx.Library.Skills, func(other *library.Skill) bool {
			isNamesake := other != skill && (other.Name == key || mark == layout.Locked && other.Folder() == key)
			return isNamesake && (mark == layout.Adopted || !on && tx.marks()[mark.File(other.Path)])
		}) {
			continue
		}
		edit := hermes.RecordEdit{Key: key, Created: skill.IdleSince(tx.Now)}
		switch mark {
		case layout.Pinned:
			edit.Pinned = &on
		case layout.Locked:
			edit.Locked = &on
		case layout.Adopted:
			edit.ByAgent = &on
		}
		tx.EditRecord(edit)
	}
}

// MarkEdits returns the edits that give Hermes's records every mark that the skills have.
func MarkEdits(v *View) []hermes.RecordEdit {
	tx := &Tx{View: v, Draft: v.Preview()}
	for _, skill := range v.Library.Skills {
		for _, mark := range []layout.Mark{layout.Pinned, layout.Locked, layout.Adopted} {
			if skill.Has(mark) {
				tx.MirrorMark(skill, mark, true)
			}
		}
	}
	return tx.records
}
