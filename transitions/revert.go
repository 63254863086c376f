package transitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/review"
	"curator/repo"
)

// Revert undoes the changes with these ids, in the order given, with a new commit each. A conflict changes nothing.
// A git range, OLD..NEW, stands for its commits, newest first.
func Revert(ctx context.Context, r *repo.Repo, ids []string) ([]change.Landed, error) {
	return write(ctx, r, func(tx *repo.Tx) error {
		ids, err := expandRanges(ctx, tx, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			if p, err := review.Find(tx.Queue, id); err == nil {
				return hint.Run("turn it down with:", "reject", p.ID).Errorf("%s is a proposal, and has not landed", id)
			}
			target, err := history.Find(ctx, tx.View, id)
			if err != nil {
				isPrivate, privateErr := tx.Private.Revert(id, "")
				if !isPrivate || privateErr != nil {
					return cmp.Or(privateErr, err)
				}
				continue
			}
			if hasLanded, err := tx.Store.IsAncestor(ctx, target.Commit, tx.Head); err != nil || !hasLanded {
				return errors.Join(err,
					hint.Run("see the changes with:", "log").Errorf("%s is not on the branch %s", id, tx.BranchName()))
			}
			if err := revert(ctx, tx, target); err != nil {
				return err
			}
		}
		return nil
	})
}

func expandRanges(ctx context.Context, tx *repo.Tx, ids []string) ([]string, error) {
	var expanded []string
	for _, id := range ids {
		if !strings.Contains(id, "..") {
			expanded = append(expanded, id)
			continue
		}
		commits, err := tx.Store.Log(ctx, "--first-parent", "--end-of-options", id, "--")
		if err != nil {
			return nil, hint.Errorf("see the commits with: git log", "%q is not a range of commits", id)
		}
		for _, commit := range commits {
			expanded = append(expanded, commit.ID.String())
		}
	}
	return expanded, nil
}

// RevertRun undoes what is left of a run's changes, newest first. A conflict changes nothing.
func RevertRun(ctx context.Context, r *repo.Repo, run string) ([]change.Landed, error) {
	return write(ctx, r, func(tx *repo.Tx) error {
		entries, err := history.Log(ctx, tx.View, history.Query{Run: run})
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			return hint.Run("see each change's run with:", "log", "--json").
				Errorf("no change of the run %q has landed", run)
		}
		before := tx.Tip
		for _, entry := range entries {
			err := revert(ctx, tx, change.Load(tx.Store, entry.Commit))
			if err != nil && !errors.Is(err, change.ErrUndone) {
				return err
			}
		}
		if tx.Tip == before {
			return fmt.Errorf("cannot undo the run %s: %w", run, change.ErrUndone)
		}
		return nil
	})
}

func revert(ctx context.Context, tx *repo.Tx, target change.Landed) error {
	if target.Action.Kind().Begins || target.Before.ID().IsZero() {
		return hint.Run("to put one skill away, use:", "archive", "SKILL").
			Errorf("%s began the history, and cannot be undone", target.ShownID())
	}
	c, err := tx.BuildRevert(ctx, target)
	if err == nil && !target.MergesAway() {
		err = checkNotMerged(tx, c)
	}
	if err == nil {
		// A lock binds the agent: a person may undo an edit to a locked skill.
		_, err = tx.Apply(c, library.ByLock)
	}
	if err != nil {
		return fmt.Errorf("cannot undo %s (%s): %w", target.ShownID(), target.Subject, err)
	}
	if _, err := tx.Private.Revert(target.ID, tx.Applied[len(tx.Applied)-1].ID); err != nil {
		return err
	}
	if target.Action == change.Edit && target.Actor == change.Curator {
		tx.Decline(change.Edit, target.Skills, "")
	}
	return nil
}

// checkNotMerged refuses to take from the archive what a later merge put there: the skill would be in its umbrella too.
func checkNotMerged(tx *repo.Tx, c change.Change) error {
	for _, move := range c.Moves {
		// It may have been merged under another path than the one that it returns to.
		live := move.To
		if tx.State.Removed[live].Archive != move.From {
			live = tx.State.LivePath(move.From)
		}
		removal := tx.State.Removed[live]
		staysMerged := c.Tree.Dir(removal.Copy).ID() == tx.Tree.Dir(removal.Copy).ID() &&
			change.HoldsSource(c.Tree, removal.Copy) == change.HoldsSource(tx.Tree, removal.Copy)
		if removal.Archive == move.From && isMerged(tx, live) && staysMerged {
			return hint.Run("to take it out again, run:", "restore", live).Errorf(
				"%w, and %s has since been merged into %s", change.ErrUndone, live, removal.Into)
		}
	}
	return nil
}
