package repo

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"time"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/project"
)

// Mode says how a write treats the library.
type Mode int

// The modes.
const (
	// Normal commits outside edits first.
	Normal Mode = iota
	// Manual leaves outside edits to [Tx.Record] and [Tx.PutBack]. Until then their skills cannot be changed.
	Manual
	// Dry is Normal, except that nothing is written.
	Dry
	// NoCommit only brings Hermes's files and curator's state in step.
	NoCommit
	// inPlace is that of [Repo.RecordInPlace].
	inPlace
)

// lockPatience is how long a write waits for the one before it. No model is called under the lock.
const lockPatience = 2 * time.Minute

// Tx is one write. Everything done through it lands together, or not at all.
// Its [View] is what the write found on disk, and stays so; its [Draft] moves with each change.
// Ask Tree, never Library, whether a skill is still there.
type Tx struct {
	*View
	*Draft
	// Applied are the changes so far, the snapshot included.
	Applied []change.Landed
	Private PrivateTx

	mode       Mode
	edits      []Edit
	unreadable []unreadable
	moves      []move
	refs       []gitstore.RefUpdate
	reindex    []string
	records    []hermes.RecordEdit
	suppressed map[string]bool
	// shippedKeys holds the contents of the key files that an update may replace.
	shippedKeys map[gitstore.ID]bool
	// isRewritten says that the live branch has lost commits since the last write.
	isRewritten bool
	// projectMove is what the write has followed in the library's project, or nil.
	projectMove      *project.Move
	broughtUntracked []string
}

// Write runs fn under the write lock, then lands what it did. If fn fails, nothing lands.
// The first write sets the repository up.
func (r *Repo) Write(ctx context.Context, mode Mode, fn func(*Tx) error) error {
	if err := r.CheckFolder(); err != nil {
		return err
	}
	if mode == Dry {
		return r.dryRun(ctx, fn)
	}
	if mode == Normal {
		if err := r.unnest(ctx); err != nil {
			r.Warn(err) // The library works where it is.
		}
	}
	return r.whenReady(ctx, func(store *gitstore.Store) error {
		defer r.tryLinks()
		tx, err := r.begin(ctx, store, mode)
		if err == nil && (tx.Head.IsZero() || tx.stateRef.IsZero()) && mode != NoCommit {
			// The first import stands even if the command that set it off fails.
			tx, err = tx.landAndBeginAgain(ctx)
		}
		if err = cmp.Or(store.Err(), err); err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return cmp.Or(store.Err(), err)
		}
		return tx.landAll(ctx)
	})
}

func (tx *Tx) landAndBeginAgain(ctx context.Context) (*Tx, error) {
	if err := tx.landAll(ctx); err != nil {
		return nil, err
	}
	next, err := tx.Repo.begin(ctx, tx.Store, tx.mode)
	if err == nil {
		next.Applied = append(tx.Applied, next.Applied...)
	}
	return next, err
}

// whenReady runs fn under the write lock, once the repository is set up and has no landing left to finish.
func (r *Repo) whenReady(ctx context.Context, fn func(*gitstore.Store) error) error {
	if err := r.checkFirstUse(ctx); err != nil {
		return err
	}
	if err := os.MkdirAll(r.PrivateDir(), 0o700); err != nil {
		return err
	}
	return r.WithLock(ctx, StaleLockAge, func(store *gitstore.Store) error {
		err := r.setUp(ctx, store)
		if err == nil && r.IsInterrupted() {
			err = r.finishLanding(ctx, store)
			r.tryLinks()
		}
		if err == nil && r.Prepare != nil {
			err = r.Prepare(ctx, r)
		}
		if err = cmp.Or(store.Err(), err); err != nil {
			return err
		}
		return fn(store)
	})
}

func (r *Repo) begin(ctx context.Context, store *gitstore.Store, mode Mode) (*Tx, error) {
	view, err := r.read(ctx, store, allRecords)
	if err != nil {
		return nil, err
	}
	obstacle := view.Obstacle()
	if mode == NoCommit {
		obstacle = view.checkBranch()
	}
	if mode == Normal {
		obstacle = cmp.Or(obstacle, r.projectObstacle())
	}
	if err := cmp.Or(view.Library.Damage, obstacle); err != nil {
		return nil, err
	}
	tx := &Tx{View: view, Draft: view.Preview(), mode: mode, suppressed: map[string]bool{}}
	tx.Private = PrivateTx{view.private, tx}
	tx.onCommit, tx.onJoin = tx.noteCommit, tx.learnCommits
	if err := tx.catchUp(ctx); err != nil || mode == NoCommit {
		return tx, err
	}
	if tx.author, err = tx.identity(ctx); err != nil {
		return nil, err
	}
	if err := tx.takeInEdits(ctx); err != nil {
		return nil, err
	}
	tx.noteSeen()
	return tx, nil
}

// dryRun runs a dry write. A library that is not set up borrows a temporary git directory.
func (r *Repo) dryRun(ctx context.Context, fn func(*Tx) error) error {
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	config, err := readConfig(store)
	if err != nil {
		return err
	}
	if config[formatKey] == "" {
		dir, err := os.MkdirTemp("", "curator-dry-")
		if err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		store = gitstore.Open(dir, r.Dir)
		defer store.Close()
		if err := configure(ctx, store); err != nil {
			return err
		}
	}
	// The lock is kept only while reading, so that no landing is seen half done.
	unlock, err := r.lock(ctx)
	if err != nil {
		return err
	}
	var tx *Tx
	err = r.Interruption()
	if err == nil {
		tx, err = r.begin(ctx, store, Dry)
	}
	unlock()
	if err == nil && store.Err() == nil {
		err = fn(tx)
	}
	return cmp.Or(store.Err(), err)
}

// lock takes the write lock, if curator has ever written here.
func (r *Repo) lock(ctx context.Context) (unlock func(), err error) {
	if !r.Exists() {
		return func() {}, nil
	}
	return durable.Lock(ctx, filepath.Join(r.PrivateDir(), "write.lock"), lockPatience)
}

// CatchUp brings Hermes's files and ignored files back in step after plain git. It makes no commit.
func (r *Repo) CatchUp(ctx context.Context) error {
	return r.Write(ctx, NoCommit, func(*Tx) error { return nil })
}

// isDry reports whether the write is a dry run.
func (tx *Tx) isDry() bool { return tx.mode == Dry }

// SetRef moves a ref other than the live branch when the write lands. A zero id deletes it.
func (tx *Tx) SetRef(name string, id gitstore.ID) {
	for i, update := range tx.refs {
		if update.Name == name {
			tx.refs[i].New = id
			return
		}
	}
	tx.refs = append(tx.refs, gitstore.RefUpdate{Name: name, Old: tx.Store.Ref(name), New: id})
}

// EditRecord changes one of Hermes's usage records when the write lands.
func (tx *Tx) EditRecord(edit hermes.RecordEdit) { tx.records = append(tx.records, edit) }

// Tidy packs the repository if git thinks that it is time.
func (r *Repo) Tidy(ctx context.Context) error {
	store := gitstore.Open(r.gitDir, r.Dir)
	defer store.Close()
	_, err := store.Git(ctx, "-c", "gc.auto=6700", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet")
	if err != nil {
		return err
	}
	return r.tidyPrivate(ctx)
}

// Exclusively runs fn while no write is under way. It is for putting a locked skill back, which cannot wait
// for a library that is fit for [Repo.Write]: fn runs even if the lock is not to be had within patience.
func (r *Repo) Exclusively(ctx context.Context, patience time.Duration, fn func()) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := r.whenReady(ctx, func(*gitstore.Store) error {
		fn()
		return nil
	})
	if err != nil {
		r.Warn(err)
		fn()
	}
}
