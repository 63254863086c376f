package repo

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/hint"
)

// LostBranches returns the updates that bring back the branches whose refs are gone. Their reflogs still
// name them: git deletes a reflog with its branch. hasFolder is false if git would not know the repository.
func (r *Repo) LostBranches() (updates []gitstore.RefUpdate, hasFolder bool, err error) {
	if !isGitDir(r.gitDir) {
		return nil, true, nil
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	hasFolder = exists(filepath.Join(store.CommonDir(), "refs", "heads"))
	if hasFolder && !store.IsGarbled(store.Branch()) {
		if _, head := store.Head(); !head.IsZero() || r.IsInterrupted() {
			return nil, true, store.Err()
		}
	}
	logs := os.DirFS(filepath.Join(store.CommonDir(), "logs"))
	_ = fs.WalkDir(logs, "refs/heads", func(ref string, _ fs.DirEntry, _ error) error {
		data, _ := fs.ReadFile(logs, ref)
		lines := strings.Split(strings.TrimSpace(string(data)), "\n")
		_, rest, _ := strings.Cut(lines[len(lines)-1], " ")
		last, _ := gitstore.ParseID(rest[:min(len(rest), 40)])
		var now gitstore.ID
		if !store.IsGarbled(ref) {
			now = store.Ref(ref)
		}
		if now != last && (now.IsZero() || !hasFolder) && !last.IsZero() && store.Has(last) {
			updates = append(updates, gitstore.RefUpdate{Name: ref, Old: now, New: last})
		}
		return nil
	})
	return updates, hasFolder, store.Err()
}

// checkBranches keeps a write from beginning a second history on top of one whose refs were lost.
func (r *Repo) checkBranches() error {
	lost, _, err := r.LostBranches()
	if err == nil && len(lost) > 0 {
		return hint.Errorf("bring it back with: curator doctor --fix", "%s has lost %s", r.gitDir, lost[0].Name)
	}
	return err
}

// MendRefs makes git's folder of refs if it is gone, and applies updates.
func (r *Repo) MendRefs(ctx context.Context, updates []gitstore.RefUpdate) error {
	if r.Exists() {
		unlock, err := r.lock(ctx)
		if err != nil {
			return err
		}
		defer unlock()
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	if err := os.MkdirAll(filepath.Join(store.CommonDir(), "refs", "heads"), 0o755); err != nil {
		return err
	}
	if err := r.clearRemains(ctx, store, strangersLockPatience); err != nil {
		return err
	}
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

// Strays are what the repository holds and no ref leads to, each as the update that would keep it from git gc.
type Strays struct {
	// Memory are curator's own refs: its state, its proposals and saved work.
	Memory []gitstore.RefUpdate
	// History are commits that were once live. Hermes's import over a live home rewinds the branch and its reflog.
	History []gitstore.RefUpdate
}

// CheckObjects has git prove that all of history can be reached, and looks through what cannot.
func (v *View) CheckObjects(ctx context.Context) (Strays, error) {
	out, err := v.Store.Git(ctx, "fsck", "--connectivity-only", "--unreachable", "--no-progress")
	if err != nil {
		return Strays{}, hint.Wrap(err, "see what is damaged with: git fsck; a clone or a backup of "+v.gitDir+" has the missing objects")
	}
	unreachable := map[gitstore.ID]gitstore.Commit{}
	for line := range strings.Lines(string(out)) {
		if hex, isCommit := strings.CutPrefix(strings.TrimSpace(line), "unreachable commit "); isCommit {
			id, _ := gitstore.ParseID(hex)
			unreachable[id] = v.Store.Commit(id)
		}
	}
	for _, commit := range v.unlandedCommits() {
		delete(unreachable, commit)
	}
	var strays Strays
	for _, kept := range [][2]string{{StateRefs + v.machine(), "state"}, {queueRef, "proposals"}, {SavedRefs + "uncommitted", "uncommitted work"}} {
		if tips := tipsOf(unreachable, kept[1]); len(tips) > 0 && v.Store.Ref(kept[0]).IsZero() {
			strays.Memory = append(strays.Memory, gitstore.RefUpdate{Name: kept[0], New: tips[0].ID})
		}
	}
	for _, tip := range tipsOf(unreachable, "state") {
		var state State
		_ = json.Unmarshal(v.Store.Tree(tip.Tree).Read(stateFile), &state)
		if _, isStray := unreachable[state.Synced]; isStray && v.isOwnState(ctx, tip, unreachable) {
			delete(unreachable, state.Synced)
			strays.History = append(strays.History, gitstore.RefUpdate{Name: SavedRefs + "rewound-" + state.Synced.Short(), New: state.Synced})
		}
	}
	return strays, v.Store.Err()
}

// isOwnState tells this machine's state from another's, which a sync fetched and was killed before it could name.
func (v *View) isOwnState(ctx context.Context, tip gitstore.Commit, unreachable map[gitstore.ID]gitstore.Commit) bool {
	fork := tip.Parent()
	for !unreachable[fork].ID.IsZero() {
		fork = unreachable[fork].Parent()
	}
	if fork.IsZero() || v.stateRef.IsZero() {
		return v.stateRef.IsZero()
	}
	isOwn, err := v.Store.IsAncestor(ctx, fork, v.stateRef)
	return isOwn || err != nil
}

// tipsOf returns the ends of the lines of commits that have this message, newest first.
func tipsOf(commits map[gitstore.ID]gitstore.Commit, message string) []gitstore.Commit {
	isParent := map[gitstore.ID]bool{}
	for _, commit := range commits {
		isParent[commit.Parent()] = true
	}
	var tips []gitstore.Commit
	for _, commit := range commits {
		if commit.Message == message+"\n" && commit.Author == placeholder && !isParent[commit.ID] {
			tips = append(tips, commit)
		}
	}
	slices.SortFunc(tips, func(a, b gitstore.Commit) int { return b.Time.Compare(a.Time) })
	return tips
}
