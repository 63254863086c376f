package links

import (
	"fmt"
	"slices"
	"strings"

	"curator/internal/text"
)

// Skips are skills that miss one agent for one reason, or each for its own name or place.
type Skips []Skip

// maxClashes is how many of the skills that miss an agent for their name or place are explained one by one.
const maxClashes = 3

// Group sorts skips by agent and reason.
func Group(all []Skip) (groups []Skips) {
	clashes := map[string]int{}
	for _, skip := range all {
		if !skip.Gated {
			clashes[skip.Agent]++
		}
	}
	for _, skip := range all {
		i := slices.IndexFunc(groups, func(g Skips) bool {
			isOneOfMany := !skip.Gated && !g[0].Gated && clashes[skip.Agent] > maxClashes
			return g[0].Agent == skip.Agent && (isOneOfMany || g[0].Why == skip.Why && g[0].Seen == skip.Seen)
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
	if s.hasManyReasons() {
		return fmt.Sprintf("%s: %d skills whose name or place is taken, such as %s: %s", what, len(s), skills[0], s[0].Why)
	}
	return strings.Join([]string{what, text.List(skills, 5), s[0].Why}, ": ")
}

func (s Skips) hasManyReasons() bool {
	return slices.ContainsFunc(s, func(skip Skip) bool { return skip.Why != s[0].Why })
}

// Next says what a person can do about them, or is "" if all is as it should be.
func (s Skips) Next() string {
	switch {
	case s[0].Seen:
		return "if that matters, keep it in the skills folder of an agent that honours the gate"
	case s[0].Gated:
		return ""
	case s.hasManyReasons():
		return `rename or move them; all are under "skipped" in: curator setup --dry-run --json`
	}
	return "rename or move one"
}
