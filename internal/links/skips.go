package links

import (
	"slices"
	"strings"

	"curator/internal/text"
)

// Skips are skills that miss one agent for one reason.
type Skips []Skip

// Group sorts skips by agent and reason.
func Group(all []Skip) (groups []Skips) {
	for _, skip := range all {
		i := slices.IndexFunc(groups, func(g Skips) bool { return g[0].Agent == skip.Agent && g[0].Why == skip.Why })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], skip)
	}
	return groups
}

func (s Skips) String() string {
	var skills []string
	for _, skip := range s {
		skills = append(skills, skip.Skill)
	}
	return strings.Join([]string{"not shared with " + s[0].Agent, text.List(skills, 5), s[0].Why}, ": ")
}
