package change

import (
	"path"
	"slices"
	"strings"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

// rewriter makes the paths and the names in a text lead to where a merge puts its sources.
type rewriter struct {
	relocation
	into, umbrellaName string
	// byName has the sources under each name that loads them.
	byName map[string]record
}

// newRewriter takes the tree before the merge, and the records of its sources by their paths.
func newRewriter(moving relocation, into string, sources []string, records map[string]record) *rewriter {
	w := &rewriter{relocation: moving, into: into, umbrellaName: Name(moving.tree, into), byName: map[string]record{}}
	w.renamed = map[string]string{}
	for _, source := range sources {
		r := records[source]
		root := into + "/" + r.Folder
		if r.IsFlat {
			root = into
		}
		w.add(Move{source, root}, r.names(w.tree, source, into), into)
		for _, name := range r.aliases() {
			w.byName[name] = r
		}
	}
	return w
}

// aliases are the names that load a source and no other skill.
func (r record) aliases() []string {
	if r.HasNamesake {
		return nil
	}
	return []string{r.Name, r.Path, path.Base(r.Path), path.Dir(r.Path) + ":" + r.Name}
}

// rewrite takes the text of a file of a skill.
func (w *rewriter) rewrite(content, file, skill string) string {
	return w.renameLoads(w.respell(content, file, skill), file, skill)
}

func (w *rewriter) renameLoads(content, file, skill string) string {
	return renameInBody(content, file, func(load mention.Load, isCall bool) mention.Load {
		r, isSource := w.byName[load.Name]
		// A skill that names itself in prose loads nothing.
		if !isSource || !isCall && r.Path == skill {
			return load
		}
		// A fused text needs SKILL.md too, which only a reader inside the umbrella is sure to have.
		isInside := skill == w.into || w.moving(file) >= 0
		if moved, ok := w.renamed[r.Path+"/"+load.File]; ok {
			load.File = strings.TrimPrefix(moved, w.into+"/")
		} else if load.File == "" && (!r.IsFused || isInside && r.File != skillmd.FileName) {
			load.File = r.File
		}
		return mention.Load{Name: w.umbrellaName, File: load.File}
	})
}

// renameInBody leaves frontmatter alone, where a backtick could break the YAML, and every file but Markdown.
func renameInBody(content, file string, rename func(mention.Load, bool) mention.Load) string {
	if path.Ext(file) != ".md" {
		return content
	}
	front, body := skillmd.Cut([]byte(content))
	return front + mention.RenameLoads(body, rename)
}

// renameBack is the reverse of [rewriter.renameLoads] for one source. It takes the source's files by their merged
// paths.
func renameBack(umbrellaName string, r record, originals map[string]string) func(mention.Load, bool) mention.Load {
	return func(load mention.Load, _ bool) mention.Load {
		original, isItsFile := originals[load.File]
		switch {
		case load.Name != umbrellaName || !isItsFile:
			return load
		case original == skillmd.FileName:
			return mention.Load{Name: r.Name}
		}
		return mention.Load{Name: r.Name, File: original}
	}
}

// editLoads passes through edit each live file that loads one of the names, if its skill may be changed.
// In any other skill the old name stays, and the way back leads from it to the umbrella.
func (b *Builder) editLoads(
	tree gitstore.Tree, names []string, umbrella string, edit func(content, file, skill string) string,
) []gitstore.File {
	var edits []gitstore.File
	for _, file := range b.index.candidates(tree, names, nil) {
		skill := Owner(tree, file.Path)
		content, isText := readText(tree, file)
		if !isText || !file.IsRegular() || skill == "" || skill != umbrella && b.mayEdit(skill) != nil {
			continue
		}
		if edited := edit(content, file.Path, skill); edited != content {
			file.ID = tree.Store().PutBlob([]byte(edited))
			edits = append(edits, file)
		}
	}
	return edits
}

// namesOf lists the names that a merge may exchange where they load a skill.
func namesOf(before gitstore.Tree, h Header) []string {
	names := []string{Name(before, h.Into)}
	for _, copied := range h.Copies {
		names = append(names, record{Name: Name(before, copied.From), Path: copied.From}.aliases()...)
	}
	return names
}

// withoutLoads makes the loads of these names all alike.
func withoutLoads(content string, names []string) string {
	return mention.RenameLoads(content, func(load mention.Load, _ bool) mention.Load {
		if slices.Contains(names, load.Name) {
			return anySkill
		}
		return load
	})
}
