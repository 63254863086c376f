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
	// catchingUp makes no commit.
	catchingUp
)

// lockPatience is how long a write waits for the one before it. No model is called under the lock.
const lockPatience = 2 * time.Minute

// Tx is one write. Everything done through it lands together, or not at all.
// Its library is as it was when the write began.
type Tx struct {
	*View
	*Draft
	// Applied are the changes so far, the snapshot included.
	Applied []change.Landed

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
}

// Write runs fn under the write lock, then lands what it did. If fn fails, nothing lands.
// The first write sets the repository up.
func (r *Repo) Write(ctx context.Context, mode Mode, fn func(*Tx) error) error {
	if err := r.CheckFolder(); err != nil {
		return err
	}
	if mode == Dry {
		return r.rehearse(ctx, fn)
	}
	store, release, err := r.acquire(ctx)
	if err != nil {
		return err
	}
	defer release()
	tx, err := r.begin(ctx, store, mode)
	if err == nil && (tx.Head.IsZero() || tx.stateRef.IsZero()) && mode != catchingUp {
		// The first import stands even if the command that set it off fails.
		err = tx.landAll(ctx)
		if err == nil {
			imported := tx.Applied
			tx, err = r.begin(ctx, store, mode)
			if err == nil {
				tx.Applied = append(imported, tx.Applied...)
			}
		}
	}
	if err = cmp.Or(store.Err(), err); err != nil {
		return err
	}
	if err := fn(tx); err != nil {
		return cmp.Or(store.Err(), err)
	}
	return tx.landAll(ctx)
}

// acquire takes the write lock on a repository that is set up and has no landing left to finish.
func (r *Repo) acquire(ctx context.Context) (store *gitstore.Store, release func(), err error) {
	if err := r.checkFirstUse(ctx); err != nil {
		return nil, nil, err
	}
	if err := os.MkdirAll(r.PrivateDir(), 0o700); err != nil {
		return nil, nil, err
	}
	unlock, err := r.lock(ctx)
	if err != nil {
		return nil, nil, err
	}
	store = gitstore.Open(r.gitDir, r.Dir)
	release = func() {
		_ = store.Close()
		unlock()
	}
	if err := r.clearRemains(ctx, store, strangersLockPatience); err != nil {
		release()
		return nil, nil, err
	}
	err = r.setUp(ctx, store)
	if err == nil {
		err = r.finishLanding(ctx, store)
	}
	if err == nil && r.Prepare != nil {
		err = r.Prepare(ctx, r)
	}
	if err = cmp.Or(store.Err(), err); err != nil {
		release()
		return nil, nil, err
	}
	return store, release, nil
}

func (r *Repo) begin(ctx context.Context, store *gitstore.Store, mode Mode) (*Tx, error) {
	view, err := r.read(store)
	if err != nil {
		return nil, err
	}
	obstacle := view.Obstacle()
	if mode == catchingUp {
		obstacle = view.checkBranch()
	}
	if err := cmp.Or(view.Library.Damage, obstacle); err != nil {
		return nil, err
	}
	tx := &Tx{View: view, Draft: view.Preview(), mode: mode, suppressed: map[string]bool{}}
	tx.landing, tx.learning = tx.noteCommit, tx.learnCommits
	if err := tx.catchUp(ctx); err != nil || mode == catchingUp {
		return tx, err
	}
	if tx.author, err = tx.identity(ctx); err != nil {
		return nil, err
	}
	if err := tx.survey(ctx); err != nil {
		return nil, err
	}
	tx.remember()
	return tx, nil
}

// rehearse runs a dry write. A library that is not set up borrows a temporary git directory.
func (r *Repo) rehearse(ctx context.Context, fn func(*Tx) error) error {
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
	tx, err := r.beginDry(ctx, store)
	if err == nil && store.Err() == nil {
		err = fn(tx)
	}
	return cmp.Or(store.Err(), err)
}

// beginDry holds the write lock only while it reads, so that it sees no landing half done.
func (r *Repo) beginDry(ctx context.Context, store *gitstore.Store) (*Tx, error) {
	if r.Exists() {
		unlock, err := r.lock(ctx)
		if err != nil {
			return nil, err
		}
		defer unlock()
	}
	if err := r.Interruption(); err != nil {
		return nil, err
	}
	return r.begin(ctx, store, Dry)
}

func (r *Repo) lock(ctx context.Context) (unlock func(), err error) {
	return durable.Lock(ctx, filepath.Join(r.PrivateDir(), "write.lock"), lockPatience)
}

// CatchUp brings Hermes's files and ignored files back in step after plain git. It makes no commit.
func (r *Repo) CatchUp(ctx context.Context) error {
	return r.Write(ctx, catchingUp, func(*Tx) error { return nil })
}

// isDry reports whether the write is only a rehearsal.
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
