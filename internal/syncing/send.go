package syncing

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install"
	"curator/internal/text"
	"curator/repo"
)

// send pushes the live branch with what is held, or a frozen copy of the review branch, and the refs beside it.
func (s *session) send(ctx context.Context, remote *remote) error {
	store := remote.store
	branch := remote.branch
	_, live := store.Head()
	held := store.Ref(repo.HeldRef)
	tip := cmp.Or(held, live)
	if s.Review {
		tip = store.Ref(repo.ReviewBranch)
	}
	outgoing, err := s.findOutgoing(ctx, remote, tip, held)
	if err != nil {
		return err
	}
	state := remote.stateRef()
	refs := map[string]gitstore.ID{state: store.Ref(state)}
	bases, err := newBases(ctx, remote)
	if err != nil {
		return err
	}
	maps.Copy(refs, bases)
	s.Progress("checking " + text.Count(len(outgoing), "commit") + " for keys")
	if err := s.checkKeys(ctx, remote, outgoing, bases); err != nil {
		return err
	}
	if len(outgoing) > 0 {
		if s.Review {
			branch = frozenName(remote, outgoing, tip)
		}
		refs[heads+branch] = tip
	}
	if s.Review && len(outgoing) > 0 {
		// Noted before the push, so that no crash lets these commits past their review.
		err = noteInReview(ctx, store, branch, tip)
	} else if !s.Review && s.result.InReview == nil {
		err = noteInReview(ctx, store, "", gitstore.ID{})
	}
	if err != nil {
		return err
	}
	s.Progress("pushing to " + remote.label())
	refused, err := remote.push(ctx, refs)
	if err != nil {
		return err
	}
	if err := refused[heads+branch]; err != nil {
		return s.explainRefusal(ctx, remote, err)
	}
	if err := refused[state]; err != nil {
		s.repo.Warn(hint.Wrap(err,
			"until the remote accepts refs under "+
				repo.StateRefs+", other machines cannot see which skills this one uses"))
	}
	s.result.Sent = len(outgoing)
	if s.Review && len(outgoing) > 0 {
		s.result.Frozen = branch
	}
	return nil
}

// findOutgoing lists the commits that a push of tip would send, oldest first. It is empty if tip has to stay here.
func (s *session) findOutgoing(ctx context.Context, remote *remote, tip, held gitstore.ID) ([]gitstore.Commit, error) {
	outgoing, err := missing(ctx, remote.store, tip, remote.tip())
	if err != nil {
		return nil, err
	}
	if len(outgoing) == 1 && tip == held && outgoing[0].Tree == remote.store.Commit(remote.tip()).Tree {
		// All that it says is that this machine waits.
		return nil, nil
	}
	slices.Reverse(outgoing)
	if s.Review {
		return outgoing, nil
	}
	if s.result.InReview, err = findInReview(ctx, remote.store, outgoing, remote.tip()); s.result.InReview != nil {
		return nil, err
	}
	return outgoing, err
}

// newBases finds the bases of installed skills that the remote lacks, by ref.
// One whose installation has been taken out of history stays here.
func newBases(ctx context.Context, remote *remote) (map[string]gitstore.ID, error) {
	bases := map[string]gitstore.ID{}
	_, live := remote.store.Head()
	for name, base := range remote.store.Refs(install.BaseRefs) {
		if !remote.refs[name].IsZero() || live.IsZero() {
			continue
		}
		hash := strings.TrimPrefix(name, install.BaseRefs)
		installs, err := remote.store.Log(ctx, "-1", "--fixed-strings", "--grep="+hash, live.String(), "--")
		if err != nil {
			return nil, err
		}
		if len(installs) > 0 {
			bases[name] = base
		}
	}
	return bases, nil
}

// explainRefusal tells a lost race from a rule of the server by looking again, since git words the former in many ways.
func (s *session) explainRefusal(ctx context.Context, remote *remote, refusal error) error {
	before := remote.tip()
	if _, err := remote.list(ctx); err == nil && remote.tip() != before {
		return errOvertaken
	}
	if s.Review {
		return refusal
	}
	return hint.Run("if the branch takes only pull requests, push one with:", "sync", "--review").Wrap(refusal)
}
