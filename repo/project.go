package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/project"
	"curator/internal/regular"
	"curator/internal/text"
)

// In a project, curator's history is one line that follows the skills folder. What a switch, a pull or a rebase brings
// joins it as a checkout. Whatever else differs is an outside edit, as in any library.

func (r *Repo) positionFile() string { return filepath.Join(r.PrivateDir(), "project.json") }

// followed returns where the project stood at the last look. Without a record, all that differs is an edit.
func (r *Repo) followed() (at project.Position) {
	data, _ := regular.ReadFile(r.positionFile())
	if json.Unmarshal(data, &at) != nil {
		return project.Position{}
	}
	return at
}

// ProjectMoved reports whether the library's project may have moved since the last write. It starts no process.
func (r *Repo) ProjectMoved() bool {
	return r.Project != nil && r.followed().Stamp != project.Stamp(r.Project)
}

// FollowProject takes in what the project's git has brought, and sets a new clone or work tree up.
// It leaves outside edits alone. It returns the files that arrived and that curator does not track, such as a test's key.
func (r *Repo) FollowProject(ctx context.Context) (untracked []string, err error) {
	if !r.ProjectMoved() {
		return nil, nil
	}
	// Most commits leave the skills alone, and need no write.
	isDone := false
	if r.Exists() && !r.IsInterrupted() {
		err := r.WithLock(ctx, StaleLockAge, func(store *gitstore.Store) error {
			from := r.followed()
			move, _, err := r.projectMove(ctx, store, r.Caller.Agent)
			if isDone = err == nil && from.Stamp != "" && len(move.Arrivals) == 0; isDone {
				return r.saveMove(move)
			}
			return err
		})
		if err != nil || isDone {
			return nil, err
		}
	}
	err = r.Write(ctx, Manual, func(tx *Tx) error {
		untracked = tx.broughtUntracked
		return nil
	})
	return untracked, err
}

// ProjectRules say what an agent may not do to the library through the project's git.
func (r *Repo) ProjectRules(store *gitstore.Store) (project.Rules, error) {
	_, head := store.Head()
	tree := store.TreeOf(head)
	marks, _, err := r.ReadMarks(change.MarkFiles(tree))
	locked := marks.With(layout.Locked)
	protects := func(file string, exists bool) string {
		skill, mark, isMark := layout.ParseMark(file)
		switch {
		case isMark && marks[file] && !exists && mark != layout.Adopted:
			return "drops the " + mark.Verb() + " on " + skill
		case isMark:
			return ""
		}
		for _, skill := range locked {
			owner := change.Owner(tree, file)
			isNested := owner != skill.Path && layout.Within(owner, skill.Path)
			if layout.Within(file, skill.Path) && !isNested || layout.Within(skill.Path, file) {
				return "changes the locked skill " + skill.Path
			}
		}
		return ""
	}
	return project.Rules{Approved: tree, Protects: protects}, cmp.Or(err, store.Err())
}

func (r *Repo) projectMove(ctx context.Context, store *gitstore.Store, byAgent bool) (project.Move, *project.Git, error) {
	git := project.Open(ctx, r.Project, store)
	rules, err := r.ProjectRules(store)
	move := git.Since(r.followed(), rules, byAgent)
	return move, git, cmp.Or(err, hint.Wrap(git.Err(), "see that git works in "+r.Project.Top))
}

// Displaced returns the versions of a file that repairs have taken out, and that wait for review.
func (v *View) Displaced(file string) (versions []gitstore.File) {
	for _, p := range v.Queue {
		var stored change.Intent
		if !p.OverLock || json.Unmarshal(v.Store.Blob(p.IntentBlob), &stored) != nil {
			continue
		}
		for _, write := range stored.Writes {
			switch {
			case write.Path != file:
			case write.Delete:
				versions = append(versions, gitstore.File{Path: file})
			default:
				versions = append(versions, gitstore.File{Path: file, Mode: write.Mode, ID: v.Store.PutBlob(write.Data)})
			}
		}
	}
	return versions
}

// Brought returns the paths that the project's git has changed since the last write, as they are in a tree of the disk.
func (v *View) Brought(ctx context.Context, onDisk gitstore.Tree) (map[string]bool, error) {
	if !v.Repo.ProjectMoved() {
		return nil, nil
	}
	move, git, err := v.Repo.projectMove(ctx, v.Store, false)
	brought := map[string]bool{}
	for _, a := range move.Arrivals {
		brought[a.Path] = a.Vouched && git.Holds(onDisk.File(a.Path), a.Now)
	}
	return brought, cmp.Or(err, git.Err())
}

// followProject commits what the project's git has brought. The project is the authority, so no lock stops that.
func (tx *Tx) followProject(ctx context.Context) error {
	if !tx.Repo.ProjectMoved() {
		return nil
	}
	move, git, err := tx.Repo.projectMove(ctx, tx.Store, tx.Caller.Agent)
	if err != nil {
		return err
	}
	rules, err := tx.Repo.ProjectRules(tx.Store)
	onDisk := tx.Tree.With(filesOf(tx.edits)...)
	var taken, overwritten []Edit
	for _, a := range move.Arrivals {
		recorded, now := tx.Tree.File(a.Path), onDisk.File(a.Path)
		switch {
		case !a.Vouched:
		case !recorded.Exists() && !now.Exists() && !isTrackable(a.Path):
			if file, data, err := tx.disk.read(recorded); err == nil && git.HoldsBytes(file, data, a.Now) {
				tx.broughtUntracked = append(tx.broughtUntracked, a.Path)
			}
		case git.Holds(now, a.Now):
			taken = append(taken, Edit{File: now})
		case move.To.Head == "":
			// "git checkout --orphan" keeps the files, though no commit has them yet.
		case tx.Caller.Agent && rules.Protects(a.Path, true) != "" && (!now.Same(recorded) || git.Holds(recorded, a.Was)):
			// The agent went on to edit what had arrived. A repair must bring that back, and not the old branch's text.
			taken = append(taken, Edit{File: git.CheckOut(a.Path, a.Now)})
			overwritten = append(overwritten, Edit{File: now, Skill: change.Owner(onDisk, a.Path), Locked: true})
		}
	}
	if after := tx.Tree.With(filesOf(taken)...); after.ID() != tx.Tree.ID() {
		skills := change.LivePaths(change.Touched(tx.Tree, after))
		tx.record(change.Header{
			Action: change.Checkout, Actor: change.Project, Skills: skills, Moves: change.InferMoves(tx.Tree, after),
			Subject: "checkout: " + cmp.Or(text.List(skills, 3), "marks"),
			Reason:  fmt.Sprintf("As the project has it at %.8s.", cmp.Or(move.To.Head, "first")),
		}, taken)
		tx.edits = append(tx.edits, overwritten...)
	}
	tx.projectMove = &move
	return cmp.Or(err, git.Err())
}

func isTrackable(file string) bool { return !isIgnored(file, false) && !layout.IsKeyFile(file) }

func (r *Repo) saveMove(move project.Move) error {
	var errs []error
	for _, commit := range move.ByAgent {
		errs = append(errs, project.RecordAgentCommit(r.Project, commit))
	}
	for _, skill := range move.Locked {
		errs = append(errs, project.RecordLock(r.Project, skill, true))
	}
	for _, skill := range move.Unlocked {
		errs = append(errs, project.EndLock(r.Project, skill))
	}
	data, err := json.Marshal(move.To)
	if err := errors.Join(append(errs, err)...); err != nil {
		return err
	}
	return durable.WriteFile(r.positionFile(), data, 0o600)
}

// recordForProject follows a landing. A crash before it leaves each lock in force, and the move to be followed again.
func (tx *Tx) recordForProject(ctx context.Context) error {
	if tx.Project == nil {
		return nil
	}
	var errs []error
	for _, c := range tx.Applied {
		begun, ended := lockDecisions(c)
		for _, skill := range begun {
			errs = append(errs, project.RecordLock(tx.Project, skill, true))
		}
		for _, skill := range ended {
			errs = append(errs, project.EndLock(tx.Project, skill))
		}
	}
	for _, skill := range library.Marks(change.MarkFiles(tx.Tree)).With(layout.Locked) {
		errs = append(errs, project.RecordLock(tx.Project, skill.Path, false))
	}
	isOwn := func(c change.Landed) bool { return c.Action != change.Checkout && c.Action != change.Init }
	if !tx.Caller.Agent && slices.ContainsFunc(tx.Applied, isOwn) {
		rules, err := tx.Repo.ProjectRules(tx.Store)
		errs = append(errs, err, project.Open(ctx, tx.Project, tx.Store).TrustApproved(rules))
	}
	if err := errors.Join(errs...); err != nil || tx.projectMove == nil {
		return err
	}
	return tx.Repo.saveMove(*tx.projectMove)
}

// lockDecisions lists the skills whose locks one of curator's own changes begins and ends.
func lockDecisions(c change.Landed) (begun, ended []string) {
	switch {
	case c.Action == change.Lock:
		return c.Skills, nil
	case c.Action == change.Unlock:
		return nil, c.Skills
	case c.Action == change.Checkout || !c.Action.Kind().EndsMarks:
		return nil, nil
	}
	for _, delta := range c.Before.Diff(c.After) {
		skill, mark, _ := layout.ParseMark(delta.New.Path)
		if mark == layout.Locked && delta.New.Exists() {
			begun = append(begun, skill)
		} else if mark == layout.Locked {
			ended = append(ended, skill)
		}
	}
	return begun, ended
}

// IsMarked reports whether a mark is as wanted already: in the tree and, for a lock in a project, in the record too.
func (tx *Tx) IsMarked(skill string, mark layout.Mark, on bool) bool {
	recorded, _, _ := tx.RecordedLocks() // The library was read with them, or the write has stopped.
	isInStep := tx.Project == nil || mark != layout.Locked || recorded.Has(skill, mark) == on
	return isInStep && tx.Tree.File(mark.File(skill)).Exists() == on
}

// projectObstacle keeps curator's changes out of a merge or a rebase, whose commits would take them along.
func (r *Repo) projectObstacle() error {
	if r.Project != nil && project.IsMerging(r.Project) {
		return hint.Errorf("finish or abort it first: git status says how",
			"%s is in the middle of a merge or a rebase", r.Project.Top)
	}
	return nil
}

// AwaitProject waits a moment for a git that is updating the project's files, and has yet to move HEAD.
func (r *Repo) AwaitProject() {
	if r.Project != nil {
		waitUntilGone(filepath.Join(r.Project.GitDir, "index.lock"), time.Second)
	}
}
