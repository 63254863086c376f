// Package gitstore reads and writes a git repository.
//
// Objects are read through go-git and built in memory; nothing reaches the disk before [Store.Flush],
// so a dry run is a real run that never flushes. The git program moves refs and the index,
// because go-git takes none of git's locks.
//
// Reads return no error, and two rules make that safe. What could not be read is unknown, never absent: a file, folder
// or ref that is looked up through a failed read exists, and has no content that could be written anywhere.
// And the first failure ends the store's use: [Store.Err] reports it, and no object is stored, no ref or index entry
// moved and no git run from then on. A listing is cut short by a failure, so check Err before showing one.
package gitstore

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// Store is one repository. It is safe for concurrent use.
type Store struct {
	gitDir, commonDir, workTree string

	// mu guards all below: go-git's handles are not safe for concurrent use.
	mu           sync.Mutex
	disk         *filesystem.Storage
	pending      map[ID]object
	pendingOrder []ID
	pendingBytes int
	trees        map[ID][]entry
	treeEntries  int
	err          error
	// flushed is what the last flush wrote, if that was little. A landing reads those files next.
	flushed map[ID]object
}

type object struct {
	kind plumbing.ObjectType
	// data is a delta from base, another pending object, if that is set. depth counts the deltas in that chain.
	data  []byte
	base  ID
	depth int
}

// Open returns the store in gitDir. It reads nothing yet, and gitDir need not exist.
func Open(gitDir, workTree string) *Store {
	s := &Store{
		gitDir: gitDir, commonDir: gitDir, workTree: workTree, pending: map[ID]object{}, trees: map[ID][]entry{},
	}
	if common, err := os.ReadFile(filepath.Join(gitDir, "commondir")); err == nil {
		s.commonDir = absoluteFrom(gitDir, strings.TrimSpace(string(common)))
	}
	s.openDisk()
	return s
}

func (s *Store) openDisk() {
	files := osfs.New(s.gitDir)
	if s.commonDir != s.gitDir {
		files = dotgit.NewRepositoryFilesystem(files, osfs.New(s.commonDir))
	}
	options := filesystem.Options{KeepDescriptors: true, AlternatesFS: osfs.New(string(filepath.Separator))}
	s.disk = filesystem.NewStorageWithOptions(indexedPacks{files}, cache.NewObjectLRU(16*cache.MiByte), options)
}

// reopenDisk picks up packs that were written or removed since the handle was opened.
func (s *Store) reopenDisk() {
	_ = s.disk.Close()
	s.openDisk()
}

// Close releases the pack files. Objects that were not flushed are dropped.
func (s *Store) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.disk.Close()
}

// Dir returns the git directory.
func (s *Store) Dir() string { return s.gitDir }

// CommonDir returns where objects, refs and configuration are. It differs from [Store.Dir] in a linked work tree.
func (s *Store) CommonDir() string { return s.commonDir }

// Has reports whether the object exists. One that cannot be looked for does.
func (s *Store) Has(id ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, pending := s.pending[id]; pending || id.IsZero() {
		return pending
	}
	err := s.disk.HasEncodedObject(plumbing.Hash(id))
	if err != nil {
		s.reopenDisk()
		err = s.disk.HasEncodedObject(plumbing.Hash(id))
	}
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		return false
	}
	if err != nil {
		s.fail(fmt.Errorf("object %s: %w", id, err))
	}
	return true
}

// IsPending reports whether an object is only in memory, where the git program cannot see it.
func (s *Store) IsPending(id ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, isPending := s.pending[id]
	return isPending
}

// IsTree reports whether an id that may be anything, such as one from a commit's message, is that of a tree here.
func (s *Store) IsTree(id ID) bool { return id.IsZero() || s.is(plumbing.TreeObject, id) }

// IsCommit is [Store.IsTree] for a commit.
func (s *Store) IsCommit(id ID) bool { return s.is(plumbing.CommitObject, id) }

func (s *Store) is(kind plumbing.ObjectType, id ID) bool {
	if !s.Has(id) {
		return false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if pending, isPending := s.pending[id]; isPending {
		return pending.kind == kind
	}
	_, err := s.disk.EncodedObject(kind, plumbing.Hash(id))
	return !errors.Is(err, plumbing.ErrObjectNotFound)
}

// Blob returns a file's bytes, which the caller must not modify.
func (s *Store) Blob(id ID) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	data, _ := s.read(plumbing.BlobObject, id)
	return data
}

// PutBlob stores a file's bytes, which the caller must not modify afterwards.
func (s *Store) PutBlob(data []byte) ID { return s.put(plumbing.BlobObject, data) }

func (s *Store) put(kind plumbing.ObjectType, data []byte) ID {
	id := hashObject(kind, data)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.addPending(id, object{kind: kind, data: data})
	return id
}

func (s *Store) addPending(id ID, stored object) {
	if _, known := s.pending[id]; !known {
		s.pending[id] = stored
		s.pendingOrder = append(s.pendingOrder, id)
		s.pendingBytes += len(stored.data)
	}
}

// read returns all of an object, or fails the store.
func (s *Store) read(kind plumbing.ObjectType, id ID) (data []byte, ok bool) {
	data, err := s.load(kind, id)
	if err != nil {
		s.fail(fmt.Errorf("%s %s: %w", kind, id, err))
		return nil, false
	}
	return data, true
}

func (s *Store) load(kind plumbing.ObjectType, id ID) ([]byte, error) {
	pending, isPending := s.pending[id]
	if !pending.base.IsZero() {
		base, err := s.load(kind, pending.base)
		if err != nil {
			return nil, err
		}
		return packfile.PatchDelta(base, pending.data)
	}
	if isPending || id.IsZero() {
		return pending.data, nil
	}
	if id == unknown {
		return nil, plumbing.ErrObjectNotFound
	}
	if err := beforeRead(kind.String()); err != nil {
		return nil, err
	}
	if kept := s.flushed[id]; kind == plumbing.BlobObject && kept.kind == kind {
		return kept.data, nil
	}
	if data, err := s.readDisk(kind, id); err == nil {
		return data, nil
	}
	s.reopenDisk()
	return s.readDisk(kind, id)
}

func (s *Store) readDisk(kind plumbing.ObjectType, id ID) ([]byte, error) {
	stored, err := s.disk.EncodedObject(kind, plumbing.Hash(id))
	if err != nil {
		return nil, err
	}
	reader, err := stored.Reader()
	if err != nil {
		return nil, err
	}
	data := make([]byte, stored.Size())
	_, err = io.ReadFull(reader, data)
	if err == nil && hashObject(kind, data) != id {
		err = errors.New("its bytes are damaged")
	}
	return data, errors.Join(err, reader.Close())
}

func absoluteFrom(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
