package syncing

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/secrets"
	"curator/internal/text"
	"curator/repo"
)

// confirmFirst asks before this library's skills go to a remote that others may read. It comes before the merge,
// so that a no leaves the library as it was.
func (s *session) confirmFirst(ctx context.Context, remote *remote) error {
	store, url := remote.store, secrets.Mask(remote.url)
	file := filepath.Join(s.repo.PrivateDir(), "remotes")
	known, _ := os.ReadFile(file)
	isNoted := slices.Contains(strings.Split(string(known), "\n"), url)
	_, live := store.Head()
	// A library that an earlier release synced has no note, but has left its state there.
	isKnown := !remote.refs[remote.stateRef()].IsZero() || !remote.hasBranches()
	if (isKnown || isNoted) && !remote.tip().IsZero() {
		// Another library may have taken the address, or filled a remote that was empty when it was noted.
		ancestor, err := mergeBase(ctx, store, remote.tip(), live, store.Ref(repo.HeldRef))
		if err != nil {
			return err
		}
		isKnown = !ancestor.IsZero()
	}
	bringsCheckouts, err := s.hasUnsentCheckouts(ctx, remote, live)
	if err != nil {
		return err
	}
	if !isKnown || bringsCheckouts {
		if err := s.ask(ctx, remote, live); err != nil {
			return err
		}
	}
	if isNoted {
		return nil
	}
	return durable.WriteFile(file, append(known, url+"\n"...), 0o600)
}

func (s *session) ask(ctx context.Context, remote *remote, live gitstore.ID) error {
	commits, err := missing(ctx, remote.store, live, remote.tip())
	if err != nil {
		return err
	}
	s.result.Outgoing, err = unpublished(ctx, remote, commits, remote.store.TreeOf(live))
	if err != nil || len(s.result.Outgoing) == 0 {
		return err
	}
	if s.Confirm == nil || !s.Confirm(secrets.Mask(remote.url), s.result.Outgoing) {
		return hint.Errorf("to publish without being asked, add --yes",
			"publishing %s was not confirmed, so nothing was merged or sent", text.List(s.result.Outgoing, 3))
	}
	return s.repo.RequirePerson("publish a library on a remote that has a history")
}

// unpublished names the skills, and the files outside any, of which some commits have a version that the remote
// never had. A push sends history, so that includes skills which are no longer in the tree now.
func unpublished(ctx context.Context, remote *remote, commits []gitstore.Commit, now gitstore.Tree) ([]string, error) {
	store := remote.store
	if len(commits) == 0 {
		return []string{}, nil
	}
	theirs, err := missing(ctx, store, remote.tip(), gitstore.ID{})
	theyHad := map[gitstore.File]bool{}
	for _, commit := range theirs {
		for _, file := range newFiles(store, commit) {
			theyHad[file] = true
		}
	}
	names := map[string]bool{}
	for _, commit := range commits {
		for _, file := range newFiles(store, commit) {
			if !theyHad[file] {
				names[describe(now, layout.Unarchived(subjectOf(store.Tree(commit.Tree), file.Path)))] = true
			}
		}
	}
	return append([]string{}, slices.Sorted(maps.Keys(names))...), cmp.Or(err, store.Err())
}

func describe(now gitstore.Tree, name string) string {
	switch {
	case change.HasSkill(now, name) || now.File(name).Exists():
		return name
	case change.HasSkill(now, layout.ArchiveDir+"/"+name):
		return name + " (archived)"
	}
	return name + " (in history)"
}

// subjectOf returns the skill that a file lies in or marks, or else the file.
func subjectOf(tree gitstore.Tree, file string) string {
	if skill, _, isMark := layout.ParseMark(file); isMark {
		return skill
	}
	return cmp.Or(change.Owner(tree, file), file)
}

// subjectsOf lists what a commit changes or rejects. A merge only passes on the changes of others.
func subjectsOf(store *gitstore.Store, commit gitstore.Commit) []string {
	if len(commit.Parents) > 1 {
		return nil
	}
	changed := subjectsBetween(store.TreeOf(commit.Parent()), store.Tree(commit.Tree))
	return append(changed, repo.RejectedParts(change.ParseHeader(commit))...)
}

func subjectsBetween(before, after gitstore.Tree) []string {
	var subjects []string
	for _, delta := range before.Diff(after) {
		tree := after
		if !delta.New.Exists() {
			tree = before
		}
		subjects = append(subjects, subjectOf(tree, delta.New.Path))
	}
	slices.Sort(subjects)
	return slices.Compact(subjects)
}
