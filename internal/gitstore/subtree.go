package gitstore

import "slices"

// WithDir returns a tree in which a folder at the top is dir, which comes from the same store.
func (t Tree) WithDir(name string, dir Tree) Tree {
	entries := setEntry(slices.Clone(t.entries()), entry{name, directory, dir.id})
	if len(entries) == 0 {
		return t.store.Tree(ID{})
	}
	return t.store.Tree(t.store.putTree(entries, t))
}
