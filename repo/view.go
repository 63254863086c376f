package repo

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
)

// View is a library, its history and what curator remembers of it, at one instant.
type View struct {
	*Options
	Repo  *Repo
	Store *gitstore.Store
	// Branch is the full name of the live branch, and Head its commit. Head is zero with no history.
	Branch string
	Head   gitstore.ID
	Now    time.Time

	Library *library.Library
	State   *State
	// Queue holds the proposals, oldest first. Some may be outdated.
	Queue []change.Proposal

	config   gitstore.Config
	stateRef gitstore.ID
	queueRef gitstore.ID
	private  *privateHistory
	use      keptUse
	// held is a merge that this write has prepared.
	held gitstore.ID
	// elsewhere holds the declined changes of other machines.
	elsewhere []Declined
	// othersRemember holds what each other machine remembers of a skill.
	othersRemember map[string][]library.Memory
}

// View reads the library. It starts no process, and works before there is a repository.
// It succeeds on a library with a damaged state file: see [library.Library.Damage]. Close it when done.
func (r *Repo) View() (*View, error) {
	if err := r.CheckFolder(); err != nil {
		return nil, err
	}
	store := gitstore.Open(r.gitDir, r.Dir)
	v, err := r.read(context.Background(), store, recentRecords)
	if err != nil {
		_ = store.Close()
	}
	return v, err
}

func (r *Repo) read(ctx context.Context, store *gitstore.Store, wanted reading) (*View, error) {
	config, err := readConfig(store)
	if err != nil {
		return nil, err
	}
	v := &View{Options: &r.Options, Repo: r, Store: store, Now: r.Clock(), config: config, private: r.openPrivate()}
	defer v.private.store.Close()
	v.Branch, v.Head = store.Head()
	v.Library = library.Load(library.Input{
		Location: r.Location, ExternalDirs: r.Settings.ExternalDirs, SubagentFolders: r.subagentFolders(wanted),
		Observe: func() library.Evidence { return v.readUse(ctx, wanted) },
		Recall: func() library.Recalled {
			var memory map[string]library.Memory
			memory, err = v.readState()
			if err == nil {
				err = v.readQueue()
			}
			marks := change.MarkFiles(store.TreeOf(v.Head))
			maps.Copy(marks, change.MarkFiles(v.private.files))
			return library.Recalled{
				CommittedMarks: marks, MirroredMarks: v.State.Mirrored, Memory: memory, Merged: v.State.merged(),
				Elsewhere: v.othersRemember,
			}
		},
	})
	for _, skill := range v.Library.Skills {
		skill.Private = change.HasSkill(v.private.files, skill.Path) &&
			!change.HasSkill(store.TreeOf(v.Head), skill.Path)
	}
	return v, cmp.Or(err, store.Err(), v.private.store.Err())
}

// Log lists the commits of the live branch that touch some paths, or all. A library with no history has none.
func (v *View) Log(ctx context.Context, paths []string, options ...string) ([]gitstore.Commit, error) {
	if v.Head.IsZero() {
		return nil, nil
	}
	return v.Store.Log(ctx, slices.Concat(options, []string{v.Head.String(), "--"}, paths)...)
}

// Close releases the repository, and reports any object that could not be read meanwhile.
func (v *View) Close() error { return errors.Join(v.Store.Err(), v.Store.Close()) }

// IsSetUp reports whether curator has set the repository up.
func (v *View) IsSetUp() bool { return v.config[formatKey] != "" }

// machine returns the name under which this clone keeps its state.
func (v *View) machine() string { return v.config[machineKey] }

// Obstacle says why curator will not write now, or is nil.
func (v *View) Obstacle() error {
	for _, operation := range []struct{ file, name string }{
		{"MERGE_HEAD", "merge"},
		{"rebase-merge", "rebase"},
		{"rebase-apply", "rebase"},
		{"REVERT_HEAD", "revert"},
		{"CHERRY_PICK_HEAD", "cherry-pick"},
	} {
		if exists(filepath.Join(v.Store.Dir(), operation.file)) {
			return hint.Errorf("finish it, or run: git "+operation.name+" --abort",
				"%s is in the middle of a git %s", v.Dir, operation.name)
		}
	}
	return v.checkBranch()
}

func (v *View) checkBranch() error {
	switch {
	case v.Branch == ReviewBranch:
		return hint.Errorf("go back with: git switch -",
			"the curator branch is checked out in %s, so the agent now sees every proposal", v.Dir)
	case v.Branch == "" && !v.Head.IsZero():
		return hint.Errorf("go back to a branch with: git switch -", "%s is on a detached head", v.Dir)
	}
	return nil
}

// CheckReviewBranch says why git has no room for the review branch, or is nil.
func (v *View) CheckReviewBranch() error {
	below := slices.Sorted(maps.Keys(v.Store.Refs(ReviewBranch + "/")))
	if len(below) == 0 {
		return nil
	}
	return hint.Run("rename it, or see the proposals with:", "review").Errorf(
		"git cannot have a curator branch beside the branch %s", strings.TrimPrefix(below[0], "refs/heads/"))
}

// BranchName returns the live branch's short name.
func (v *View) BranchName() string { return strings.TrimPrefix(v.Branch, "refs/heads/") }
