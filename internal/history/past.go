package history

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/repo"
)

// pastCommit is what following skills needs of a commit, so that its trees need not be read again.
type pastCommit struct {
	ID      gitstore.ID
	Parents []gitstore.ID
	Time    time.Time
	Header  change.Header
	// Before and After are trees.
	Before, After gitstore.ID
	// Touched is in path order.
	Touched []touchedSkill
}

// touchedSkill has a skill's fingerprints, each zero if it was not there.
type touchedSkill struct {
	Path    string
	Was, Is gitstore.ID
	// HasNested says that a fingerprint names a tree that was built in memory, and is not in git.
	HasNested bool
}

func newPastCommit(c change.Landed, at time.Time, parents []gitstore.ID) pastCommit {
	past := pastCommit{
		ID: c.Commit, Parents: parents, Time: at, Header: c.Header, Before: c.Before.ID(), After: c.After.ID(),
	}
	isBuilt := func(id gitstore.ID, dir gitstore.Tree) bool { return !id.IsZero() && id != dir.ID() }
	for _, skill := range change.Touched(c.Before, c.After) {
		was, is := own(c.Before, skill).ID(), own(c.After, skill).ID()
		hasNested := isBuilt(was, c.Before.Dir(skill)) || isBuilt(is, c.After.Dir(skill))
		past.Touched = append(past.Touched, touchedSkill{skill, was, is, hasNested})
	}
	return past
}

// readPast lists the commits that touch some paths, or all, newest first. It reads only those that are not known.
func readPast(ctx context.Context, v *repo.View, paths []string, known []pastCommit) ([]pastCommit, error) {
	commits, err := v.Log(ctx, paths, "--full-history", "--topo-order")
	places := make(map[gitstore.ID]int, len(known))
	for i := range known {
		places[known[i].ID] = i
	}
	past := make([]pastCommit, len(commits))
	for i, commit := range commits {
		if place, isKnown := places[commit.ID]; isKnown {
			past[i] = known[place]
		} else if ctx.Err() == nil {
			past[i] = newPastCommit(change.Load(v.Store, commit.ID), commit.Time, commit.Parents)
		}
	}
	return past, cmp.Or(err, ctx.Err(), v.Store.Err())
}

func (c *pastCommit) landed(store *gitstore.Store) change.Landed {
	return change.Landed{Header: c.Header, Commit: c.ID, Before: store.Tree(c.Before), After: store.Tree(c.After)}
}

// versions gives a skill's own files before the step, when it was at from, and after it.
func (s step) versions(from, to string) (was, is gitstore.Tree) {
	byPath := func(t touchedSkill, path string) int { return strings.Compare(t.Path, path) }
	before, hasBefore := slices.BinarySearchFunc(s.touched, from, byPath)
	after, hasAfter := slices.BinarySearchFunc(s.touched, to, byPath)
	if !hasBefore || !hasAfter || s.touched[before].HasNested || s.touched[after].HasNested {
		return own(s.Before, from), own(s.After, to)
	}
	store := s.After.Store()
	return store.Tree(s.touched[before].Was), store.Tree(s.touched[after].Is)
}
