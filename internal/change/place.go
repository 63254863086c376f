package change

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Hermes lists references/*.md, scripts/*, and all of templates/ and assets/. So a source's files keep their paths,
// among the umbrella's own, and its scripts find their neighbours as before. Where that could change what a script
// does, the source keeps its shape in a folder of its own.

// namer hands out the names under references/ and assets/ that are free, as a file and as a folder.
type namer map[string]bool

func newNamer(tree gitstore.Tree, skills ...string) namer {
	n := namer{"skill": true}
	for _, skill := range skills {
		for _, dir := range []string{"references", "assets"} {
			files, folders := tree.Dir(skill + "/" + dir).Children()
			for _, name := range append(files, folders...) {
				n[strings.TrimSuffix(strings.ToLower(name), ".md")] = true
			}
		}
		for _, r := range manifestOf(tree, skill).Sources {
			n[strings.ToLower(path.Base(r.Folder))] = true
		}
	}
	return n
}

// take returns a plain name, since the paths that are respelled to lead there must work without quotes.
func (n namer) take(wanted string) string {
	plain := mention.PlainName(strings.ToValidUTF8(wanted, "-"))
	name := plain
	for i := 2; n[strings.ToLower(name)]; i++ {
		name = fmt.Sprintf("%s-%d", plain, i)
	}
	n[strings.ToLower(name)] = true
	return name
}

func referenceFile(name string) string { return "references/" + name + ".md" }

// placer finds the places of one merge's files.
type placer struct {
	*Builder
	tree  gitstore.Tree
	into  string
	names namer
	// files are those that the umbrella has so far, by their paths from it in lower case. A reserved one has no ID.
	files map[string]gitstore.File
	// folders each belong to one source.
	folders []string
}

func (b *Builder) newPlacer(tree gitstore.Tree, into string, sources, reserved []string) *placer {
	p := &placer{Builder: b, tree: tree, into: into, files: map[string]gitstore.File{}}
	p.names = newNamer(tree, append([]string{into}, sources...)...)
	for _, file := range OwnFiles(tree, into) {
		p.add(file.At(strings.TrimPrefix(file.Path, into+"/")))
		if path.Base(file.Path) == MergedFile {
			p.folders = append(p.folders, strings.TrimPrefix(path.Dir(file.Path), into+"/"))
		}
	}
	for _, r := range manifestOf(tree, into).Sources {
		p.folders = append(p.folders, r.Folder)
	}
	for _, file := range append([]string{skillmd.FileName, skillmd.CodexFile, ManifestFile, evalsFile}, reserved...) {
		p.add(gitstore.File{Path: file})
	}
	return p
}

func (p *placer) add(file gitstore.File) { p.files[strings.ToLower(file.Path)] = file }

func (p *placer) isTaken(file string) bool {
	_, isTaken := p.files[strings.ToLower(file)]
	return isTaken
}

func (p *placer) collides(from, to string) bool {
	return p.Collides != nil && p.Collides(Move{from, p.into + "/" + to})
}

// takeName also avoids the files that git does not track.
func (p *placer) takeName(skill string) string {
	for {
		name := p.names.take(path.Base(skill))
		if !p.collides(skill, "references/"+name) && !p.collides(skill, "assets/"+name) &&
			!p.collides(skill+"/"+skillmd.FileName, referenceFile(name)) {
			return name
		}
	}
}

// place decides where a source goes. One that must stay apart shares no file with another.
func (p *placer) place(source string, isFused, staysApart bool) record {
	name := p.takeName(source)
	r := record{
		Name: Name(p.tree, source), Path: source, Folder: "references/" + name, File: referenceFile(name),
		IsFused: isFused,
	}
	if !isFused {
		p.add(gitstore.File{Path: r.File})
	}
	switch {
	case isUmbrella(p.tree, source) || !p.tree.File(source+"/"+skillmd.FileName).IsRegular():
		r.File = namesInFolder(p.tree, Move{source, r.Folder})[source+"/"+skillmd.FileName]
	case p.HasUntracked != nil && p.HasUntracked(source):
		// Under assets/, Hermes would list every key file and all of node_modules.
	default:
		if !staysApart {
			r.Files, r.IsFlat = p.mingle(source, name)
		}
		if !r.IsFlat {
			r.Folder = "assets/" + name
		}
	}
	p.folders = append(p.folders, r.Folder)
	return r
}

func isUmbrella(tree gitstore.Tree, skill string) bool {
	return tree.File(skill+"/"+ManifestFile).Exists() || len(Sources(tree, skill)) > 0
}

// mingle puts a source's files among the umbrella's, if all of them can go there. An identical file is stored once.
func (p *placer) mingle(source, name string) (places map[string]string, ok bool) {
	places, added := map[string]string{}, map[string]gitstore.File{}
	files := OwnFiles(p.tree, source)
	for _, file := range files {
		inner := strings.TrimPrefix(file.Path, source+"/")
		if p.expectsFiles(file, source) {
			return nil, false
		}
		if inner == skillmd.FileName {
			continue
		}
		if !file.IsRegular() || !utf8.ValidString(inner) || needsOwnFolder(path.Base(inner)) {
			return nil, false
		}
		target := inner
		if !p.fits(file, target) {
			target = path.Join(path.Dir(inner), name+"-"+path.Base(inner))
			if !p.fits(file, target) || exists(p.tree, source+"/"+target) || !p.mayRename(file, source, files) {
				return nil, false
			}
		}
		places[inner], added[strings.ToLower(target)] = target, file.At(target)
	}
	if p.shadows(added, p.files) || p.shadows(p.files, added) {
		return nil, false
	}
	maps.Copy(p.files, added)
	return places, true
}

// expectsFiles reports whether a file has a path to something in its skill that is not there yet, such as a token
// that a script will save. Two sources must not come to share that.
func (p *placer) expectsFiles(file gitstore.File, source string) bool {
	content, _ := readText(p.tree, file)
	place := placeIn(p.tree, p.Library, file.Path, source)
	place.Names = p.index.oddNames(p.tree)
	return slices.ContainsFunc(mention.Find(content, place), func(m mention.Mention) bool {
		return Owner(p.tree, m.Target) == source && !exists(p.tree, m.Target)
	})
}

// needsOwnFolder reports whether a file of this name acts on the others around it.
func needsOwnFolder(name string) bool {
	return strings.HasPrefix(name, ".") || slices.Contains([]string{
		skillmd.FileName, MergedFile,
		"package.json", "tsconfig.json", "go.mod", "pyproject.toml", "__init__.py", "conftest.py",
	}, name)
}

func (p *placer) fits(file gitstore.File, target string) bool {
	lower := strings.ToLower(target)
	if slices.ContainsFunc(p.folders, func(folder string) bool {
		return layout.Within(lower,
			strings.ToLower(folder))
	}) {
		return false
	}
	if there, isTaken := p.files[lower]; isTaken {
		return there.Path == target && there.Same(file)
	}
	for taken := range p.files {
		if layout.Within(taken, lower) || layout.Within(lower, taken) {
			return false
		}
	}
	full := p.into + "/" + target
	return len(Owner(p.tree, full)) <= len(p.into) && !exists(p.tree, full) && !p.collides(file.Path, target)
}

func isScript(file gitstore.File) bool {
	return file.Mode == gitstore.Executable ||
		slices.Contains(strings.Fields(".py .sh .bash .js .mjs .cjs .ts .rb .pl .ps1 .go"), path.Ext(file.Path))
}

// mayRename reports whether every use of a file is a path that will be respelled. A script can work a name out.
func (p *placer) mayRename(file gitstore.File, source string, files []gitstore.File) bool {
	inner := strings.TrimPrefix(file.Path, source+"/")
	isForReaders := path.Ext(inner) == ".md" && !layout.Within(inner, "templates") ||
		strings.HasPrefix(inner, "LICENSE") ||
		inner == skillmd.CodexFile || inner == evalsFile
	if !isForReaders && slices.ContainsFunc(files, isScript) {
		return false
	}
	for _, other := range files {
		content, _ := readText(p.tree, other)
		uses := strings.Count(content, path.Base(inner))
		if uses == 0 {
			continue
		}
		for _, m := range mention.Find(content, placeIn(p.tree, p.Library, other.Path, source)) {
			if m.Target == file.Path {
				uses--
			}
		}
		if uses > 0 {
			return false
		}
	}
	return true
}

var pythonImport = text.Pattern(`(?m)^\s*(?:from\s+(\w+)|import\s+([\w, .]+))`)

// shadows reports whether a Python script would import one of the other files in place of the module that it means.
func (p *placer) shadows(scripts, others map[string]gitstore.File) bool {
	for name, script := range scripts {
		if path.Ext(name) != ".py" {
			continue
		}
		for _, found := range pythonImport().FindAllStringSubmatch(string(p.tree.Store().Blob(script.ID)), -1) {
			for module := range strings.FieldsFuncSeq(found[1]+found[2],
				func(r rune) bool { return strings.ContainsRune(", .", r) }) {
				file := path.Join(path.Dir(name), strings.ToLower(module)+".py")
				if others[file].Exists() && !scripts[file].Exists() {
					return true
				}
			}
		}
	}
	return false
}

// namesInFolder maps each own file of a source to its path in a copy that keeps its shape.
func namesInFolder(tree gitstore.Tree, copied Move) map[string]string {
	names := map[string]string{}
	for _, file := range OwnFiles(tree, copied.From) {
		name := file.Path
		if path.Base(name) == skillmd.FileName {
			name = path.Join(path.Dir(file.Path), MergedFile)
			for n := 2; exists(tree, name); n++ {
				name = path.Join(path.Dir(file.Path), fmt.Sprintf("SKILL.merged-%d.md", n))
			}
		}
		names[file.Path] = layout.Rebase(name, copied.From, copied.To)
	}
	return names
}
