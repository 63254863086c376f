package gitstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"curator/internal/durable"
	"curator/internal/hint"
)

// Head returns the checked-out branch as a full ref name, which is "" on a detached head,
// and its commit, which is zero before the first one.
func (s *Store) Head() (branch string, commit ID) {
	branch, commit = s.reference(s.gitDir, "HEAD")
	if branch != "" {
		commit = s.Ref(branch)
	}
	return branch, commit
}

// Branch is [Store.Head] without the commit.
func (s *Store) Branch() string {
	branch, _ := s.reference(s.gitDir, "HEAD")
	return branch
}

// Ref returns what a full ref name points to, or zero. It starts no process.
func (s *Store) Ref(name string) ID {
	_, id := s.reference(s.commonDir, name)
	return id
}

// IsGarbled reports whether a ref's file holds neither an ID nor a name, as after a power cut.
func (s *Store) IsGarbled(name string) bool {
	_, _, err := readRef(s.commonDir, name)
	return errors.Is(err, errGarbled)
}

func (s *Store) reference(dir, name string) (target string, id ID) {
	target, id, err := readRef(dir, name)
	if err = cmp.Or(err, beforeRead(name)); err != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.fail(fmt.Errorf("%s: %w", name, err))
		return "", unknown
	}
	return target, id
}

// Refs returns the refs whose full names start with prefix.
func (s *Store) Refs(prefix string) map[string]ID {
	refs, err := listRefs(s.commonDir, prefix)
	if err = cmp.Or(err, beforeRead(prefix)); err != nil {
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
		return ID{}, hint.Run("see the changes with:", "log").Errorf("%q names no change or commit", revision)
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
		return s.Err()
	}
	durable.Step("update refs")
	// Without the closing commit, git would act on a script that a crash had cut short.
	input := "start\x00" + script.String() + "commit\x00"
	_, err := s.gitWithInput(ctx, []byte(input), "update-ref", "-m", reason, "-z", "--stdin")
	return err
}
