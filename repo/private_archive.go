package repo

import (
	"cmp"
	"path"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Gone lists the private skills that were deleted.
func (p PrivateTx) Gone() []*library.Skill {
	gone := p.gone
	var skills []*library.Skill
	for file := range gone.Files("", nil) {
		dir := change.Owner(gone, file.Path)
		if file.Path == dir+"/"+skillmd.FileName && p.tx.Library.At(layout.Unarchived(dir)) == nil {
			skills = append(skills, &library.Skill{Path: dir, Name: change.Name(gone, dir), Private: true})
		}
	}
	return skills
}

// RestoreGone brings one of [PrivateTx.Gone] back as it last was, and returns its live path.
func (p PrivateTx) RestoreGone(skill *library.Skill) (string, error) {
	live := layout.Unarchived(skill.Path)
	if err := p.checkRoomFor(live, skill.Name); err != nil {
		return "", err
	}
	p.takeFromGone(skill.Path, live)
	p.tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Active})
	p.tx.RestartClock(live)
	p.apply(change.Header{Action: change.Restore, Skills: []string{live}})
	return live, nil
}

// Archive moves a private skill to the archive, where it stays private.
func (p PrivateTx) Archive(skill *library.Skill, reason string, permit library.Protection) error {
	c, err := p.tx.builder.Build(p.files, change.Intent{Action: change.Archive, Skills: []string{skill.Path}})
	protections := protectionsAgainst(change.Header{Action: change.Archive}, true) &^ permit
	if err := cmp.Or(skill.Check(protections), err); err != nil {
		return err
	}
	moved := c.Moves[0]
	if change.HasSkill(p.tx.Tree, moved.To) {
		moved.To += p.tx.Now.UTC().Format("-20060102150405")
	}
	if err := cmp.Or(p.tx.disk.checkFolder(moved.From), p.tx.disk.checkFolder(moved.To)); err != nil {
		return err
	}
	p.planMove(moved)
	p.tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Archived})
	p.apply(change.Header{Action: change.Archive, Skills: c.Skills, Moves: []change.Move{moved}, Reason: reason})
	return nil
}

// Restore restores an archived skill that git does not track.
func (p PrivateTx) Restore(archived, live string) error {
	if !change.HasSkill(p.files, archived) {
		return hint.Errorf("see why with: git status --ignored "+text.ShellWord(archived),
			"git cannot track %s", archived)
	}
	name := change.Name(p.files, archived)
	if err := p.checkRoomFor(live, name); err != nil {
		return err
	}
	moved := change.Move{From: archived, To: live}
	p.planMove(moved)
	p.tx.EditRecord(hermes.RecordEdit{Key: name, State: hermes.Active})
	p.tx.RestartClock(live)
	p.apply(change.Header{Action: change.Restore, Skills: []string{live}, Moves: []change.Move{moved}})
	return nil
}

func (p PrivateTx) planMove(moved change.Move) {
	m := move{Move: moved, Stay: append(change.Nested(p.files, moved.From), change.Nested(p.tx.Tree, moved.From)...)}
	p.moves, p.files, p.disk = append(p.moves, m), m.apply(p.files), m.apply(p.disk)
}

func (p PrivateTx) checkRoomFor(dir, name string) error {
	if p.tx.hasSkillOnDisk(dir) || change.HasSkill(p.tx.Tree, dir) || change.HasSkill(p.files, dir) {
		return hint.Errorf("move it away first", "%s cannot come back: another skill is in the way", dir)
	}
	if err := p.tx.Library.CheckNames(dir, name, path.Base(dir)); err != nil && p.tx.Caller.Agent {
		return err
	}
	return p.tx.disk.checkFolder(dir)
}

// takeFromGone moves a gone skill's files back among the private ones, and reports whether it had any.
func (p PrivateTx) takeFromGone(from, to string) bool {
	files := change.OwnFiles(p.gone, from)
	if len(files) == 0 {
		return false
	}
	var taken, placed []gitstore.File
	for _, file := range files {
		name := layout.Rebase(file.Path, from, to)
		if owner := change.Owner(p.tx.Tree, name); change.HasSkill(p.gone, from) || owner == to {
			taken = append(taken, gitstore.File{Path: file.Path})
			if !p.files.File(name).Exists() && !p.tx.Tree.File(name).Exists() {
				placed = append(placed, file.At(name))
			}
		}
	}
	p.gone, p.files = p.gone.With(taken...), p.files.With(placed...)
	return len(placed) > 0
}

// returnGoneFiles gives their private files back to the deleted skills that the write brings back from history.
func (p PrivateTx) returnGoneFiles() {
	p.followMoves()
	if p.gone.ID().IsZero() {
		return
	}
	for _, c := range slices.Clone(p.tx.Applied) {
		if c.Action != change.Restore && c.Action != change.Revert {
			continue
		}
		hasReturned := false
		for _, skill := range change.Touched(c.Before, c.After) {
			isMoved := slices.ContainsFunc(c.Moves, func(moved change.Move) bool {
				return moved.To == skill && change.HasSkill(c.Before, moved.From)
			})
			if isMoved || change.HasSkill(c.Before, skill) || !change.HasSkill(p.tx.Tree, skill) {
				continue
			}
			for _, from := range []string{p.tx.State.Removed[skill].Archive, skill} {
				if from != "" && !change.HasSkill(p.gone, from) && p.takeFromGone(from, skill) {
					hasReturned = true
				}
			}
		}
		if hasReturned {
			p.apply(change.Header{ID: c.ID, Action: c.Action, Skills: c.Skills})
		}
	}
}
