package repo

import (
	"fmt"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// Revert undoes what the change with this id did to private files, and reports whether it did anything to them.
// as is the id of the commit that undoes the rest of it, or "".
func (p PrivateTx) Revert(id, as string) (bool, error) {
	isFound := false
	for commit, header := range p.commits(p.head) {
		if header.ID != id || header.Action == change.Snapshot {
			continue
		}
		isFound = true
		undo := change.Header{
			ID: as, Action: change.Revert, Subject: "revert: " + header.Subject, Skills: header.Skills,
		}
		if err := p.undo(commit, header, &undo); err != nil {
			return true, fmt.Errorf("cannot undo %s (%s): %w", id, header.Subject, err)
		}
		p.apply(undo)
		as = change.ParseHeader(p.store.Commit(p.tip)).ID
	}
	return isFound, p.store.Err()
}

func (p PrivateTx) undo(commit gitstore.Commit, header change.Header, undo *change.Header) error {
	before, after := p.store.TreeOf(commit.Parent()), p.store.Tree(commit.Tree)
	for _, moved := range header.Moves {
		skill := p.tx.Library.At(moved.To)
		if !change.HasSkill(p.files, moved.To) || p.tx.hasSkillOnDisk(moved.From) {
			return hint.Run("to put a skill away, use:", "archive", "SKILL").Errorf(
				"%s has moved, or is tracked now", moved.To)
		} else if skill != nil && (skill.Locked || skill.Pinned) {
			return skill.Check(library.ByLock | library.ByPin)
		}
		state := hermes.Archived
		if layout.IsArchived(moved.To) {
			state = hermes.Active
		}
		p.tx.EditRecord(hermes.RecordEdit{Key: change.Name(p.files, moved.To), State: state})
		p.planMove(moved.Reversed())
		undo.Moves = append(undo.Moves, moved.Reversed())
	}
	if len(header.Moves) > 0 {
		return nil
	}
	p.followMoves()
	was := p.files
	for _, delta := range after.Dir(filesDir).Diff(before.Dir(filesDir)) {
		name := delta.New.Path
		now := p.files.File(name)
		if now.Same(delta.New) || !now.Exists() && delta.Old.Exists() {
			continue
		} else if !now.Same(delta.Old) {
			return hint.Run("see its versions with:", "rollback", "--list").Errorf(
				"%s has changed since", name)
		}
		if err := p.checkMayUndo(delta.New); err != nil {
			return err
		}
		p.files = p.files.With(delta.New)
	}
	// A skill that leaves again can still be restored.
	for _, delta := range was.Diff(p.files) {
		owner := max(change.Owner(was, delta.Old.Path), change.Owner(p.tx.Store.TreeOf(p.tx.Head), delta.Old.Path))
		if delta.Old.Exists() && owner != "" && !change.HasSkill(p.files, owner) && !change.HasSkill(p.tx.Tree, owner) {
			p.gone = p.gone.With(delta.Old)
		}
	}
	if was.ID() == p.files.ID() && undo.ID == "" {
		return change.ErrUndone
	}
	return nil
}

func (p PrivateTx) checkMayUndo(file gitstore.File) error {
	if skill, mark, isMark := layout.ParseMark(file.Path); isMark {
		return p.tx.RequirePerson(fmt.Sprintf("undo the %s mark of %s", mark, skill))
	}
	skill := p.tx.Library.Owner(file.Path)
	switch {
	case skill == nil:
		return nil
	case file.Path == skill.Path+"/"+skillmd.FileName && !file.Exists():
		return skill.Check(library.ByLock | library.ByPin | library.ByCron)
	case skill.Locked:
		return p.tx.RequirePerson("change a locked skill")
	}
	return nil
}
