package repo

import (
	"context"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
)

// BackUp notes that the private files, as they are now, belong to a backup.
func (p PrivateTx) BackUp(id string) {
	for _, why := range p.uncopied {
		p.tx.Warn(why)
	}
	if !p.tip.IsZero() {
		extra := []change.Trailer{{Key: backupTrailer, Value: id}}
		p.commit(change.Header{Action: change.Snapshot, Subject: "backup: " + id, Extra: extra})
	}
}

// At returns the private files of a backup, or else those of a time at which the live branch was at a commit.
func (p PrivateTx) At(ctx context.Context, backup string, commit gitstore.ID, at time.Time) (gitstore.Tree, error) {
	var found gitstore.ID
	for c, header := range p.commits(p.head) {
		if backup != "" && header.Get(backupTrailer) == backup {
			found = c.ID
			break
		}
		if !found.IsZero() || c.Time.After(at) {
			continue
		}
		// Times have whole seconds, so within one the live branch tells what came later.
		live, _ := gitstore.ParseID(header.Get(liveTrailer))
		if c.Time.Unix() == at.Unix() && live != commit && p.tx.Store.Has(live) {
			isLater, err := p.tx.Store.IsAncestor(ctx, commit, live)
			if err != nil {
				return gitstore.Tree{}, err
			} else if isLater {
				continue
			}
		}
		found = c.ID
	}
	return p.store.TreeOf(found).Dir(filesDir), p.store.Err()
}

// Outdated groups, by skill, the files of an older private tree that differ from today's.
// It leaves out a skill that is not where it was.
func (p PrivateTx) Outdated(older gitstore.Tree) map[string][]gitstore.File {
	p.followMoves()
	bySkill := map[string][]gitstore.File{}
	for _, delta := range p.files.Diff(older) {
		file := delta.New
		owner := max(change.Owner(older, file.Path), change.Owner(p.tx.Tree, file.Path))
		if file.Exists() && owner != "" && !p.tx.Tree.File(file.Path).Exists() {
			bySkill[owner] = append(bySkill[owner], file)
		}
	}
	for skill := range bySkill {
		isHere := change.HasSkill(p.files, skill) || change.HasSkill(p.gone, skill)
		if change.HasSkill(older, skill) && !isHere {
			delete(bySkill, skill)
		}
	}
	return bySkill
}

// Write gives private files an older content. It removes none. The header has an id if a commit goes with it.
func (p PrivateTx) Write(h change.Header, files []gitstore.File) {
	if len(files) > 0 {
		p.files = p.files.With(files...)
		p.apply(h)
	}
}
