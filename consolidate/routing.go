package consolidate

import (
	"fmt"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/secrets"
	"curator/internal/similar/routing"
)

// Routing is the result of the routing check, over all the merges of a plan.
type Routing struct {
	// Checked counts the merged skills, and Found those whose description still leads to their umbrella.
	Checked int `json:"checked"`
	Found   int `json:"found"`
	// The index's size now, and once every proposal has landed.
	IndexTokensBefore int `json:"index_tokens_before"`
	IndexTokensAfter  int `json:"index_tokens_after"`
}

// checkRouting notes on each proposal of the plan the skills that it would hide.
func (pl *planner) checkRouting(after gitstore.Tree) {
	result := &pl.plan.Routing
	for i := range pl.plan.Proposals {
		p := &pl.plan.Proposals[i]
		p.Unfound = pl.unfound(p)
		if p.Action == change.Merge {
			checked := len(pl.findable(p))
			result.Checked += checked
			result.Found += checked - len(p.Unfound)
		}
	}
	result.IndexTokensBefore = routing.Tokens(pl.entries())
	result.IndexTokensAfter = routing.Tokens(pl.entriesIn(after))
}

// findable lists a proposal's skills that their own description finds now. The others have nothing to lose.
func (pl *planner) findable(p *change.Proposal) (skills []string) {
	for _, skill := range p.Subjects() {
		if p.Action != change.Archive && !pl.isNew(skill) && pl.before.Finds(pl.entry(skill), skill) {
			skills = append(skills, skill)
		}
	}
	return skills
}

// unfound lists those of them that the proposal would hide.
func (pl *planner) unfound(p *change.Proposal) (skills []string) {
	for _, skill := range pl.findable(p) {
		if !pl.after.Finds(pl.entry(skill), p.Target()) {
			skills = append(skills, skill)
		}
	}
	return skills
}

// routingAdvice tells the model which skills a merge would hide, and what would help.
func (pl *planner) routingAdvice(p *change.Proposal, lost []string) string {
	umbrella := entryIn(pl.results[p], p.Into)
	var sources []routing.Entry
	for _, skill := range pl.findable(p) {
		sources = append(sources, pl.entry(skill))
	}
	advice := fmt.Sprintf("The agent's index would show only %q, which a request for %s would not find. ",
		umbrella.Name+": "+routing.Shown(umbrella.Description), strings.Join(lost, ", "))
	if keywords := pl.after.Suggest(umbrella, sources); keywords != "" {
		return advice + "Call skill_merge again with the same umbrella and all the sources that it should hold, " +
			"and a description whose first 57 characters have keywords such as: " + keywords
	}
	return advice + "It covers too much for one line: call skill_merge again with the same umbrella and fewer sources."
}

// entry masks the description, because the model is shown it cut short, and words picked from it.
func (pl *planner) entry(skill string) routing.Entry {
	description := secrets.Mask(pl.docs[skill].Description)
	return routing.Entry{Path: skill, Name: pl.View.Library.At(skill).Name, Description: description}
}

func entryIn(tree gitstore.Tree, skill string) routing.Entry {
	description := secrets.Mask(change.Doc(tree, skill).Description)
	return routing.Entry{Path: skill, Name: change.Name(tree, skill), Description: description}
}

func (pl *planner) entries() []routing.Entry {
	entries := make([]routing.Entry, len(pl.skills))
	for i, skill := range pl.skills {
		entries[i] = pl.entry(skill.Path)
	}
	return entries
}

// entriesIn gives the index for a tree that the proposals have changed.
func (pl *planner) entriesIn(tree gitstore.Tree) (entries []routing.Entry) {
	for _, skill := range pl.skills {
		if pl.pending[skill.Path] == nil {
			entries = append(entries, pl.entry(skill.Path))
		}
	}
	for skill := range pl.pending {
		if change.HasSkill(tree, skill) {
			entries = append(entries, entryIn(tree, skill))
		}
	}
	return entries
}
