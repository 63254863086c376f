package compare

import (
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

// Version is a skill at one point in history. With no Skill it stands for working without one.
type Version struct {
	// Label is for people: a short commit and its subject, say.
	Label string
	Skill string
	tree  gitstore.Tree
}

// read returns a regular file of the skill, or nil. It never follows a link out of it.
func (v Version) read(file string) []byte {
	if v.Skill == "" || !gitstore.ValidPath(file) {
		return nil
	}
	found := v.tree.File(path.Join(v.Skill, file))
	if !found.Exists() || !found.IsRegular() {
		return nil
	}
	return append([]byte{}, v.tree.Read(found.Path)...)
}

// shown lists the files that the model may read, by their paths in the skill.
// Evals hold the answers, so they are left out, as are the copies of them that a merge makes.
func (v Version) shown() []gitstore.File {
	if v.Skill == "" {
		return nil
	}
	var files []gitstore.File
	for _, file := range change.OwnFiles(v.tree, v.Skill) {
		inside := strings.TrimPrefix(file.Path, v.Skill+"/")
		if file.IsRegular() && !slices.Contains(strings.Split(path.Dir(inside), "/"), evalsDir) {
			files = append(files, file.At(inside))
		}
	}
	return files
}

// supportFiles names the shown files other than SKILL.md.
func (v Version) supportFiles() []string {
	var names []string
	for _, file := range v.shown() {
		if file.Path != skillmd.FileName {
			names = append(names, file.Path)
		}
	}
	return names
}

// sameAs reports whether a model could not tell two versions apart.
func (v Version) sameAs(other Version) bool {
	return slices.EqualFunc(v.shown(), other.shown(), func(a, b gitstore.File) bool {
		return a.Path == b.Path && a.ID == b.ID
	})
}
