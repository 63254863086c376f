package library

import (
	"cmp"
	"slices"
)

// MostActiveFirst orders skills by their activity, and then by how recent it is.
func MostActiveFirst(x, y *Skill) int {
	if order := cmp.Compare(y.Activity(), x.Activity()); order != 0 {
		return order
	}
	return MostRecentFirst(x, y)
}

// MostRecentFirst orders skills by their last activity.
func MostRecentFirst(x, y *Skill) int { return y.LastActivity().Compare(x.LastActivity()) }

// MostAndLeastActive returns up to n skills of each. One that was never used is not among the most active.
func (l *Library) MostAndLeastActive(n int) (most, least []*Skill) {
	most = slices.DeleteFunc(slices.Clone(l.Skills), func(skill *Skill) bool { return skill.Activity() == 0 })
	least = slices.Clone(l.Skills)
	slices.SortStableFunc(most, MostActiveFirst)
	slices.SortStableFunc(least, func(x, y *Skill) int { return MostActiveFirst(y, x) })
	return most[:min(n, len(most))], least[:min(n, len(least))]
}

// Unmanaged lists a person's own skills, which a run changes only after review.
func (l *Library) Unmanaged() []*Skill {
	return slices.DeleteFunc(slices.Clone(l.Skills), func(skill *Skill) bool {
		return !skill.IsLocal() || skill.IsManaged()
	})
}
