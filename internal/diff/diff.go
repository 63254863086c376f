// Package diff compares files and writes the result as patches that git applies.
//
// It knows nothing of git's objects: the caller pairs the old and new files.
package diff

import (
	"bytes"
	"crypto/sha1"
	"fmt"
	"strings"

	"curator/internal/text"
)

const (
	modeFile    = 0o100644
	modeGitlink = 0o160000
	modeType    = 0o170000
)

// Side is one version of a file.
type Side struct {
	Path string
	Mode uint32 // as in git: 0o100644, 0o100755, 0o120000
	ID   string // identifies the content; sides with the same one are not read
	Read func() ([]byte, error)
}

// File is a change to one file. A nil Old is an addition and a nil New a deletion.
// Different paths are a move, or a copy if Copy is set.
type File struct {
	Old, New *Side
	Copy     bool
}

// Bytes returns an ordinary file that holds data. Its ID is git's hash of the blob.
func Bytes(path string, data []byte) *Side {
	return &Side{Path: path, Mode: modeFile, ID: blobID(data), Read: func() ([]byte, error) { return data, nil }}
}

func blobID(data []byte) string {
	return fmt.Sprintf("%x", sha1.Sum(fmt.Appendf(nil, "blob %d\x00%s", len(data), data)))
}

// Path is where the file ends up, or where it was if it is deleted.
func (f File) Path() string {
	if f.New != nil {
		return f.New.Path
	}
	return f.Old.Path
}

// Verb is "added", "deleted", "copied", "moved" or "changed".
func (f File) Verb() string {
	switch {
	case f.Old == nil:
		return "added"
	case f.New == nil:
		return "deleted"
	case !f.relocated():
		return "changed"
	case f.Copy:
		return "copied"
	}
	return "moved"
}

func (f File) paired() bool    { return f.Old != nil && f.New != nil }
func (f File) relocated() bool { return f.paired() && f.Old.Path != f.New.Path }
func (f File) sameID() bool    { return f.paired() && f.Old.ID != "" && f.Old.ID == f.New.ID }

func (s *Side) content() ([]byte, error) {
	switch {
	case s == nil:
		return nil, nil
	case s.Mode == modeGitlink:
		return []byte("Subproject commit " + s.ID + "\n"), nil
	}
	data, err := s.Read()
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", s.Path, err)
	}
	return data, nil
}

// Content is how the bytes of a file changed. The zero value means that they did not.
type Content struct {
	Hunks  []Hunk
	Binary bool
	// Endings is set, as in "LF to CRLF", when nothing but line endings changed.
	Endings string

	oldID, newID string // of a binary file
}

// Compare reads both sides, unless their IDs are equal.
func (f File) Compare() (Content, error) {
	if f.sameID() {
		return Content{}, nil
	}
	before, err := f.Old.content()
	if err != nil {
		return Content{}, err
	}
	after, err := f.New.content()
	switch {
	case err != nil || bytes.Equal(before, after):
		return Content{}, err
	case text.IsBinary(before) || text.IsBinary(after):
		return Content{Binary: true, oldID: idOrZero(f.Old, before), newID: idOrZero(f.New, after)}, nil
	}
	a, b := string(before), string(after)
	return Content{Hunks: Hunks(a, b), Endings: endingsChange(a, b)}, nil
}

func idOrZero(s *Side, data []byte) string {
	if s == nil {
		return strings.Repeat("0", 2*sha1.Size)
	}
	return blobID(data)
}

func endingsChange(before, after string) string {
	if strings.ReplaceAll(before, "\r\n", "\n") != strings.ReplaceAll(after, "\r\n", "\n") {
		return ""
	}
	return endings(before) + " to " + endings(after)
}

func endings(s string) string {
	switch strings.Count(s, "\r\n") {
	case 0:
		return "LF"
	case strings.Count(s, "\n"):
		return "CRLF"
	}
	return "mixed"
}

// Lines counts the lines that were added and removed.
func (c Content) Lines() (added, removed int) {
	for _, hunk := range c.Hunks {
		for _, line := range hunk.Lines {
			switch line.Op {
			case Add:
				added++
			case Remove:
				removed++
			}
		}
	}
	return added, removed
}
