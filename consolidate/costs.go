package consolidate

import (
	"fmt"
	"strings"

	"curator/internal/change"
	"curator/internal/similar/terms"
	"curator/internal/skillmd"
)

// What a task may load after a merge, as a multiple of what it loaded before.
const (
	maxMeanCost = 1.1
	maxCost     = 1.5
	// maxCost holds for a source of over smallSource tokens.
	smallSource = 500
	// routerTokens is about the least that a router adds to a task. No plan can do much about it.
	routerTokens = 150
)

// costs are those of one merge's skills.
type costs []change.Cost

// meanIsOver reports whether the tasks load more than limit times what they did, by more than a router's worth.
func (all costs) meanIsOver(limit float64) (mean float64, isOver bool) {
	before, after := 0, 0
	for _, cost := range all {
		before, after = before+cost.Before, after+cost.After
	}
	mean = float64(after) / float64(max(before, 1))
	return mean, mean > limit && after-before > routerTokens*len(all)
}

// excess says why the merge is too dear to land without a person's look, or is "".
func (all costs) excess() string {
	for _, cost := range all {
		if ratio := float64(cost.After) / float64(cost.Before); cost.Before > smallSource && ratio > maxCost {
			return fmt.Sprintf("a task for %s would load %.1f times as many tokens", cost.Skill, ratio)
		}
	}
	if mean, isOver := all.meanIsOver(maxCost); isOver {
		return fmt.Sprintf("its tasks would load %.1f times as many tokens", mean)
	}
	return ""
}

// advice gives the model the measured costs if they are too high, and is otherwise "".
func (all costs) advice() string {
	mean, isOver := all.meanIsOver(maxMeanCost)
	if !isOver && all.excess() == "" {
		return ""
	}
	var lines []string
	for _, cost := range all {
		lines = append(lines, fmt.Sprintf("- %s: %d before, %d now", cost.Skill, cost.Before, cost.After))
	}
	return fmt.Sprintf("But it costs too much. The tokens that a task loads are %.2f times what they were:\n%s\n"+
		"The limits are %.1f in all, and %.1f for a source of over %d tokens. Call skill_merge again, whole, with "+
		"less in SKILL.md: move what only some tasks need to named files, supersede what is said twice, shorten the "+
		"overview, or route. If no plan would serve the agent better, reply with one sentence and no call, "+
		"and this one stands.", mean, strings.Join(lines, "\n"), maxMeanCost, maxCost, smallSource)
}

// sectionSizes gives the tokens of each section of a skill, as "3-9:120 10-22:450", so that a plan can be priced.
func sectionSizes(outline change.Outline, skill string) string {
	// A heading starts a new section only after this many tokens.
	const minSection = 80
	var sizes []string
	first, last, tokens := 0, 0, 0
	flush := func() {
		if first > 0 {
			sizes = append(sizes, fmt.Sprintf("%d-%d:%d", first, last, tokens))
		}
		first, tokens = 0, 0
	}
	for _, block := range outline.Blocks {
		if block.Skill != skill {
			continue
		}
		if block.Kind == skillmd.Heading && tokens >= minSection {
			flush()
		}
		if first == 0 {
			first = block.Number
		}
		last, tokens = block.Number, tokens+terms.Tokens(block.Text)
	}
	flush()
	return strings.Join(sizes, " ")
}
