package gitstore

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// Mode is a git file mode.
type Mode uint32

// The modes that git stores.
const (
	Regular    Mode = 0o100644
	Executable Mode = 0o100755
	Symlink    Mode = 0o120000
	Gitlink    Mode = 0o160000
	directory  Mode = 0o040000
)

// File is a leaf of a tree. With a zero ID it stands for no file at that path.
type File struct {
	Path string `json:"path"`
	Mode Mode   `json:"mode,omitempty"`
	ID   ID     `json:"id,omitzero"`
}

// Exists reports whether there is a file at the path.
func (f File) Exists() bool { return !f.ID.IsZero() }

// IsRegular reports whether the file holds content, rather than a link.
func (f File) IsRegular() bool { return f.Exists() && f.Mode != Symlink && f.Mode != Gitlink }

// Same reports whether two files have the same bytes and mode, wherever they are.
func (f File) Same(other File) bool { return f.ID == other.ID && f.Mode == other.Mode }

// At returns the same file at another path.
func (f File) At(path string) File { return File{path, f.Mode, f.ID} }

// Tree is an immutable folder of files. Paths have slashes, and "" is the top.
type Tree struct {
	store *Store
	id    ID
}

// Tree returns the tree with this ID; the zero ID gives an empty one.
func (s *Store) Tree(id ID) Tree { return Tree{s, id} }

// ID is zero for an empty tree.
func (t Tree) ID() ID { return t.id }

// Store returns the store that holds the tree.
func (t Tree) Store() *Store { return t.store }

// Dir returns the folder at dir, which is empty if there is none.
func (t Tree) Dir(dir string) Tree {
	for name := range strings.SplitSeq(dir, "/") {
		if name != "" && name != "." {
			t.id = t.child(entry{name: name, mode: directory}).id
		}
	}
	return t
}

// HasDir reports whether there is a folder at dir.
func (t Tree) HasDir(dir string) bool { return !t.Dir(dir).id.IsZero() }

// Contents reads every file, by path.
func (t Tree) Contents() map[string][]byte {
	files := map[string][]byte{}
	for file := range t.Files("", nil) {
		files[file.Path] = t.Read(file.Path)
	}
	return files
}

// File returns the file at a path. Check it with [File.Exists].
func (t Tree) File(file string) File {
	found := t.Dir(path.Dir(file)).child(entry{name: path.Base(file)})
	return File{file, found.mode, found.id}
}

// Read returns the bytes of the file at a path, or nil.
func (t Tree) Read(file string) []byte {
	if found := t.File(file); found.Mode != Gitlink {
		return t.store.Blob(found.ID)
	}
	return nil
}

// Children lists the names of the files and folders at the top.
func (t Tree) Children() (files, dirs []string) {
	for _, e := range t.entries() {
		if e.mode == directory {
			dirs = append(dirs, e.name)
		} else {
			files = append(files, e.name)
		}
	}
	return files, dirs
}

// Files yields every file under dir, with paths from the top of t.
// It does not enter the folders below dir for which skip, which may be nil, is true.
func (t Tree) Files(dir string, skip func(dir string) bool) iter.Seq[File] {
	return func(yield func(File) bool) { t.Dir(dir).walk(dir, skip, yield) }
}

func (t Tree) walk(dir string, skip func(string) bool, yield func(File) bool) bool {
	for _, e := range t.entries() {
		name := join(dir, e.name)
		switch {
		case e.mode != directory:
			if !yield(File{name, e.mode, e.id}) {
				return false
			}
		case skip == nil || !skip(name):
			if !t.store.Tree(e.id).walk(name, skip, yield) {
				return false
			}
		}
	}
	return true
}

func join(dir, name string) string {
	if dir == "" {
		return name
	}
	return dir + "/" + name
}

type entry struct {
	name string
	mode Mode
	id   ID
}

// compareEntries is git's order, in which a folder's name ends in a slash.
func compareEntries(a, b entry) int {
	shared := min(len(a.name), len(b.name))
	if order := strings.Compare(a.name[:shared], b.name[:shared]); order != 0 {
		return order
	}
	return cmp.Compare(a.byteAt(shared), b.byteAt(shared))
}

func (e entry) byteAt(i int) byte {
	switch {
	case i < len(e.name):
		return e.name[i]
	case e.mode == directory:
		return '/'
	}
	return 0
}

func (t Tree) child(want entry) entry {
	entries, isRead := t.tryEntries()
	if !isRead {
		return entry{want.name, cmp.Or(want.mode, Regular), unknown}
	}
	if i, found := slices.BinarySearchFunc(entries, want, compareEntries); found {
		return entries[i]
	}
	return entry{}
}

func (t Tree) entries() []entry {
	entries, _ := t.tryEntries()
	return entries
}

func (t Tree) tryEntries() (entries []entry, isRead bool) {
	if t.id.IsZero() {
		return nil, true
	}
	s := t.store
	s.mu.Lock()
	defer s.mu.Unlock()
	if entries, cached := s.trees[t.id]; cached {
		return entries, true
	}
	data, isRead := s.read(plumbing.TreeObject, t.id)
	if !isRead {
		return nil, false
	}
	entries, isRead = decodeTree(data)
	if !isRead {
		s.fail(fmt.Errorf("tree %s is malformed", t.id))
		return nil, false
	}
	s.cacheTree(t.id, entries)
	return entries, true
}

// maxCachedEntries bounds memory in a run that builds thousands of versions of one large folder.
const maxCachedEntries = 100_000

func (s *Store) cacheTree(id ID, entries []entry) {
	s.treeEntries += len(entries)
	if s.treeEntries > maxCachedEntries {
		maps.DeleteFunc(s.trees, func(_ ID, cached []entry) bool { return len(cached) >= minDeltaEntries })
		s.treeEntries = len(entries)
	}
	s.trees[id] = entries
}

func decodeTree(data []byte) (entries []entry, ok bool) {
	for rest := string(data); rest != ""; {
		head, tail, _ := strings.Cut(rest, "\x00")
		digits, name, _ := strings.Cut(head, " ")
		mode, err := strconv.ParseUint(digits, 8, 32)
		if err != nil || len(tail) < len(ID{}) {
			return nil, false
		}
		next := entry{name: name, mode: Mode(mode)}
		rest = tail[copy(next.id[:], tail):]
		entries = append(entries, next)
	}
	return entries, true
}

// putTree stores a tree that was made from base, which may be empty.
func (s *Store) putTree(entries []entry, base Tree) ID {
	encoded := make([]byte, 0, encodedSize(entries))
	for i := range entries {
		e := &entries[i]
		if e.mode == directory {
			encoded = append(encoded, "40000"...)
		} else {
			encoded = strconv.AppendUint(encoded, uint64(e.mode), 8)
		}
		encoded = append(append(append(append(encoded, ' '), e.name...), 0), e.id[:]...)
	}
	id, stored := hashObject(plumbing.TreeObject, encoded), object{kind: plumbing.TreeObject, data: encoded}
	baseEntries := base.entries()
	s.mu.Lock()
	defer s.mu.Unlock()
	if from, isPending := s.pending[base.id]; isPending && from.depth < maxDeltaDepth &&
		len(entries) >= minDeltaEntries {
		stored.data, stored.base, stored.depth = treeDelta(baseEntries, entries, encoded), base.id, from.depth+1
	}
	s.addPending(id, stored)
	s.cacheTree(id, entries)
	return id
}
