package find

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/similar/search"
)

// findCopies lists the other documents that have the name of one, and the same files.
func findCopies(documents []search.Document, of int) (copies []int) {
	for i, other := range documents {
		if i != of && other.Name == documents[of].Name && haveSameFiles(documents[of].Files, other.Files) {
			copies = append(copies, i)
		}
	}
	return copies
}

// haveSameFiles compares the files of two skills. Each list starts with its SKILL.md.
func haveSameFiles(these, those []string) bool {
	here, there := filepath.Dir(these[0]), filepath.Dir(those[0])
	return slices.EqualFunc(these, those, func(this, that string) bool {
		return strings.TrimPrefix(this, here) == strings.TrimPrefix(that, there) && haveSameContent(this, that)
	})
}

// haveSameContent is false for files that cannot be read, or are too large to compare.
func haveSameContent(this, that string) bool {
	a, aErr := os.Stat(this)
	b, bErr := os.Stat(that)
	if aErr != nil || bErr != nil || a.Size() != b.Size() || a.Size() > layout.MaxFileSize {
		return false
	}
	one, aErr := regular.ReadFile(this)
	other, bErr := regular.ReadFile(that)
	return aErr == nil && bErr == nil && bytes.Equal(one, other)
}
