package change

import (
	"context"

	"curator/internal/gitstore"
)

// ThreeWay applies one side's changes to the other side's tree. Sync, update and revert differ only in its functions.
type ThreeWay struct {
	// MergeFile merges one file. Its result is used even if it is not clean.
	MergeFile func(ctx context.Context, base, ours, theirs gitstore.File) (merged gitstore.File, clean bool, err error)
	// Winner names the side that wins where one has a file and the other a folder, or is "".
	Winner func(path string) gitstore.Side
}

// Apply returns the merged tree, and the paths that conflict.
func (w ThreeWay) Apply(
	ctx context.Context, ours gitstore.Tree, theirs []gitstore.Delta,
) (tree gitstore.Tree, conflicts []string, err error) {
	var deleted, written []gitstore.File
	for _, delta := range theirs {
		own := ours.File(delta.New.Path)
		merged, clean, err := w.MergeFile(ctx, delta.Old, own, delta.New)
		if err != nil {
			return ours, nil, err
		}
		if !clean {
			conflicts = append(conflicts, own.Path)
		}
		if !merged.Exists() {
			deleted = append(deleted, merged)
		} else if !merged.Same(own) {
			written = append(written, merged)
		}
	}
	tree = ours.With(deleted...)
	cleared := tree.With(removals(written)...)
	var placed []gitstore.File
	for _, file := range written {
		blocked := obstacle(cleared, []gitstore.File{file})
		if blocked == "" || w.Winner(blocked) == gitstore.Theirs {
			placed = append(placed, file)
		} else if w.Winner(blocked) == "" {
			conflicts = appendNew(conflicts, blocked)
		}
	}
	return tree.With(placed...), conflicts, nil
}
