package repo

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/library"
)

// privateState is the part of [State] that names skills which git does not track. It is on no ref.
type privateState struct {
	Skills   map[string]library.Memory `json:"skills,omitempty"`
	Mirrored map[string]bool           `json:"mirrored,omitempty"`
}

func (r *Repo) privateStateFile() string { return filepath.Join(r.PrivateDir(), "private-state.json") }

func (v *View) readPrivateState() error {
	data, err := os.ReadFile(v.Repo.privateStateFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var private privateState
	if err = errors.Join(err, json.Unmarshal(data, &private)); err != nil {
		return hint.Errorf("delete it; it only says when the skills that git ignores were used",
			"cannot read %s: %w", v.Repo.privateStateFile(), err)
	}
	maps.Copy(v.State.Skills, private.Skills)
	maps.Copy(v.State.Mirrored, private.Mirrored)
	return nil
}

// splitState lets a name travel only if the live branch has the skill, or has archived it.
func (tx *Tx) splitState() (State, privateState) {
	public := *tx.State
	public.Skills, public.Mirrored = map[string]library.Memory{}, map[string]bool{}
	private := privateState{map[string]library.Memory{}, map[string]bool{}}
	for skill, memory := range tx.State.Skills {
		if tx.mayName(skill) {
			public.Skills[skill] = memory
		} else {
			private.Skills[skill] = memory
		}
	}
	for mark, isMirrored := range tx.State.Mirrored {
		if tx.Tree.File(mark).Exists() {
			public.Mirrored[mark] = isMirrored
		} else {
			private.Mirrored[mark] = isMirrored
		}
	}
	return public, private
}

func (tx *Tx) mayName(skill string) bool {
	_, wasRemoved := tx.State.Removed[skill]
	return change.HasSkill(tx.Tree, skill) || wasRemoved && !change.HasSkill(tx.private.files, skill)
}

// forgetRewritten keeps the state from publishing the names of skills that a person has taken out of history.
func (tx *Tx) forgetRewritten(ctx context.Context) error {
	if tx.State.Synced.IsZero() {
		return nil
	}
	if tx.Store.Has(tx.State.Synced) {
		if isKept, err := tx.Store.IsAncestor(ctx, tx.State.Synced, tx.Head); err != nil || isKept {
			return err
		}
	}
	tx.isRewritten = true
	isGone := func(skill string) bool {
		archive := tx.State.Removed[skill].Archive
		return !change.HasSkill(tx.Tree, skill) && (archive == "" || !change.HasSkill(tx.Tree, archive))
	}
	tx.State.Declined = slices.DeleteFunc(tx.State.Declined, func(d Declined) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(d.Skills)), isGone)
	})
	for skill, removal := range tx.State.Removed {
		if isGone(skill) {
			delete(tx.State.Removed, skill)
			continue
		}
		removal.With = slices.DeleteFunc(removal.With, isGone)
		tx.State.Removed[skill] = removal
	}
	return nil
}

// storedStateNamesPrivate reports whether the state on the ref names a skill that is on disk and untracked.
func (tx *Tx) storedStateNamesPrivate(private privateState) (bool, error) {
	if len(private.Skills) == 0 || tx.stateRef.IsZero() {
		return false, nil
	}
	var stored State
	err := tx.readJSON(StateRefs+tx.machine(), tx.stateRef, StateFile, &stored)
	for skill := range private.Skills {
		_, isNamed := stored.Skills[skill]
		found := tx.Library.At(skill)
		isOnDisk := found != nil && found.Origin != library.External
		if isNamed && isOnDisk && !change.HasSkill(tx.Store.TreeOf(tx.Head), skill) {
			return true, err
		}
	}
	return false, err
}

func (tx *Tx) savePrivateState(private privateState) error {
	old, err := os.ReadFile(tx.Repo.privateStateFile())
	if err != nil && len(private.Skills)+len(private.Mirrored) == 0 {
		return nil
	}
	data, err := json.Marshal(private)
	if err != nil || string(data) == string(old) {
		return err
	}
	return durable.WriteFile(tx.Repo.privateStateFile(), data, 0o600)
}
