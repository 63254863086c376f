package hooks

import (
	"context"
	"slices"
	"time"

	"curator/hooks/watch"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/repo"
)

// attemptsShown is how far back status looks for blocked attempts.
const attemptsShown = 30 * 24 * time.Hour

// Status says what has happened to a library's locked skills.
type Status struct {
	// Attempts are the recent changes that were refused or put back, oldest first.
	Attempts []watch.Attempt
	// Changed lists the locked skills with edits that were made outside any tool call, and are not committed.
	Changed []string
	// Displaced lists the folders that hold files which a repair took out, and which are in no proposal.
	Displaced []string
}

// LastCall returns when an agent's hook last fired, or zero. Until one has, only the git hooks enforce locks.
func LastCall(r *repo.Repo) time.Time { return watchOf(r).LastHook() }

// Forget resets [LastCall], for when an agent's hook is removed.
func Forget(r *repo.Repo) { watchOf(r).ForgetHook() }

// ReadStatus reads the status, and changes nothing.
func ReadStatus(ctx context.Context, view *repo.View) (Status, error) {
	w := watch.Open(view.Location, view.Store)
	var s Status
	isOld := func(a watch.Attempt) bool { return view.Now.Sub(a.Time) > attemptsShown }
	s.Attempts = slices.DeleteFunc(w.Attempts(), isOld)
	pending, leftover := w.Displaced()
	for _, d := range pending {
		s.Displaced = append(s.Displaced, d.Dir)
	}
	s.Displaced = append(s.Displaced, leftover...)

	var locked []string
	for _, skill := range view.Library.Marks.With(layout.Locked) {
		if gitstore.ValidPath(skill.Path) {
			locked = append(locked, skill.Path)
		}
	}
	if len(locked) == 0 || view.Head.IsZero() {
		return s, nil
	}
	edits, err := view.Uncommitted(ctx, locked...)
	tree := view.Store.TreeOf(view.Head)
	for _, edit := range edits {
		skill := change.Owner(tree, edit.Path)
		if slices.Contains(locked, skill) && !slices.Contains(s.Changed, skill) {
			s.Changed = append(s.Changed, skill)
		}
	}
	return s, err
}
