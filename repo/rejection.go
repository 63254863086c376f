package repo

import (
	"context"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/text"
)

// The trailers by which other machines know a rejection. The first rejection of a change stands everywhere:
// if it could be rejected in turn, two machines would never agree.
const (
	// undoesKey has the trees with and without the rejected change.
	undoesKey = "Undoes"
	// upholdsKey has an earlier rejection that came in with the rejected change, and that still stands.
	upholdsKey = "Upholds"
)

// RejectHeld records, in a commit that changes no file, that the next sync is to undo the change that p holds.
func (tx *Tx) RejectHeld(ctx context.Context, p change.Proposal) error {
	if p.Hold == nil {
		return nil
	}
	held := tx.Held()
	before, after := held.change(p.Hold.Parts)
	upheld, err := Uphold(ctx, before, p.Hold.Rejections...)
	if err != nil {
		return err
	}
	if len(p.Hold.Rejections) > 0 && change.Take(before, upheld, p.Hold.Parts).ID() == after.ID() {
		return hint.Run("take it with:", "accept", p.ID).Say("; then make a change that you can agree on").Errorf(
			"%s is itself a rejection, and that cannot be rejected", p.ID)
	}
	trailers := decision(held.ID, rejectedKey, p.Hold.Parts)
	for _, earlier := range p.Hold.Rejections {
		trailers = append(trailers, change.Trailer{Key: upholdsKey, Value: earlier.String()})
	}
	tx.Decline(change.Sync, p.Hold.Parts, "")
	tx.State.Declined[len(tx.State.Declined)-1].Digest = p.Hold.Digest
	return tx.commitRejection(p.Hold.Parts, before, tx.Store.Tree(held.Tree), p.Why, trailers)
}

// RejectAgain rejects some parts of the tree after, if a person here has rejected that very change before.
func (tx *Tx) RejectAgain(parts []string, after gitstore.Tree) (isRejected bool, err error) {
	digest := digestOf(tx.Tree, change.Take(tx.Tree, after, parts))
	if !slices.ContainsFunc(tx.State.Declined, func(d Declined) bool { return d.Digest == digest }) {
		return false, nil
	}
	return true, tx.commitRejection(parts, tx.Tree, after, "It was rejected before.", partTrailers(rejectedKey, parts))
}

func (tx *Tx) commitRejection(parts []string, before, after gitstore.Tree, why string, extra []change.Trailer) error {
	c := change.Change{Tree: tx.Tree}
	c.Action, c.Subject = change.Sync, "sync: reject the change to "+text.List(change.LivePaths(parts), 3)
	trees := after.ID().String() + " " + before.ID().String()
	c.Reason, c.Extra = why, extra
	c.Extra = append(c.Extra, change.Trailer{Key: undoesKey, Value: trees})
	_, err := tx.Apply(c, 0)
	return err
}

// RejectedParts lists the skills and files whose change a commit rejects.
func RejectedParts(h change.Header) []string { return h.All(rejectedKey) }

// Uphold returns a tree less the changes that some commits reject. It passes over one that does not apply.
func Uphold(ctx context.Context, tree gitstore.Tree, rejections ...gitstore.ID) (gitstore.Tree, error) {
	store := tree.Store()
	for _, id := range rejections {
		if !store.IsCommit(id) {
			continue
		}
		h := change.ParseHeader(store.Commit(id))
		trees := parseIDs(strings.Fields(h.Get(undoesKey)))
		if len(trees) != 2 || !store.IsTree(trees[0]) || !store.IsTree(trees[1]) {
			continue
		}
		with, before := store.Tree(trees[0]), store.Tree(trees[1])
		without, err := Uphold(ctx, before, parseIDs(h.All(upholdsKey))...)
		if err != nil {
			return tree, err
		}
		parts := RejectedParts(h)
		undo := change.Join{Base: change.Take(before, with, parts), Theirs: change.Take(before, without, parts)}
		undo.Ours = tree
		joined, err := undo.Merge(ctx)
		if err != nil {
			return tree, err
		}
		if len(joined.Conflicts) == 0 {
			tree = joined.Tree
		}
	}
	return tree, nil
}

func parseIDs(words []string) (ids []gitstore.ID) {
	for _, word := range words {
		if id, err := gitstore.ParseID(word); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}
