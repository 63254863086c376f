package review

import (
	"context"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/repo"
)

// Rebuild prunes the queue and makes the review branch the live tip plus a commit for each proposal.
// Call it last in a write. If nothing has changed, it builds the same commits again.
func Rebuild(ctx context.Context, tx *repo.Tx) error {
	Prune(tx)
	branch := tx.Fork()
	branch.Time = tx.Store.Commit(tx.Tip).Time
	for _, p := range slices.Clone(tx.Queue) {
		branch.Time = hermes.Latest(branch.Time, p.Created)
		landed, err := Apply(ctx, branch, p)
		if err != nil && !p.NeverOutdated {
			// It may only clash with an earlier proposal, and still be fine alone.
			if _, err := Apply(ctx, tx.Fork(), p); err != nil {
				tx.Warn(fmt.Errorf("dropped proposal %s: %w", p.ID, err))
				tx.Dequeue(p.ID)
				continue
			}
		}
		i := slices.IndexFunc(tx.Queue, func(queued change.Proposal) bool { return queued.ID == p.ID })
		tx.Queue[i].Commit = landed.Commit
	}
	if err := tx.CheckReviewBranch(); err != nil {
		if len(tx.Queue) > 0 {
			tx.Warn(err)
		}
		return nil
	}
	if err := keepForeignWork(ctx, tx); err != nil {
		return err
	}
	tx.SetReviewBranch(branch.Tip)
	return nil
}

// keepForeignWork saves the review branch before it is replaced, if it has commits that curator did not build.
func keepForeignWork(ctx context.Context, tx *repo.Tx) error {
	tip := tx.Store.Ref(repo.ReviewBranch)
	if tip.IsZero() || tip == tx.State.Built {
		return nil
	}
	for _, known := range []gitstore.ID{tx.Head, tx.State.Built} {
		if !tx.Store.Has(known) {
			continue
		}
		if isKnown, err := tx.Store.IsAncestor(ctx, tip, known); err != nil || isKnown {
			return err
		}
	}
	saved := repo.SavedRefs + "branch-" + tip.Short()
	tx.SetRef(saved, tip)
	tx.Warn(fmt.Errorf("the curator branch had commits that curator did not make; they are kept as %s", saved))
	return nil
}
