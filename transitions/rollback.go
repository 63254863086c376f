package transitions

import (
	"context"
	"fmt"
	"path"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/repo"
)

// Rolled is what a rollback did, or would do. The lists hold live paths.
type Rolled struct {
	// Landed is empty if the library is as the backup has it.
	Landed                     []change.Landed
	Returned, Changed, Removed []string
	// Kept says why each skill that differs from the backup stays as it is.
	Kept []error
}

// Rollback makes the skills what a backup holds, in one new commit. Today's marks stay, and so does
// every skill that they, or a cron job, protect. With [repo.Dry] it only says what it would do.
func Rollback(ctx context.Context, r *repo.Repo, mode repo.Mode, backup history.Backup) (Rolled, error) {
	var result Rolled
	err := r.Write(ctx, mode, func(tx *repo.Tx) error {
		upstreams, err := changedOnlyUpstream(ctx, tx, backup.Commit)
		if err != nil {
			return err
		}
		now, want := tx.Tree, withTodaysState(tx.Store.TreeOf(backup.Commit), tx.Tree)
		moves := change.InferMoves(now, want)
		for _, skill := range change.Touched(now, want) {
			if why := whyKept(tx, want, skill, upstreams); why != nil {
				result.Kept, want = append(result.Kept, why), keep(want, now, skill, moves)
			}
		}
		touched, before := change.Touched(now, want), len(tx.Applied)
		header := change.Header{
			Action: change.Rollback, Subject: "rollback: to " + backup.ID,
			Reason: fmt.Sprintf("Back to %s (%s).", backup.Commit.Short(), backup.Reason),
			Skills: change.LivePaths(touched), Moves: change.InferMoves(now, want),
		}
		if want.ID() != now.ID() {
			header.ID = change.NewID()
			result.sort(now, want, touched)
			if _, err := tx.Apply(change.Change{Header: header, Tree: want}, 0); err != nil {
				return err
			}
		}
		err = result.rollBackPrivate(ctx, tx, backup, header)
		result.Landed = tx.Applied[before:]
		return err
	})
	return result, err
}

func (result *Rolled) sort(now, want gitstore.Tree, touched []string) {
	for _, skill := range touched {
		switch {
		case layout.IsArchived(skill):
		case !change.HasSkill(now, skill):
			result.Returned = append(result.Returned, skill)
		case !change.HasSkill(want, skill):
			result.Removed = append(result.Removed, skill)
		default:
			result.Changed = append(result.Changed, skill)
		}
	}
}

// withTodaysState takes the marks from now, and drops Hermes's files, which a repository may have tracked
// before curator came.
func withTodaysState(then, now gitstore.Tree) gitstore.Tree {
	then = repo.WithoutHermesFiles(then)
	var edits []gitstore.File
	for _, delta := range then.Diff(now) {
		if layout.Within(delta.New.Path, layout.MarksDir) {
			edits = append(edits, delta.New)
		}
	}
	return then.With(edits...)
}

// changedOnlyUpstream finds the skills that only Hermes's updates, or a project's git, have touched since a commit.
// Hermes would take an older release for an edit, and never update the skill again.
func changedOnlyUpstream(ctx context.Context, tx *repo.Tx, since gitstore.ID) (map[string]bool, error) {
	commits, err := tx.Store.Log(ctx, tx.Head.String(), "^"+since.String(), "--")
	changes := slices.Clone(tx.Applied)
	for _, commit := range commits {
		changes = append(changes, change.Load(tx.Store, commit.ID))
	}
	only := map[string]bool{}
	for _, c := range changes {
		for _, skill := range change.Touched(c.Before, c.After) {
			soFar, isSeen := only[skill]
			only[skill] = (c.Actor == change.Upstream || c.Actor == change.Project) && (soFar || !isSeen)
		}
	}
	return only, err
}

func whyKept(tx *repo.Tx, want gitstore.Tree, name string, upstreams map[string]bool) error {
	skill := tx.Library.At(name)
	switch {
	case upstreams[name] && tx.Project != nil:
		return fmt.Errorf("only the project's git has changed %s since", name)
	case upstreams[name]:
		return fmt.Errorf("%s is bundled, and Hermes has updated it since", name)
	case skill != nil && !change.HasSkill(want, name):
		return skill.Check(library.ByLock | library.AsExternal | library.AsUnreadable |
			library.ByPin | library.ByCron | library.ByAnchor)
	case skill != nil:
		return skill.Check(library.ByLock | library.AsExternal | library.AsUnreadable)
	case layout.IsArchived(name) || !change.HasSkill(want, name):
		return nil
	}
	return tx.Library.CheckNames(name, change.Name(want, name), path.Base(name))
}

// keep returns want with a skill as it is now, at both ends of any move, so that it is neither doubled nor dropped.
func keep(want, now gitstore.Tree, skill string, moves []change.Move) gitstore.Tree {
	places := []string{skill}
	i := slices.IndexFunc(moves, func(moved change.Move) bool { return moved.From == skill || moved.To == skill })
	if i >= 0 {
		places = []string{moves[i].From, moves[i].To}
	}
	for _, place := range places {
		var edits []gitstore.File
		if change.HasSkill(want, place) {
			for _, file := range change.OwnFiles(want, place) {
				edits = append(edits, gitstore.File{Path: file.Path})
			}
		}
		want = want.With(edits...)
		if change.HasSkill(now, place) {
			want = want.With(change.OwnFiles(now, place)...)
		}
	}
	return want
}
