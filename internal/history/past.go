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

type touchedSkill struct {
	Path    string
	Was, Is version
}

// version is a skill's own files. Its ID is zero if the skill was not there.
type version struct {
	ID gitstore.ID
	// Files is set for a skill that has others nested in it, as git has no tree of its own files alone.
	Files []gitstore.File
}

func versionOf(tree gitstore.Tree, skill string) version {
	files := own(tree, skill)
	if isEmpty(files) || files.ID() == tree.Dir(skill).ID() {
		return version{ID: files.ID()}
	}
	return version{files.ID(), slices.Collect(files.Files("", nil))}
}

func (v version) tree(store *gitstore.Store) gitstore.Tree {
	if v.Files != nil {
		return store.NewTree(v.Files...)
	}
	return store.Tree(v.ID)
}

func newPastCommit(c change.Landed, at time.Time, parents []gitstore.ID) pastCommit {
	past := pastCommit{
		ID: c.Commit, Parents: parents, Time: at, Header: c.Header, Before: c.Before.ID(), After: c.After.ID(),
	}
	for _, skill := range change.Touched(c.Before, c.After) {
		past.Touched = append(past.Touched, touchedSkill{skill, versionOf(c.Before, skill), versionOf(c.After, skill)})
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
	if !hasBefore || !hasAfter {
		return own(s.Before, from), own(s.After, to)
	}
	store := s.After.Store()
	return s.touched[before].Was.tree(store), s.touched[after].Is.tree(store)
}
