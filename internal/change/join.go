package change

import (
	"context"
	"path"

	"curator/internal/gitstore"
)

// Join is a three-way merge of two versions of a library. It follows skills by path and name, never by likeness.
//
// An edit follows a skill that the other side renamed or restored. A skill that one side archived, merged away
// or deleted stays if the other side edited it, so that no edit ends up where nobody looks.
type Join struct {
	Base, Ours, Theirs gitstore.Tree
	// Needed, if set, says why a skill that they removed must stay here, or is "".
	Needed func(skill string) string
	// Winner, if set, names the side that wins a conflict in a file, or is "".
	Winner func(file string) gitstore.Side
}

// Joined is the outcome of a [Join].
type Joined struct {
	// Tree has our version of each file in Conflicts.
	Tree      gitstore.Tree
	Conflicts []string
	Kept      []Kept
}

// Kept is a skill or file that stays although one side removed it.
type Kept struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Merge works the join out, in memory.
func (j Join) Merge(ctx context.Context) (joined Joined, err error) {
	joined.Kept = j.align()
	merge := func(ctx context.Context, base, ours, theirs gitstore.File) (gitstore.File, bool, error) {
		merged, clean, err := j.mergeFile(ctx, base, ours, theirs)
		if clean && merged.Exists() && base.Exists() && ours.Exists() != theirs.Exists() {
			joined.Kept = append(joined.Kept, Kept{ours.Path, "one side deleted it, and the other edited it"})
		}
		return merged, clean, err
	}
	joined.Tree, joined.Conflicts, err = ThreeWay{merge, j.winner}.Apply(ctx, j.Ours, j.Base.Diff(j.Theirs))
	return joined, err
}

func (j *Join) winner(file string) gitstore.Side {
	if j.Winner == nil {
		return ""
	}
	return j.Winner(file)
}

func (j *Join) mergeFile(
	ctx context.Context, base, ours, theirs gitstore.File,
) (merged gitstore.File, clean bool, err error) {
	store := j.Base.Store()
	merged, clean, err = store.MergeFile(ctx, base, ours, theirs)
	if clean || err != nil {
		return merged, clean, err
	}
	if path.Base(ours.Path) == ManifestFile {
		if merged, clean = j.mergeManifest(base, ours, theirs); clean {
			return merged, true, nil
		}
	}
	switch {
	case !ours.Exists():
		return theirs, true, nil
	case !theirs.Exists():
		return ours, true, nil
	}
	merged, clean, err = j.mergeUmbrella(ctx, base, ours, theirs)
	if clean || err != nil {
		return merged, clean, err
	}
	if winner := j.winner(ours.Path); winner != "" {
		merged, err = store.SettleFile(ctx, base, ours, theirs, winner)
		return merged, true, err
	}
	return ours, false, nil
}
