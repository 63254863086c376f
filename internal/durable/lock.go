package durable

import (
	"context"
	"fmt"
	"time"

	"github.com/gofrs/flock"

	"curator/internal/hint"
)

// Lock waits, for at most patience, for an exclusive flock(2) on path: the kind that Hermes takes.
// The kernel drops it when the process dies. The file is never removed.
func Lock(ctx context.Context, path string, patience time.Duration) (unlock func(), err error) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	lock := flock.New(path)
	_, err = lock.TryLockContext(waiting, 3*time.Millisecond)
	switch {
	case err == nil:
		return func() { _ = lock.Unlock() }, nil
	case ctx.Err() == nil && waiting.Err() != nil:
		return nil, hint.Errorf("wait for it to finish, then try again", "another process has held %s for %s", path, patience)
	}
	return nil, fmt.Errorf("lock %s: %w", path, err)
}
