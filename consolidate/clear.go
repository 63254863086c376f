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
func (d *desk) mergeClear(groups []overlap.Group, plan *Plan) {
	for _, group := range groups {
		skills, fresh := d.withoutDeclined(group.Skills)
		if len(skills) < 2 || !slices.ContainsFunc(fresh, d.isUnjudged) {
			plan.Settled++
			continue
		}
		into := d.broadest(skills)
		err := d.accept(&job{hold: "it was planned without a model", Intent: change.Intent{
			Action: change.Merge,
			Into:   into,
			Skills: slices.DeleteFunc(skills, func(skill string) bool { return skill == into }),
			Reason: fmt.Sprintf("They overlap by %.2f (%s).", group.Score, strings.Join(group.Reasons, "; ")),
		}})
		if err != nil {
			plan.LeftAlone = append(plan.LeftAlone, Omission{group.Skills, err})
		}
	}
}

// broadest picks the skill whose line in the index finds most of the others; then the most used, then one that holds another.
func (d *desk) broadest(skills []string) string {
	for _, skill := range skills {
		d.after.Remove(skill)
	}
	finds, holds := map[string]int{}, map[string]int{}
	entries := make([]routing.Entry, len(skills))
	for i, skill := range skills {
		entries[i] = d.entry(skill)
	}
	for _, candidate := range entries {
		d.after.Put(candidate)
		for _, other := range entries {
			if d.after.Finds(other, candidate.Path) {
				finds[candidate.Path]++
			}
			if layout.Within(other.Path, candidate.Path) {
				holds[candidate.Path]++
			}
		}
		d.after.Remove(candidate.Path)
	}
	for _, entry := range entries {
		d.after.Put(entry)
	}
	uses := func(skill string) int { return d.view.Library.At(skill).Record.Uses }
	return slices.MaxFunc(skills, func(a, b string) int {
		return cmp.Or(cmp.Compare(finds[a], finds[b]), cmp.Compare(uses(a), uses(b)), cmp.Compare(holds[a], holds[b]))
	})
}
