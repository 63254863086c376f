package doctor

import (
	"context"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/npxlock"
	"curator/repo"
)

// findNpxDamage offers no fix: only a person knows which version is wanted.
func findNpxDamage(ctx context.Context, v *repo.View) []Finding {
	if _, err := npxlock.For(v.Dir); err != nil {
		return Of(err)
	}
	if v.Head.IsZero() || v.Repo.IsInterrupted() || gitstore.CheckVersion(ctx) != nil {
		return nil
	}
	drifts, err := history.NpxDamage(ctx, v)
	found := Of(err)
	for _, drift := range drifts {
		next := hint.Run("undo that with:", drift.Undo...).Run(", or take it as it is with:", "acknowledge", drift.Path)
		found = append(found, Of(next.Errorf("%s: %s", drift.Path, drift.Note))...)
	}
	return found
}
