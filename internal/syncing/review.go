package syncing

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/repo"
)

const (
	// frozenPrefix starts the name of each copy of the review branch on the remote.
	frozenPrefix = "curator-review/"
	// inReviewRefs has the latest such copy, under its name, until its changes are merged or withdrawn.
	// The remote's branch would not do: it is also deleted when its pull request is turned down.
	inReviewRefs = "refs/curator/in-review/"
)

// InReview is a pull request's branch, and those of its changes that are live here and not on the remote.
type InReview struct {
	Branch  string          `json:"branch"`
	Changes []history.Entry `json:"changes"`
	// RemoteTip has the versions to go back to, for a change that cannot be reverted.
	RemoteTip gitstore.ID `json:"remote_tip"`
}

// findInReview returns what keeps some outgoing commits, which are oldest first, from being pushed, or nil.
func findInReview(
	ctx context.Context, store *gitstore.Store, outgoing []gitstore.Commit, remoteTip gitstore.ID,
) (*InReview, error) {
	if len(outgoing) == 0 {
		return nil, nil
	}
	for ref, frozen := range store.Refs(inReviewRefs) {
		commits, err := missing(ctx, store, frozen, remoteTip)
		if err != nil {
			return nil, err
		}
		isSent := map[gitstore.ID]bool{}
		for _, commit := range commits {
			isSent[commit.ID] = true
		}
		differing, err := unmerged(ctx, store, frozen, outgoing[len(outgoing)-1].ID, remoteTip)
		if err != nil {
			return nil, err
		}
		differs := func(subject string) bool { return slices.Contains(differing, subject) }
		waiting := &InReview{Branch: strings.TrimPrefix(ref, inReviewRefs), RemoteTip: remoteTip}
		withdrawn := withdrawals(outgoing)
		for _, commit := range outgoing {
			c := change.Landed{Header: change.ParseHeader(commit), Commit: commit.ID}
			if isSent[commit.ID] && !withdrawn[commit.ID] && slices.ContainsFunc(subjectsOf(store, commit), differs) {
				waiting.Changes = append(waiting.Changes, history.NewEntry(c, commit.Time))
			}
		}
		if len(waiting.Changes) > 0 {
			return waiting, nil
		}
	}
	return nil, store.Err()
}

// unmerged lists the subjects in which tip differs from the remote, less those that the remote has had as the frozen
// branch has them. That is all that a squashed or rebased pull request leaves behind.
func unmerged(ctx context.Context, store *gitstore.Store, frozen, tip, remoteTip gitstore.ID) ([]string, error) {
	subjects := subjectsBetween(store.TreeOf(remoteTip), store.TreeOf(tip))
	since, err := missing(ctx, store, remoteTip, frozen)
	for _, commit := range since {
		apart := subjectsBetween(store.Tree(commit.Tree), store.TreeOf(frozen))
		changed := subjectsBetween(store.TreeOf(commit.Parent()), store.Tree(commit.Tree))
		subjects = slices.DeleteFunc(subjects, func(subject string) bool {
			return slices.Contains(changed, subject) && !slices.Contains(apart, subject)
		})
	}
	return subjects, err
}

// withdrawals finds the commits that cancel out: each that was reverted, and its revert.
func withdrawals(commits []gitstore.Commit) map[gitstore.ID]bool {
	cancelled := map[gitstore.ID]bool{}
	for _, commit := range slices.Backward(commits) {
		target := change.ParseHeader(commit).Reverts
		isTarget := func(c gitstore.Commit) bool { return c.ID == target }
		if !target.IsZero() && !cancelled[commit.ID] && slices.ContainsFunc(commits, isTarget) {
			cancelled[commit.ID], cancelled[target] = true, true
		}
	}
	return cancelled
}

// noteInReview remembers a branch in place of any earlier one, all of whose live changes it has. A zero tip forgets.
func noteInReview(ctx context.Context, store *gitstore.Store, branch string, tip gitstore.ID) error {
	name := inReviewRefs + branch
	var updates []gitstore.RefUpdate
	for ref, old := range store.Refs(inReviewRefs) {
		if ref != name {
			updates = append(updates, gitstore.RefUpdate{Name: ref, Old: old})
		}
	}
	if !tip.IsZero() {
		updates = append(updates, gitstore.RefUpdate{Name: name, Old: store.Ref(name), New: tip})
	}
	if len(updates) == 0 {
		return nil
	}
	return store.UpdateRefs(ctx, "curator", updates...)
}

// frozenName names a copy for this machine and its latest run. A name that is taken is never moved.
func frozenName(remote *remote, outgoing []gitstore.Commit, tip gitstore.ID) string {
	run := ""
	for _, commit := range outgoing {
		if name := change.ParseHeader(commit).Run; isRunName(name) {
			run = max(run, name)
		}
	}
	run = cmp.Or(run, outgoing[len(outgoing)-1].Time.Format("20060102-150405"))
	stem := frozenPrefix + remote.stateRef()[len(repo.StateRefs):] + "-" + run
	name := stem
	for n := 2; !remote.refs[heads+name].IsZero() && remote.refs[heads+name] != tip; n++ {
		name = stem + "-" + strconv.Itoa(n)
	}
	return name
}

func isRunName(name string) bool { return strings.Trim(name, "0123456789-") == "" }
