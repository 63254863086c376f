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
	return &change.Hold{Parts: parts, Digest: digestOf(m.change(parts)), Findings: findings}
}

func digestOf(before, after gitstore.Tree) gitstore.ID {
	var files []gitstore.File
	for _, delta := range before.Diff(after) {
		files = append(files, delta.Old.At("old/"+delta.Old.Path), delta.New.At("new/"+delta.New.Path))
	}
	return before.Store().NewTree(files...).ID()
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
		c.Author = text.List(p.Hold.Authors, 3)
		// The review branch can be pushed, so its commits must accept nothing.
		for _, f := range p.Hold.Findings {
			c.Details = append(c.Details, f.String()+": "+f.Excerpt)
		}
	}
	return d.Join(ctx, c, held.Parents[1], library.ByLock|library.ByPin)
}

func decision(held gitstore.ID, key string, parts []string) []change.Trailer {
	return append([]change.Trailer{{Key: decidesKey, Value: held.String()}}, partTrailers(key, parts)...)
}

func partTrailers(key string, parts []string) (trailers []change.Trailer) {
	for _, part := range parts {
		trailers = append(trailers, change.Trailer{Key: key, Value: part})
	}
	return trailers
}

// Undecided is what is left of a held merge after people's decisions.
type Undecided struct {
	// Join adds to the live tree each held change that nobody has decided on.
	Join change.Join
	// Rejected are parts of the merge, and Upheld the rejections by others that came in with them.
	Rejected []string
	Upheld   []gitstore.ID
}

// Undecided goes by commits alone: a proposal that is lost is made again.
func (m HeldMerge) Undecided(ctx context.Context, tx *Tx) (Undecided, error) {
	nothing := Undecided{Join: change.Join{Base: tx.Tree, Ours: tx.Tree, Theirs: tx.Tree}}
	if len(m.Parents) != 2 {
		return nothing, nil
	}
	commits, err := tx.Store.Log(ctx, tx.Head.String(), "^"+m.Parent().String(), "--")
	if err != nil {
		return nothing, err
	}
	left := nothing
	var taken []string
	id := change.ParseHeader(m.Commit).ID
	for _, commit := range commits {
		h := change.ParseHeader(commit)
		if h.ID == id {
			// The merge has landed whole, as it does with git pull.
			return nothing, nil
		}
		if h.Get(decidesKey) == m.ID.String() {
			taken, left.Rejected = append(taken, h.All(takenKey)...), append(left.Rejected, RejectedParts(h)...)
			left.Upheld = append(left.Upheld, parseIDs(h.All(upholdsKey))...)
		}
	}
	_, left.Join.Base = m.change(slices.Concat(taken, left.Rejected))
	left.Join.Theirs = tx.Store.Tree(m.Tree)
	return left, nil
}
