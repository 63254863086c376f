// Package watch remembers how the locked skills should look, and which tool calls are under way.
//
// Each locked skill has one baseline, shared by parallel calls. Commits advance
// it. So does the disk, but only while no call holds a lease. Nothing here
// starts git, reads its index or walks the library: it runs before every tool call.
package watch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/library"
)

// Watch is the lock state of one library. It lives in the git directory, which is private.
type Watch struct {
	at    library.Location
	store *gitstore.Store
	dir   string
}

// Open returns the state of the library whose repository is store. It reads nothing yet.
func Open(at library.Location, store *gitstore.Store) *Watch {
	return &Watch{at: at, store: store, dir: filepath.Join(store.Dir(), "curator", "locks")}
}

// Lock keeps other hooks out. Hold it from loading the baseline to saving it, and to open a lease.
func (w *Watch) Lock(ctx context.Context) (unlock func(), err error) {
	if err := os.MkdirAll(w.dir, 0o700); err != nil {
		return nil, err
	}
	return durable.Lock(ctx, w.path("lock"), 20*time.Second)
}

func (w *Watch) path(elements ...string) string {
	return filepath.Join(w.dir, filepath.Join(elements...))
}

// fileName turns text from an agent or a skill's path into a safe name.
func fileName(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func load(path string, into any) bool {
	data, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(data, into) == nil
}

func save(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return write(path, data)
}

// write replaces a file without a sync: a power cut ends every call, and the state is then rebuilt from the disk.
func write(path string, data []byte) error {
	temp := path + ".new"
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(temp, data, 0o600)); err != nil {
		return err
	}
	return os.Rename(temp, path)
}
