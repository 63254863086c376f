package transitions

import (
	"path"
	"slices"

	"curator/internal/change"
	"curator/internal/library"
	"curator/repo"
)

// A snapshot leaves what happened to a locked skill uncommitted, so history still has a deleted one as live.

// missingLocked lists the locked skills that are gone from the disk and not from the live branch.
func missingLocked(tx *repo.Tx) []*library.Skill {
	var missing []*library.Skill
	for _, edit := range tx.Edits() {
		isListed := slices.Contains(library.Paths(missing), edit.Skill)
		there := tx.Library.At(edit.Skill)
		if edit.Locked && !edit.Staged && !isListed && (there == nil || there.IsNpxLink()) &&
			change.HasSkill(tx.Tree, edit.Skill) {
			missing = append(missing, &library.Skill{Path: edit.Skill, Name: change.Name(tx.Tree, edit.Skill)})
		}
	}
	return missing
}

// recordLocked commits the edits to a locked skill that a person is about to replace, so that history keeps them.
func recordLocked(tx *repo.Tx, skill string) error {
	edits := slices.DeleteFunc(tx.Edits(), func(edit repo.Edit) bool {
		return edit.Skill != skill || !edit.Locked || edit.Staged
	})
	if len(edits) == 0 {
		return nil
	}
	if err := tx.RequirePerson("restore a locked skill"); err != nil {
		return err
	}
	tx.Record(change.Header{Action: change.Snapshot, Reason: "As it was found, before it was restored."}, edits)
	return nil
}

// restoreLocked brings one of [missingLocked] back: from the archive if Hermes put it there, and else from history.
func restoreLocked(tx *repo.Tx, skill string) error {
	before := tx.Tree
	if err := recordLocked(tx, skill); err != nil {
		return err
	}
	for _, archived := range tx.Match(tx.Library.Archived(), path.Base(skill)) {
		if change.Fingerprint(tx.Tree, archived.Path) == change.Fingerprint(before, skill) {
			c, err := change.FromArchive(tx.Tree, archived.Path, skill)
			return applyRestore(tx, c, err)
		}
	}
	return fromHistory(tx, before, skill, skill)
}
