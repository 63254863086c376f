package gitstore

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"curator/internal/durable"
)

// Dirty is a path at which the index or the work tree differs from HEAD.
type Dirty struct {
	// Path ends in a slash for a nested clone.
	Path      string
	Staged    bool
	Untracked bool
	Deleted   bool
}

// Status lists the dirty paths that git does not ignore.
func (s *Store) Status(ctx context.Context) ([]Dirty, error) {
	out, err := s.Git(ctx, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	if err != nil {
		return nil, err
	}
	var dirty []Dirty
	for line := range strings.SplitSeq(string(out), "\x00") {
		if len(line) > 3 {
			untracked := line[0] == '?'
			staged := !untracked && (line[0] != ' ' || line[1] == 'A')
			dirty = append(dirty, Dirty{Path: line[3:], Staged: staged, Untracked: untracked, Deleted: line[1] == 'D'})
		}
	}
	return dirty, nil
}

// Ignored lists the untracked files that git ignores. A folder that is ignored whole stands for its files.
func (s *Store) Ignored(ctx context.Context) ([]string, error) {
	out, err := s.Git(ctx, "status", "--porcelain", "-z", "--ignored=matching", "--untracked-files=all", "--no-renames", "--ignore-submodules=all")
	var ignored []string
	for line := range strings.SplitSeq(string(out), "\x00") {
		if file, ok := strings.CutPrefix(line, "!! "); ok {
			ignored = append(ignored, strings.TrimSuffix(file, "/"))
		}
	}
	return ignored, err
}

// UpdateIndex sets or removes these entries and no others, then notes which files match the index.
func (s *Store) UpdateIndex(ctx context.Context, files []File) error {
	if len(files) == 0 {
		return nil
	}
	// Git moves the rest of the index for each entry, so it is fastest to remove from the end and add from the start.
	var script bytes.Buffer
	for i := len(files) - 1; i >= 0; i-- {
		if !files[i].Exists() {
			fmt.Fprintf(&script, "0 %s\t%s\x00", ID{}, files[i].Path)
		}
	}
	for _, file := range files {
		if file.Exists() {
			fmt.Fprintf(&script, "%o %s\t%s\x00", file.Mode, file.ID, file.Path)
		}
	}
	durable.Step("update index")
	if _, err := s.gitWithInput(ctx, script.Bytes(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	durable.Step("refresh index")
	// This only saves later commands from hashing the files again, so a failure does no harm.
	_, _ = s.Git(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	return nil
}
