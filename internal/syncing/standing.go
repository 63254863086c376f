package syncing

import (
	"context"
	"fmt"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/secrets"
	"curator/repo"
)

// Standing compares the library with its usual remote, as last seen.
type Standing struct {
	Remote string `json:"remote"`
	URL    string `json:"url"`
	// Unsent and Unmerged count the commits that only this machine has, and those that it has fetched and lacks.
	Unsent   int `json:"unsent"`
	Unmerged int `json:"unmerged"`
	// InReview is the branch of a pull request that has not been seen merged.
	InReview string `json:"in_review,omitempty"`
}

// Stand returns nil for a library with no remote. It uses no network.
// Edits that have no commit yet are left out: looking for them costs more than all of git status.
func Stand(ctx context.Context, v *repo.View) (*Standing, error) {
	if !v.IsSetUp() || v.Head.IsZero() {
		return nil, nil
	}
	remote, err := findRemote(v.Store, "")
	if err != nil {
		return nil, nil //nolint:nilerr // The view has read the configuration, so there is no usual remote.
	}
	s := &Standing{Remote: remote.label(), URL: secrets.Mask(remote.url)}
	if err := s.count(ctx, v, v.Store.Ref(remote.trackingRef())); err != nil {
		return nil, err
	}
	if s.Unsent > 0 {
		for ref := range v.Store.Refs(inReviewRefs) {
			s.InReview = strings.TrimPrefix(ref, inReviewRefs)
		}
	}
	return s, nil
}

func (s *Standing) count(ctx context.Context, v *repo.View, seen gitstore.ID) error {
	// A held merge only adds to the live branch what waits for review, which status shows by itself.
	if seen == v.Head || !seen.IsZero() && seen == v.Held().ID && v.Held().Parent() == v.Head {
		return nil
	}
	span := v.Head.String()
	if !seen.IsZero() {
		span = seen.String() + "..." + span
	}
	out, err := v.Store.Git(ctx, "rev-list", "--count", "--left-right", "--no-merges", span, "--")
	if err == nil {
		_, err = fmt.Sscan(string(out), &s.Unmerged, &s.Unsent)
	}
	return err
}
