package transitions

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/repo"
)

// privateAt returns the private files at a backup, which may stand for a change, a commit or a date.
func privateAt(ctx context.Context, tx *repo.Tx, backup history.Backup) (gitstore.Tree, error) {
	at := backup.Time
	if moment, isDate := history.Moment(backup.ID); isDate && moment.After(at) {
		at = moment
	}
	return tx.Private.At(ctx, strings.TrimPrefix(backup.ID, history.BackupTags), backup.Commit,
		at.Truncate(time.Second))
}

// restorePrivateVersion gives a skill its private files of an earlier time. id is that of its commit, if it has one.
// It reports whether the skill was private whole at that time.
func restorePrivateVersion(ctx context.Context, tx *repo.Tx, live, at, id string) (bool, error) {
	backup, err := history.FindBackup(ctx, tx.View, strings.TrimPrefix(at, history.BackupTags))
	if err != nil {
		return false, err
	}
	older, err := privateAt(ctx, tx, backup)
	if err != nil {
		return false, err
	}
	files := tx.Private.Outdated(older)[live]
	if skill := tx.Library.At(live); len(files) > 0 && skill != nil && skill.Locked {
		if err := tx.RequirePerson("restore a locked skill"); err != nil {
			return false, err
		}
	}
	tx.Private.Write(change.Header{ID: id, Action: change.Restore, Skills: []string{live}}, files)
	return change.HasSkill(older, live), nil
}

// rollBackPrivate gives private files their content at a backup. Those made since stay: they may be data in use.
func (result *Rolled) rollBackPrivate(ctx context.Context, tx *repo.Tx, backup history.Backup, h change.Header) error {
	older, err := privateAt(ctx, tx, backup)
	if err != nil {
		return err
	}
	bySkill := tx.Private.Outdated(older)
	var files []gitstore.File
	h.Skills, h.Moves = nil, nil
	for _, path := range slices.Sorted(maps.Keys(bySkill)) {
		skill := tx.Library.At(path)
		switch {
		case skill != nil && skill.Locked:
			result.Kept = append(result.Kept, skill.Check(library.ByLock))
			continue
		case layout.IsArchived(path) || slices.Contains(result.Returned, path) || slices.Contains(result.Changed, path):
		case skill == nil:
			result.Returned = append(result.Returned, path)
		default:
			result.Changed = append(result.Changed, path)
		}
		files, h.Skills = append(files, bySkill[path]...), append(h.Skills, path)
	}
	tx.Private.Write(h, files)
	return nil
}
