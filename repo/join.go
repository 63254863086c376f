package repo

import (
	"context"
	"io/fs"
	"path/filepath"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// Join checks and commits a change that merges another line of history, which ends in other.
// It fills in the header's skills and moves, so that ignored files follow their skills.
func (d *Draft) Join(
	ctx context.Context, c change.Change, other gitstore.ID, permit library.Protection,
) (change.Landed, error) {
	if err := d.checkIncoming(&c, permit); err != nil {
		return change.Landed{}, err
	}
	return d.commit(c, other), d.learn(ctx, other)
}

// FastForward is [Draft.Join] with no commit of its own, for a line of history that starts from the tip.
func (d *Draft) FastForward(ctx context.Context, other gitstore.ID, permit library.Protection) (change.Landed, error) {
	c := change.Change{Header: change.Header{Action: change.Sync}, Tree: d.view.Store.TreeOf(other)}
	if err := d.checkIncoming(&c, permit); err != nil {
		return change.Landed{}, err
	}
	return d.advance(c, other), d.learn(ctx, other)
}

func (d *Draft) learn(ctx context.Context, other gitstore.ID) error {
	if d.onJoin == nil {
		return nil
	}
	return d.onJoin(ctx, d.view.Head, other)
}

func (d *Draft) checkIncoming(c *change.Change, permit library.Protection) error {
	c.Header = d.attribute(c.Header)
	c.Skills, c.Moves = change.LivePaths(change.Touched(d.Tree, c.Tree)), change.InferMoves(d.Tree, c.Tree)
	if err := d.check(*c, permit); err != nil {
		return err
	}
	for _, delta := range d.Tree.Diff(c.Tree) {
		if file := delta.New; file.IsRegular() && len(d.view.Store.Blob(file.ID)) > layout.MaxFileSize {
			return hint.Errorf("remove it on the remote",
				"%s is over the limit of %d MiB", file.Path, layout.MaxFileSize>>20)
		}
		if delta.New.Exists() && !delta.Old.Exists() {
			if err := d.checkArrival(delta.New, c.Moves); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkArrival finds an ignored file that a new file would meet: in a folder that it replaces, or brought there by a
// move.
func (d *Draft) checkArrival(file gitstore.File, moves []change.Move) error {
	for _, moved := range moves {
		if layout.Within(file.Path, moved.To) {
			if err := d.disk.checkWritable(file.At(layout.Rebase(file.Path, moved.To, moved.From))); err != nil {
				return err
			}
		}
	}
	if !d.Tree.HasDir(file.Path) {
		return nil
	}
	top := d.disk.Abs(file.Path)
	return filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !d.Tree.File(file.Path+filepath.ToSlash(name[len(top):])).Exists() {
			return hint.Errorf("move it away first", "%s is in the way, and git does not track it", name)
		}
		return err
	})
}
