package syncing

import (
	"path"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/layout"
	"curator/internal/text"
	"curator/repo"
)

// lockedChanges lists the skills that a person must look at before a tree lands:
// locked ones that it changes or unlocks, and new ones that take a locked skill's name.
func lockedChanges(tx *repo.Tx, after gitstore.Tree) []string {
	touched := change.Touched(tx.Tree, after)
	var found []string
	for mark := range tx.Tree.Files(layout.MarksDir, nil) {
		locked, kind, _ := layout.ParseMark(mark.Path)
		if kind != layout.Locked {
			continue
		}
		if change.Fingerprint(after, locked) != change.Fingerprint(tx.Tree, locked) || !after.File(mark.Path).Exists() {
			found = append(found, locked)
		}
		name := change.Name(tx.Tree, locked)
		for _, skill := range touched {
			isNew := !layout.IsArchived(skill) && !change.HasSkill(tx.Tree, skill)
			if isNew && (change.Name(after, skill) == name || path.Base(skill) == path.Base(locked)) {
				found = append(found, skill)
			}
		}
	}
	return change.LivePaths(found)
}

func isHold(p repo.Proposal) bool { return p.Action == change.Sync }

// hold makes the whole merge one proposal. The one that waits already keeps its id if nothing has come in since.
func (m *merge) hold(c change.Change, locked []string) error {
	tx := m.tx
	i := slices.IndexFunc(tx.Queue, isHold)
	held := tx.Store.Commit(tx.Held())
	if i < 0 || !slices.Equal(held.Parents, []gitstore.ID{tx.Tip, m.incoming}) || held.Tree != c.Tree.ID() {
		tx.Queue = slices.DeleteFunc(tx.Queue, isHold)
		p, err := tx.Enqueue(repo.Proposal{
			Actor: change.Unknown, Why: m.from + " changes what is locked here (" + text.List(locked, 3) + ")",
			Care: repo.OneByOne, OverLock: true, OverPin: true, Lasting: true,
		}, change.Intent{Action: change.Sync, Skills: locked, Reason: c.Subject})
		if err != nil {
			return err
		}
		tx.Hold(p, c, m.incoming)
		i = len(tx.Queue) - 1
	}
	entry := history.ProposalEntry(tx.Queue[i])
	m.result.Held = &entry
	return nil
}

// release ends any hold.
func release(tx *repo.Tx) {
	tx.Queue = slices.DeleteFunc(tx.Queue, isHold)
	tx.SetRef(repo.HeldRef, gitstore.ID{})
}

// keepRejected takes out of the merge each change to a locked skill that a person has seen and rejected.
func (m *merge) keepRejected() {
	tx := m.tx
	held := tx.Store.Commit(tx.Held())
	if len(held.Parents) != 2 || slices.ContainsFunc(tx.Queue, isHold) {
		return
	}
	// A hold that was accepted has brought its commits in.
	if !slices.ContainsFunc(m.commits, func(commit gitstore.Commit) bool { return commit.ID == held.Parents[1] }) {
		return
	}
	rejected, merged := tx.Store.Tree(held.Tree), m.joined.Tree
	moves := change.InferMoves(tx.Tree, merged)
	for _, skill := range change.ParseHeader(held).Skills {
		mark := layout.Locked.File(skill)
		if change.Fingerprint(merged, skill) != change.Fingerprint(rejected, skill) || !merged.File(mark).Same(rejected.File(mark)) {
			continue
		}
		unwanted := change.OwnFiles(merged, skill)
		if i := slices.IndexFunc(moves, func(move change.Move) bool { return move.From == skill }); i >= 0 {
			unwanted = append(unwanted, change.OwnFiles(merged, moves[i].To)...)
		}
		for i, file := range unwanted {
			unwanted[i] = gitstore.File{Path: file.Path}
		}
		m.joined.Tree = m.joined.Tree.With(unwanted...).With(append(change.OwnFiles(tx.Tree, skill), tx.Tree.File(mark))...)
		m.joined.Kept = append(m.joined.Kept, change.Kept{Path: skill, Reason: "the incoming change was rejected here"})
	}
}
