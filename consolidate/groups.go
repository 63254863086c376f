package consolidate

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/secrets"
	"curator/internal/similar/overlap"
	"curator/internal/text"
)

// A group is skills that are read together, and may become one.
type group struct {
	skills []string
	why    string
}

// groupTasks puts the whole index to the model, unless it has seen every skill as it is now.
func (pl *planner) groupTasks(found overlap.Result) []judge.Task {
	// A unit stays whole when the index is split.
	var units [][]string
	isHinted := map[string]bool{}
	for _, hint := range found.Groups {
		kept, fresh := pl.withoutDeclined(hint.Skills)
		if len(kept) < 2 || !slices.ContainsFunc(fresh, pl.isUnjudged) {
			pl.plan.Settled++
		}
		units = append(units, hint.Skills)
		for _, skill := range hint.Skills {
			isHinted[skill] = true
		}
	}
	for _, skill := range pl.live {
		if !isHinted[skill.Path] && !skill.Private {
			units = append(units, []string{skill.Path})
		}
	}
	// Sorted by path, a category stays together too.
	slices.SortFunc(units, func(a, b []string) int { return strings.Compare(a[0], b[0]) })
	eligible := library.Paths(pl.eligible)
	for _, skill := range eligible {
		if pl.isUnjudged(skill) && !pl.isDeclinedWithAny(skill, eligible) {
			pl.unread[skill] = true
		}
	}
	if !pl.hasWork(units) {
		clear(pl.unread)
		return nil
	}
	return []judge.Task{pl.groupTask(units)}
}

func (pl *planner) hasWork(units [][]string) bool {
	skills := slices.DeleteFunc(slices.Concat(units...), func(skill string) bool { return !pl.mayEdit(skill) })
	return len(skills) > 1 && slices.ContainsFunc(skills, func(skill string) bool { return pl.unread[skill] })
}

func (pl *planner) groupTask(units [][]string) judge.Task {
	// tokensPerSkill is about what a skill's share of the groups takes to write.
	const tokensPerSkill = 16
	index, isAnswered := pl.indexOf(units), false
	finish := func(units [][]string) {
		for _, skill := range slices.Concat(units...) {
			delete(pl.unread, skill)
		}
	}
	return judge.Task{
		Role: judge.Group, Message: judge.Message(index, ""), ReplyTokens: tokensPerSkill * len(index.Skills),
		Perform: only("skill_group", func(call groupCall) (string, error) {
			if call.Groups == nil {
				return "", errors.New(`"groups" is missing`)
			}
			isAnswered = true
			return "The groups go to the editor.", pl.addGroups(call)
		}),
		IsComplete: func() bool { return isAnswered },
		Finish: func() {
			finish(units)
			if isAnswered {
				return
			}
			// A model that cannot plan may still judge a group that it reads.
			for _, hint := range index.Hints {
				_ = pl.addGroup(hint, "alike in their words") // A hint that is no group is passed over.
			}
		},
		Smaller: func() (tasks []judge.Task) {
			if len(units) < 2 {
				return nil
			}
			parts := [][][]string{units[:len(units)/2], units[len(units)/2:]}
			for _, part := range parts {
				if pl.hasWork(part) {
					tasks = append(tasks, pl.groupTask(part))
				}
			}
			for _, part := range parts {
				if len(tasks) > 0 && !pl.hasWork(part) {
					finish(part)
				}
			}
			return tasks
		},
	}
}

func (pl *planner) indexOf(units [][]string) judge.Index {
	// maxFixed is how many characters describe a skill that cannot change.
	const maxFixed = 80
	var index judge.Index
	for _, unit := range units {
		if len(unit) > 1 {
			index.Hints = append(index.Hints, unit)
		}
	}
	for _, skill := range slices.Sorted(slices.Values(slices.Concat(units...))) {
		if !pl.mayEdit(skill) {
			description := secrets.Excerpt(pl.docs[skill].Description, maxFixed)
			index.Fixed = append(index.Fixed, pl.View.Library.At(skill).Name+": "+description)
			continue
		}
		card := pl.card(skill)
		card.Judged = !pl.isUnjudged(skill)
		index.Skills = append(index.Skills, card)
	}
	return index
}

// card has the fields that every role is shown.
func (pl *planner) card(at string) judge.Card {
	const maxDescription = 300
	skill := pl.View.Library.At(at)
	card := judge.Card{
		Path: at, Description: secrets.Excerpt(pl.docs[at].Description, maxDescription),
		Holds: change.CountSources(pl.tree, at), Stays: pl.mayChange(skill, library.AgainstRunRemoval) != nil,
	}
	if skill.Name != path.Base(at) {
		card.Name = skill.Name
	}
	if gates := change.Gates(pl.tree, at, pl.View.Settings.Disabled); gates != "always shown" {
		card.Gates = secrets.Excerpt(gates, maxDescription)
	}
	return card
}

type groupCall struct {
	Groups []struct {
		Skills names
		Why    string
	}
}

func (pl *planner) addGroups(call groupCall) error {
	var faults []error
	for _, asked := range call.Groups {
		if err := pl.addGroup(asked.Skills, asked.Why); err != nil {
			faults = append(faults, fmt.Errorf("the group of %s: %w", text.List(asked.Skills, 2), err))
		}
	}
	if len(faults) > 0 {
		return fmt.Errorf("%w\nThe other groups stand. Call again with only these, corrected", errors.Join(faults...))
	}
	return nil
}

// addGroup joins the group to any earlier one that has one of its skills.
func (pl *planner) addGroup(asked []string, why string) error {
	var skills []string
	for _, name := range asked {
		skill, err := pl.resolve(name, library.AgainstRunEdit)
		if err != nil {
			return err
		}
		skills = appendMissing(skills, skill)
	}
	var others []group
	for _, earlier := range pl.groups {
		if slices.ContainsFunc(earlier.skills, func(skill string) bool { return slices.Contains(skills, skill) }) {
			skills = appendMissing(skills, earlier.skills...)
		} else {
			others = append(others, earlier)
		}
	}
	size := 0
	for _, skill := range skills {
		size += max(change.CountSources(pl.tree, skill), 1)
		if first, own := pl.class(skills[0]), pl.class(skill); own != first {
			return fmt.Errorf("%s (%s) and %s (%s) have different gates", skills[0], first, skill, own)
		}
	}
	if size > change.MaxSources {
		return fmt.Errorf("with the groups that share its skills it holds %d, and %d is the most: split it",
			size, change.MaxSources)
	}
	skills, fresh := pl.withoutDeclined(skills)
	if len(skills) > 1 && slices.ContainsFunc(fresh, pl.isUnjudged) {
		pl.groups = slices.Concat(others, []group{{skills, secrets.Excerpt(why, 200)}})
	}
	return nil
}

// withoutDeclined keeps one of each set of skills whose merge a person turned down. fresh holds those in no such set.
func (pl *planner) withoutDeclined(skills []string) (kept, fresh []string) {
	for _, skill := range skills {
		if !pl.isDeclinedWithAny(skill, kept) {
			kept = append(kept, skill)
		}
		if !pl.isDeclinedWithAny(skill, skills) {
			fresh = append(fresh, skill)
		}
	}
	return kept, fresh
}

func (pl *planner) isDeclinedWithAny(skill string, others []string) bool {
	isDeclined := func(skills ...string) bool {
		return pl.Draft.IsDeclined(change.Intent{Action: change.Merge, Skills: skills})
	}
	// One question settles it for most skills, where one for each pair would take a large library seconds.
	return isDeclined(append([]string{skill}, others...)...) &&
		slices.ContainsFunc(others, func(other string) bool { return other != skill && isDeclined(skill, other) })
}

// tooYoung lists the skills that overlap another, and that only their age keeps out of this run.
func (pl *planner) tooYoung() []string {
	young := map[string]bool{}
	var skills []overlap.Skill
	for _, skill := range pl.live {
		if errors.Is(pl.mayChange(skill, library.AgainstRunRemoval), errYoung) {
			young[skill.Path] = true
			skills = append(skills, pl.subject(skill))
		}
	}
	if len(young) == 0 {
		return nil
	}
	var grouped []string
	for _, found := range overlap.Find(append(skills, pl.candidates()...)).Groups {
		grouped = append(grouped, slices.DeleteFunc(found.Skills, func(skill string) bool { return !young[skill] })...)
	}
	slices.Sort(grouped)
	return grouped
}

func appendMissing(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
