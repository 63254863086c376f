package consolidate

import (
	"errors"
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

// firstLook offers the groups that hold a skill which the model has not judged as it is now.
func (d *desk) firstLook(found overlap.Result, plan *Plan) []judge.Offer {
	groups := slices.Clone(found.Groups)
	// Neighbours in the library share a batch, where the model can join their groups.
	slices.SortFunc(groups, func(a, b overlap.Group) int { return strings.Compare(a.Skills[0], b.Skills[0]) })
	ungrouped := library.Paths(d.eligible)
	var offers []judge.Offer
	for _, group := range groups {
		ungrouped = slices.DeleteFunc(ungrouped, func(skill string) bool { return slices.Contains(group.Skills, skill) })
		skills, fresh := d.withoutDeclined(group.Skills)
		if len(skills) < 2 || !slices.ContainsFunc(fresh, d.isUnjudged) {
			plan.Settled++
			continue
		}
		offers = append(offers, d.offer(found, string(group.Kind)+"; "+strings.Join(group.Reasons, "; "), skills))
	}
	if len(d.eligible) > smallLibrary {
		return offers
	}
	_, fresh := d.withoutDeclined(library.Paths(d.eligible))
	ungrouped = slices.DeleteFunc(ungrouped, func(skill string) bool { return !slices.Contains(fresh, skill) })
	if len(ungrouped) > 0 && (len(offers) > 0 || len(d.eligible) > 1 && slices.ContainsFunc(ungrouped, d.isUnjudged)) {
		if len(offers) == 0 {
			ungrouped = fresh
		}
		offers = append(offers, d.offer(found, "not a group: the rest of the library, in case the search missed an overlap", ungrouped))
	}
	return offers
}

// withoutDeclined keeps one of each set of skills whose merge a person turned down. fresh holds those in no such set.
func (d *desk) withoutDeclined(group []string) (kept, fresh []string) {
	for _, skill := range group {
		isDeclinedWith := func(other string) bool {
			return other != skill && d.draft.IsDeclined(change.Intent{Action: change.Merge, Skills: []string{skill, other}})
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

func (d *desk) offer(found overlap.Result, why string, skills []string) judge.Offer {
	offer := judge.Offer{Why: why}
	for _, at := range skills {
		skill := d.planned(at)
		// OwnText drops shared lines, which may be those that name a secret.
		skill.Doc.Body = secrets.Mask(skill.Doc.Body)
		card := judge.NewCard(at, skill.Name, skill.Doc.Description, found.OwnText(skill))
		if j := d.jobs[at]; j != nil && j.Action == change.Merge {
			card = judge.NewCard(at, skill.Name, skill.Doc.Description, j.Overview)
			for _, source := range j.Skills {
				card.Holds = append(card.Holds, path.Base(source))
			}
		}
		offer.Skills = append(offer.Skills, card)
	}
	return offer
}

// planned describes a skill as the jobs leave it. An umbrella's text is that of its sources:
// one model's overviews all sound alike.
func (d *desk) planned(skill string) overlap.Skill {
	j := d.jobs[skill]
	if j == nil {
		return d.subject(d.view.Library.At(skill))
	}
	const sourcesText = 20 << 10
	doc := change.Doc(j.result, skill)
	doc.Body = ""
	for _, source := range j.Subjects() {
		body := secrets.Mask(d.docs[source].Description + "\n" + d.docs[source].Body)
		doc.Body += body[:min(len(body), sourcesText/len(j.Subjects()))] + "\n"
	}
	return overlap.Skill{Path: skill, Name: change.Name(j.result, skill), Doc: doc, Class: change.Gates(j.result, skill, d.view.Settings.Disabled)}
}

// lastLook offers the groups that the new umbrellas form, with each other or with skills that the model saw apart from them.
func (d *desk) lastLook(first, unjudged []judge.Offer) []judge.Offer {
	if len(d.eligible) <= smallLibrary || len(d.jobs) == 0 {
		return nil
	}
	seenIn, pending := offerOf(first), offerOf(unjudged)
	var skills []overlap.Skill
	for _, skill := range d.eligible {
		if d.jobs[skill.Path] == nil && pending[skill.Path] == 0 {
			skills = append(skills, d.subject(skill))
		}
	}
	for _, j := range d.allJobs() {
		if j.Action == change.Merge {
			skills = append(skills, d.planned(j.Into))
			seenIn[j.Into] = seenIn[j.Skills[0]]
		}
	}
	found := overlap.Find(skills)
	var offers []judge.Offer
	for _, group := range found.Groups {
		members, _ := d.withoutDeclined(d.focused(group.Skills))
		hasUmbrella := slices.ContainsFunc(members, func(skill string) bool { return d.jobs[skill] != nil })
		if hasUmbrella && slices.ContainsFunc(members, func(skill string) bool { return seenIn[skill] != seenIn[members[0]] }) {
			offers = append(offers, d.offer(found, "a second look; "+strings.Join(group.Reasons, "; "), members))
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
func (d *desk) focused(group []string) (kept []string) {
	total := 0
	for _, skill := range group {
		tree := d.tree
		if j := d.jobs[skill]; j != nil {
			tree = j.result
		}
		if size := 1 + sourcesIn(tree, skill); total+size <= maxSources {
			kept, total = append(kept, skill), total+size
		}
	}
	return kept
}

// heldByAge lists the skills that are in a group, and that only their age keeps out of this run.
func (d *desk) heldByAge() []string {
	young := map[string]bool{}
	var skills []overlap.Skill
	for _, skill := range d.skills {
		if errors.Is(d.mayChange(skill, library.AgainstRunRemoval), errYoung) {
			young[skill.Path] = true
			skills = append(skills, d.subject(skill))
		}
	}
	if len(young) == 0 {
		return nil
	}
	var held []string
	for _, group := range overlap.Find(append(skills, d.candidates()...)).Groups {
		held = append(held, slices.DeleteFunc(group.Skills, func(skill string) bool { return !young[skill] })...)
	}
	slices.Sort(held)
	return held
}
