package repo

import (
	"cmp"
	"context"
	"io/fs"
	"path/filepath"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/layout"
	"curator/internal/library"
	"curator/internal/text"
)

// HeldRef keeps the merge that a sync has prepared, while it waits for a person. Its second parent is what came in.
const HeldRef = "refs/curator/held"

// Join checks and commits a change that merges another line of history, which ends in other.
// It fills in the header's skills and moves, so that ignored files follow their skills.
func (d *Draft) Join(ctx context.Context, c change.Change, other gitstore.ID, permit library.Protection) (change.Landed, error) {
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
	landed := change.Landed{Header: c.Header, Commit: other, Before: d.Tree, After: c.Tree}
	if d.Tip, d.Tree = other, c.Tree; d.landing != nil {
		d.landing(landed)
	}
	return landed, d.learn(ctx, other)
}

// JoinHeld lands the merge at [HeldRef], which p stands for, together with what has changed here since.
func (d *Draft) JoinHeld(ctx context.Context, p Proposal) (change.Landed, error) {
	const again = "prepare it afresh with: curator sync"
	store := d.view.Store
	held := store.Commit(d.view.Held())
	header := change.ParseHeader(held)
	if header.ID != p.ID || len(held.Parents) != 2 {
		return change.Landed{}, hint.Errorf(again, "its merge is gone")
	}
	joined, err := change.Join{Base: store.TreeOf(held.Parent()), Ours: d.Tree, Theirs: store.Tree(held.Tree)}.Merge(ctx)
	if err != nil {
		return change.Landed{}, err
	}
	if len(joined.Conflicts) > 0 {
		return change.Landed{}, hint.Errorf(again, "later edits conflict with it, in %s", text.List(joined.Conflicts, 3))
	}
	return d.Join(ctx, change.Change{Header: header, Tree: joined.Tree}, held.Parents[1], library.ByLock|library.ByPin)
}

// Held returns the commit at [HeldRef], as this write will leave it.
func (v *View) Held() gitstore.ID { return cmp.Or(v.held, v.Store.Ref(HeldRef)) }

// Hold prepares the merge that proposal p stands for.
func (tx *Tx) Hold(p Proposal, c change.Change, other gitstore.ID) {
	c.ID, c.Actor, c.Skills = p.ID, p.Actor, p.Skills
	tx.held = tx.Fork().commit(c, other).Commit
	tx.SetRef(HeldRef, tx.held)
}

func (d *Draft) learn(ctx context.Context, other gitstore.ID) error {
	if d.learning == nil {
		return nil
	}
	return d.learning(ctx, d.view.Head, other)
}

func (d *Draft) checkIncoming(c *change.Change, permit library.Protection) error {
	c.Header = d.attribute(c.Header)
	c.Skills, c.Moves = change.LivePaths(change.Touched(d.Tree, c.Tree)), change.InferMoves(d.Tree, c.Tree)
	if err := d.check(*c, permit); err != nil {
		return err
	}
	for _, delta := range d.Tree.Diff(c.Tree) {
		if file := delta.New; file.IsRegular() && len(d.view.Store.Blob(file.ID)) > layout.MaxFileSize {
			return hint.Errorf("remove it on the remote", "%s is over the limit of %d MiB", file.Path, layout.MaxFileSize>>20)
		}
		if delta.New.Exists() && !delta.Old.Exists() {
			if err := d.checkArrival(delta.New, c.Moves); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkArrival finds an ignored file that a new file would meet: in a folder that it replaces, or brought there by a move.
func (d *Draft) checkArrival(file gitstore.File, moves []change.Move) error {
	for _, moved := range moves {
		if layout.Within(file.Path, moved.To) {
			if err := d.disk.checkWritable(file.At(layout.Rebase(file.Path, moved.To, moved.From))); err != nil {
				return err
			}
		}
	}
	if d.Tree.Dir(file.Path).ID().IsZero() {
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
