package console

import (
	"context"
	"errors"
	"slices"

	"curator/internal/change"
)

// undoError says why revert would refuse a commit, or is nil.
func (s *libraryState) undoError(ctx context.Context, e *entry) error {
	if s.isUndone(e) {
		return change.ErrUndone
	}
	// Trying an edit runs git for each file, which is too slow for a list.
	isOvertaken := slices.ContainsFunc(e.touched, func(skill string) bool { return s.bySkill[skill][0] != e })
	if !isOvertaken || e.Action.Kind().RecordsEdits {
		return nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	_, err := s.view.Preview().BuildRevert(ctx, change.Load(s.view.Store, e.Commit))
	return err
}

// isRunUndone reports whether a run made changes, and nothing is left of them to undo.
func (s *libraryState) isRunUndone(ctx context.Context, id string) bool {
	return len(s.byRun[id]) > 0 && !slices.ContainsFunc(s.byRun[id], func(e *entry) bool {
		return !errors.Is(s.undoError(ctx, e), change.ErrUndone)
	})
}
