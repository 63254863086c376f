package syncing

import (
	"cmp"
	"context"
	"errors"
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
	tips := []string{m.tx.Head.String(), cmp.Or(m.tx.Held().ID, m.tx.Head).String()}
	out, err := store.Git(ctx, append([]string{"merge-base", m.incoming.String()}, tips...)...)
	if gitstore.ExitCode(err) == 1 {
		ours, err := store.Log(ctx, "--topo-order", m.tx.Head.String(), "--")
		if m.tx.Tip != m.tx.Head {
			ours = slices.Insert(ours, 0, store.Commit(m.tx.Tip))
		}
		return gitstore.ID{}, commonPast(m.tx.Tree, store.TreeOf(m.incoming), ours, m.commits), err
	}
	ancestor, parseErr := gitstore.ParseID(strings.TrimSpace(string(out)))
	return ancestor, store.TreeOf(ancestor), errors.Join(err, parseErr)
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
