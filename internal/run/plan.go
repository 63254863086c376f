package run

import (
	"errors"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/review"
	"curator/repo"
)

// carryOut lands or queues the merges and the idle archives. One that fails is reported, and the rest go on.
func (run *runner) carryOut(tx *repo.Tx, idle []change.Proposal) error {
	busy := review.Busy(tx.Queue)
	idle = slices.DeleteFunc(idle, func(p change.Proposal) bool {
		isGone := change.HasSkill(run.start, p.Target()) && !change.HasSkill(tx.Tree, p.Target())
		return isGone || busy[p.Target()] || tx.IsDeclined(p.Intent)
	})
	planned := run.withoutNeeded(tx, slices.Concat(run.merges.Proposals, idle))
	policy := review.Policy{
		Library: tx.Library, Review: run.Review, Scheduled: run.Scheduled,
		Removed: countRemoved(planned), Total: len(tx.Library.Skills),
	}
	run.waitWithUsers(tx, planned, policy)
	for i, p := range planned {
		run.Progress(fmt.Sprintf("%d/%d %s", i+1, len(planned), p.Title()))
		err := run.landOrQueue(tx, p, policy, busy)
		if err := tx.Store.Err(); err != nil {
			return err
		}
		if err != nil {
			run.report.skip(p.Skills, err)
		}
	}
	run.merges.Remember(tx)
	return nil
}

func (run *runner) landOrQueue(tx *repo.Tx, p change.Proposal, policy review.Policy, busy map[string]bool) error {
	for skill, fingerprint := range p.Inputs {
		if change.Fingerprint(run.start, skill) != fingerprint || busy[skill] && skill != p.Into {
			return fmt.Errorf("%s changed while the model was working", skill)
		}
	}
	c, err := tx.Build(p.Intent)
	if err != nil {
		return err
	}
	if c.Tree.ID() == tx.Tree.ID() {
		return errors.New("it would change nothing")
	}
	p.Actor, p.Run = change.Curator, run.report.Run
	c.Actor, c.Run = p.Actor, p.Run
	policy.Decide(&p, tx.Tree, c.Tree)
	p.Await(c.Summary)
	if p.Why == "" || run.Yes && p.Approval == change.Routine {
		_, err := tx.Apply(c, 0)
		return err
	}
	if _, err := tx.Fork().Apply(c, run.permit()); err != nil {
		return err
	}
	_, err = tx.Enqueue(p)
	return err
}

func countRemoved(proposals []change.Proposal) (skills int) {
	for _, p := range proposals {
		if p.Action.Kind().Archives {
			skills += len(p.Skills)
		}
	}
	return skills
}
