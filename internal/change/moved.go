package change

import (
	"path"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
)

// movedTo returns where a skill of the tree then is in the tree now, or "" if it has not moved or is gone.
// Hermes and people move skills too, and no header records that.
func movedTo(then, now gitstore.Tree, skill string) string {
	if skill == "" || HasSkill(now, skill) {
		return ""
	}
	for _, move := range InferMoves(then, now) {
		if move.From == skill {
			return move.To
		}
	}
	return ""
}

// liveAt is [movedTo] for a skill that is live now.
func liveAt(then, now gitstore.Tree, skill string) string {
	if to := movedTo(then, now, skill); !layout.IsArchived(to) {
		return to
	}
	return ""
}

// withMoves returns a Follow that also finds the skills which were moved between two trees.
func (follow Follow) withMoves(then, now gitstore.Tree) Follow {
	return func(skill string) string {
		recorded := follow(skill)
		if exists(now, recorded) && recorded != skill {
			return recorded
		}
		to := movedTo(then, now, skill)
		if to == "" {
			return recorded
		}
		// It may have been merged away under its new path.
		if last := follow(layout.Unarchived(to)); layout.IsArchived(to) && exists(now, last) && !HasSkill(now, last) {
			return last
		}
		return to
	}
}

// checkNames refuses to bring a skill back beside a namesake that it did not have in the tree then.
// Hermes loads neither of two skills with one name.
func checkNames(then, before, after gitstore.Tree) error {
	newer := arrivals(then, after)
	for _, skill := range arrivals(before, after) {
		for _, other := range newer {
			if HasSkill(before, other) &&
				(path.Base(other) == path.Base(skill) || Name(after, other) == Name(after, skill)) {
				return hint.Errorf("archive or rename that one first",
					"%s cannot come back: %s has its name now, and an agent could load neither", skill, other)
			}
		}
	}
	return nil
}

// arrivals lists the live skills that the second tree has and the first has not.
func arrivals(before, after gitstore.Tree) []string {
	return slices.DeleteFunc(Touched(before, after), func(skill string) bool {
		return layout.IsArchived(skill) || HasSkill(before, skill) || !HasSkill(after, skill)
	})
}
