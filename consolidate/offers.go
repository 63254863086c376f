package consolidate

import (
	"errors"
	"iter"
	"path"
	"slices"
	"strings"

	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/secrets"
	"curator/internal/similar/overlap"
)

// smallLibrary is the number of skills up to which the model also sees those that are in no group.
// So few skills give a keyword search little to go on, and cost little to show.
const smallLibrary = 24

// firstOffers offers the groups that hold a skill which the model has not judged as it is now.
func (pl *planner) firstOffers(found overlap.Result) []judge.Offer {
	groups := slices.Clone(found.Groups)
	// Neighbours in the library share a batch, where the model can join their groups.
	slices.SortFunc(groups, func(a, b overlap.Group) int { return strings.Compare(a.Skills[0], b.Skills[0]) })
	var offers []judge.Offer
	for group, skills := range pl.unsettled(groups) {
		offers = append(offers, pl.offer(found, string(group.Kind)+"; "+strings.Join(group.Reasons, "; "), skills))
	}
	if len(pl.eligible) > smallLibrary {
		return offers
	}
	_, fresh := pl.withoutDeclined(library.Paths(pl.eligible))
	ungrouped := slices.DeleteFunc(slices.Clone(fresh), func(skill string) bool {
		return slices.ContainsFunc(groups, func(g overlap.Group) bool { return slices.Contains(g.Skills, skill) })
	})
	hasNews := len(pl.eligible) > 1 && slices.ContainsFunc(ungrouped, pl.isUnjudged)
	if len(ungrouped) > 0 && (len(offers) > 0 || hasNews) {
		if len(offers) == 0 {
			ungrouped = fresh
		}
		const why = "not a group: the rest of the library, in case the search missed an overlap"
		offers = append(offers, pl.offer(found, why, ungrouped))
	}
	return offers
}

// unsettled yields the groups that were not judged or declined before, with the skills of each that may be merged.
func (pl *planner) unsettled(groups []overlap.Group) iter.Seq2[overlap.Group, []string] {
	return func(yield func(overlap.Group, []string) bool) {
		for _, group := range groups {
			skills, fresh := pl.withoutDeclined(group.Skills)
			if len(skills) < 2 || !slices.ContainsFunc(fresh, pl.isUnjudged) {
				pl.plan.Settled++
			} else if !yield(group, skills) {
				return
			}
		}
	}
}

// withoutDeclined keeps one of each set of skills whose merge a person turned down. fresh holds those in no such set.
func (pl *planner) withoutDeclined(group []string) (kept, fresh []string) {
	for _, skill := range group {
		isDeclinedWith := func(other string) bool {
			pair := change.Intent{Action: change.Merge, Skills: []string{skill, other}}
			return other != skill && pl.Draft.IsDeclined(pair)
		}
		if !slices.ContainsFunc(kept, isDeclinedWith) {
			kept = append(kept, skill)
		}
		if !slices.ContainsFunc(group, isDeclinedWith) {
			fresh = append(fresh, skill)
		}
	}
	return kept, fresh
}

func (pl *planner) offer(found overlap.Result, why string, skills []string) judge.Offer {
	offer := judge.Offer{Why: why}
	for _, at := range skills {
		skill := pl.planned(at)
		// OwnText drops shared lines, which may be those that name a secret.
		skill.Doc.Body = secrets.Mask(skill.Doc.Body)
		card := judge.NewCard(at, skill.Name, skill.Doc.Description, found.OwnText(skill))
		if p := pl.pending[at]; p != nil && p.Action == change.Merge {
			card = judge.NewCard(at, skill.Name, skill.Doc.Description, p.Overview)
			for _, source := range p.Skills {
				card.Holds = append(card.Holds, path.Base(source))
			}
		}
		offer.Skills = append(offer.Skills, card)
	}
	return offer
}

// planned describes a skill as the proposals leave it. An umbrella's text is that of its sources:
// one model's overviews all sound alike.
func (pl *planner) planned(skill string) overlap.Skill {
	p := pl.pending[skill]
	if p == nil {
		return pl.subject(pl.View.Library.At(skill))
	}
	const sourcesText = 20 << 10
	tree := pl.results[p]
	doc := change.Doc(tree, skill)
	doc.Body = ""
	for _, source := range p.Subjects() {
		body := secrets.Mask(pl.docs[source].Description + "\n" + pl.docs[source].Body)
		doc.Body += body[:min(len(body), sourcesText/len(p.Subjects()))] + "\n"
	}
	gates := change.Gates(tree, skill, pl.View.Settings.Disabled)
	return overlap.Skill{Path: skill, Name: change.Name(tree, skill), Doc: doc, Class: gates}
}

// secondOffers offers the groups that the new umbrellas form, with each other or with skills that the model saw apart.
func (pl *planner) secondOffers(first, unjudged []judge.Offer) []judge.Offer {
	if len(pl.eligible) <= smallLibrary || len(pl.pending) == 0 {
		return nil
	}
	seenIn, left := offerOf(first), offerOf(unjudged)
	var skills []overlap.Skill
	for _, skill := range pl.eligible {
		if pl.pending[skill.Path] == nil && left[skill.Path] == 0 {
			skills = append(skills, pl.subject(skill))
		}
	}
	for _, p := range pl.proposals() {
		if p.Action == change.Merge {
			skills = append(skills, pl.planned(p.Into))
			seenIn[p.Into] = seenIn[p.Skills[0]]
		}
	}
	found := overlap.Find(skills)
	var offers []judge.Offer
	for _, group := range found.Groups {
		members, _ := pl.withoutDeclined(pl.focused(group.Skills))
		hasUmbrella := slices.ContainsFunc(members, func(skill string) bool { return pl.pending[skill] != nil })
		seenApart := func(skill string) bool { return seenIn[skill] != seenIn[members[0]] }
		if hasUmbrella && slices.ContainsFunc(members, seenApart) {
			offers = append(offers, pl.offer(found, "a second look; "+strings.Join(group.Reasons, "; "), members))
		}
	}
	return offers
}

// offerOf maps each offered skill to the number of its offer, from 1.
func offerOf(offers []judge.Offer) map[string]int {
	numbers := map[string]int{}
	for i, offer := range offers {
		for _, card := range offer.Skills {
			numbers[card.Path] = i + 1
		}
	}
	return numbers
}

// focused keeps as many of a group's skills as one umbrella can hold, the most central first.
func (pl *planner) focused(group []string) (kept []string) {
	total := 0
	for _, skill := range group {
		if size := 1 + change.CountSources(pl.treeOf(skill), skill); total+size <= change.MaxSources {
			kept, total = append(kept, skill), total+size
		}
	}
	return kept
}

// tooYoung lists the skills that are in a group, and that only their age keeps out of this run.
func (pl *planner) tooYoung() []string {
	young := map[string]bool{}
	var skills []overlap.Skill
	for _, skill := range pl.skills {
		if errors.Is(pl.mayChange(skill, library.AgainstRunRemoval), errYoung) {
			young[skill.Path] = true
			skills = append(skills, pl.subject(skill))
		}
	}
	if len(young) == 0 {
		return nil
	}
	var grouped []string
	for _, group := range overlap.Find(append(skills, pl.candidates()...)).Groups {
		grouped = append(grouped, slices.DeleteFunc(group.Skills, func(skill string) bool { return !young[skill] })...)
	}
	slices.Sort(grouped)
	return grouped
}
