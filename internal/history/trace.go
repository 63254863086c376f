package history

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/repo"
)

// step is one change to a skill. The edits that are not committed yet are a step with no commit.
type step struct {
	change.Landed
	time time.Time
	// path is where the skill was afterwards. was and is hold its own files, and are empty while it did not exist.
	path    string
	was, is gitstore.Tree
	// joined is the skill on the other side of a git merge.
	joined *gitstore.Tree
	// touched may be nil. It saves reading the trees.
	touched []touchedSkill
}

// isRecorded reports whether the commit itself says who made the change, or what it undoes.
func (s step) isRecorded() bool {
	return !s.Action.Kind().Begins && (s.Actor != change.Unknown || !s.Reverts.IsZero())
}

// trace is the life of one skill.
type trace struct {
	// steps are oldest first.
	steps []step
	// at is the skill's path at the point that the walk has come back to.
	at string
	// isNew says that the skill appeared from nowhere, so that one which left its path earlier was another.
	isNew bool
}

// tracer walks back through history, following skills across their moves.
type tracer struct {
	traces []*trace
	// withSources also follows the skills that were merged into those that it follows.
	withSources bool
	open        map[string][]*trace
	// paths are all the places where its skills have been.
	paths map[string]bool
}

func own(tree gitstore.Tree, skill string) gitstore.Tree {
	if !change.HasSkill(tree, skill) {
		return tree.Store().Tree(gitstore.ID{})
	}
	return tree.Store().Tree(change.Fingerprint(tree, skill))
}

func isEmpty(tree gitstore.Tree) bool { return tree.ID().IsZero() }

// uncommitted presents the disk as the snapshot that would record it.
func uncommitted(v *repo.View, now gitstore.Tree) change.Landed {
	head := v.Store.TreeOf(v.Head)
	header := change.Header{Action: change.Snapshot, Actor: change.Unknown, Moves: change.InferMoves(head, now)}
	return change.Landed{Header: header, Before: head, After: now}
}

// traceSkills returns a trace for each skill of the tree now, in their order, followed by those of any sources.
// past is the whole history, or nil if that has not been read.
func traceSkills(ctx context.Context, v *repo.View, now gitstore.Tree, skills []string, past []pastCommit,
	withSources bool,
) (*tracer, error) {
	// For one skill git picks the commits. Each earlier path that turns up widens the search.
	var within []string
	if len(skills) == 1 && past == nil {
		within = skills
	}
	for {
		t := &tracer{withSources: withSources, open: map[string][]*trace{}, paths: map[string]bool{}}
		for _, skill := range skills {
			t.start(skill)
		}
		commits := past
		if past == nil {
			var err error
			if commits, err = readPast(ctx, v, within, nil); err != nil {
				return nil, err
			}
		}
		t.walk(v, now, commits)
		wider := slices.Compact(slices.Sorted(slices.Values(slices.Concat(within, slices.Collect(maps.Keys(t.paths))))))
		if within == nil || len(wider) == len(within) {
			return t, v.Store.Err()
		}
		within = wider
	}
}

func (t *tracer) start(skill string) {
	followed := &trace{at: skill}
	t.traces = append(t.traces, followed)
	t.follow(followed)
}

func (t *tracer) follow(followed *trace) {
	t.open[followed.at], t.paths[followed.at] = append(t.open[followed.at], followed), true
}

func (t *tracer) walk(v *repo.View, now gitstore.Tree, commits []pastCommit) {
	onDisk := newPastCommit(uncommitted(v, now), v.Now, nil)
	t.visit(v.Store, &onDisk)
	for i := range commits {
		t.visit(v.Store, &commits[i])
	}
	for _, followed := range t.traces {
		slices.Reverse(followed.steps)
	}
}

func (t *tracer) visit(store *gitstore.Store, c *pastCommit) {
	s := step{Landed: c.landed(store), time: c.Time, touched: c.Touched}
	var going []*trace
	for _, skill := range c.Touched {
		for _, followed := range t.open[skill.Path] {
			if followed.stepBack(s, c.Parents[min(1, len(c.Parents)):]) {
				going = append(going, followed)
			}
		}
		delete(t.open, skill.Path)
	}
	for _, followed := range going {
		t.follow(followed)
	}
	if !t.withSources || !s.MergesAway() || len(t.open[s.Into]) == 0 {
		return
	}
	for _, copied := range s.Copies {
		if len(t.open[copied.From]) == 0 {
			t.start(copied.From)
		}
	}
}

// stepBack takes the trace to before a change that touched its path, and reports whether the skill goes back that far.
func (t *trace) stepBack(s step, otherParents []gitstore.ID) bool {
	from := t.at
	for _, moved := range s.Moves {
		switch {
		case moved.From == t.at && t.isNew:
			return false
		case moved.To == t.at:
			from = moved.From
		}
	}
	s.path = t.at
	s.was, s.is = s.versions(from, t.at)
	if len(otherParents) > 0 {
		joined := own(s.After.Store().TreeOf(otherParents[0]), t.at)
		s.joined = &joined
		if joined.ID() == s.is.ID() {
			// The commits of that side come next, and say more.
			return true
		}
	}
	t.steps, t.at, t.isNew = append(t.steps, s), from, isEmpty(s.was) && !s.Action.Kind().GoesBack
	return true
}

// editsBesideAMove reports whether a commit changed a traced skill at its old path, on one side of a git merge,
// while the other side moved it. A trace has one path at a time, so it can miss such a commit.
func (t *tracer) editsBesideAMove(ctx context.Context, store *gitstore.Store, commit gitstore.Commit) (bool, error) {
	if len(commit.Parents) != 1 {
		return false, nil
	}
	touched := change.Touched(store.TreeOf(commit.Parent()), store.Tree(commit.Tree))
	for _, followed := range t.traces {
		for _, s := range followed.steps {
			leavesIt := func(moved change.Move) bool {
				return moved.To == s.path && slices.Contains(touched, moved.From)
			}
			if s.Commit.IsZero() || !slices.ContainsFunc(s.Moves, leavesIt) {
				continue
			}
			isEarlier, earlierErr := store.IsAncestor(ctx, commit.ID, s.Commit)
			isLater, laterErr := store.IsAncestor(ctx, s.Commit, commit.ID)
			if err := cmp.Or(earlierErr, laterErr); err != nil || !isEarlier && !isLater {
				return err == nil, err
			}
		}
	}
	return false, nil
}

// markFiles lists the marks that the traced skills can have had.
func (t *tracer) markFiles() []string {
	var files []string
	for skill := range t.paths {
		if !layout.IsArchived(skill) {
			files = append(files, layout.Pinned.File(skill), layout.Locked.File(skill), layout.Adopted.File(skill))
		}
	}
	return files
}
