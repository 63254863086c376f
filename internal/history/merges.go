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
		switch removal := state.Removed[skill]; {
		case removal.Into == "":
		case isArchived[removal.Archive]:
			merges = append(merges, Merge{skill, removal.Archive, removal.Into})
		case lib.At(skill) == nil && hasCopy(v, removal):
			merges = append(merges, Merge{skill, "", removal.Into})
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
func hasCopy(v *repo.View, removal repo.Removal) bool {
	if v.Library.At(removal.Into) == nil {
		_, hasLeft := v.State.Removed[removal.Into]
		return hasLeft && removal.Seen != hermes.Active
	}
	return change.HoldsSource(v.Store.TreeOf(v.Head), removal.Copy)
}

// Path is the skill's copy in the archive, or else where it lived.
func (m Merge) Path() string { return cmp.Or(m.Archive, m.Skill) }

// Into lists the merges into an umbrella, given by its live path.
func (merges Merges) Into(umbrella string) Merges {
	return slices.DeleteFunc(slices.Clone(merges), func(m Merge) bool { return m.Into != umbrella })
}

// Umbrellas follows a skill, given by its [Merge.Path], through later merges. The last umbrella holds it now.
func (merges Merges) Umbrellas(path string) (umbrellas []string) {
	i := slices.IndexFunc(merges, func(m Merge) bool { return m.Path() == path })
	for i >= 0 && !slices.Contains(umbrellas, merges[i].Into) {
		into := merges[i].Into
		umbrellas = append(umbrellas, into)
		i = slices.IndexFunc(merges, func(m Merge) bool { return m.Skill == into })
	}
	return umbrellas
}
