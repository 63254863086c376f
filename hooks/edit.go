package hooks

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"curator/hooks/watch"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/repo"
)

// editLease is renewed while the editor is open, so that a killed curator holds repair off only briefly.
const editLease = time.Minute

// Edit runs a person's editor with repair held off for a skill, then commits what it did to one of the skill's files.
func Edit(ctx context.Context, r *repo.Repo, skill, file string, editor func() error) ([]change.Landed, error) {
	if err := r.RequirePerson("open an editor on a skill"); err != nil {
		return nil, err
	}
	if err := r.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil }); err != nil {
		return nil, err
	}
	store := gitstore.Open(r.GitDir(), r.Dir)
	defer store.Close()
	w := watch.Open(r.Location, store)
	release, err := holdOffRepair(w, skill)
	if err != nil {
		return nil, err
	}
	defer release()
	// An interrupt in the editor is the editor's business.
	ctx = context.WithoutCancel(ctx)
	var landed []change.Landed
	err = editor()
	if err == nil {
		err = r.Write(ctx, repo.Manual, func(tx *repo.Tx) error {
			for _, edit := range tx.Edits() {
				if edit.Path == file {
					tx.Record(change.Header{Action: change.Edit}, []repo.Edit{edit})
				}
			}
			landed = tx.Applied
			return nil
		})
	}
	return landed, errors.Join(err, recapture(ctx, w, skill))
}

func holdOffRepair(w *watch.Watch, skill string) (release func(), err error) {
	key := fmt.Sprint("edit ", os.Getpid())
	renew := func() error { return w.Begin(key, true, watch.Lease{Edits: skill, Until: time.Now().Add(editLease)}) }
	if err := renew(); err != nil {
		return nil, err
	}
	stop := make(chan struct{})
	go func() {
		for {
			select {
			case <-time.After(editLease / 3):
				_ = renew() // The save then becomes a proposal at worst.
			case <-stop:
				return
			}
		}
	}()
	return func() {
		stop <- struct{}{}
		for _, lease := range w.Leases() {
			if lease.Is(key) {
				lease.End()
			}
		}
	}, nil
}

// recapture covers what no commit shows: an ignored file, an external skill, or a save that could not be committed.
func recapture(ctx context.Context, w *watch.Watch, skill string) error {
	return w.Amend(ctx, func(b *watch.Baseline) error { return b.Recapture(skill) })
}
