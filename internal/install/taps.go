package install

import (
	"context"
	"slices"
	"strings"

	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/install/hub"
	"curator/repo"
)

// Taps returns the taps that a person added to a library.
func Taps(library string) ([]hub.Tap, error) {
	stored, err := hermes.ReadTaps(library)
	taps := make([]hub.Tap, len(stored))
	for i, tap := range stored {
		taps[i] = hub.Tap(tap)
	}
	return taps, err
}

func sameRepository(tap hub.Tap) func(hermes.Tap) bool {
	return func(other hermes.Tap) bool { return strings.EqualFold(other.Repo, tap.Repo) }
}

// AddTap adds a tap, in place of any other for its repository: Hermes keeps one for each.
func AddTap(ctx context.Context, r *repo.Repo, tap hub.Tap) error {
	return r.Write(ctx, repo.Manual, func(*repo.Tx) error {
		return hermes.EditTaps(r.StateDir(), sameRepository(tap), hermes.Tap(tap))
	})
}

// RemoveTap removes the tap for a repository. Skills installed from it stay.
func RemoveTap(ctx context.Context, r *repo.Repo, tap hub.Tap) error {
	taps, err := hermes.ReadTaps(r.StateDir())
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(taps, sameRepository(tap)) {
		return hint.Run("see:", "tap", "list").Errorf("%s is not a tap that you added", tap.Repo)
	}
	return r.Write(ctx, repo.Manual, func(*repo.Tx) error { return hermes.EditTaps(r.StateDir(), sameRepository(tap)) })
}
