package change

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"curator/internal/gitstore"
	"curator/internal/secrets"
	"curator/internal/text"
)

// MergeKind is a way to merge.
type MergeKind string

// The kinds of merge.
const (
	// Route copies each source whole, behind a short router.
	Route MergeKind = "route"
	// Fuse makes one procedure of skills for one job, by a [Plan].
	Fuse MergeKind = "fuse"
	// Supersede makes one text of duplicates and stubs. Its plan needs no files.
	Supersede MergeKind = "supersede"
)

// Plan assembles an umbrella from the numbered blocks of an [Outline].
// A block that it neither places nor supersedes must repeat one that it places.
type Plan struct {
	Files      []PlanFile     `json:"files,omitempty"`
	Superseded []Supersession `json:"superseded,omitempty"`
}

// PlanFile is references/Name.md, or the umbrella's main text if it has no name.
type PlanFile struct {
	Name string `json:"name,omitempty"`
	// When tells the agent which tasks need the file.
	When  string `json:"when,omitempty"`
	Parts []Part `json:"parts"`
}

// Part is a heading, joining text and blocks, in that order. Each may be empty.
type Part struct {
	Heading string `json:"heading,omitempty"`
	Text    string `json:"text,omitempty"`
	// Blocks are numbers and ranges: "3-9,14".
	Blocks string `json:"blocks,omitempty"`
}

// Supersession drops blocks for one that stays. They are left out even where a part's range covers them.
type Supersession struct {
	Blocks string `json:"blocks"`
	By     int    `json:"by"`
	Reason string `json:"reason"`
}

// Conflict is two blocks that contradict each other. While it is in an intent it is open, and both stay.
type Conflict struct {
	Topic string  `json:"topic"`
	Sides [2]Side `json:"sides"`
}

// Side is one block of a conflict, with what a person needs in order to choose.
type Side struct {
	Block   int       `json:"block"`
	Skill   string    `json:"skill"`
	Quote   string    `json:"quote"`
	Changed time.Time `json:"changed,omitzero"`
	Uses    int       `json:"uses"`
}

func (in Intent) kind() MergeKind { return cmp.Or(in.Kind, Route) }

// isAssembled reports whether the umbrella is made from blocks. A route is, once a conflict in it was settled.
func (in Intent) isAssembled() bool { return in.Plan != nil || in.kind() != Route }

// sources are the skills that the merge takes away.
func (in Intent) sources() []string {
	var sources []string
	for _, source := range in.Skills {
		if source != in.Into && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// Choice is how a person settles a conflict.
type Choice string

// The choices. With KeepBoth a person says that the sides do not conflict after all.
const (
	KeepFirst  Choice = "1"
	KeepSecond Choice = "2"
	KeepBoth   Choice = "both"
)

// Settle applies one choice to each conflict, in order. Those beyond the last choice stay open.
func (in Intent) Settle(tree gitstore.Tree, choices []Choice) (Intent, error) {
	if len(choices) > len(in.Conflicts) {
		return in, fmt.Errorf("%s for %s", text.Count(len(choices), "pick"), text.Count(len(in.Conflicts), "conflict"))
	}
	if len(choices) == 0 {
		return in, nil
	}
	outline, err := currentOutline(tree, in)
	if err != nil {
		return in, err
	}
	conflicts, dropped := in.Conflicts, map[string]bool{}
	for i, choice := range choices {
		kept := map[Choice][]int{KeepFirst: {0}, KeepSecond: {1}, KeepBoth: {0, 1}}[choice]
		if kept == nil {
			return in, fmt.Errorf("%q is no side: pick %s, %s or %s", choice, KeepFirst, KeepSecond, KeepBoth)
		}
		words := func(side int) string { return outline.block(conflicts[i].Sides[side].Block).words }
		if dropped[words(0)] && dropped[words(1)] {
			continue
		}
		for _, side := range kept {
			if dropped[words(side)] {
				return in, fmt.Errorf("an earlier pick drops side %d of conflict %d: pick the other", side+1, i+1)
			}
		}
		switch at := slices.Index(in.Conflicts, conflicts[i]); {
		case at < 0: // It went with the side that was not picked.
		case choice == KeepBoth:
			in.Conflicts = slices.Delete(slices.Clone(in.Conflicts), at, at+1)
		default:
			dropped[words(1-kept[0])] = true
			if in, err = in.Pick(tree, at, kept[0]); err != nil {
				return in, err
			}
		}
	}
	return in, nil
}

// Pick settles a conflict for side 0 or 1. In the intent that it returns, the other side is superseded.
func (in Intent) Pick(tree gitstore.Tree, conflict, side int) (Intent, error) {
	if conflict < 0 || conflict >= len(in.Conflicts) || side < 0 || side > 1 {
		return in, fmt.Errorf("the merge has %d open conflicts, each with two sides", len(in.Conflicts))
	}
	outline, err := currentOutline(tree, in)
	if err != nil {
		return in, err
	}
	settled := in.Conflicts[conflict]
	winner, loser := settled.Sides[side].Block, settled.Sides[1-side].Block
	var losers []string
	isLoser := func(number int) bool { return outline.block(number).words == outline.block(loser).words }
	for _, block := range outline.Blocks {
		if isLoser(block.Number) {
			losers = append(losers, strconv.Itoa(block.Number))
		}
	}
	plan := outline.planOf(in)
	plan.Superseded = slices.Clone(plan.Superseded)
	for i, earlier := range plan.Superseded {
		if outline.has(earlier.By) && isLoser(earlier.By) {
			plan.Superseded[i].By = winner
		}
	}
	plan.Superseded = append(plan.Superseded, Supersession{
		Blocks: strings.Join(losers, ","), By: winner, Reason: "Chosen in review: " + settled.Topic,
	})
	in.Plan = &plan
	// Any other conflict over the dropped block has lost a side.
	in.Conflicts = slices.DeleteFunc(slices.Clone(in.Conflicts), func(other Conflict) bool {
		return isLoser(other.Sides[0].Block) || isLoser(other.Sides[1].Block)
	})
	return in, nil
}

// planOf returns an intent's plan, with the files that its kind implies if it names none.
func (o Outline) planOf(in Intent) Plan {
	var plan Plan
	if in.Plan != nil {
		plan = *in.Plan
	}
	if len(plan.Files) > 0 || len(o.Blocks) == 0 {
		return plan
	}
	first, last, size := map[string]int{}, map[string]int{}, map[string]int{}
	for _, block := range o.Blocks {
		first[block.Skill], last[block.Skill] = cmp.Or(first[block.Skill], block.Number), block.Number
		size[block.Skill] += len(block.words)
	}
	whole := func(skill string) []Part { return []Part{{Blocks: fmt.Sprintf("%d-%d", first[skill], last[skill])}} }
	skills := slices.SortedFunc(maps.Keys(first), func(a, b string) int { return first[a] - first[b] })
	switch in.kind() {
	case Supersede:
		main := slices.MaxFunc(skills, func(a, b string) int { return size[a] - size[b] })
		if first[in.Into] > 0 {
			main = in.Into
		}
		plan.Files = []PlanFile{{Parts: whole(main)}}
	case Route:
		names := newNamer(o.tree, in.Into)
		for _, skill := range skills {
			plan.Files = append(plan.Files, PlanFile{
				names.take(path.Base(skill)), in.routeOf(o.tree, skill),
				whole(skill),
			})
		}
	case Fuse:
	}
	return plan
}

// routeOf returns the words by which the router offers a skill's text.
func (in Intent) routeOf(tree gitstore.Tree, skill string) string {
	if given := text.Line(in.Routes[skill]); given != "" {
		return secrets.Excerpt(given, maxWhen)
	}
	return cmp.Or(shortWhen(Doc(tree, skill).Description), text.Line(Name(tree, skill)))
}

// parseBlocks reads numbers and ranges, which must lie between 1 and count.
func parseBlocks(list string, count int) ([]int, error) {
	var numbers []int
	for item := range strings.SplitSeq(strings.ReplaceAll(list, "–", "-"), ",") {
		if strings.TrimSpace(item) == "" {
			continue
		}
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(strings.TrimSpace(from))
		last, lastErr := strconv.Atoi(strings.TrimSpace(to))
		if firstErr != nil || lastErr != nil || first < 1 || last < first || last > count {
			return nil, fmt.Errorf(`%q is no block or rising range from 1 to %d: write them like "3-9,14"`,
				text.Cut(item, 20), count)
		}
		for number := first; number <= last; number++ {
			numbers = append(numbers, number)
		}
		if len(numbers) > count {
			return nil, fmt.Errorf("%q names a block more than once", text.Cut(list, 40))
		}
	}
	return numbers, nil
}

// spellBlocks is the reverse of [parseBlocks].
func spellBlocks(numbers []int) string {
	var items []string
	for i := 0; i < len(numbers); i++ {
		item, first := strconv.Itoa(numbers[i]), i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if i > first {
			item += "-" + strconv.Itoa(numbers[i])
		}
		items = append(items, item)
	}
	return strings.Join(items, ",")
}
