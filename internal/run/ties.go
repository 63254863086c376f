package run

import (
	"slices"

	"curator/internal/change"
	"curator/internal/review"
	"curator/repo"
)

// withoutNeeded drops the archiving of each skill whose files a staying skill uses, and reports the tie.
func (run *runner) withoutNeeded(tx *repo.Tx, planned []change.Proposal) []change.Proposal {
	needs := review.NeedsIf(tx, slices.Concat(planned, tx.Queue))
	return slices.DeleteFunc(planned, func(p change.Proposal) bool {
		tie := needs.Against(p)
		if tie != nil {
			run.report.skip(p.Skills, tie)
		}
		return tie != nil
	})
}

// waitWithUsers makes the archiving of a skill wait, if that of a skill which uses its files does not land.
func (run *runner) waitWithUsers(tx *repo.Tx, planned []change.Proposal, policy review.Policy) {
	landing := slices.DeleteFunc(slices.Clone(planned), func(p change.Proposal) bool {
		return p.Action == change.Archive && tx.Library.UsesOthers(p.Target()) && !run.wouldLand(tx, p, policy)
	})
	needs := review.NeedsIf(tx, landing)
	for i, p := range planned {
		if tie := needs.Against(p); tie != nil {
			planned[i].Why = tie.By + " uses its files, and is still here"
			if run.Yes {
				planned[i].Approval = change.Flagged
			}
		}
	}
}

func (run *runner) wouldLand(tx *repo.Tx, p change.Proposal, policy review.Policy) bool {
	c, err := tx.Build(p.Intent)
	if err != nil {
		return false
	}
	c.Actor = change.Curator
	policy.Decide(&p, tx.Tree, c.Tree)
	_, err = tx.Fork().Apply(c, 0)
	return err == nil && (p.Why == "" || run.Yes && p.Approval == change.Routine)
}
