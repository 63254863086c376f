package transitions

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/repo"
)

// Snapshot commits the edits made outside curator, staged work aside. With a reason, they are one commit.
func Snapshot(ctx context.Context, r *repo.Repo, reason string) (landed []change.Landed, err error) {
	mode := repo.Normal
	if reason != "" {
		mode = repo.Manual
	}
	err = r.Write(ctx, mode, func(tx *repo.Tx) error {
		unstaged := slices.DeleteFunc(tx.Edits(), func(edit repo.Edit) bool { return edit.Staged })
		tx.Record(change.Header{Action: change.Snapshot, Reason: reason}, unstaged)
		landed = slices.DeleteFunc(slices.Clone(tx.Applied), func(c change.Landed) bool {
			return c.Action.Kind().Begins
		})
		return nil
	})
	return landed, err
}
