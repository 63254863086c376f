package gitstore

import (
	"bytes"

	"curator/internal/hint"
)

// unknown stands for whatever could not be read. It is not zero, so what has it exists; and it names no object,
// so whatever is looked up in it is unknown too.
var unknown = ID(bytes.Repeat([]byte{0xff}, len(ID{})))

// BeforeRead runs before each read of an object or a ref, if it is set. Tests fail the read from it.
var BeforeRead func(what string) error

func beforeRead(what string) error {
	if BeforeRead == nil {
		return nil
	}
	return BeforeRead(what)
}

// Err returns the first failure to read an object or a ref.
func (s *Store) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.err
}

// fail must be called with s.mu held.
func (s *Store) fail(err error) {
	if s.err == nil {
		s.err = hint.Errorf("see what is damaged with: git fsck", "cannot read the history in %s: %w", s.gitDir, err)
	}
}
