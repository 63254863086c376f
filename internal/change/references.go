package change

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// relocation says where some folders of a tree are going, and respells the paths that this would break.
type relocation struct {
	tree    gitstore.Tree
	library string
	names   mention.OddNames
	moves   []Move
	// renamed maps each moving file to its new path.
	renamed map[string]string
	// homes holds, for each move, the skill that its files belong to afterwards.
	homes []string
}

func (r *relocation) add(move Move, names map[string]string, home string) {
	r.moves, r.homes = append(r.moves, move), append(r.homes, home)
	maps.Copy(r.renamed, names)
}

// moving returns the index of the move that takes a path along, or -1. A nested skill stays behind.
func (r *relocation) moving(file string) int {
	found := -1
	for i, move := range r.moves {
		if layout.Within(file, move.From) && (found < 0 || len(move.From) > len(r.moves[found].From)) {
			found = i
		}
	}
	if found >= 0 && len(Owner(r.tree, file)) > len(r.moves[found].From) {
		return -1
	}
	return found
}

func (r *relocation) destination(file string) string {
	if renamed, ok := r.renamed[file]; ok {
		return renamed
	}
	if i := r.moving(file); i >= 0 {
		return layout.Rebase(file, r.moves[i].From, r.moves[i].To)
	}
	return file
}

// survives reports whether a folder still holds skills after the moves. To other skills it is their category.
func (r *relocation) survives(dir string) bool {
	return r.moving(dir) >= 0 && slices.ContainsFunc(Nested(r.tree, dir), func(skill string) bool {
		return Owner(r.tree, skill) == skill && r.moving(skill) < 0
	})
}

// carry returns a file of a skill at its destination, with its paths respelled.
func (r *relocation) carry(file gitstore.File, skill string) gitstore.File {
	return r.carryWith(file, func(content string) string { return r.respell(content, file.Path, skill) })
}

func (r *relocation) carryWith(file gitstore.File, rewrite func(content string) string) gitstore.File {
	carried := file.At(r.destination(file.Path))
	if content, ok := readText(r.tree, file); ok {
		if respelled := rewrite(content); respelled != content {
			carried.ID = r.tree.Store().PutBlob([]byte(respelled))
		}
	}
	return carried
}

// readText passes over a manifest, whose paths say where things were.
func readText(tree gitstore.Tree, file gitstore.File) (string, bool) {
	data := tree.Read(file.Path)
	return string(data), len(data) > 0 && !text.IsBinary(data) && path.Base(file.Path) != ManifestFile
}

func placeIn(tree gitstore.Tree, library, file, skill string) mention.Place {
	inTree := func(p string) bool { return exists(tree, p) }
	return mention.Place{Library: library, File: file, Skill: skill, Exists: inTree}
}

func (r *relocation) respell(content, file, skill string) string {
	place := placeIn(r.tree, r.library, file, skill)
	place.Names = r.names
	var out strings.Builder
	done := 0
	for _, m := range mention.Find(content, place) {
		base, target := m.Base, r.destination(m.Target)
		if r.moving(file) != r.moving(m.Target) && r.survives(m.Target) {
			target = m.Target
		}
		if i := r.moving(file); i >= 0 && m.Form == mention.Variable {
			base = r.homes[i]
		} else if i >= 0 && m.Form == mention.Relative {
			base = r.destination(base)
			// A source's text leaves the folder that its other files keep.
			if !layout.Within(r.destination(file), base) {
				base = r.homes[i]
			}
		}
		if spelled := m.Spell(base, target); spelled != m.Spell(m.Base, m.Target) {
			// A path that lost its last separator would no longer read as a path.
			isLink := strings.HasSuffix(content[:m.Start], "](")
			if m.Form == mention.Relative && !strings.ContainsAny(spelled, `/\`) && !isLink {
				spelled = "./" + spelled
			}
			out.WriteString(content[done:m.Start] + spelled)
			done = m.End
		}
	}
	return out.String() + content[done:]
}

// redirectOthers respells the paths into the moving folders, in every live skill that may be changed.
// If strict, a skill that may not be changed and has such a path is an error.
func (b *Builder) redirectOthers(r relocation, umbrella string, strict bool) ([]gitstore.File, error) {
	r.names = b.index.oddNames(r.tree)
	var words []string
	for _, move := range r.moves {
		words = append(words, path.Base(move.From))
	}
	var edits []gitstore.File
	for _, file := range b.index.pointingAt(r.tree, words, r.moves) {
		owner := Owner(r.tree, file.Path)
		if owner == "" || r.moving(file.Path) >= 0 {
			continue
		}
		redirected := r.carry(file, owner)
		if redirected.Same(file) {
			continue
		}
		if err := b.mayEdit(owner); err == nil || owner == umbrella {
			edits = append(edits, redirected)
		} else if strict {
			return nil, pointsInto(r, file.Path, owner, string(r.tree.Read(file.Path)), err)
		}
	}
	if b.Untracked != nil && strict {
		for skill, data := range b.Untracked() {
			if file, content := skill+"/"+skillmd.FileName, string(data); r.respell(content, file, skill) != content {
				return nil, pointsInto(r, file, skill, content, fmt.Errorf("%s is external", skill))
			}
		}
	}
	return edits, nil
}

func (b *Builder) mayEdit(skill string) error {
	if b.MayEdit == nil {
		return nil
	}
	return b.MayEdit(skill)
}

func pointsInto(r relocation, file, owner, content string, protection error) error {
	var needed []string
	for i, move := range r.moves {
		one := r
		one.moves, one.homes, one.renamed = r.moves[i:i+1], r.homes[i:i+1], nil
		if one.respell(content, file, owner) != content {
			needed = append(needed, move.From)
		}
	}
	sources := strings.Join(needed, ", ")
	return hint.Errorf("merge the others without "+sources,
		"%s must stay: %s points into it, and %s", sources, file, protection.Error())
}

// renameRelated makes related_skills name the umbrella, unless a name still means another live skill.
func (b *Builder) renameRelated(before, after gitstore.Tree, sources []string, into string) []gitstore.File {
	gone := map[string]bool{}
	for _, source := range sources {
		gone[source], gone[path.Base(source)], gone[Name(before, source)] = true, true, true
	}
	umbrella := Name(after, into)
	var edits []gitstore.File
	for _, file := range b.index.candidates(after, slices.Collect(maps.Keys(gone)), nil) {
		skill := path.Dir(file.Path)
		isSkillFile := path.Base(file.Path) == skillmd.FileName && file.IsRegular()
		if !isSkillFile || Owner(after, skill) != skill || skill != into && b.mayEdit(skill) != nil {
			continue
		}
		content, ok := readText(after, file)
		renamed := skillmd.RenameRelated([]byte(content), func(entry string) string {
			switch {
			case slices.ContainsFunc(sources, func(source string) bool {
				return layout.Within(entry, into+"/references/"+path.Base(source))
			}):
			case !gone[entry] || b.index.isLive(after, entry):
				return entry
			}
			if skill == into {
				return ""
			}
			return umbrella
		})
		if ok && string(renamed) != content {
			file.ID = after.Store().PutBlob(renamed)
			edits = append(edits, file)
		}
	}
	return edits
}
