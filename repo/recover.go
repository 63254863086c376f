package repo

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
)

// StaleLockAge is how old a git lock that is not known to be curator's must be before a write removes it.
// Its git may be out of sight, as in another container.
const StaleLockAge = 10 * time.Minute

// WithLock runs a repair under the write lock, on a repository that may be unfit for [Repo.Write].
// It first clears what a killed git left, and any other git lock that is older than patience.
func (r *Repo) WithLock(ctx context.Context, patience time.Duration, repair func(*gitstore.Store) error) error {
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	if err := store.AwaitGits(ctx, lockPatience); err != nil {
		return err
	}
	for _, lock := range store.ClearLocks(ctx, patience) {
		r.Warn(fmt.Errorf("removed %s, which a git that was killed had left", lock))
	}
	store.IndexOrphanPacks(ctx)
	return repair(store)
}

// unlandedDir keeps the journals of landings that moved no ref. They tell such commits from history that was lost.
func (r *Repo) unlandedDir() string { return filepath.Join(r.PrivateDir(), "unlanded") }

func (r *Repo) newUnlandedFile() string {
	return filepath.Join(r.unlandedDir(), change.NewID()+".json")
}

// beginLanding stores the new objects. The journal names them before they exist, and counts only once they all do.
func (r *Repo) beginLanding(store *gitstore.Store, j journal) error {
	unlanded := r.newUnlandedFile()
	if err := j.save(unlanded); err != nil {
		return err
	}
	if err := store.Flush(); err != nil {
		return err
	}
	durable.Step("begin journal")
	if err := os.Rename(unlanded, r.journalFile()); err != nil {
		return err
	}
	return durable.SyncDir(r.PrivateDir())
}

func (r *Repo) dropJournal() error {
	durable.Step("drop journal")
	if err := os.MkdirAll(r.unlandedDir(), 0o700); err != nil {
		return err
	}
	if err := os.Rename(r.journalFile(), r.newUnlandedFile()); err != nil {
		return err
	}
	return durable.SyncDir(r.PrivateDir())
}

// UnlandedCommits returns what the landings that moved no ref would have moved them to.
func (r *Repo) UnlandedCommits() []gitstore.ID {
	entries, _ := os.ReadDir(r.unlandedDir())
	var commits []gitstore.ID
	for _, entry := range entries {
		// One that cannot be read only makes the doctor keep commits that it need not.
		var j journal
		data, _ := os.ReadFile(filepath.Join(r.unlandedDir(), entry.Name()))
		_ = json.Unmarshal(data, &j)
		for _, update := range j.Refs {
			if update.New != update.Old {
				commits = append(commits, update.New)
			}
		}
	}
	return commits
}
