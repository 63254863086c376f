package library

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"sync"
	"unicode/utf8"

	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// nameReader reads skills' names, in batches, while the search for more skills goes on.
type nameReader struct {
	batch   []*Skill
	readers sync.WaitGroup
}

func (n *nameReader) read(skill *Skill) {
	n.batch = append(n.batch, skill)
	if len(n.batch) == 64 {
		n.start()
	}
}

func (n *nameReader) start() {
	batch := n.batch
	n.batch = nil
	n.readers.Go(func() {
		buffer := make([]byte, skillmd.NameWindow)
		for _, skill := range batch {
			skill.Name, skill.Problem = readName(skill, buffer)
			skill.Name = cmp.Or(skill.Name, path.Base(layout.Unarchived(skill.Path)))
		}
	})
}

func (n *nameReader) wait() {
	n.start()
	n.readers.Wait()
}

// Enough bytes for nearly every skill's frontmatter, and for the first line after it.
const usualFrontmatter, usualHeading = 2048, 128

func readName(skill *Skill, buffer []byte) (string, error) {
	file := skill.Dir + string(filepath.Separator) + skillmd.FileName
	if !utf8.ValidString(skill.Path) {
		// JSON could not hold the path, so neither its proposals nor its undoing would be remembered.
		return "", hint.Errorf("rename it; curator leaves the skill alone until then",
			"the path %q is not UTF-8", skill.Dir)
	}
	var head []byte
	var size int64
	for _, window := range []int{usualFrontmatter, len(buffer)} {
		n, fileSize, err := readStart(file, buffer[:window])
		head, size = buffer[:n], fileSize
		switch {
		case err != nil:
			return "", hint.Wrap(&os.PathError{Op: "read", Path: file, Err: err},
				"make it a readable file; curator leaves the skill alone until then")
		case size > layout.MaxFileSize:
			return "", hint.Errorf("move the bulk out of it",
				"%s is over the limit of %d MiB", file, layout.MaxFileSize>>20)
		}
		if end := bytes.Index(head, []byte("\n---")); end > 0 && bytes.HasPrefix(head, []byte("---")) {
			skill.Head = bytes.Clone(head[:min(len(head), end+usualHeading)])
			return skillmd.RecordName(head[:end]), nil
		}
	}
	if size > skillmd.MaxFrontmatter && errors.Is(skill.Doc().Problem, skillmd.ErrFrontmatterTooLarge) {
		return skillmd.RecordName(head), hint.Errorf("move the bulk into the body",
			"%s: %w", file, skillmd.ErrFrontmatterTooLarge)
	}
	return skillmd.RecordName(head), nil
}
