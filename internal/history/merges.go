package history

import (
	"cmp"
	"maps"
	"slices"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/repo"
)

// Merge says that a skill went into an umbrella, and is still there.
type Merge struct {
	// Skill is where the skill lived. Archive is its copy in the archive, or "" if that is gone.
	Skill, Archive string
	Into           string
	// IntoHasLeft says that the umbrella is out of the index. A live skill at its path is then another.
	IntoHasLeft bool
}

// Merges are the merges that stand.
type Merges []Merge

// ReportedMerge is a merge by Hermes's own curator, which only its report records, and only by name.
type ReportedMerge struct{ Name, Into string }

// FindMerges lists the merges that have not been undone. The reports come newest first. v is nil if history is unread.
func FindMerges(lib *library.Library, v *repo.View, reported []ReportedMerge) Merges {
	var state repo.State
	if v != nil {
		state = *v.State
	}
	archived, isArchived := lib.Archived(), map[string]bool{}
	for _, skill := range archived {
		isArchived[skill.Path] = true
	}
	var merges Merges
	for _, skill := range slices.Sorted(maps.Keys(state.Removed)) {
		removal := state.Removed[skill]
		if removal.Into == "" {
			continue
		}
		hasLeft := lib.At(removal.Into) == nil ||
			isArchived[state.Removed[removal.Into].Archive] && !change.HoldsSource(v.Store.TreeOf(v.Head), removal.Copy)
		if isArchived[removal.Archive] {
			merges = append(merges, Merge{skill, removal.Archive, removal.Into, hasLeft})
		} else if lib.At(skill) == nil && hasCopy(v, removal, hasLeft) {
			merges = append(merges, Merge{skill, "", removal.Into, hasLeft})
		}
	}
	all, seen := slices.Concat(lib.Skills, archived), map[string]bool{}
	for _, report := range reported {
		umbrellas := lib.Match(all, report.Into)
		if seen[report.Name] || len(umbrellas) == 0 || report.Name == report.Into {
			continue
		}
		seen[report.Name] = true
		merge := Merge{Skill: report.Name, Into: state.LivePath(umbrellas[0].Path)}
		merge.IntoHasLeft = lib.At(merge.Into) == nil
		if copies := lib.Match(archived, report.Name); len(copies) > 0 {
			merge.Skill, merge.Archive = state.LivePath(copies[0].Path), copies[0].Path
		} else if len(lib.Match(lib.Skills, report.Name)) > 0 {
			continue
		}
		// If curator has archived the skill, it had come back since the report.
		last := state.Removed[merge.Skill].Commit
		if last.IsZero() || !change.ParseHeader(v.Store.Commit(last)).Action.Kind().Archives {
			merges = append(merges, merge)
		}
	}
	return merges
}

// hasCopy reports whether a merged skill is still in its umbrella. One that has left the index is taken at its word.
func hasCopy(v *repo.View, removal repo.Removal, intoHasLeft bool) bool {
	if intoHasLeft {
		_, isKnown := v.State.Removed[removal.Into]
		return isKnown && removal.Seen != hermes.Active
	}
	return change.HoldsSource(v.Store.TreeOf(v.Head), removal.Copy)
}

// Path is the skill's copy in the archive, or else where it lived.
func (m Merge) Path() string { return cmp.Or(m.Archive, m.Skill) }

// Into lists the merges into an umbrella, given by its live path and by whether it has left the index.
func (merges Merges) Into(umbrella string, hasLeft bool) Merges {
	return slices.DeleteFunc(slices.Clone(merges), func(m Merge) bool {
		return m.Into != umbrella || m.IntoHasLeft != hasLeft
	})
}

// Chain follows a skill, given by its [Merge.Path], through later merges. The last one's umbrella holds it now.
func (merges Merges) Chain(path string) (chain Merges) {
	i := slices.IndexFunc(merges, func(m Merge) bool { return m.Path() == path })
	for i >= 0 && !slices.Contains(chain, merges[i]) {
		last := merges[i]
		chain = append(chain, last)
		i = slices.IndexFunc(merges, func(m Merge) bool { return last.IntoHasLeft && m.Skill == last.Into })
	}
	return chain
}

// Umbrellas gives the paths of the umbrellas in a skill's [Merges.Chain].
func (merges Merges) Umbrellas(path string) (umbrellas []string) {
	for _, merge := range merges.Chain(path) {
		umbrellas = append(umbrellas, merge.Into)
	}
	return umbrellas
}
