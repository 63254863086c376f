package syncing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/install"
	"curator/internal/layout"
	"curator/internal/library"
	"curator/internal/review"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

// receive lands what was fetched, or notes in the result why it cannot.
func (s *session) receive(ctx context.Context, remote *remote) error {
	var m merge
	err := s.repo.Write(ctx, repo.Normal, func(tx *repo.Tx) error {
		if err := adoptRefs(ctx, tx, remote.refs); err != nil {
			return err
		}
		m = merge{session: s, tx: tx, incoming: remote.tip(), from: remote.label()}
		if err := m.run(ctx); err != nil {
			return fmt.Errorf("cannot take in the changes from %s: %w", remote.label(), err)
		}
		return review.Rebuild(ctx, tx)
	})
	if err != nil || m.landed.Commit.IsZero() {
		return err
	}
	s.result.Received += len(m.commits)
	s.result.Changed = change.LivePaths(append(s.result.Changed, m.landed.Skills...))
	s.result.Kept = append(s.result.Kept, m.joined.Kept...)
	// The marks of skills that have just arrived can be mirrored only now that they are on disk.
	return s.repo.CatchUp(ctx)
}

// adoptRefs takes in what travels beside the branch, even if the merge has to wait.
func adoptRefs(ctx context.Context, tx *repo.Tx, refs map[string]gitstore.ID) error {
	for name, commit := range refs {
		if machine, isState := strings.CutPrefix(name, repo.StateRefs); isState {
			if err := tx.AdoptState(ctx, machine, commit); err != nil {
				return err
			}
		} else if strings.HasPrefix(name, install.BaseRefs) && tx.Store.Ref(name).IsZero() {
			tx.SetRef(name, commit)
		}
	}
	return nil
}

// merge is the joining of the remote's branch within one write.
type merge struct {
	*session
	tx       *repo.Tx
	incoming gitstore.ID
	from     string

	// commits are those that only the remote has.
	commits []gitstore.Commit
	joined  change.Joined
	landed  change.Landed
}

func (m *merge) run(ctx context.Context) (err error) {
	tx := m.tx
	if !m.incoming.IsZero() {
		if m.commits, err = tx.Store.Log(ctx, m.incoming.String(), "^"+tx.Head.String(), "--"); err != nil {
			return err
		}
	}
	if len(m.commits) == 0 {
		release(tx)
		return nil
	}
	ancestor, base, err := m.base(ctx)
	if err != nil {
		return err
	}
	theirs := tx.Store.TreeOf(m.incoming)
	join := change.Join{Base: repo.WithoutHermesFiles(base), Ours: tx.Tree, Theirs: repo.WithoutHermesFiles(theirs), Needed: m.needed(), Winner: m.winner}
	if m.joined, err = join.Merge(ctx); err != nil || len(m.joined.Conflicts) > 0 {
		m.result.Conflicts = append(m.result.Conflicts, m.joined.Conflicts...)
		return err
	}
	m.keepRejected()
	c := m.change()
	if locked := lockedChanges(tx, c.Tree); len(locked) > 0 {
		return m.hold(c, locked)
	}
	release(tx)
	if ancestor == tx.Tip && c.Tree.ID() == theirs.ID() {
		m.landed, err = tx.FastForward(ctx, m.incoming, library.ByPin)
	} else {
		m.landed, err = tx.Join(ctx, c, m.incoming, library.ByPin)
	}
	return err
}

func (m *merge) change() change.Change {
	subject := fmt.Sprintf("sync: %s from %s", text.Count(len(m.commits), "commit"), m.from)
	c := change.Change{Header: change.Header{Action: change.Sync, Subject: subject}, Tree: m.joined.Tree}
	for _, kept := range m.joined.Kept {
		c.Details = append(c.Details, "kept "+kept.Path+": "+kept.Reason)
	}
	return c
}

// needed returns the test for a skill that this machine depends on, in ways that the machine which removed it cannot see.
func (m *merge) needed() func(skill string) string {
	// A use after this time would have kept the skill from being archived as idle.
	cutoff := map[string]time.Time{}
	for _, commit := range slices.Backward(m.commits) {
		header := change.ParseHeader(commit)
		for _, moved := range header.Moves {
			if since := transitions.IdleSince(header); !since.IsZero() {
				cutoff[moved.From] = hermes.Latest(since.AddDate(0, 0, 1), commit.Time.AddDate(0, 0, -m.tx.Settings.ArchiveAfterDays))
			} else if header.Action != change.Sync {
				delete(cutoff, moved.From)
			}
		}
	}
	return func(path string) string {
		skill := m.tx.Library.At(path)
		if skill == nil {
			return ""
		}
		var protected *library.ProtectedError
		if errors.As(skill.Check(library.ByCron|library.ByAnchor), &protected) {
			return "it is " + protected.Reason()
		}
		used := hermes.Latest(skill.LastActivity(), skill.Memory.Revived)
		if limit, wasIdle := cutoff[path]; wasIdle && !used.Before(limit) {
			return "it was idle elsewhere, but in use on " + used.UTC().Format(time.DateOnly)
		}
		return ""
	}
}

// winner goes by the longest of the request's paths that holds the file.
func (m *merge) winner(file string) gitstore.Side {
	var winner gitstore.Side
	longest := -1
	for side, paths := range [...][]string{m.Ours, m.Theirs} {
		for _, dir := range paths {
			if dir = strings.TrimSuffix(strings.TrimPrefix(dir, "./"), "/"); dir == "." {
				dir = ""
			}
			if len(dir) > longest && (dir == "" || layout.Within(file, dir)) {
				winner, longest = [...]gitstore.Side{gitstore.Ours, gitstore.Theirs}[side], len(dir)
			}
		}
	}
	return winner
}
