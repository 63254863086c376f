package repo

import (
	"context"
	"maps"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/install/records"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// catchUp learns what plain git has done since the last write.
func (tx *Tx) catchUp(ctx context.Context) error {
	if tx.Head != tx.State.Synced && !tx.Head.IsZero() {
		if tx.Store.Has(tx.State.Synced) {
			tx.noteReturns(tx.Store.TreeOf(tx.State.Synced), tx.Tree)
			tx.noteEdits(tx.Store.TreeOf(tx.State.Synced), tx.Tree)
			if err := tx.keepPulledKeys(ctx, tx.State.Synced); err != nil {
				return err
			}
		}
		if err := tx.forgetRewritten(ctx); err != nil {
			return err
		}
		if err := tx.learnCommits(ctx, tx.State.Synced, tx.Head); err != nil {
			return err
		}
	}
	if err := tx.moveLeftovers(ctx, tx.followRemovals()); err != nil {
		return err
	}
	tx.mirrorMarks()
	return nil
}

// moveLeftovers moves the ignored files that git left behind when it moved the tracked ones.
func (tx *Tx) moveLeftovers(ctx context.Context, moves []change.Move) error {
	defer func() { tx.moves = nil }()
	for _, moved := range moves {
		hasMoved := !exists(tx.Abs(moved.From+"/"+skillmd.FileName)) && exists(tx.Abs(moved.To+"/"+skillmd.FileName))
		if hasMoved && !tx.isDry() {
			tx.moves = append(tx.moves, tx.planMove(tx.Tree, moved))
		}
	}
	if err := tx.keepIgnored(ctx); err != nil {
		return err
	}
	return tx.Repo.moveAll(tx.moves, tx.Tree)
}

// learnCommits reads the headers of commits that this machine did not land.
func (tx *Tx) learnCommits(ctx context.Context, known, tip gitstore.ID) error {
	args := []string{"--reverse", "--topo-order", "--grep=^Curator-Id:", tip.String()}
	if !known.IsZero() && tx.Store.Has(known) {
		args = append(args, "^"+known.String())
	}
	commits, err := tx.Store.Log(ctx, append(args, "--")...)
	for _, commit := range commits {
		tx.learn(change.ParseHeader(commit), commit.ID)
	}
	return err
}

// noteCommit is told of each commit of this write.
func (tx *Tx) noteCommit(c change.Landed) {
	tx.Applied = append(tx.Applied, c)
	tx.learn(c.Header, c.Commit)
	for _, moved := range c.Moves {
		tx.moves = append(tx.moves, tx.planMove(c.Before, moved))
	}
	tx.carryQueue(c)
	if c.Action.Kind().RecordsEdits && c.Actor != change.Curator && c.Actor != change.Upstream {
		tx.noteEdits(c.Before, c.After)
		tx.noteWritten(c)
	}
	if c.Action.Kind().Merges && !change.HasSkill(c.Before, c.Into) {
		tx.recordUmbrella(c)
	}
}

func (tx *Tx) learn(h change.Header, commit gitstore.ID) {
	tx.Dequeue(h.ID)
	tx.State.HasInstalls = tx.State.HasInstalls || records.HasInstallation(h)
	for _, moved := range h.Moves {
		switch from, to := layout.IsArchived(moved.From), layout.IsArchived(moved.To); {
		case h.Action.Kind().Arrives && tx.State.Removed[moved.From].Archive == moved.To:
			// The change that made the move knows more about it than a sync that passed it on.
		case !from && to:
			removal := Removal{Archive: moved.To, Commit: commit}
			if i := slices.IndexFunc(h.Copies, func(c change.Move) bool { return c.From == moved.From }); i >= 0 {
				removal.Into, removal.Copy, removal.With = h.Into, h.Copies[i].To, h.Skills
			} else if old := tx.State.Removed[moved.From]; old.Into != "" && old.Archive == moved.To &&
				change.HoldsSource(tx.Tree, old.Copy) {
				// A rollback, or its undoing, has brought the merge back.
				removal = old
			}
			tx.State.Removed[moved.From] = removal
		case from && !to && tx.State.Removed[moved.To].Archive != moved.From:
			tx.State.Removed[moved.To] = Removal{Archive: moved.From}
		case !from && !to:
			tx.State.Skills[moved.To] = tx.State.Skills[moved.From]
		}
	}
	if h.MergesAway() {
		tx.RestartClock(h.Into)
	}
	if h.Action == change.Restore {
		for _, skill := range h.Skills {
			tx.RestartClock(skill)
		}
	}
}

// followRemovals notes each removed skill that is live again, however that happened, and each that has gone again.
// It returns the moves that this implies.
func (tx *Tx) followRemovals() []change.Move {
	var moves []change.Move
	for _, skill := range slices.Sorted(maps.Keys(tx.State.Removed)) {
		removal := tx.State.Removed[skill]
		now := hermes.Archived
		if change.HasSkill(tx.Tree, skill) {
			now = hermes.Active
		}
		if now == removal.Seen {
			continue
		}
		removal.Seen = now
		tx.State.Removed[skill] = removal
		moved := change.Move{From: skill, To: removal.Archive}
		if now == hermes.Active {
			moved = moved.Reversed()
			tx.RestartClock(skill)
			if removal.Into != "" {
				tx.Decline(change.Merge, removal.With, removal.Into)
			}
		}
		if change.HasSkill(tx.Tree, moved.To) {
			tx.mirrorState(moved.To, skill, now)
			moves = append(moves, moved)
		}
	}
	return moves
}

// noteReturns restarts the idle clock of each skill that appears with a past: it was here before, or Hermes has its
// name down as archived. No commit of curator's need have taken it away.
func (tx *Tx) noteReturns(before, after gitstore.Tree) {
	if tx.stateRef.IsZero() {
		return
	}
	for _, path := range change.Touched(before, after) {
		skill := tx.Library.At(path)
		if skill == nil || change.HasSkill(before, path) {
			continue
		}
		wasArchived := skill.Record.State == hermes.Archived
		if wasArchived {
			tx.SetState(skill, hermes.Active)
		}
		if wasArchived || !tx.State.Skills[path].FirstSeen.IsZero() {
			tx.RestartClock(path)
		}
	}
}

// RestartClock counts a skill's idle days from now.
func (tx *Tx) RestartClock(path string) {
	memory := tx.State.Skills[path]
	memory.Revived = tx.Now.UTC().Truncate(time.Second)
	tx.State.Skills[path] = memory
	if skill := tx.Library.At(path); skill != nil {
		skill.Memory.Revived = memory.Revived
	}
}

// noteSeen notes when each skill was first seen and last used. Days, not instants, keep the state from changing on each
// use.
func (tx *Tx) noteSeen() {
	for _, skill := range tx.Library.Skills {
		memory := tx.State.Skills[skill.Path]
		if memory.FirstSeen.IsZero() {
			memory.FirstSeen, memory.Imported = tx.Now.UTC().Truncate(time.Second), tx.stateRef.IsZero()
			skill.Memory.FirstSeen, skill.Memory.Imported = memory.FirstSeen, memory.Imported
		}
		if last := skill.Record.LastActivity(); !last.IsZero() {
			memory.Recorded = last.UTC().Truncate(24 * time.Hour)
		}
		tx.State.Skills[skill.Path] = withUse(memory, skill)
	}
}
