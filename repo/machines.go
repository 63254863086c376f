package repo

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
)

// AdoptState takes in another machine's state, unless it is unreadable or this machine has a later one.
func (tx *Tx) AdoptState(ctx context.Context, machine string, commit gitstore.ID) error {
	ref := StateRefs + machine
	have := tx.Store.Ref(ref)
	if machine == tx.machine() || have == commit {
		return nil
	}
	var state State
	if err := tx.readJSON(ref, commit, StateFile, &state); err != nil {
		tx.Warn(fmt.Errorf("the remote's state of the machine %s is unreadable, and is left out", machine))
		return tx.Store.Err()
	}
	if err := checkFormat(tx.Store, state.Format); err != nil {
		return err
	}
	if !have.IsZero() {
		if isOlder, err := tx.Store.IsAncestor(ctx, commit, have); err != nil || isOlder {
			return err
		}
	}
	tx.SetRef(ref, commit)
	return nil
}

// NoteOriginsAndCounts puts in the state what only this machine's records show. Only a sync does that, so that
// a use makes no commit. What came from other machines is never passed on, so no two states answer each other.
func (tx *Tx) NoteOriginsAndCounts() {
	for path, memory := range tx.State.Skills {
		skill := tx.Library.At(path)
		if skill == nil {
			if tx.State.Removed[path].Into != "" {
				// Its umbrella has them now.
				memory.Counts = library.Counts{}
			}
			tx.State.Skills[path] = memory
			continue
		}
		memory.Counts = skill.OwnCounts()
		if skill.Origin != library.User && !skill.OriginIsSynced {
			memory.Origin = skill.Origin
		} else if memory.Origin != library.User {
			memory.Origin = ""
		}
		tx.State.Skills[path] = memory
	}
}

// noteWritten remembers the skills that were begun here, whatever another machine once had at their paths.
func (tx *Tx) noteWritten(c change.Landed) {
	if tx.stateRef.IsZero() {
		return
	}
	for _, path := range change.Touched(c.Before, c.After) {
		isMoved := slices.ContainsFunc(c.Moves, func(moved change.Move) bool { return moved.To == path })
		if tx.Library.At(path) != nil && !change.HasSkill(c.Before, path) && !isMoved {
			memory := tx.State.Skills[path]
			memory.Origin = library.User
			tx.State.Skills[path] = memory
		}
	}
}

// ClaimName settles a state on the remote that has this machine's name and is not in its state's history.
// If it is from before that history started afresh, the state goes on from it. If not, this clone gets a name of
// its own: a copied home starts out with the name of its original.
func (r *Repo) ClaimName(ctx context.Context, pushed gitstore.ID) error {
	return r.whenReady(ctx, func(store *gitstore.Store) error { return claimName(ctx, store, pushed) })
}

// StateRef returns the name of this machine's state.
func StateRef(store *gitstore.Store) string {
	config, _ := store.LocalConfig()
	return StateRefs + config[machineKey]
}

func claimName(ctx context.Context, store *gitstore.Store, pushed gitstore.ID) error {
	ref := StateRef(store)
	own := store.Commit(store.Ref(ref))
	isOwn, err := wasDropped(ctx, store, pushed, own.ID)
	if err != nil {
		return err
	}
	if isOwn {
		own.Parents, own.Message = []gitstore.ID{pushed}, "state\n"
		update := gitstore.RefUpdate{Name: ref, Old: own.ID, New: store.PutCommit(own)}
		if err := store.Flush(); err != nil {
			return err
		}
		return store.UpdateRefs(ctx, "curator", update)
	}
	name := newMachineName()
	if err := store.UpdateRefs(ctx, "curator", gitstore.RefUpdate{Name: StateRefs + name, New: own.ID}); err != nil {
		return err
	}
	_, err = store.Git(ctx, "config", "--local", machineKey, name)
	return err
}

// wasDropped reports whether a state is among those that the history of own left behind when it started afresh.
func wasDropped(ctx context.Context, store *gitstore.Store, state, own gitstore.ID) (bool, error) {
	if own.IsZero() {
		return false, nil
	}
	roots, err := store.Log(ctx, "--max-parents=0", own.String(), "--")
	if err != nil || len(roots) == 0 {
		return false, err
	}
	before, _ := gitstore.ParseID(strings.TrimSpace(strings.TrimPrefix(roots[0].Message, freshStateMessage)))
	if !store.Has(before) {
		return false, nil
	}
	return store.IsAncestor(ctx, state, before)
}
