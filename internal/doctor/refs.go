package doctor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/text"
	"curator/repo"
)

func refNames(updates []gitstore.RefUpdate) string {
	names := make([]string, len(updates))
	for i, update := range updates {
		names[i] = strings.TrimPrefix(update.Name, "refs/heads/")
	}
	return text.List(names, 5)
}

func findLostRefs(_ context.Context, r *repo.Repo) []Finding {
	switch lost, hasFolder, err := r.LostBranches(); {
	case err != nil:
		return Of(err)
	case len(lost) > 0:
		return []Finding{refsFinding(r, "has lost the refs of "+refNames(lost), "took them from the reflog", lost)}
	case !hasFolder:
		return []Finding{
			refsFinding(r, "has lost its refs/ folder, so git does not know it", "made the folder again", nil),
		}
	}
	return nil
}

// refsFinding is a fault of the git directory that these updates repair.
func refsFinding(r *repo.Repo, fault, done string, updates []gitstore.RefUpdate) Finding {
	fix := func(ctx context.Context, store *gitstore.Store) error {
		if err := os.MkdirAll(filepath.Join(store.CommonDir(), "refs", "heads"), 0o755); err != nil {
			return err
		}
		store.IndexOrphanPacks(ctx)
		for i, update := range updates {
			// Git will not move a garbled ref, and it holds nothing.
			if store.IsGarbled(update.Name) {
				if err := os.Remove(filepath.Join(store.CommonDir(), filepath.FromSlash(update.Name))); err != nil {
					return err
				}
				updates[i].Old = store.Ref(update.Name)
			}
		}
		return store.UpdateRefs(ctx, "curator: repair", updates...)
	}
	return Finding{Message: r.GitDir() + " " + fault, Fix: fixWith(done, func(ctx context.Context) error {
		return r.WithLock(ctx, repo.StaleLockAge, func(store *gitstore.Store) error { return fix(ctx, store) })
	})}
}

type commitSet map[gitstore.ID]gitstore.Commit

// findHistoryFaults has git prove that all of history can be reached, and looks through what cannot.
func findHistoryFaults(ctx context.Context, r *repo.Repo) []Finding {
	if lost, hasFolder, err := r.LostBranches(); err != nil || len(lost) > 0 || !hasFolder {
		return Of(err)
	}
	v, err := r.View()
	if errors.Is(err, repo.ErrDeleted) {
		return nil
	} else if err != nil {
		return Of(err)
	}
	defer v.Close()
	if !v.IsSetUp() || gitstore.CheckVersion(ctx) != nil {
		return nil
	}
	out, err := v.Store.Git(ctx, "fsck", "--connectivity-only", "--unreachable", "--no-progress")
	if err != nil {
		return Of(hint.Wrap(err,
			"see what is damaged with: git fsck; a clone or a backup of "+r.GitDir()+" has the missing objects"))
	}
	unreachable := commitSet{}
	for line := range strings.Lines(string(out)) {
		if hex, isCommit := strings.CutPrefix(strings.TrimSpace(line), "unreachable commit "); isCommit {
			id, _ := gitstore.ParseID(hex)
			unreachable[id] = v.Store.Commit(id)
		}
	}
	for _, commit := range r.UnlandedCommits() {
		delete(unreachable, commit)
	}
	found := append(findLostOwnRefs(v, unreachable), findRewound(ctx, v, unreachable)...)
	// The commits of a landing that has begun are not lost.
	if err := v.Store.Err(); err != nil || r.IsInterrupted() {
		return Of(err)
	}
	return found
}

// findLostOwnRefs looks for curator's state, proposals and saved work.
func findLostOwnRefs(v *repo.View, unreachable commitSet) []Finding {
	var lost []gitstore.RefUpdate
	for _, own := range []struct{ ref, message string }{
		{repo.StateRef(v.Store), "state"},
		{repo.QueueRef, "proposals"},
		{repo.SavedRefs + "uncommitted", "uncommitted work"},
	} {
		if tips := tipsOf(unreachable, own.message); len(tips) > 0 && v.Store.Ref(own.ref).IsZero() {
			lost = append(lost, gitstore.RefUpdate{Name: own.ref, New: tips[0].ID})
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return []Finding{
		refsFinding(v.Repo, "has lost "+refNames(lost), "found their last commits among the objects", lost),
	}
}

// findRewound looks for commits that were once live. Hermes's import over a home rewinds the branch and its reflog.
func findRewound(ctx context.Context, v *repo.View, unreachable commitSet) (found []Finding) {
	for _, tip := range tipsOf(unreachable, "state") {
		var state repo.State
		_ = json.Unmarshal(v.Store.Tree(tip.Tree).Read(repo.StateFile), &state)
		if _, isLost := unreachable[state.Synced]; !isLost || !isOwnState(ctx, v.Store, tip, unreachable) {
			continue
		}
		delete(unreachable, state.Synced)
		last := state.Synced.Short()
		keep := gitstore.RefUpdate{Name: repo.SavedRefs + "rewound-" + last, New: state.Synced}
		done := fmt.Sprintf("kept them as %s; see them with: git log HEAD..%s", keep.Name, last)
		f := refsFinding(v.Repo, "", done, []gitstore.RefUpdate{keep})
		f.Message = "the commits up to " + last +
			" are on no branch, as after hermes import, and git gc would drop them"
		found = append(found, f)
	}
	return found
}

// isOwnState tells this machine's state from another's, which a sync fetched and was killed before it could name.
func isOwnState(ctx context.Context, store *gitstore.Store, tip gitstore.Commit, unreachable commitSet) bool {
	own, fork := store.Ref(repo.StateRef(store)), tip.Parent()
	for !unreachable[fork].ID.IsZero() {
		fork = unreachable[fork].Parent()
	}
	if fork.IsZero() || own.IsZero() {
		return own.IsZero()
	}
	isOwn, err := store.IsAncestor(ctx, fork, own)
	return isOwn || err != nil
}

// tipsOf returns the ends of the lines of commits that have this message, newest first.
func tipsOf(commits commitSet, message string) []gitstore.Commit {
	isParent := map[gitstore.ID]bool{}
	for _, commit := range commits {
		isParent[commit.Parent()] = true
	}
	var tips []gitstore.Commit
	for _, commit := range commits {
		if commit.Message == message+"\n" && commit.Author == repo.Placeholder && !isParent[commit.ID] {
			tips = append(tips, commit)
		}
	}
	slices.SortFunc(tips, func(a, b gitstore.Commit) int { return b.Time.Compare(a.Time) })
	return tips
}
