package change

import (
	"path"
	"slices"
	"strings"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// referenceIndex narrows down which files can point at a skill, so that a hundred merges read the library once.
// It only grows: an entry that is out of date costs a second look and nothing more.
type referenceIndex struct {
	indexed gitstore.ID
	seen    map[gitstore.File]bool
	byWord  map[string][]string
	byName  map[string][]string
	odd     mention.OddNames
}

// oddNames returns the names in the library that a path cannot hold unless it is quoted or escaped.
func (x *referenceIndex) oddNames(tree gitstore.Tree) mention.OddNames {
	x.update(tree)
	return x.odd
}

// pointingAt is candidates for the names of folders. An odd name is no single word, so any file may hold it.
func (x *referenceIndex) pointingAt(tree gitstore.Tree, folders []string, moves []Move) []gitstore.File {
	if slices.ContainsFunc(folders, mention.IsOdd) {
		return slices.Collect(tree.Files("", layout.IsArchived))
	}
	return x.candidates(tree, folders, moves)
}

// candidates returns the live files that mention one of the words, or that belong to a skill nested in a moving
// folder, which can reach its parent's files without naming it.
func (x *referenceIndex) candidates(tree gitstore.Tree, words []string, moves []Move) []gitstore.File {
	x.update(tree)
	var paths []string
	for _, word := range words {
		paths = append(paths, x.byWord[word]...)
	}
	for _, move := range moves {
		for file := range tree.Files(move.From, nil) {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	var files []gitstore.File
	for _, file := range slices.Compact(paths) {
		if found := tree.File(file); found.Exists() {
			files = append(files, found)
		}
	}
	return files
}

// isLive reports whether a live skill goes by this name or folder name.
func (x *referenceIndex) isLive(tree gitstore.Tree, name string) bool {
	return slices.ContainsFunc(x.byName[name], func(skill string) bool { return Owner(tree, skill) == skill })
}

func (x *referenceIndex) update(tree gitstore.Tree) {
	if x.seen == nil {
		x.seen, x.byWord, x.byName = map[gitstore.File]bool{}, map[string][]string{}, map[string][]string{}
	}
	for _, delta := range tree.Store().Tree(x.indexed).Diff(tree) {
		if file := delta.New; file.Exists() && !x.seen[file] && !layout.IsArchived(file.Path) {
			x.seen[file] = true
			x.odd.AddPath(file.Path)
			x.add(tree, file)
		}
	}
	x.indexed = tree.ID()
}

func (x *referenceIndex) add(tree gitstore.Tree, file gitstore.File) {
	content, ok := readText(tree, file)
	if !ok {
		return
	}
	note := func(word string) {
		if files := x.byWord[word]; len(files) == 0 || files[len(files)-1] != file.Path {
			// The clone keeps the index from holding the whole text in memory.
			x.byWord[strings.Clone(word)] = append(files, file.Path)
		}
	}
	for word := range mention.Words(content) {
		note(word)
	}
	if path.Ext(file.Path) == ".md" {
		mention.RenameLoads(content, func(load mention.Load, _ bool) mention.Load {
			note(load.Name)
			return load
		})
	}
	if skill := path.Dir(file.Path); path.Base(file.Path) == skillmd.FileName {
		for _, name := range []string{path.Base(skill), strings.Clone(skillmd.RecordName([]byte(content)))} {
			x.byName[name] = append(x.byName[name], skill)
		}
		if strings.Contains(content, "related_skills") {
			for _, related := range skillmd.Parse([]byte(content)).Related {
				note(related)
			}
		}
	}
}
