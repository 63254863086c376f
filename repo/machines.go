package repo

import (
	"context"
	"fmt"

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
	if err := tx.readJSON(ref, commit, stateFile, &state); err != nil {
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

// RenameMachine gives this clone a name of its own. A copied home starts out with the name of its original.
func (r *Repo) RenameMachine(ctx context.Context) error {
	store, release, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	config, err := readConfig(store)
	if err != nil {
		return err
	}
	name := newMachineName()
	if err := store.UpdateRefs(ctx, "curator", gitstore.RefUpdate{Name: StateRefs + name, New: store.Ref(StateRefs + config[machineKey])}); err != nil {
		return err
	}
	_, err = store.Git(ctx, "config", "--local", machineKey, name)
	return err
}
