package change

import (
	"maps"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
)

// align moves each skill, in all three trees, to where it will end up. What is left is a merge by path.
func (j *Join) align() []Kept {
	ours, theirs := destinations(j.Base, j.Ours), destinations(j.Base, j.Theirs)
	both := maps.Clone(ours)
	maps.Copy(both, theirs)
	original := *j
	var kept []Kept
	for _, skill := range slices.Sorted(maps.Keys(both)) {
		at := places{base: skill, ours: placeOf(ours, skill), theirs: placeOf(theirs, skill)}
		end, why := original.ending(at)
		if why != "" {
			kept = append(kept, Kept{end, why})
		}
		if end != "" && !j.gather(at, end) {
			// Another skill has taken that place. Each side's version stays where that side has it.
			for _, side := range []*gitstore.Tree{&j.Base, &j.Ours, &j.Theirs} {
				*side = side.With(removals(OwnFiles(*side, skill))...)
			}
			j.Ours, j.Theirs = j.Ours.With(OwnFiles(original.Ours, skill)...), j.Theirs.With(OwnFiles(original.Theirs,
				skill)...)
		}
	}
	return kept
}

// places says where each tree has one skill. It is "" where the skill was deleted.
type places struct{ base, ours, theirs string }

// destinations maps each skill that has left its place in base to its place in side, or to "".
func destinations(base, side gitstore.Tree) map[string]string {
	left := map[string]string{}
	for _, skill := range Touched(base, side) {
		if HasSkill(base, skill) && !HasSkill(side, skill) {
			left[skill] = ""
		}
	}
	for _, move := range InferMoves(base, side) {
		left[move.From] = move.To
	}
	return left
}

func placeOf(destinations map[string]string, skill string) string {
	if to, hasLeft := destinations[skill]; hasLeft {
		return to
	}
	return skill
}

// presence ranks a place: deleted, archived, live.
func presence(place string) int {
	switch {
	case place == "":
		return 0
	case layout.IsArchived(place):
		return 1
	}
	return 2
}

// ending returns where a skill ends up, and the reason if that overrules its removal.
func (j *Join) ending(at places) (end, why string) {
	switch was, ours, theirs := presence(at.base), presence(at.ours), presence(at.theirs); {
	case theirs < ours && theirs < was:
		why = j.claim(j.Ours, j.Theirs, at.base, at.ours, "here")
		if why == "" && j.Needed != nil {
			why = j.Needed(at.base)
		}
		if why != "" {
			return at.ours, why
		}
	case ours < theirs && ours < was:
		why = j.claim(j.Theirs, j.Ours, at.base, at.theirs, "elsewhere")
		if why != "" {
			return at.theirs, why
		}
	}
	if at.theirs == at.base || at.ours != at.base && presence(at.ours) > presence(at.theirs) {
		return at.ours, ""
	}
	return at.theirs, ""
}

// claim says what the side that keeps a skill has done to it, that the side which removed it cannot have known.
func (j *Join) claim(keeper, remover gitstore.Tree, was, is, where string) string {
	if Fingerprint(keeper, is) != Fingerprint(j.Base, was) {
		return "it was edited " + where
	}
	for _, mark := range []layout.Mark{layout.Locked, layout.Pinned} {
		file := mark.File(is)
		isNew := !j.Base.File(file).Exists()
		if keeper.File(file).Exists() && (isNew || mark == layout.Pinned && remover.File(file).Exists()) {
			return "it is " + string(mark) + " " + where
		}
	}
	return ""
}

// gather puts a skill at end in all three trees, and reports whether that place was free.
// A side that deleted the skill gets the base's version.
func (j *Join) gather(at places, end string) bool {
	trees := []gitstore.Tree{j.Base, j.Ours, j.Theirs}
	for i, from := range []string{at.base, at.ours, at.theirs} {
		if from == end {
			continue
		}
		files := rebased(OwnFiles(j.Base, at.base), Move{at.base, end})
		if from != "" {
			own := OwnFiles(trees[i], from)
			files, trees[i] = rebased(own, Move{from, end}), trees[i].With(removals(own)...)
			if HasSkill(trees[i], end) || obstacle(trees[i], files) != "" {
				return false
			}
		} else {
			files = slices.DeleteFunc(files, func(file gitstore.File) bool {
				return obstacle(trees[i], []gitstore.File{file}) != ""
			})
		}
		trees[i] = trees[i].With(files...)
	}
	j.Base, j.Ours, j.Theirs = trees[0], trees[1], trees[2]
	return true
}
