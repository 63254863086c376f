// Package cost says what a library costs each agent that reads it, on every turn. It changes no skill.
package cost

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"curator/internal/agent/listing"
	"curator/internal/library/layout"
	"curator/internal/text"
)

// Total is the size of one agent's index. Reports store it.
type Total struct {
	Agent string `json:"agent"`
	// Listed counts the skills that are named, and Described those that keep all or part of their description.
	Listed    int `json:"listed"`
	Described int `json:"described"`
	// Tokens include the agent's built-in skills and the finder, which the counts leave out.
	Tokens int `json:"tokens"`
	// Budget is 0 for an agent that has none. Wanted is what Tokens would be with none.
	Budget int `json:"budget"`
	Wanted int `json:"wanted"`
}

// IsOver reports whether the budget costs the index any names or descriptions.
func (t Total) IsOver() bool { return t.Budget > 0 && t.Wanted > t.Budget }

// Since words the total, and how it differs from an earlier one.
func (t Total) Since(before Total) string {
	figure := func(before, after int) string {
		if before == after {
			return fmt.Sprint(after)
		}
		return fmt.Sprintf("%d → %d", before, after)
	}
	line := fmt.Sprintf("%s listed, %s described, %s tokens a turn",
		figure(before.Listed, t.Listed), figure(before.Described, t.Described), figure(before.Tokens, t.Tokens))
	notes := []string{"no budget"}
	if t.Budget > 0 {
		notes[0] = fmt.Sprint("budget ", t.Budget)
	}
	if t.IsOver() {
		notes = append(notes, "all of it would take "+figure(before.Wanted, t.Wanted))
	}
	return line + text.Parenthesized(notes)
}

func (t Total) String() string { return t.Since(t) }

// Model holds what each reader finds in its folder.
type Model []folder

type folder struct {
	Reader
	listing.Library
	// paths has the library path of each skill that is the library's.
	paths map[*listing.Skill]string
}

func (f folder) predict() listing.Index { return listing.Predictor(f.Agent)(f.Library, f.Options) }

// Totals has one for each reader. It is never nil.
func (m Model) Totals() []Total {
	totals := []Total{}
	for _, f := range m {
		x := f.predict()
		total := Total{f.Agent.Name, x.Listed, x.Described, x.Tokens, x.Budget, x.Wanted}
		for _, e := range x.Entries {
			if e.Path == layout.Finder && e.Unlisted == nil {
				total.Listed--
				total.Described -= min(len(e.Description), 1)
			}
		}
		totals = append(totals, total)
	}
	return totals
}

// Agents names the readers.
func (m Model) Agents() (names []string) {
	for _, f := range m {
		names = append(names, f.Agent.Name)
	}
	return names
}

// Shares gives the tokens of each skill's entry, by path and then by agent.
func (m Model) Shares() map[string]map[string]int {
	shares := map[string]map[string]int{}
	for _, f := range m {
		for i, e := range f.predict().Entries {
			skill, ok := f.paths[f.Skills[i]]
			if !ok {
				continue
			}
			if shares[skill] == nil {
				shares[skill] = map[string]int{}
			}
			shares[skill][f.Agent.Name] += e.Tokens
		}
	}
	return shares
}

// With returns the model once some skills have this SKILL.md, or are gone if it is nil.
// A new skill is taken to reach every reader.
func (m Model) With(changed map[string][]byte) Model {
	after := slices.Clone(m)
	for i, f := range m {
		skills, paths, seen := []*listing.Skill{}, map[*listing.Skill]string{}, map[string]bool{}
		for _, skill := range f.Skills {
			path, isOurs := f.paths[skill]
			content, isChanged := changed[path]
			switch {
			case !isChanged:
			case content == nil:
				continue
			default:
				edited := listing.Parse(skill.Path, content)
				edited.Real, edited.FileIsLink, edited.ExplicitOnly = skill.Real, skill.FileIsLink, skill.ExplicitOnly
				skill, seen[path] = edited, true
			}
			skills = append(skills, skill)
			if isOurs {
				paths[skill] = path
			}
		}
		for path, content := range changed {
			if content == nil || seen[path] {
				continue
			}
			skill := listing.Parse(path, content)
			if f.Links != nil {
				skill.Path = path[strings.LastIndexByte(path, '/')+1:]
			}
			skills, paths[skill] = append(skills, skill), path
		}
		sortByPath(skills)
		after[i].Skills, after[i].paths = skills, paths
	}
	return after
}

// ToFit returns the first of the candidates that must go for every index to fit its budget, or all that help if that
// is not enough. It passes over those that take no room in an index that is over.
func (m Model) ToFit(candidates []string) []string {
	var over Model
	takesRoom := map[string]bool{}
	for _, f := range m {
		x := f.predict()
		if !x.OverBudget() {
			continue
		}
		over = append(over, f)
		for i, e := range x.Entries {
			if e.Wanted > 0 {
				takesRoom[f.paths[f.Skills[i]]] = true
			}
		}
	}
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(skill string) bool { return !takesRoom[skill] })
	enough := sort.Search(len(candidates), func(n int) bool {
		gone := map[string][]byte{}
		for _, skill := range candidates[:n] {
			gone[skill] = nil
		}
		return !slices.ContainsFunc(over.With(gone).Totals(), Total.IsOver)
	})
	return candidates[:enough]
}

func sortByPath(skills []*listing.Skill) {
	slices.SortFunc(skills, func(a, b *listing.Skill) int { return strings.Compare(a.Path, b.Path) })
}
