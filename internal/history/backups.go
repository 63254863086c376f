package history

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/text"
	"curator/repo"
)

// BackupTags is the folder of refs/tags that holds the backups.
const BackupTags = "backup/"

// Backup is a commit that a rollback can return to.
type Backup struct {
	ID     string      `json:"id"`
	Commit gitstore.ID `json:"commit"`
	Time   time.Time   `json:"created_at"`
	Reason string      `json:"reason"`
}

// Backups lists the tagged backups and the point before each run that changed something, newest first.
// Hermes takes a backup before each run; here the run's first commit says the same.
func Backups(ctx context.Context, v *repo.View) ([]Backup, error) {
	backups := []Backup{}
	if v.Head.IsZero() {
		return backups, nil
	}
	tags, tagErr := v.Store.Tags(ctx, BackupTags)
	commits, err := v.Log(ctx, nil, "--topo-order")
	// Times have whole seconds, so the order of the commits comes first.
	rank, seen := map[gitstore.ID]int{}, map[string]bool{"": true}
	for _, commit := range slices.Backward(commits) {
		rank[commit.ID] = len(rank) + 1
		if run := change.ParseHeader(commit).Run; !seen[run] && !commit.Parent().IsZero() {
			seen[run], backups = true, append(backups, Backup{run, commit.Parent(), commit.Time, "before the run"})
		}
	}
	for _, tag := range tags {
		backups = append(backups, Backup{strings.TrimPrefix(tag.Name, BackupTags), tag.Commit, tag.Time, tag.Message})
	}
	slices.SortFunc(backups, func(a, b Backup) int {
		return cmp.Or(cmp.Compare(rank[b.Commit], rank[a.Commit]), b.Time.Compare(a.Time), strings.Compare(b.ID, a.ID))
	})
	return backups, cmp.Or(tagErr, err)
}

// FindBackup returns the backup with an id, or the newest for "". A change, a commit or a date will also do.
func FindBackup(ctx context.Context, v *repo.View, id string) (Backup, error) {
	backups, err := Backups(ctx, v)
	if err != nil {
		return Backup{}, err
	}
	if i := slices.IndexFunc(backups, func(b Backup) bool { return b.ID == id || id == "" }); i >= 0 {
		return backups[i], nil
	}
	if id == "" {
		return Backup{}, hint.Run("take one with:", "backup").Errorf("there is no backup yet")
	}
	if _, err := os.Stat(v.Abs(".curator_backups/" + id + "/skills.tar.gz")); err == nil {
		return Backup{}, hint.Errorf("run curator snapshot, then: hermes curator rollback --id "+text.ShellWord(id),
			"%s is a backup that Hermes made", id)
	}
	commit, err := At(ctx, v, id)
	if err != nil {
		return Backup{}, hint.Run("see the backups with:", "rollback", "--list").Errorf("no backup %q: %w", id, err)
	}
	found := v.Store.Commit(commit)
	return Backup{id, commit, found.Time, change.ParseHeader(found).Subject}, nil
}
