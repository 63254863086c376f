package history

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/project"
	"curator/internal/skillmd"
	"curator/repo"
)

const asCommitted = "as the project committed it"

// committedSkills finds the skills of a tree that are as their project's HEAD has them. The project is the authority,
// so none of them has drifted.
func committedSkills(ctx context.Context, v *repo.View, now gitstore.Tree) (map[string]bool, error) {
	if v.Project == nil {
		return nil, nil
	}
	committed := map[string]bool{}
	for _, skill := range change.Skills(now) {
		committed[skill] = true
	}
	git := project.Open(ctx, v.Project, v.Store)
	for _, file := range git.Uncommitted(now) {
		delete(committed, change.Owner(now, file))
	}
	return committed, git.Err()
}

// sinceCheckout measures a skill from the last version that its project brought, if there was one.
func sinceCheckout(b driftBase, steps []step) driftBase {
	for i, s := range slices.Backward(steps) {
		if s.Action == change.Checkout {
			return driftBase{tree: s.is, words: asCommitted, since: steps[i+1:]}
		}
	}
	return b
}

// excuseCheckouts does not call a skill missing if the project's git has taken it away since the last write.
func excuseCheckouts(ctx context.Context, v *repo.View, now gitstore.Tree, gone []Gone) ([]Gone, error) {
	brought, err := v.Brought(ctx, now)
	for i, skill := range gone {
		gone[i].Missing = skill.Missing && !brought[skill.Dir+"/"+skillmd.FileName]
	}
	return gone, err
}
