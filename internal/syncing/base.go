package syncing

import (
	"context"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
)

// base returns the latest commit that both sides have, if there is one, and the tree that both started from.
func (m *merge) base(ctx context.Context) (gitstore.ID, gitstore.Tree, error) {
	store := m.tx.Store
	// Our side counts what it holds as merged.
	ancestor, err := mergeBase(ctx, store, m.incoming, m.tx.Head, m.tx.Held().ID)
	if err != nil || !ancestor.IsZero() {
		return ancestor, store.TreeOf(ancestor), err
	}
	ours, err := missing(ctx, store, m.tx.Tip, gitstore.ID{})
	return ancestor, commonPast(m.tx.Tree, store.TreeOf(m.incoming), ours, m.commits), err
}

// mergeBase returns the latest commit that theirs shares with any of ours, or zero.
func mergeBase(
	ctx context.Context, store *gitstore.Store, theirs gitstore.ID, ours ...gitstore.ID,
) (gitstore.ID, error) {
	tips := revisions(ours)
	if len(tips) == 0 {
		return gitstore.ID{}, nil
	}
	out, err := store.Git(ctx, append([]string{"merge-base", theirs.String()}, tips...)...)
	if gitstore.ExitCode(err) == 1 {
		return gitstore.ID{}, nil
	} else if err != nil {
		return gitstore.ID{}, err
	}
	return gitstore.ParseID(strings.TrimSpace(string(out)))
}

// missing lists the commits of tip that known lacks, newest first. Either may be zero, and tip may be a draft's.
func missing(ctx context.Context, store *gitstore.Store, tip, known gitstore.ID) ([]gitstore.Commit, error) {
	var drafted []gitstore.Commit
	var stored []gitstore.ID
	for next := []gitstore.ID{tip}; len(next) > 0; next = next[1:] {
		if id := next[0]; !store.IsPending(id) {
			stored = append(stored, id)
		} else if !slices.ContainsFunc(drafted, func(c gitstore.Commit) bool { return c.ID == id }) {
			drafted = append(drafted, store.Commit(id))
			next = append(next, store.Commit(id).Parents...)
		}
	}
	args := revisions(stored)
	if len(args) == 0 {
		return drafted, nil
	}
	if !known.IsZero() {
		args = append(args, "^"+known.String())
	}
	commits, err := store.Log(ctx, slices.Concat([]string{"--date-order"}, args, []string{"--"})...)
	return append(drafted, commits...), err
}

func revisions(ids []gitstore.ID) (names []string) {
	for _, id := range ids {
		if !id.IsZero() {
			names = append(names, id.String())
		}
	}
	return names
}

// commonPast stands in for the base of two histories that began apart, from copies of one folder.
// It has the latest version of each of our files that both histories have held, so an old copy is no conflict.
func commonPast(ours, theirs gitstore.Tree, ourCommits, theirCommits []gitstore.Commit) gitstore.Tree {
	store := ours.Store()
	theyHad := map[gitstore.File]bool{}
	for _, commit := range theirCommits {
		for _, file := range newFiles(store, commit) {
			theyHad[file] = true
		}
	}
	var shared []gitstore.File
	for _, commit := range slices.Backward(ourCommits) {
		for _, file := range newFiles(store, commit) {
			if theyHad[file] && ours.File(file.Path).Exists() && !layout.Within(file.Path, layout.MarksDir) {
				shared = append(shared, file)
			}
		}
	}
	past := store.NewTree(shared...)
	// A skill that is not theirs to remove must not lose the few files that it shares with one they removed.
	return store.NewTree(slices.DeleteFunc(shared, func(file gitstore.File) bool {
		skill := change.Owner(ours, file.Path)
		return skill != "" && !change.HasSkill(past, skill) && !change.HasSkill(theirs, skill)
	})...)
}

// newFiles lists the files of a commit that none of its parents has.
func newFiles(store *gitstore.Store, commit gitstore.Commit) []gitstore.File {
	var files []gitstore.File
	for _, delta := range store.TreeOf(commit.Parent()).Diff(store.Tree(commit.Tree)) {
		isInherited := func(parent gitstore.ID) bool {
			return store.TreeOf(parent).File(delta.New.Path).Same(delta.New)
		}
		if delta.New.Exists() && (len(commit.Parents) < 2 || !slices.ContainsFunc(commit.Parents[1:], isInherited)) {
			files = append(files, delta.New)
		}
	}
	return files
}
