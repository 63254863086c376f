package gitstore

import (
	"slices"
	"strings"
)

// NewFile stores data and returns it as a regular file at path.
func (s *Store) NewFile(path string, data []byte) File {
	return File{path, Regular, s.PutBlob(data)}
}

// NewTree returns a tree of these files.
func (s *Store) NewTree(files ...File) Tree { return s.Tree(ID{}).With(files...) }

// With returns a tree in which each file is set, or removed if it does not exist. For one path, the last wins.
// A file and a folder cannot share a name: the one that is set replaces the other.
func (t Tree) With(files ...File) Tree {
	if len(files) == 0 {
		return t
	}
	entries, isRead := t.tryEntries()
	if !isRead {
		return t.store.Tree(unknown)
	}
	entries = slices.Clone(entries)
	below := map[string][]File{}
	for _, file := range files {
		if name, rest, nested := strings.Cut(file.Path, "/"); nested {
			below[name] = append(below[name], file.At(rest))
		}
	}
	for name, inner := range below {
		entries = setEntry(entries, entry{name, directory, t.Dir(name).With(inner...).id})
	}
	for _, file := range files {
		if !strings.Contains(file.Path, "/") {
			entries = setEntry(entries, entry{file.Path, file.Mode, file.ID})
		}
	}
	if len(entries) == 0 {
		return t.store.Tree(ID{})
	}
	return t.store.Tree(t.store.putTree(entries, t))
}

// WithDir returns a tree in which a folder at the top is dir, which comes from the same store.
func (t Tree) WithDir(name string, dir Tree) Tree {
	entries := setEntry(slices.Clone(t.entries()), entry{name, directory, dir.id})
	if len(entries) == 0 {
		return t.store.Tree(ID{})
	}
	return t.store.Tree(t.store.putTree(entries, t))
}

// Without returns a tree less the files for which drop is true. It does not look in the folders for which skip is.
func (t Tree) Without(drop, skip func(path string) bool) Tree {
	var removals []File
	for file := range t.Files("", skip) {
		if drop(file.Path) {
			removals = append(removals, File{Path: file.Path})
		}
	}
	return t.With(removals...)
}

func setEntry(entries []entry, e entry) []entry {
	remove := func(unwanted entry) {
		if i, found := slices.BinarySearchFunc(entries, unwanted, compareEntries); found {
			entries = slices.Delete(entries, i, i+1)
		}
	}
	if e.id.IsZero() {
		remove(e)
		return entries
	}
	remove(entry{name: e.name, mode: Regular})
	remove(entry{name: e.name, mode: directory})
	i, _ := slices.BinarySearchFunc(entries, e, compareEntries)
	return slices.Insert(entries, i, e)
}

// Delta is one path at which two trees differ. Both files have that path.
type Delta struct{ Old, New File }

// Diff lists the paths at which after differs from t, in path order. It detects no renames.
func (t Tree) Diff(after Tree) []Delta {
	return diffTrees(nil, "", t, after)
}

func diffTrees(deltas []Delta, dir string, before, after Tree) []Delta {
	if before.id == after.id {
		return deltas
	}
	olds, isOldRead := before.tryEntries()
	news, isNewRead := after.tryEntries()
	if !isOldRead || !isNewRead {
		// Nothing is known to have been added or removed.
		return deltas
	}
	for len(olds)+len(news) > 0 {
		var was, is entry
		switch {
		case len(olds) > 0 && len(news) > 0 && olds[0] == news[0]:
			olds, news = olds[1:], news[1:]
			continue
		case len(news) == 0 || len(olds) > 0 && compareEntries(olds[0], news[0]) < 0:
			was, olds = olds[0], olds[1:]
			is.name = was.name
		case len(olds) == 0 || compareEntries(olds[0], news[0]) > 0:
			is, news = news[0], news[1:]
		default:
			was, is, olds, news = olds[0], news[0], olds[1:], news[1:]
		}
		name := join(dir, is.name)
		if was.mode == directory || is.mode == directory {
			deltas = diffTrees(deltas, name, before.store.Tree(was.id), after.store.Tree(is.id))
		} else {
			deltas = append(deltas, Delta{File{name, was.mode, was.id}, File{name, is.mode, is.id}})
		}
	}
	return deltas
}

// ValidPath reports whether a tree may hold path: relative, never leading up, and never into a git directory.
func ValidPath(path string) bool {
	for name := range strings.SplitSeq(strings.ReplaceAll(path, `\`, "/"), "/") {
		// Windows drops trailing dots and spaces, and knows .git as git~1.
		bare := strings.ToLower(strings.TrimRight(name, ". "))
		if bare == "" || bare == ".git" || bare == "git~1" || strings.ContainsRune(name, 0) {
			return false
		}
	}
	return true
}
