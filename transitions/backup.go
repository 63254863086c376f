package transitions

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/secrets"
	"curator/internal/text"
	"curator/repo"
)

// Backup commits the outside edits and tags the result. Its id has the shape of Hermes's.
func Backup(ctx context.Context, r *repo.Repo, reason string) (history.Backup, error) {
	var backup history.Backup
	if !r.Settings.BackupEnabled {
		return backup, hint.Errorf("set backup.enabled = true; history keeps every change either way",
			"backups are turned off in the settings")
	}
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		if edits := tx.Edits(); len(edits) > 0 {
			tx.Warn(hint.Errorf("commit it, then take another backup",
				"%s is staged or locked, and its uncommitted edit is not in the backup", edits[0].Path))
		}
		stamp := tx.Now.UTC().Format("2006-01-02T15-04-05Z")
		backup = history.Backup{
			ID: stamp, Commit: tx.Tip, Time: tx.Now.UTC().Truncate(time.Second),
			Reason: cmp.Or(text.Line(secrets.Mask(reason)), "manual"),
		}
		ref := func() string { return "refs/tags/" + history.BackupTags + backup.ID }
		for n := 1; !tx.Store.Ref(ref()).IsZero() && tx.Store.Err() == nil; n++ {
			backup.ID = fmt.Sprintf("%s-%02d", stamp, n)
		}
		tx.Private.BackUp(backup.ID)
		tx.SetRef(ref(), tx.Store.PutTag(gitstore.Tag{
			Name: history.BackupTags + backup.ID, Commit: tx.Tip,
			Time: tx.Now, Message: backup.Reason,
		}))
		return nil
	})
	return backup, err
}
