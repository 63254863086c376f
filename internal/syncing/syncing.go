// Package syncing shares one library between machines, through any git remote.
//
// A sync snapshots, fetches, merges in memory, lands the merge through repo, and pushes. It never forces, and never
// holds the write lock while it waits for the network. A conflict stops it with no file changed and nothing pushed.
// A dangerous finding, or a change to a locked skill, holds only that skill, and only here: see [repo.HeldRef].
package syncing

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// attempts is how often a sync starts again because another machine pushed first.
const attempts = 4

// Request shapes a sync.
type Request struct {
	// Remote is a remote's name or URL, or "" for the usual one.
	Remote string
	// Ours and Theirs list the files and folders in which that side wins a conflict.
	Ours, Theirs []string
	// Pass lists the ids of findings that a person says are no keys.
	Pass []string
	// Review pushes a frozen copy of the review branch, and not the live branch.
	Review bool
	// Progress may be nil.
	Progress func(string)
}

// Result is what a sync did, and why it stopped if it did.
type Result struct {
	Remote string `json:"remote"`
	Branch string `json:"branch"`
	// Received and Sent count commits.
	Received int `json:"received"`
	Sent     int `json:"sent"`
	// Changed lists the skills that changed here.
	Changed []string      `json:"changed"`
	Kept    []change.Kept `json:"kept"`
	// Private says what ignore rules keep on this machine.
	repo.Private
	// Frozen is the branch that was pushed for review.
	Frozen string `json:"review_branch,omitempty"`

	// Incoming is the remote branch's commit.
	Incoming  gitstore.ID `json:"incoming"`
	Conflicts []string    `json:"conflicts"`
	// Holds are the incoming changes that wait for a person, and Held is the first of them.
	Holds []Hold         `json:"holds"`
	Held  *history.Entry `json:"held"`
	Keys  []Key          `json:"keys"`
}

// Hold is an incoming change that waits as a proposal.
type Hold struct {
	history.Entry
	Findings []scan.Finding `json:"findings"`

	approval change.Approval
}

type session struct {
	Request
	repo   *repo.Repo
	result *Result
}

// Sync brings a library and a remote in step. A conflict, a hold or a key is an error, which comes with the result.
func Sync(ctx context.Context, r *repo.Repo, req Request) (*Result, error) {
	if req.Progress == nil {
		req.Progress = func(string) {}
	}
	if len(req.Pass) > 0 {
		if err := r.RequirePerson("pass something that looks like a key"); err != nil {
			return nil, err
		}
	}
	req.Progress("reading the library")
	var private repo.Private
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		private = tx.Private.List()
		return nil
	})
	if err != nil {
		return nil, err
	}
	unlock, err := durable.Lock(ctx, filepath.Join(r.PrivateDir(), "sync.lock"), 2*time.Minute)
	if err != nil {
		return nil, err
	}
	defer unlock()
	result := &Result{Changed: []string{}, Kept: []change.Kept{}, Conflicts: []string{}, Holds: []Hold{}, Keys: []Key{}}
	s := &session{req, r, result}
	s.result.Private = private
	for range attempts {
		if err = s.attempt(ctx); !errors.Is(err, errOvertaken) {
			break
		}
	}
	return s.result, err
}

func (s *session) attempt(ctx context.Context) error {
	store := gitstore.Open(s.repo.GitDir(), s.repo.Dir)
	defer store.Close()
	remote, err := findRemote(ctx, store, s.Remote)
	if err != nil {
		return err
	}
	s.Progress("fetching from " + remote.label())
	if err := remote.fetch(ctx); err != nil {
		return err
	}
	s.result.Remote, s.result.Branch, s.result.Incoming = remote.label(), remote.branch, remote.tip()
	if err := s.claimName(ctx, remote); err != nil {
		return err
	}
	s.Progress("merging")
	if err := s.receive(ctx, remote); err != nil {
		return err
	}
	if conflicts := s.result.Conflicts; len(conflicts) > 0 {
		return hint.Run("choose the side that wins the conflicting lines:", "sync", "--ours", "PATH").
			Run(", or", "sync", "--theirs", "PATH").
			Errorf("both sides changed %s, so nothing was merged or pushed", text.List(conflicts, 3))
	}
	if err := s.send(ctx, remote); err != nil || len(s.result.Holds) == 0 {
		return err
	}
	return heldError(s.result.Holds)
}

func heldError(holds []Hold) error {
	if len(holds) == 1 {
		return hint.Run("read it with:", "review", holds[0].ID).Say(", accept or reject it, then sync again").Errorf(
			"%s, so that waits for review; the rest is in step", holds[0].Waits)
	}
	accept := []string{"accept", "--all"}
	if slices.ContainsFunc(holds, func(h Hold) bool { return h.approval == change.OneByOne }) {
		accept = []string{"accept"}
		for _, h := range holds {
			accept = append(accept, h.ID)
		}
	}
	return hint.Run("go through them with:", "review").Run("; to take them all:", accept...).Errorf(
		"%d incoming changes wait for review; the rest is in step", len(holds))
}

// claimName renames this machine if another one pushes its state under the same name.
func (s *session) claimName(ctx context.Context, remote *remote) error {
	pushed := remote.refs[remote.stateRef()]
	own := remote.store.Ref(remote.stateRef())
	if pushed.IsZero() || pushed == own {
		return nil
	}
	if isOwn, err := remote.store.IsAncestor(ctx, pushed, own); err != nil || isOwn {
		return err
	}
	return s.repo.ClaimName(ctx, pushed)
}
