package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/project"
	"curator/internal/regular"
)

// Earlier releases nested a repository in a project's skills. One rename moves it out whole: before that nothing has
// changed, and after it a note in the moved folder has the next write finish the rest.

func (r *Repo) unnestingNote() string { return filepath.Join(r.PrivateDir(), "unnesting") }

// NestedIn returns the project in whose tree an earlier release made this library's repository, or nil.
// A clone, a submodule and a repository that a person made are theirs, and stay.
func (r *Repo) NestedIn() *library.Project {
	isOurs := r.gitDir == r.Abs(".git") || r.InHome && r.gitDir == HomeGitDir(r.Home)
	// Curator makes a repository with no template, so with no description.
	if r.Project != nil || r.Getenv == nil || !isOurs || !r.Exists() || exists(filepath.Join(r.gitDir, "description")) {
		return nil
	}
	inUse, _ := library.Locate("", "", r.Getenv) // A home that cannot be found is not this one.
	p := library.ProjectAround(r.Dir, inUse.Home, r.Getenv)
	if p == nil || slices.Contains(library.Submodules(p.Top), filepath.Join(p.Top, p.Path)) {
		return nil
	}
	return p
}

// unnest moves a nested repository into the project's git directory, and opens r there.
func (r *Repo) unnest(ctx context.Context) error {
	p := r.NestedIn()
	if p == nil || r.Caller.Agent {
		return nil
	}
	if exists(p.HistoryDir()) {
		return hint.Errorf("move the one that you do not need elsewhere",
			"%s has two histories: %s and %s", r.Dir, r.gitDir, p.HistoryDir())
	}
	move := func() error {
		durable.Step("move the nested repository")
		return hint.Wrap(os.Rename(r.gitDir, p.HistoryDir()), "move it there by hand")
	}
	err := r.whenReady(ctx, func(store *gitstore.Store) error {
		if err := keepHidden(ctx, store, p); err != nil {
			return err
		}
		err := cmp.Or(durable.WriteFile(r.unnestingNote(), nil, 0o600), os.MkdirAll(p.SharedDir(), 0o755))
		if err != nil || runtime.GOOS == "windows" {
			return err
		}
		return move()
	})
	// Windows cannot rename a folder that holds an open file, such as the lock.
	if err == nil && runtime.GOOS == "windows" {
		err = move()
	}
	// Another command may have moved it while this one waited for the lock.
	if !IsGitDir(p.HistoryDir()) {
		return err
	}
	r.gitDir = p.HistoryDir()
	r.Location, err = library.Locate(r.Dir, "", r.Getenv)
	return cmp.Or(err, durable.SyncDir(p.SharedDir()))
}

// keepHidden has the project ignore what the nested repository did, such as key files and private skills.
// The project's next "git add -A" would take them.
func keepHidden(ctx context.Context, store *gitstore.Store, p *library.Project) error {
	listing, err := store.List(ctx)
	if err != nil {
		return err
	}
	return hideInProject(p, slices.DeleteFunc(listing.Ignored, isHermesFile))
}

// finishUnnesting takes the rest of curator's files out of the project's tree. Each step can be repeated.
func (r *Repo) finishUnnesting(ctx context.Context, store *gitstore.Store) error {
	if r.Project == nil || !exists(r.unnestingNote()) {
		return nil
	}
	if err := r.moveStateFiles(); err != nil {
		return err
	}
	git := project.Open(ctx, r.Project, store)
	durable.Step("drop the gitlink")
	git.DropGitlink()
	if err := git.Err(); err != nil {
		return err
	}
	if exists(filepath.Join(r.gitDir, "worktrees")) {
		if _, err := store.Git(ctx, "worktree", "repair"); err != nil {
			r.Warn(err)
		}
	}
	r.Warn(hint.Errorf("commit the skills to the project, with git add and git commit",
		"the repository that was nested in %s is now %s, with all its history", r.Dir, r.gitDir))
	durable.Step("end unnesting")
	return os.Remove(r.unnestingNote())
}

// adoptRecords starts a project's records from any that came with its skills. They hold pins and sources.
func (r *Repo) adoptRecords() error {
	if r.Project == nil || r.Project.GitDir != r.Project.CommonDir || IsGitDir(r.gitDir) {
		return nil
	}
	for _, name := range []string{hermes.UsageFile, ".hub/lock.json"} {
		data, err := regular.ReadFile(r.Abs(name))
		if err == nil {
			err = durable.WriteFile(filepath.Join(r.StateDir(), name), data, 0o600)
		}
		if err != nil && !isAbsence(err) {
			return err
		}
	}
	return nil
}

func (r *Repo) moveStateFiles() error {
	entries, err := os.ReadDir(r.Dir)
	errs := []error{err, os.MkdirAll(r.StateDir(), 0o700)}
	move := func(from, to string) {
		if exists(from) {
			durable.Step("move " + filepath.Base(from))
			errs = append(errs, os.Rename(from, to))
		}
	}
	for _, entry := range entries {
		if isHermesFile(entry.Name()) {
			move(r.Abs(entry.Name()), filepath.Join(r.StateDir(), entry.Name()))
		}
	}
	// A project's .hermes was taken for a home, and got a pointer, reports and an ignore file.
	if home := filepath.Dir(r.Dir); filepath.Base(home) == ".hermes" {
		move(filepath.Join(home, "logs", "curator"), r.ReportsDir())
		for _, left := range []string{"skills/.git", "curator/.gitignore", "curator", "logs"} {
			_ = os.Remove(filepath.Join(home, left)) // A folder that holds more is not ours alone.
		}
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("cannot move curator's files out of %s: %w", r.Dir, err)
	}
	return durable.SyncDir(r.StateDir())
}
