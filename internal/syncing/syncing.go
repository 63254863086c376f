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
	// DryRun fetches and works everything out, but changes no skill, makes no commit and pushes nothing.
	DryRun bool
	// Confirm is asked before a first sync publishes skills on a remote that has a history. Nil declines.
	Confirm func(remote string, outgoing []string) bool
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
	// Undone are the changes that were live here until someone's rejection came in.
	Undone []Undone `json:"undone,omitempty"`
	// Outgoing lists the skills, and the files outside any, that a first sync or a dry run would publish.
	Outgoing []string `json:"outgoing"`
	DryRun   bool     `json:"dry_run"`
	// Private says what ignore rules keep on this machine.
	repo.Private
	// Frozen is the branch that was pushed for review.
	Frozen string `json:"review_branch,omitempty"`
	// InReview are the changes that a pull request has yet to merge. While there are any, the live branch stays here.
	InReview *InReview `json:"in_review,omitempty"`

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

// Undone is a skill that a rejection has changed or removed.
type Undone struct {
	Path string `json:"path"`
	// By is git's name for whoever rejected it, or "".
	By string `json:"by"`
	// Before is the last live commit that has the rejected version.
	Before gitstore.ID `json:"before"`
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
	if err := checkProject(r, req.Remote); err != nil {
		return nil, err
	}
	req.Progress("reading the library")
	s := &session{req, r, &Result{
		Changed: []string{}, Kept: []change.Kept{}, Outgoing: []string{}, DryRun: req.DryRun,
		Conflicts: []string{}, Holds: []Hold{}, Keys: []Key{},
	}}
	if req.DryRun {
		return s.result, s.dryRun(ctx)
	}
	err := r.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		s.result.Private = tx.Private.List()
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
	remote, err := s.fetch(ctx, store)
	if err != nil {
		return err
	}
	if err := s.confirmFirst(ctx, remote); err != nil {
		return err
	}
	if err := remote.remember(ctx); err != nil {
		return err
	}
	if err := errors.Join(remote.track(ctx), s.claimName(ctx, remote)); err != nil {
		return err
	}
	s.result.Remote = remote.label()
	if err := s.receive(ctx, remote); err != nil {
		return err
	}
	if err := s.conflictError(); err != nil {
		return err
	}
	if err := s.send(ctx, remote); err != nil || len(s.result.Holds) == 0 {
		return err
	}
	return heldError(s.result.Holds)
}

// dryRun takes the steps of an attempt on a draft that never lands.
func (s *session) dryRun(ctx context.Context) error {
	if !s.repo.Exists() && repo.IsGitDir(s.repo.GitDir()) {
		return hint.Run("let curator adopt it first, with:", "init").Errorf(
			"%s has a history that a dry run cannot read yet", s.repo.Dir)
	}
	return s.repo.Write(ctx, repo.Dry, func(tx *repo.Tx) error {
		s.result.Private = tx.Private.List()
		remote, err := s.fetch(ctx, tx.Store)
		if err != nil {
			return err
		}
		m, err := s.mergeInto(ctx, tx, remote)
		if err != nil {
			return err
		}
		s.note(m)
		if err := s.conflictError(); err != nil {
			return err
		}
		tip := tx.Tip
		if s.Review {
			tip = tx.State.Built
		} else if len(m.holds) > 0 {
			tip = tx.Held().ID
		}
		outgoing, err := s.findOutgoing(ctx, remote, tip, tx.Held().ID)
		if err != nil {
			return err
		}
		if s.result.Outgoing, err = unpublished(ctx, remote, outgoing, tx.Store.TreeOf(tip)); err != nil {
			return err
		}
		bases, err := newBases(ctx, remote)
		if err != nil {
			return err
		}
		if err := s.checkKeys(ctx, remote, outgoing, bases); err != nil {
			return err
		}
		s.result.Sent = len(outgoing)
		return nil
	})
}

func (s *session) fetch(ctx context.Context, store *gitstore.Store) (*remote, error) {
	remote, err := findRemote(store, s.Remote)
	if err != nil {
		return nil, err
	}
	s.Progress("fetching from " + remote.label())
	if err := remote.fetch(ctx); err != nil {
		return nil, err
	}
	s.result.Remote, s.result.Branch, s.result.Incoming = remote.label(), remote.branch, remote.tip()
	return remote, nil
}

func (s *session) conflictError() error {
	if len(s.result.Conflicts) == 0 {
		return nil
	}
	return hint.Run("choose the side that wins the conflicting lines:", "sync", "--ours", "PATH").
		Run(", or", "sync", "--theirs", "PATH").
		Errorf("both sides changed %s, so nothing was merged or pushed", text.List(s.result.Conflicts, 3))
}

func heldError(holds []Hold) error {
	if len(holds) == 1 {
		return hint.Run("read it with:", "review", holds[0].ID).Say(", decide, then sync again").Errorf(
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
