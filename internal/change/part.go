package change

import (
	"cmp"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
)

// A part is the least that can be taken or left of the difference between two trees:
// a live or archived skill with its marks, or a file that belongs to no skill. It goes by its path.

// PartsOf names the parts that a delta belongs to. There are two if its file changes hands between nested skills.
// A new mark on a skill that is there already belongs to none: protection never waits.
func PartsOf(before, after gitstore.Tree, delta gitstore.Delta) []string {
	file := delta.New.Path
	if skill, _, isMark := layout.ParseMark(file); isMark {
		if !delta.Old.Exists() && HasSkill(before, skill) {
			return nil
		}
		return []string{skill}
	}
	was, is := Owner(before, file), Owner(after, file)
	return slices.Compact([]string{cmp.Or(was, is, file), cmp.Or(is, was, file)})
}

// Take returns before, with after's version of some parts.
func Take(before, after gitstore.Tree, parts []string) gitstore.Tree {
	var files []gitstore.File
	for _, delta := range before.Diff(after) {
		if slices.ContainsFunc(PartsOf(before, after, delta), isAmong(parts)) {
			files = append(files, delta.New)
		}
	}
	return before.With(files...)
}

// Leave returns after, with before's version of some parts.
func Leave(before, after gitstore.Tree, parts []string) gitstore.Tree {
	var files []gitstore.File
	for _, delta := range before.Diff(Take(before, after, parts)) {
		files = append(files, delta.Old)
	}
	return after.With(files...)
}

func isAmong(parts []string) func(string) bool {
	return func(part string) bool { return slices.Contains(parts, part) }
}
