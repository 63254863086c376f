package transitions

import (
	"errors"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// A HeldError says that a lock or the scan keeps a skill in the archive.
type HeldError struct{ Why string }

func (e *HeldError) Error() string { return e.Why }

// Recall brings back a skill that a run archived, because an agent wants it. The header says who asked, and why.
// It does nothing if the skill is back already.
func Recall(tx *repo.Tx, lead history.Lead, why change.Header) error {
	live := lead.Holder()
	if tx.Library.At(live) != nil {
		return nil
	}
	// No hook scans a write to the archive, and this one may be the way around the scan.
	edits := slices.DeleteFunc(tx.Edits(), func(edit repo.Edit) bool {
		return edit.Staged || edit.Locked || !layout.Within(edit.Path, lead.Archive) && !layout.Within(edit.Path, live)
	})
	tx.Record(change.Header{Action: change.Snapshot, Actor: change.Unknown, Reason: "Edits made outside curator."}, edits)
	if !change.HasSkill(tx.Tree, lead.Archive) {
		return fmt.Errorf("git does not track %s", lead.Archive)
	}
	was := change.ScanFiles(tx.Store.TreeOf(lead.Commit), lead.Archive)
	if dangers := scan.NewDangers(was, change.ScanFiles(tx.Tree, lead.Archive)); len(dangers) > 0 {
		return &HeldError{"the scan found new danger in it: " + text.Line(dangers[0].String())}
	}
	c, err := change.FromArchive(tx.Tree, lead.Archive, live)
	if err != nil {
		return err
	}
	c.Reason, c.Session, c.Tool = why.Reason, why.Session, why.Tool
	if _, err = tx.Apply(c, 0); errors.As(err, new(*library.ProtectedError)) {
		return &HeldError{err.Error()}
	} else if err != nil {
		return err
	}
	tx.NoteUse(live)
	return nil
}
