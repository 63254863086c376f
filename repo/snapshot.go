package repo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/text"
)

// SavedRefs is the prefix of the refs that keep work which is on no branch.
const SavedRefs = "refs/curator/saved/"

// Edits returns the outside edits that have been neither recorded nor put back.
func (tx *Tx) Edits() []Edit { return slices.Clone(tx.edits) }

// takeInEdits reads the outside edits, and commits those that the mode allows.
func (tx *Tx) takeInEdits(ctx context.Context) error {
	// A skill that has taken the place of something untrackable must be seen by this very write.
	if !tx.isDry() {
		if err := leaveOut(tx.Store, untrackable, nil, tx.isLeftOut); err != nil {
			return err
		}
	}
	found, err := tx.sortFiles(ctx)
	if err != nil {
		return err
	}
	if err := tx.Private.snapshot(found); err != nil {
		return err
	}
	var leftOut []string
	if tx.edits, leftOut, err = tx.readEdits(found.dirty); err != nil {
		return err
	}
	if !tx.isDry() && len(leftOut) > 0 {
		if err := leaveOut(tx.Store, untrackable, leftOut, tx.isLeftOut); err != nil {
			return err
		}
	}
	if tx.stateRef.IsZero() {
		tx.importLibrary()
	}
	if err := tx.followProject(ctx); err != nil {
		return err
	}
	if err := tx.untrackKeys(ctx, found.indexed); err != nil {
		return err
	}
	if tx.mode != Manual {
		for _, warning := range tx.Library.Warnings {
			tx.Warn(warning)
		}
		tx.snapshot()
	}
	tx.blockEdited()
	tx.saveEdits()
	return nil
}

func (tx *Tx) pick(wanted func(Edit) bool) []Edit {
	return slices.DeleteFunc(tx.Edits(), func(edit Edit) bool { return !wanted(edit) })
}

// importLibrary makes the first commit. In an adopted repository, it stops tracking Hermes's own files instead.
func (tx *Tx) importLibrary() {
	header := change.Header{Action: change.Init, Subject: "init: " + text.Count(len(tx.Library.Skills), "skill")}
	if tx.Tip.IsZero() {
		tx.record(header, tx.pick(func(edit Edit) bool { return !edit.Staged }))
		return
	}
	var untrack []Edit
	for _, delta := range tx.Tree.Diff(WithoutHermesFiles(tx.Tree)) {
		untrack = append(untrack, Edit{File: delta.New})
	}
	if len(untrack) > 0 {
		header.Subject = "init: stop tracking Hermes's state files"
		header.Reason = "They stay on disk. Git must never rewind them."
		tx.record(header, untrack)
	}
}

// snapshot commits Hermes's own updates, then all other edits but staged work and edits to locked skills.
func (tx *Tx) snapshot() {
	for _, edit := range tx.pick(func(edit Edit) bool { return edit.removesMark() && !edit.Staged }) {
		skill, mark, _ := layout.ParseMark(edit.Path)
		tx.Warn(fmt.Errorf("%s is still %s: its mark was deleted without a commit, and is put back", skill, mark))
		tx.PutBack([]Edit{edit})
	}
	isFree := func(edit Edit) bool { return !edit.Staged && !edit.Locked }
	onDisk := tx.Tree.With(filesOf(tx.pick(isFree))...)
	asShipped := map[string]bool{}
	for _, edit := range tx.edits {
		if _, checked := asShipped[edit.Skill]; !checked {
			asShipped[edit.Skill] = tx.isAsShipped(onDisk, edit.Skill)
		}
	}
	upstream := change.Header{
		Action: change.Snapshot, Actor: change.Upstream, Reason: "Hermes updated its bundled skills.",
	}
	tx.Record(upstream, tx.pick(func(edit Edit) bool { return isFree(edit) && asShipped[edit.Skill] }))
	tx.Record(change.Header{
		Action: change.Snapshot, Actor: change.Unknown, Reason: "Edits made outside curator.",
	}, tx.pick(isFree))
	tx.Private.publishMarks()
	tx.importMarks()
}

func (tx *Tx) isAsShipped(tree gitstore.Tree, dir string) bool {
	skill := tx.Library.At(dir)
	if skill == nil || skill.Origin != library.Bundled {
		return false
	}
	return hermes.BundledHash(tree.Dir(dir).Contents()) == tx.Library.Manifest[skill.Name]
}

// Record commits outside edits as they are on disk, and reports whether that made a commit. It fills in the header's
// skills, moves and subject. It never removes a mark, and takes edits to a locked skill only from a person.
func (tx *Tx) Record(header change.Header, edits []Edit) (change.Landed, bool) {
	header = tx.attribute(header)
	mayChangeLocked := header.Actor == change.User && !tx.Caller.Agent
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit Edit) bool {
		return edit.removesMark() || edit.Locked && !mayChangeLocked
	})
	after := tx.Tree.With(filesOf(edits)...)
	if after.ID() == tx.Tree.ID() {
		tx.noteSaved(edits)
		return change.Landed{}, false
	}
	header.Skills, header.Moves = change.LivePaths(change.Touched(tx.Tree, after)), change.InferMoves(tx.Tree, after)
	what := cmp.Or(text.List(header.Skills, 3), text.Count(len(edits), "file"))
	header.Subject = cmp.Or(header.Subject, string(header.Action)+": "+what)
	return tx.record(header, edits), true
}

func (tx *Tx) record(header change.Header, edits []Edit) change.Landed {
	// The files are where the moves put them already.
	planned, after := len(tx.moves), tx.Tree.With(filesOf(edits)...)
	tx.noteReturns(tx.Tree, after)
	tx.noteNpx(&header, after)
	landed := tx.commit(change.Change{Header: tx.attribute(header), Tree: after})
	tx.moves = tx.moves[:planned]
	tx.noteSaved(edits)
	return landed
}

// PutBack has the landing overwrite outside edits with what the live branch holds. They are saved under [SavedRefs]
// first.
func (tx *Tx) PutBack(edits []Edit) {
	for _, edit := range edits {
		tx.reindex = append(tx.reindex, edit.Path)
	}
	tx.noteSaved(edits)
}

// noteSaved notes that the disk's content at these paths is known to git.
func (tx *Tx) noteSaved(edits []Edit) {
	settled := map[string]bool{}
	for _, edit := range edits {
		settled[edit.Path] = true
	}
	tx.disk.tree = tx.disk.tree.With(filesOf(edits)...)
	tx.edits = slices.DeleteFunc(tx.edits, func(edit Edit) bool { return settled[edit.Path] })
	tx.blockEdited()
}

// blockEdited keeps changes away from uncommitted work.
func (tx *Tx) blockEdited() {
	clear(tx.disk.blocked)
	block := func(file, skill string, err error) {
		maps.Copy(tx.disk.blocked, map[string]error{file: err, skill: err})
	}
	for _, edit := range tx.edits {
		if edit.Staged {
			block(edit.Path, edit.Skill,
				hint.Errorf("commit it, or unstage it with: git restore --staged "+text.ShellWord(edit.Path),
					"%s has staged work", edit.Path))
		} else {
			block(edit.Path, edit.Skill,
				hint.Run("commit it with:", "snapshot").Errorf("%s has an uncommitted edit", edit.Path))
		}
	}
	for _, file := range tx.unreadable {
		block(file.path, change.Owner(tx.Tree, file.path), file.err)
	}
}

// saveEdits keeps what stays uncommitted under a side ref.
func (tx *Tx) saveEdits() {
	const ref = SavedRefs + "uncommitted"
	parent := tx.Store.Ref(ref)
	saved := tx.Store.TreeOf(parent)
	if slices.ContainsFunc(tx.edits, func(edit Edit) bool { return !saved.File(edit.Path).Same(edit.File) }) {
		tx.commitFiles(ref, parent, tx.Tree.With(filesOf(tx.edits)...), "uncommitted work")
	}
}
