package repo

import (
	"cmp"
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/scan"
	"curator/internal/text"
)

// HeldRef is the whole merge of the last sync, while parts of it wait for a person. Its first parent is the live
// commit that lacks those parts, and its second is what came in. Sync pushes it in place of the live branch,
// so that holding a change never undoes it elsewhere.
const HeldRef = "refs/curator/held"

// The trailers of a person's decisions.
const (
	// decidesKey has the merge at [HeldRef], and takenKey and rejectedKey each have one of its parts.
	decidesKey  = "Decides"
	takenKey    = "Taken"
	rejectedKey = "Rejected"
)

// HeldMerge is the commit at [HeldRef]. It is zero if nothing waits.
type HeldMerge struct {
	gitstore.Commit
	store *gitstore.Store
}

// Held returns that merge as this write will leave it.
func (v *View) Held() HeldMerge {
	return HeldMerge{v.Store.Commit(cmp.Or(v.held, v.Store.Ref(HeldRef))), v.Store}
}

// SetHeld puts the merge c, of the tip and other, at [HeldRef].
func (tx *Tx) SetHeld(c change.Change, other gitstore.ID) {
	c.Header = tx.attribute(c.Header)
	tx.held = tx.Fork().commit(c, other).Commit
	tx.SetRef(HeldRef, tx.held)
}

// NewHold returns the hold on some parts of the merge.
func (m HeldMerge) NewHold(parts []string, findings []scan.Finding) *change.Hold {
	before, after := m.change(parts)
	var files []gitstore.File
	for _, delta := range before.Diff(after) {
		files = append(files, delta.Old.At("old/"+delta.Old.Path), delta.New.At("new/"+delta.New.Path))
	}
	return &change.Hold{Parts: parts, Digest: m.store.NewTree(files...).ID(), Findings: findings}
}

// change returns the trees before and after some parts of the merge.
func (m HeldMerge) change(parts []string) (before, after gitstore.Tree) {
	before = m.store.TreeOf(m.Parent())
	return before, change.Take(before, m.store.Tree(m.Tree), parts)
}

// JoinHeld lands the change that p holds, together with what has changed here since.
func (d *Draft) JoinHeld(ctx context.Context, p change.Proposal) (change.Landed, error) {
	again := hint.Run("prepare it afresh with:", "sync")
	held := d.view.Held()
	if p.Hold == nil || len(held.Parents) != 2 || held.NewHold(p.Hold.Parts, nil).Digest != p.Hold.Digest {
		return change.Landed{}, again.Errorf("it has to be merged again")
	}
	before, after := held.change(p.Hold.Parts)
	joined, err := change.Join{Base: before, Ours: d.Tree, Theirs: after}.Merge(ctx)
	if err != nil {
		return change.Landed{}, err
	}
	if len(joined.Conflicts) > 0 {
		return change.Landed{}, again.Errorf("later edits conflict with it, in %s", text.List(joined.Conflicts, 3))
	}
	c := change.Change{Tree: joined.Tree}
	c.ID, c.Action, c.Actor, c.Subject = p.ID, change.Sync, p.Actor, change.Subject(change.Sync, p.Skills, "")
	if d.onCommit != nil {
		c.Extra = decision(held.ID, takenKey, p.Hold.Parts)
		records.NoteAccepted(&c.Header, p.Hold.Findings)
	} else {
		// The review branch can be pushed, so its commits must accept nothing.
		for _, f := range p.Hold.Findings {
			c.Details = append(c.Details, f.String()+": "+f.Excerpt)
		}
	}
	return d.Join(ctx, c, held.Parents[1], library.ByLock|library.ByPin)
}

// RejectHeld records, in a commit that changes no file, that the next sync is to undo the change that p holds.
func (tx *Tx) RejectHeld(p change.Proposal) error {
	if p.Hold == nil {
		return nil
	}
	c := change.Change{Tree: tx.Tree}
	c.Action, c.Subject = change.Sync, "sync: reject the change to "+text.List(p.Skills, 3)
	c.Reason, c.Extra = p.Why, decision(tx.Held().ID, rejectedKey, p.Hold.Parts)
	_, err := tx.Apply(c, 0)
	return err
}

func decision(held gitstore.ID, key string, parts []string) []change.Trailer {
	trailers := []change.Trailer{{Key: decidesKey, Value: held.String()}}
	for _, part := range parts {
		trailers = append(trailers, change.Trailer{Key: key, Value: part})
	}
	return trailers
}

// Undecided returns the join that adds to the live tree each held change that nobody has decided on,
// and the parts that were rejected. Only a commit decides: a proposal that is lost is made again.
func (m HeldMerge) Undecided(ctx context.Context, tx *Tx) (join change.Join, rejected []string, err error) {
	join = change.Join{Base: tx.Tree, Ours: tx.Tree, Theirs: tx.Tree}
	if len(m.Parents) != 2 {
		return join, nil, nil
	}
	commits, err := tx.Store.Log(ctx, tx.Head.String(), "^"+m.Parent().String(), "--")
	if err != nil {
		return join, nil, err
	}
	var taken []string
	id := change.ParseHeader(m.Commit).ID
	for _, commit := range commits {
		h := change.ParseHeader(commit)
		if h.ID == id {
			// The merge has landed whole, as it does with git pull.
			return join, nil, nil
		}
		if h.Get(decidesKey) == m.ID.String() {
			taken, rejected = append(taken, h.All(takenKey)...), append(rejected, h.All(rejectedKey)...)
		}
	}
	_, join.Base = m.change(slices.Concat(taken, rejected))
	join.Theirs = tx.Store.Tree(m.Tree)
	return join, rejected, nil
}
