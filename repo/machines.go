package repo

import (
	"context"
	"fmt"
	"strings"

	"curator/internal/gitstore"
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
