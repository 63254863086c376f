package repo

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/install/records"
	"curator/internal/interrupt"
)

// journal is a landing that has begun. Moving the live branch is the point of no return: before it
// nothing has changed, and after it every step can be repeated until the journal is removed.
type journal struct {
	// Refs starts with the live branch.
	Refs []gitstore.RefUpdate `json:"refs"`
	// Disk is the tree that the files held.
	Disk  gitstore.ID `json:"disk"`
	Moves []move      `json:"moves,omitempty"`
	// Moved reports that the moves are done. They must not be repeated once files are being written.
	Moved bool `json:"moved,omitempty"`
	// Reindex lists paths whose index entries are reset even though the commits leave them alone.
	Reindex    []string            `json:"reindex,omitempty"`
	Records    []hermes.RecordEdit `json:"records,omitempty"`
	Suppressed map[string]bool     `json:"suppressed,omitempty"`
	// HubLock says that lock.json may be out of step with history.
	HubLock bool `json:"hub_lock,omitempty"`
}

func (r *Repo) journalFile() string { return filepath.Join(r.PrivateDir(), "journal.json") }

// IsInterrupted reports whether a landing has begun and not ended. The next write finishes it.
func (r *Repo) IsInterrupted() bool { return exists(r.journalFile()) }

// Interruption is [Repo.IsInterrupted] as an error that says what to do.
func (r *Repo) Interruption() error {
	if !r.IsInterrupted() {
		return nil
	}
	return hint.Run("if no other curator is at work, finish it with:", "doctor",
		"--fix").Errorf("a change to %s has not finished landing", r.Dir)
}

func (r *Repo) saveJournal(j journal) error { return j.save(r.journalFile()) }

func (j journal) save(file string) error {
	data, err := json.Marshal(j)
	if err != nil {
		return err
	}
	return durable.WriteFile(file, data, 0o600)
}

func (r *Repo) removeJournal() error {
	durable.Step("remove journal")
	return errors.Join(os.Remove(r.journalFile()), durable.SyncDir(r.PrivateDir()))
}

const nothingChanged = "nothing was changed; free some space or fix the cause, then try again"

func (tx *Tx) land(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	// From here an interrupt waits for the landing, which is short.
	ctx = context.WithoutCancel(ctx)
	defer interrupt.Hold()()
	j, err := tx.plan()
	if err != nil {
		return err
	}
	branch := j.Refs[0]
	filesChange := branch.Old != branch.New || j.Disk != tx.Tree.ID()
	if !filesChange && len(j.Refs) == 1 {
		return tx.Repo.mirror(ctx, tx.Store, j)
	}
	if filesChange && !waitUntilGone(filepath.Join(tx.Repo.gitDir, "index.lock"), 5*time.Second) {
		return hint.Run("let it finish; if no git is running:", "doctor", "--fix").Errorf(
			"another git command holds %s", filepath.Join(tx.Repo.gitDir, "index.lock"))
	}
	if err := tx.keepIgnored(ctx); err != nil {
		return hint.Wrap(err, nothingChanged)
	}
	if err := tx.Repo.beginLanding(tx.Store, j); err != nil {
		return hint.Wrap(err, nothingChanged)
	}
	if err := tx.Store.UpdateRefs(ctx, "curator", j.Refs...); err != nil {
		return hint.Wrap(errors.Join(err, tx.Repo.finishLanding(ctx, tx.Store)),
			"something else changed the repository meanwhile; try again")
	}
	return tx.Repo.complete(ctx, tx.Store, j)
}

func (tx *Tx) plan() (journal, error) {
	if tx.mode == inPlace {
		branch := gitstore.RefUpdate{Name: tx.Branch, Old: tx.Head, New: tx.Tip}
		return journal{Refs: []gitstore.RefUpdate{branch}, Disk: tx.disk.tree.ID()}, tx.Store.Err()
	}
	tx.followRemovals()
	tx.mirrorMarks()
	hubLock := tx.State.HasInstalls && (tx.Tip != tx.State.Synced || !exists(filepath.Join(tx.StateDir(), ".hub/lock.json")))
	tx.State.Synced = tx.Tip
	if tx.stateRef.IsZero() && tx.Store.Ref(ReviewBranch).IsZero() && tx.CheckReviewBranch() == nil {
		tx.SetReviewBranch(tx.Tip)
	}
	err := tx.saveQueue()
	if tx.mode != NoCommit || !tx.stateRef.IsZero() {
		err = errors.Join(err, tx.saveState())
	}
	others := slices.DeleteFunc(tx.refs, func(update gitstore.RefUpdate) bool { return update.Old == update.New })
	return journal{
		Refs:  append([]gitstore.RefUpdate{{Name: tx.Branch, Old: tx.Head, New: tx.Tip}}, others...),
		Disk:  tx.disk.tree.ID(),
		Moves: tx.moves, Reindex: tx.reindex, Records: tx.records, Suppressed: tx.suppressed, HubLock: hubLock,
	}, errors.Join(err, tx.Store.Err())
}

// complete brings the files, the index and Hermes's records to where the branch is.
func (r *Repo) complete(ctx context.Context, store *gitstore.Store, j journal) error {
	err := readLanding(store, j)
	if err == nil {
		err = r.updateWorkTree(ctx, store, j)
	}
	err = cmp.Or(store.Err(), err)
	if err == nil {
		err = r.mirror(ctx, store, j)
	}
	if err == nil {
		err = r.removeJournal()
	}
	if err != nil && hint.Of(err) == "" {
		return hint.Run("nothing is lost; fix the cause, then finish with:", "doctor",
			"--fix").Errorf("the change is committed but not finished: %w", err)
	}
	return err
}

// readLanding reads every folder that a landing changes, so that one which cannot be read stops it before any file
// moves.
func readLanding(store *gitstore.Store, j journal) error {
	_, head := store.Head()
	landed := store.TreeOf(j.Refs[0].New)
	store.Tree(j.Disk).Diff(landed)
	landed.Diff(store.TreeOf(head))
	return store.Err()
}

func (r *Repo) mirror(ctx context.Context, store *gitstore.Store, j journal) error {
	if err := hermes.EditUsage(ctx, r.StateDir(), j.Records, r.Clock()); err != nil {
		return err
	}
	if err := hermes.Suppress(r.StateDir(), j.Suppressed); err != nil || !j.HubLock {
		return err
	}
	return records.Mirror(ctx, r.Location, store)
}

// finishLanding completes an interrupted landing, or drops it if it never moved the branch.
func (r *Repo) finishLanding(ctx context.Context, store *gitstore.Store) error {
	data, err := os.ReadFile(r.journalFile())
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var j journal
	err = errors.Join(err, json.Unmarshal(data, &j))
	if err != nil || len(j.Refs) == 0 {
		return hint.Errorf("delete it; then git status shows any files that differ from history",
			"cannot read %s", r.journalFile())
	}
	ctx = context.WithoutCancel(ctx)
	defer interrupt.Hold()()
	branch := j.Refs[0]
	now := store.Ref(branch.Name)
	// A landing that makes no commit has begun once any other ref has moved.
	hasLanded := now == branch.New && (branch.Old != branch.New || len(j.Refs) == 1 ||
		slices.ContainsFunc(j.Refs[1:], func(update gitstore.RefUpdate) bool {
			return store.Ref(update.Name) == update.New
		}))
	if !hasLanded && now != branch.Old && store.Has(branch.New) {
		if hasLanded, err = store.IsAncestor(ctx, branch.New, now); err != nil {
			return err
		}
	}
	var updates []gitstore.RefUpdate
	for _, update := range j.Refs[1:] {
		if !hasLanded {
			update.Old, update.New = update.New, update.Old
		}
		if store.Ref(update.Name) == update.Old {
			updates = append(updates, update)
		}
	}
	if err := store.UpdateRefs(ctx, "curator: recover", updates...); err != nil {
		return err
	}
	if !hasLanded {
		return r.dropJournal()
	}
	r.Warn(fmt.Errorf("finishing a change to %s that was interrupted", r.Dir))
	return r.complete(ctx, store, j)
}

func waitUntilGone(file string, patience time.Duration) bool {
	for deadline := time.Now().Add(patience); exists(file); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
