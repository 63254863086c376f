// Package review keeps the queue of proposals: changes that wait for a person.
//
// A proposal is an intent, not a commit. Accepting builds it on the live tip, so any order works.
package review

import (
	"context"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/repo"
)

// Waiting returns the proposals that are current on the live branch, oldest first.
func Waiting(v *repo.View) []change.Proposal {
	if len(v.Queue) == 0 {
		return nil
	}
	head := v.Store.TreeOf(v.Head)
	// Only skills that have changed since the queue was last pruned need their content read.
	suspect := func(string) bool { return true }
	if v.Store.Has(v.State.Pruned) {
		touched := change.Touched(v.Store.TreeOf(v.State.Pruned), head)
		suspect = func(skill string) bool {
			_, found := slices.BinarySearch(touched, skill)
			return found
		}
	}
	return slices.DeleteFunc(slices.Clone(v.Queue), func(p change.Proposal) bool {
		return outdated(v, head, p, suspect) != ""
	})
}

// WaitingOnDisk is [Waiting], less the proposals whose skills have uncommitted edits. It runs git.
func WaitingOnDisk(ctx context.Context, v *repo.View) ([]change.Proposal, error) {
	waiting := Waiting(v)
	if len(waiting) == 0 {
		return nil, nil
	}
	edits, err := v.Uncommitted(ctx)
	return slices.DeleteFunc(waiting, func(p change.Proposal) bool {
		return !p.NeverOutdated && slices.ContainsFunc(edits, func(edit repo.Edit) bool {
			_, isInput := p.Inputs[edit.Skill]
			return isInput
		})
	}), err
}

// outdated says why a proposal can no longer land as it was made, or is "".
func outdated(v *repo.View, tree gitstore.Tree, p change.Proposal, suspect func(skill string) bool) string {
	if p.NeverOutdated {
		return ""
	}
	for path, fingerprint := range p.Inputs {
		skill := v.Library.At(path)
		if suspect(path) && change.Fingerprint(tree, path) != fingerprint {
			return path + " has changed"
		}
		if skill == nil {
			continue
		}
		protections := library.AgainstRunRemoval
		if path == p.Into || p.Action == change.Edit {
			protections = library.AgainstRunEdit
		}
		if err := skill.Check(protections &^ permit(p)); err != nil {
			return err.Error()
		}
		if !p.IdleSince.IsZero() && skill.IdleSince(v.Now).After(p.IdleSince) {
			return path + " has been used"
		}
	}
	return ""
}

func outdatedNow(tx *repo.Tx, p change.Proposal) string {
	return outdated(tx.View, tx.Tree, p, func(string) bool { return true })
}

func permit(p change.Proposal) library.Protection {
	var permitted library.Protection
	if p.OverPin {
		permitted |= library.ByPin
	}
	if p.OverLock {
		permitted |= library.ByLock
	}
	return permitted
}

// Prune drops the proposals that are out of date.
func Prune(tx *repo.Tx) {
	for _, p := range slices.Clone(tx.Queue) {
		if outdatedNow(tx, p) != "" {
			tx.Dequeue(p.ID)
		}
	}
	if len(tx.Queue) > 0 {
		tx.NotePruned()
	}
}

// Busy returns the skills that a proposal is about. They get no second one.
func Busy(queue []change.Proposal) map[string]bool {
	busy := map[string]bool{}
	for _, p := range queue {
		for skill := range p.Inputs {
			busy[skill] = true
		}
	}
	return busy
}

// Find returns the proposal with this id, or with this commit on the review branch. Four characters are enough.
func Find(queue []change.Proposal, id string) (change.Proposal, error) {
	matches := slices.DeleteFunc(slices.Clone(queue), func(p change.Proposal) bool {
		isCommit := !p.Commit.IsZero() && strings.HasPrefix(p.Commit.String(), id)
		return len(id) < 4 || !strings.HasPrefix(p.ID, id) && !isCommit
	})
	switch len(matches) {
	case 0:
		return change.Proposal{}, hint.Run("see those that wait with:", "review").Errorf(
			"no waiting proposal has the id %q", id)
	case 1:
		return matches[0], nil
	}
	return change.Proposal{}, hint.Errorf("give more of it",
		"%d proposals have an id that starts with %q", len(matches), id)
}
