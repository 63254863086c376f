package change

import (
	"path"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// HasSkill reports whether a tree has a SKILL.md in dir.
func HasSkill(tree gitstore.Tree, dir string) bool {
	return dir != "" && dir != "." && dir != layout.ArchiveDir && tree.File(dir+"/"+skillmd.FileName).Exists()
}

// Owner returns the live or archived skill that a file or folder belongs to, or "".
func Owner(tree gitstore.Tree, file string) string {
	owner, dir := "", ""
	for name := range strings.SplitSeq(file, "/") {
		if isArchive := dir == "" && name == layout.ArchiveDir; !isArchive &&
			layout.Hidden(name, dir != "" && dir == owner) {
			break
		}
		dir = path.Join(dir, name)
		if HasSkill(tree, dir) {
			owner = dir
		}
	}
	return owner
}

// Skills lists a tree's live skills.
func Skills(tree gitstore.Tree) []string {
	return slices.DeleteFunc(appendSkills(nil, tree, ""), layout.InHostFolder)
}

func appendSkills(skills []string, tree gitstore.Tree, dir string) []string {
	isSkill := HasSkill(tree, dir)
	if isSkill {
		skills = append(skills, dir)
	}
	_, children := tree.Dir(dir).Children()
	for _, name := range children {
		if !layout.Hidden(name, isSkill) {
			skills = appendSkills(skills, tree, path.Join(dir, name))
		}
	}
	return skills
}

// Nested lists the skills inside a skill's folder.
func Nested(tree gitstore.Tree, skill string) []string {
	return slices.DeleteFunc(appendSkills(nil, tree, skill), func(found string) bool { return found == skill })
}

// OwnFiles lists the files in a folder, less those of the skills nested in it.
func OwnFiles(tree gitstore.Tree, skill string) []gitstore.File {
	nested := Nested(tree, skill)
	return slices.Collect(tree.Files(skill, func(dir string) bool { return slices.Contains(nested, dir) }))
}

// Fingerprint identifies the content of a skill's own files, wherever the skill is. It is zero if there are none.
func Fingerprint(tree gitstore.Tree, skill string) gitstore.ID {
	if len(Nested(tree, skill)) == 0 {
		return tree.Dir(skill).ID()
	}
	files := OwnFiles(tree, skill)
	for i, file := range files {
		files[i] = file.At(strings.TrimPrefix(file.Path, skill+"/"))
	}
	return tree.Store().Tree(gitstore.ID{}).With(files...).ID()
}

// Doc parses a skill's SKILL.md.
func Doc(tree gitstore.Tree, skill string) skillmd.Doc {
	return skillmd.Parse(tree.Read(skill + "/" + skillmd.FileName))
}

// Name returns what Hermes calls a skill.
func Name(tree gitstore.Tree, skill string) string {
	if name := skillmd.RecordName(tree.Read(skill + "/" + skillmd.FileName)); name != "" {
		return name
	}
	return path.Base(layout.Unarchived(skill))
}

// Touched lists the skills, live or archived, whose own files differ between two trees.
func Touched(before, after gitstore.Tree) []string {
	var skills []string
	for _, delta := range before.Diff(after) {
		if delta.Old.Exists() {
			skills = append(skills, Owner(before, delta.Old.Path))
		}
		if delta.New.Exists() {
			skills = append(skills, Owner(after, delta.New.Path))
		}
	}
	slices.Sort(skills)
	return slices.DeleteFunc(slices.Compact(skills), func(skill string) bool { return skill == "" })
}

// exists is false after a failed read, when no change can land any more, so that a search for a free name ends.
func exists(tree gitstore.Tree, file string) bool {
	return (tree.File(file).Exists() || !tree.Dir(file).ID().IsZero()) && tree.Store().Err() == nil
}

// removals returns the edits that delete files.
func removals(files []gitstore.File) []gitstore.File {
	edits := make([]gitstore.File, len(files))
	for i, file := range files {
		edits[i] = gitstore.File{Path: file.Path}
	}
	return edits
}

// rebased returns files, which are in move.From, at their places in move.To.
func rebased(files []gitstore.File, move Move) []gitstore.File {
	moved := make([]gitstore.File, len(files))
	for i, file := range files {
		moved[i] = file.At(layout.Rebase(file.Path, move.From, move.To))
	}
	return moved
}

// moveSkill moves a skill's own files.
func moveSkill(tree gitstore.Tree, move Move) gitstore.Tree {
	files := OwnFiles(tree, move.From)
	return tree.With(append(removals(files), rebased(files, move)...)...)
}

// obstacle returns a file or folder that placing files would replace with something else, or "".
func obstacle(tree gitstore.Tree, files []gitstore.File) string {
	for _, file := range files {
		if exists(tree, file.Path) && !tree.File(file.Path).Same(file) {
			return file.Path
		}
		for dir := path.Dir(file.Path); dir != "."; dir = path.Dir(dir) {
			if tree.File(dir).Exists() {
				return dir
			}
		}
	}
	return ""
}

// InferMoves pairs the skills that left one tree with those that came to the next, by their names and never
// by likeness: two skills that hold the same files are not each other.
func InferMoves(before, after gitstore.Tree) []Move {
	var left, came []string
	for _, skill := range slices.DeleteFunc(Touched(before, after), layout.InHostFolder) {
		if was, is := HasSkill(before, skill), HasSkill(after, skill); was && !is {
			left = append(left, skill)
		} else if is && !was {
			came = append(came, skill)
		}
	}
	var moves []Move
	for _, key := range []func(gitstore.Tree, string) string{
		func(_ gitstore.Tree, skill string) string { return layout.Unarchived(skill) },
		func(_ gitstore.Tree, skill string) string { return path.Base(layout.Unarchived(skill)) },
		Name,
	} {
		if len(left) == 0 || len(came) == 0 {
			break
		}
		lefts, cames := groupBy(before, left, key), groupBy(after, came, key)
		for name, from := range lefts {
			if to := cames[name]; len(from) == 1 && len(to) == 1 {
				moves = append(moves, Move{from[0], to[0]})
				left = slices.DeleteFunc(left, func(skill string) bool { return skill == from[0] })
				came = slices.DeleteFunc(came, func(skill string) bool { return skill == to[0] })
			}
		}
	}
	slices.SortFunc(moves, func(a, b Move) int { return strings.Compare(a.From, b.From) })
	return moves
}

func groupBy(tree gitstore.Tree, skills []string, key func(gitstore.Tree, string) string) map[string][]string {
	groups := map[string][]string{}
	for _, skill := range skills {
		name := key(tree, skill)
		groups[name] = append(groups[name], skill)
	}
	return groups
}
