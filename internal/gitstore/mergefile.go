package gitstore

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/text"
)

// MergeFile merges the changes from base to theirs into ours, and returns the result at ours's path.
// Any of the three may not exist. It reports clean = false for a conflict, and never writes markers.
func (s *Store) MergeFile(ctx context.Context, base, ours, theirs File) (merged File, clean bool, err error) {
	return s.mergeFile(ctx, base, ours, theirs)
}

// Side is one of the two versions in a merge.
type Side string

// The sides.
const (
	Ours   Side = "ours"
	Theirs Side = "theirs"
	// Both keeps our lines and then theirs, or else our whole file.
	Both Side = "union"
)

// SettleFile is [Store.MergeFile], except that one side wins each conflict: the lines of a text, or else the whole
// file.
func (s *Store) SettleFile(ctx context.Context, base, ours, theirs File, winner Side) (File, error) {
	merged, clean, err := s.mergeFile(ctx, base, ours, theirs, "--"+string(winner))
	if !clean && winner == Theirs {
		merged = theirs.At(ours.Path)
	}
	return merged, err
}

func (s *Store) mergeFile(
	ctx context.Context, base, ours, theirs File, options ...string,
) (merged File, clean bool, err error) {
	switch {
	case ours.Same(base):
		return theirs.At(ours.Path), true, nil
	case theirs.Same(base), theirs.Same(ours):
		return ours, true, nil
	case !base.IsRegular() || !ours.IsRegular() || !theirs.IsRegular():
		return ours, false, nil
	}
	merged = ours
	if ours.Mode == base.Mode {
		merged.Mode = theirs.Mode
	}
	if ours.ID == base.ID {
		merged.ID = theirs.ID
	}
	if ours.ID == base.ID || theirs.ID == base.ID {
		return merged, true, nil
	}
	data, clean, err := mergeText(ctx, s.Blob(base.ID), s.Blob(ours.ID), s.Blob(theirs.ID), options)
	if !clean {
		return ours, false, err
	}
	merged.ID = s.PutBlob(data)
	return merged, true, nil
}

func mergeText(
	ctx context.Context, base, ours, theirs []byte, options []string,
) (merged []byte, clean bool, err error) {
	dir, err := os.MkdirTemp("", "curator-merge-")
	if err != nil {
		return nil, false, err
	}
	defer os.RemoveAll(dir)
	for name, data := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
		if text.IsBinary(data) {
			return nil, false, nil
		}
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
			return nil, false, err
		}
	}
	cmd := Command(ctx, slices.Concat([]string{"merge-file", "-p"}, options, []string{"ours", "base", "theirs"})...)
	cmd.Dir = dir
	merged, err = Output(cmd)
	if conflicts := ExitCode(err); conflicts > 0 && conflicts < 128 {
		return nil, false, nil
	}
	return merged, err == nil, err
}
