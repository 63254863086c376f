package library

import (
	"cmp"
	"slices"
	"time"
)

// A rank holds what skills are ordered by, which is slow to work out for each comparison.
type rank struct {
	skill    *Skill
	activity int
	last     time.Time
}

func rankOf(skill *Skill) rank { return rank{skill, skill.Activity(), skill.LastActivity()} }

func (r rank) compare(other rank) int {
	return cmp.Or(cmp.Compare(r.activity, other.activity), r.last.Compare(other.last))
}

// MostActiveFirst orders skills by their activity, and then by how recent it is.
func MostActiveFirst(x, y *Skill) int { return rankOf(y).compare(rankOf(x)) }

// MostRecentFirst orders skills by their last activity.
func MostRecentFirst(x, y *Skill) int { return y.LastActivity().Compare(x.LastActivity()) }

// MostAndLeastActive returns up to n skills of each. One that was never used is not among the most active.
func (l *Library) MostAndLeastActive(n int) (most, least []*Skill) {
	ranks := make([]rank, len(l.Skills))
	for i, skill := range l.Skills {
		ranks[i] = rankOf(skill)
	}
	least = firstOf(ranks, n, rank.compare)
	used := slices.DeleteFunc(ranks, func(r rank) bool { return r.activity == 0 })
	return firstOf(used, n, func(x, y rank) int { return y.compare(x) }), least
}

// firstOf returns the n skills that a stable sort would put first.
func firstOf(ranks []rank, n int, compare func(x, y rank) int) (skills []*Skill) {
	var first []rank
	for _, r := range ranks {
		at := len(first)
		for at > 0 && compare(r, first[at-1]) < 0 {
			at--
		}
		first = slices.Insert(first, at, r)
		first = first[:min(n, len(first))]
	}
	for _, r := range first {
		skills = append(skills, r.skill)
	}
	return skills
}

// Unmanaged lists a person's own skills, which a run changes only after review.
func (l *Library) Unmanaged() []*Skill {
	return slices.DeleteFunc(slices.Clone(l.Skills), func(skill *Skill) bool {
		return !skill.IsLocal() || skill.IsManaged()
	})
}
