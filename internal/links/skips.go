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
		i := slices.IndexFunc(groups, func(g Skips) bool {
			return g[0].Agent == skip.Agent && g[0].Why == skip.Why && g[0].Seen == skip.Seen
		})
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
	what := "not shared with " + s[0].Agent
	if s[0].Seen {
		what = "open to " + s[0].Agent + ", which reads this folder itself"
	}
	return strings.Join([]string{what, text.List(skills, 5), s[0].Why}, ": ")
}

// Next says what a person can do about them, or is "" if all is as it should be.
func (s Skips) Next() string {
	switch {
	case s[0].Seen:
		return "if that matters, keep it in the skills folder of an agent that honours the gate"
	case s[0].Gated:
		return ""
	}
	return "rename or move one"
}
