package gitstore

import (
	"bytes"
	"context"
	"fmt"

	"curator/internal/durable"
)

// fewFiles are cheaper to hash again than a refresh is, which looks at every file in the library.
const fewFiles = 2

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
	if len(files) <= fewFiles {
		return nil
	}
	durable.Step("refresh index")
	// This only saves later commands from hashing the files again, so a failure does no harm.
	_, _ = s.Git(ctx, "update-index", "-q", "--ignore-submodules", "--refresh")
	return nil
}
