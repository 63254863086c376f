package syncing

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/install"
	"curator/internal/text"
	"curator/repo"
)

// frozenPrefix starts the name of each copy of the review branch on the remote.
const frozenPrefix = "curator-review/"

// send pushes the live branch with what is held, or a frozen copy of the review branch, and the refs beside it.
func (s *session) send(ctx context.Context, remote *remote) error {
	store := remote.store
	branch := remote.branch
	_, live := store.Head()
	held := store.Commit(store.Ref(repo.HeldRef))
	tip := cmp.Or(held.ID, live)
	if s.Review {
		tip = store.Ref(repo.ReviewBranch)
	}
	args := []string{"--reverse", tip.String()}
	if !remote.tip().IsZero() {
		args = append(args, "^"+remote.tip().String())
	}
	outgoing, err := store.Log(ctx, append(args, "--")...)
	if err != nil {
		return err
	}
	if len(outgoing) == 1 && tip == held.ID && held.Tree == store.Commit(remote.tip()).Tree {
		// All that it says is that this machine waits.
		outgoing = nil
	}
	state := remote.stateRef()
	refs, published := map[string]gitstore.ID{state: store.Ref(state)}, slices.Clone(outgoing)
	for name, base := range store.Refs(install.BaseRefs) {
		if remote.refs[name].IsZero() {
			refs[name], published = base, append(published, store.Commit(base))
		}
	}
	s.Progress("checking " + text.Count(len(outgoing), "commit") + " for keys")
	if err := s.checkKeys(remote, published); err != nil {
		return err
	}
	if len(outgoing) > 0 {
		if s.Review {
			branch = frozenName(remote, outgoing, tip)
		}
		refs[heads+branch] = tip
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
