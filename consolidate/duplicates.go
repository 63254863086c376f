package consolidate

import (
	"cmp"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// mergeDuplicates plans without a model. Code cannot tell whether one description would stand for another,
// so it merges only skills that have the same description, words and gates.
func (pl *planner) mergeDuplicates() {
	sets := map[string][]string{}
	var keys []string
	for _, skill := range pl.eligible {
		doc := pl.docs[skill.Path]
		// A skill with no description is found by its name.
		key := []string{
			change.Gates(pl.tree, skill.Path, pl.View.Settings.Disabled),
			text.Fold(text.Line(cmp.Or(doc.Description, skill.Name))),
		}
		for i, block := range skillmd.Blocks(doc.Body) {
			if isTitle := i < 2 && strings.HasPrefix(block.Standalone(), "# "); !isTitle && block.Words() != "" {
				key = append(key, block.Words())
			}
		}
		joined := strings.Join(key, "\x00")
		if sets[joined] == nil {
			keys = append(keys, joined)
		}
		sets[joined] = append(sets[joined], skill.Path)
	}
	for _, key := range keys {
		if len(sets[key]) > 1 {
			pl.supersedeCopies(sets[key])
		}
	}
}

// supersedeCopies keeps the most used one.
func (pl *planner) supersedeCopies(copies []string) {
	skills, fresh := pl.withoutDeclined(copies)
	if len(skills) < 2 || !slices.ContainsFunc(fresh, pl.isUnjudged) {
		pl.plan.Settled++
		return
	}
	uses := func(skill string) int { return pl.View.Library.At(skill).Uses() }
	into := slices.MaxFunc(skills, func(a, b string) int { return uses(a) - uses(b) })
	in := change.Intent{
		Action: change.Merge, Kind: change.Supersede, Into: into,
		Skills: slices.DeleteFunc(skills, func(skill string) bool { return skill == into }),
		Reason: "They have the same description and the same words.",
	}
	_, err := pl.accept(&change.Proposal{Intent: in})
	if err != nil {
		// The same words can name scripts that differ, and a route keeps both.
		in.Kind = change.Route
		_, err = pl.accept(&change.Proposal{Intent: in})
	}
	if err != nil {
		pl.leaveAlone(copies, err)
		for _, skill := range copies {
			pl.unread[skill] = true
		}
	}
}
