package gitstore

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"

	"curator/internal/durable"
	"curator/internal/hint"
)

// Head returns the checked-out branch as a full ref name, which is "" on a detached head,
// and its commit, which is zero before the first one.
func (s *Store) Head() (branch string, commit ID) {
	head := s.reference("HEAD")
	switch {
	case head == nil:
		return "", ID{}
	case head.Type() == plumbing.SymbolicReference:
		return head.Target().String(), s.Ref(head.Target().String())
	}
	return "", ID(head.Hash())
}

// Ref returns what a full ref name points to, or zero. It starts no process.
func (s *Store) Ref(name string) ID {
	if ref := s.reference(name); ref != nil {
		return ID(ref.Hash())
	}
	return ID{}
}

func (s *Store) reference(name string) *plumbing.Reference {
	s.mu.Lock()
	defer s.mu.Unlock()
	ref, err := s.disk.Reference(plumbing.ReferenceName(name))
	if err != nil && !errors.Is(err, plumbing.ErrReferenceNotFound) {
		s.fail(fmt.Errorf("%s: %w", name, err))
	}
	return ref
}

// Refs returns the refs whose full names start with prefix.
func (s *Store) Refs(prefix string) map[string]ID {
	refs, err := listRefs(s.commonDir, prefix)
	if err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fail(err)
	}
	return refs
}

// Resolve returns the commit that a git revision names.
func (s *Store) Resolve(ctx context.Context, revision string) (ID, error) {
	out, err := s.Git(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", revision+"^{commit}")
	if ExitCode(err) > 0 {
		return ID{}, hint.Errorf("see the changes with: curator log", "%q names no change or commit", revision)
	} else if err != nil {
		return ID{}, err
	}
	return ParseID(strings.TrimSpace(string(out)))
}

// IsAncestor reports whether ancestor is commit or comes before it. Both must have been flushed.
func (s *Store) IsAncestor(ctx context.Context, ancestor, commit ID) (bool, error) {
	_, err := s.Git(ctx, "merge-base", "--is-ancestor", ancestor.String(), commit.String())
	if ExitCode(err) == 1 {
		return false, nil
	}
	return err == nil, err
}

// RefUpdate moves a ref if it still holds Old. A zero Old creates it, and a zero New deletes it.
type RefUpdate struct {
	Name string `json:"name"`
	Old  ID     `json:"old"`
	New  ID     `json:"new"`
}

// UpdateRefs makes all the updates, or none if any ref has moved.
func (s *Store) UpdateRefs(ctx context.Context, reason string, updates ...RefUpdate) error {
	var script strings.Builder
	for _, update := range updates {
		if update.Old != update.New {
			fmt.Fprintf(&script, "update %s\x00%s\x00%s\x00", update.Name, update.New, update.Old)
		}
	}
	if script.Len() == 0 {
		return nil
	}
	durable.Step("update refs")
	// Without the closing commit, git would act on a script that a crash had cut short.
	input := "start\x00" + script.String() + "commit\x00"
	_, err := s.gitWithInput(ctx, []byte(input), "update-ref", "-m", reason, "-z", "--stdin")
	return err
}
