package syncing

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/repo"
)

// The history of a project's skills holds those of every branch that was checked out, pushed or not.

// checkProject refuses a project's skills, unless an earlier release gave them a remote and that is the one meant.
func checkProject(r *repo.Repo, asked string) error {
	p := r.Project
	if p == nil {
		p = r.NestedIn() // The first write moves it there.
	}
	if p == nil {
		return nil
	}
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	if remote, err := findRemote(store, asked); err == nil && remote.name != remote.url {
		return nil
	}
	return hint.Errorf("commit and push them with the project's git; to sync a library, keep it in a folder of its own",
		"the skills in %s travel with the project %s", r.Dir, p.Top)
}

func (s *session) hasUnsentCheckouts(ctx context.Context, remote *remote, live gitstore.ID) (bool, error) {
	if s.repo.Project == nil {
		return false, nil
	}
	commits, err := missing(ctx, remote.store, live, remote.tip())
	isCheckout := func(c gitstore.Commit) bool { return change.ParseHeader(c).Action == change.Checkout }
	return slices.ContainsFunc(commits, isCheckout), err
}
