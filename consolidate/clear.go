package consolidate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/library/layout"
	"curator/internal/similar/overlap"
	"curator/internal/similar/routing"
)

// mergeClear plans without a model. Code cannot write a description, so one of each group is its umbrella.
func (pl *planner) mergeClear(groups []overlap.Group) {
	for group, skills := range pl.unsettled(groups) {
		into := pl.broadest(skills)
		err := pl.accept(&change.Proposal{Intent: change.Intent{
			Action: change.Merge,
			Into:   into,
			Skills: slices.DeleteFunc(skills, func(skill string) bool { return skill == into }),
			Reason: fmt.Sprintf("They overlap by %.2f (%s).", group.Score, strings.Join(group.Reasons, "; ")),
		}})
		if err != nil {
			pl.leaveAlone(group.Skills, err)
		}
	}
}

// broadest picks the skill whose line in the index finds most of the others;
// then the most used, then one that holds another.
func (pl *planner) broadest(skills []string) string {
	for _, skill := range skills {
		pl.after.Remove(skill)
	}
	finds, holds := map[string]int{}, map[string]int{}
	entries := make([]routing.Entry, len(skills))
	for i, skill := range skills {
		entries[i] = pl.entry(skill)
	}
	for _, candidate := range entries {
		pl.after.Put(candidate)
		for _, other := range entries {
			if pl.after.Finds(other, candidate.Path) {
				finds[candidate.Path]++
			}
			if layout.Within(other.Path, candidate.Path) {
				holds[candidate.Path]++
			}
		}
		pl.after.Remove(candidate.Path)
	}
	for _, entry := range entries {
		pl.after.Put(entry)
	}
	uses := func(skill string) int { return pl.View.Library.At(skill).Record.Uses }
	return slices.MaxFunc(skills, func(a, b string) int {
		return cmp.Or(cmp.Compare(finds[a], finds[b]), cmp.Compare(uses(a), uses(b)), cmp.Compare(holds[a], holds[b]))
	})
}
