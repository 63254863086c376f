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
	"curator/internal/hint"
	"curator/internal/install"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/review"
	"curator/internal/text"
	"curator/repo"
	"curator/transitions"
)

// receive lands what was fetched, or notes in the result why it cannot.
func (s *session) receive(ctx context.Context, remote *remote) error {
	var m *merge
	err := s.repo.Write(ctx, repo.Normal, func(tx *repo.Tx) (err error) {
		tx.NoteOriginsAndCounts()
		m, err = s.mergeInto(ctx, tx, remote)
		return err
	})
	if err != nil {
		return err
	}
	s.note(m)
	if m.landed.Commit.IsZero() {
		return nil
	}
	// The marks of skills that have just arrived can be mirrored only now that they are on disk.
	return s.repo.CatchUp(ctx)
}

func (s *session) mergeInto(ctx context.Context, tx *repo.Tx, remote *remote) (*merge, error) {
	s.Progress("merging")
	if err := adoptRefs(ctx, tx, remote.refs); err != nil {
		return nil, err
	}
	m := &merge{session: s, tx: tx, incoming: remote.tip(), from: remote.label()}
	if err := m.run(ctx); err != nil {
		return nil, fmt.Errorf("cannot take in the changes from %s: %w", remote.label(), err)
	}
	if err := review.Rebuild(ctx, tx); err != nil {
		return nil, err
	}
	return m, m.checkReviewBranch()
}

// note adds a merge to the result.
func (s *session) note(m *merge) {
	s.result.Holds, s.result.Held = append([]Hold{}, m.holds...), nil
	if len(m.holds) > 0 {
		s.result.Held = &m.holds[0].Entry
	}
	if !m.landed.Commit.IsZero() {
		s.result.Received += m.received
		s.result.Changed = change.LivePaths(append(s.result.Changed, m.landed.Skills...))
		s.result.Kept = append(s.result.Kept, m.joined.Kept...)
		s.result.Undone = append(s.result.Undone, m.undone...)
	}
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

	// commits are those that the live branch lacks, with their headers. received counts those that were not made here.
	commits  []gitstore.Commit
	headers  []change.Header
	received int
	// other is the merge's second parent: incoming, or with nothing new there, what came in before.
	other gitstore.ID
	// isFirst says that the two sides share no history.
	isFirst bool
	// waiting are the holds of the last sync, and holds those of this one.
	waiting []change.Proposal
	holds   []Hold
	// upheld are other people's rejections that came in with a change which was rejected here.
	upheld []gitstore.ID

	joined change.Joined
	landed change.Landed
	undone []Undone
}

func (m *merge) run(ctx context.Context) error {
	tx := m.tx
	m.waiting = slices.DeleteFunc(slices.Clone(tx.Queue), func(p change.Proposal) bool { return !isHold(p) })
	if err := m.findCommits(ctx); err != nil {
		return err
	}
	if !m.other.IsZero() {
		if err := m.join(ctx); err != nil || len(m.joined.Conflicts) > 0 {
			m.result.Conflicts = append(m.result.Conflicts, m.joined.Conflicts...)
			return err
		}
	}
	tx.Queue = slices.DeleteFunc(tx.Queue, isHold)
	if m.other.IsZero() {
		return nil
	}
	holds, err := m.findHolds(ctx)
	if err != nil {
		return err
	}
	if holds, err = m.dropRejected(holds); err != nil {
		return err
	}
	if err := m.land(ctx, holds); err != nil {
		return err
	}
	header := change.Header{Action: change.Sync, Subject: "sync: keep what waits for review on one machine"}
	return m.propose(holds, change.Change{Header: header, Tree: m.joined.Tree})
}

func (m *merge) findCommits(ctx context.Context) (err error) {
	held := m.tx.Held()
	if !m.incoming.IsZero() {
		m.commits, err = missing(ctx, m.tx.Store, m.incoming, m.tx.Head)
	}
	for _, commit := range m.commits {
		m.headers = append(m.headers, change.ParseHeader(commit))
		if commit.ID != held.ID {
			m.received++
		}
	}
	if len(m.commits) > 0 {
		m.other = m.incoming
	} else if len(held.Parents) == 2 {
		m.other = held.Parents[1]
	}
	return err
}

// join works out the tree that all machines are to share: the live one, what is still held, and what came in.
func (m *merge) join(ctx context.Context) error {
	left, err := m.tx.Held().Undecided(ctx, m.tx)
	if err != nil {
		return err
	}
	join := left.Join
	join.Needed, join.Winner = m.needed(), m.winner
	m.joined, err = join.Merge(ctx)
	if err != nil || len(m.joined.Conflicts) > 0 {
		return err
	}
	m.upheld = left.Upheld
	if m.joined.Tree, err = repo.Uphold(ctx, m.joined.Tree, m.upheld...); err != nil {
		return err
	}
	kept := m.joined.Kept
	if len(m.commits) > 0 {
		ancestor, base, err := m.base(ctx)
		if err != nil {
			return err
		}
		m.isFirst = ancestor.IsZero()
		join.Base, join.Ours = repo.WithoutKeyFiles(repo.WithoutHermesFiles(base)), m.joined.Tree
		join.Theirs = repo.WithoutKeyFiles(repo.WithoutHermesFiles(m.tx.Store.TreeOf(m.incoming)))
		if m.joined, err = join.Merge(ctx); err != nil {
			return err
		}
		kept = append(kept, m.joined.Kept...)
	}
	for _, part := range left.Rejected {
		if change.HasSkill(m.tx.Tree, part) && !layout.IsArchived(part) {
			kept = append(kept, change.Kept{Path: part, Reason: "the incoming change was rejected here"})
		}
	}
	m.joined.Kept = kept
	return nil
}

// land makes all of the merge live but its holds.
func (m *merge) land(ctx context.Context, holds []hold) (err error) {
	tx := m.tx
	var parts []string
	for _, h := range holds {
		parts = append(parts, h.parts...)
	}
	subject := fmt.Sprintf("sync: %s from %s", text.Count(len(m.commits), "commit"), m.from)
	c := change.Change{Header: change.Header{Action: change.Sync, Subject: subject}}
	c.Tree = change.Leave(tx.Tree, m.joined.Tree, parts)
	for _, kept := range m.joined.Kept {
		if m.dependence(kept.Path) != "" {
			// The commit is published, and a job's name is this machine's own business.
			kept.Reason = "a job or link needs it"
		}
		c.Details = append(c.Details, "kept "+kept.Path+": "+kept.Reason)
	}
	m.findUndone(c.Tree)
	followsTip := func(commit gitstore.Commit) bool { return slices.Contains(commit.Parents, tx.Tip) }
	switch {
	case c.Tree.ID() == tx.Tree.ID() && (len(holds) > 0 || len(m.commits) == 0):
		// Two machines that hold would otherwise answer each other's empty merges for ever.
	case c.Tree.ID() == tx.Store.TreeOf(m.incoming).ID() && slices.ContainsFunc(m.commits, followsTip):
		m.landed, err = tx.FastForward(ctx, m.incoming, library.ByPin)
	default:
		m.landed, err = tx.Join(ctx, c, m.other, library.ByPin)
	}
	return err
}

// findUndone notes the live skills that rejections change. Only a merge does that, so the log would not show it.
func (m *merge) findUndone(after gitstore.Tree) {
	for _, skill := range change.Touched(m.tx.Tree, after) {
		if rejection, ok := m.rejectionOf(skill); ok && change.HasSkill(m.tx.Tree, skill) && !layout.IsArchived(skill) {
			m.undone = append(m.undone, Undone{Path: skill, By: rejection.Author, Before: m.tx.Tip})
		}
	}
}

// checkReviewBranch keeps a pull request from undoing a held change that does not fit on the review branch.
func (m *merge) checkReviewBranch() error {
	for _, p := range m.tx.Queue {
		if m.Review && len(m.holds) > 0 && isHold(p) && p.Commit.IsZero() {
			return hint.Run("sync without --review, then decide on it with:", "review").Errorf(
				"the held change to %s clashes with other work here", text.List(p.Skills, 3))
		}
	}
	return nil
}

// needed returns the test for a skill that this machine depends on, in ways that the machine which removed it cannot
// see.
func (m *merge) needed() func(skill string) string {
	// A use after this time would have kept the skill from being archived as idle.
	cutoff := map[string]time.Time{}
	for i, commit := range slices.Backward(m.commits) {
		header := m.headers[i]
		for _, moved := range header.Moves {
			if since := transitions.IdleSince(header); !since.IsZero() {
				cutoff[moved.From] = hermes.Latest(since.AddDate(0, 0, 1),
					commit.Time.AddDate(0, 0, -m.tx.Settings.ArchiveAfterDays))
			} else if !header.Action.Kind().Arrives {
				delete(cutoff, moved.From)
			}
		}
	}
	return func(path string) string {
		skill := m.tx.Library.At(path)
		if skill == nil || m.isRejected(path) {
			// Keeping it would send it back, to be rejected again at every sync. Its removal is held instead.
			return ""
		}
		if why := m.dependence(path); why != "" {
			return "it is " + why
		}
		used := hermes.Latest(skill.LastActivity(), skill.Memory.Revived)
		if limit, wasIdle := cutoff[path]; wasIdle && !used.Before(limit) {
			return "it was idle elsewhere, but in use on " + used.UTC().Format(time.DateOnly)
		}
		return ""
	}
}

// dependence says what loads a skill by its name or path on this machine, or is "".
func (m *merge) dependence(path string) string {
	var protected *library.ProtectedError
	if skill := m.tx.Library.At(path); skill != nil && errors.As(skill.Check(library.ByCron|library.ByAnchor), &protected) {
		return protected.Reason()
	}
	return ""
}

// winner goes by the longest of the request's paths that holds the file.
func (m *merge) winner(file string) gitstore.Side {
	var winner gitstore.Side
	longest := -1
	for side, paths := range [...][]string{m.Ours, m.Theirs} {
		for _, dir := range paths {
			dir = strings.TrimSuffix(strings.TrimPrefix(dir, "./"), "/")
			if dir == "." {
				dir = ""
			}
			if len(dir) > longest && (dir == "" || layout.Within(file, dir)) {
				winner, longest = [...]gitstore.Side{gitstore.Ours, gitstore.Theirs}[side], len(dir)
			}
		}
	}
	return winner
}
