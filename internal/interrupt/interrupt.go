// Package interrupt makes Ctrl-C end every command, even one that is stuck where no context reaches.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// grace is how long a command has to tidy up after an interrupt.
const grace = 2 * time.Second

// held is read-locked by each piece of work that an interrupt must wait for.
var held sync.RWMutex

// Hold keeps the first interrupt from ending the process until release is called.
func Hold() (release func()) {
	held.RLock()
	return held.RUnlock
}

// Context is cancelled by the first interrupt, and exit is called if the command then fails to end.
// A second interrupt kills the process. Call stop when the command has ended.
func Context(exit func()) (ctx context.Context, stop func()) {
	ctx, stopCatching := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ended := make(chan struct{})
	context.AfterFunc(ctx, func() {
		stopCatching()
		if outlastsGrace(ended) {
			exit()
		}
	})
	return ctx, func() {
		close(ended)
		stopCatching()
	}
}

// outlastsGrace counts from the end of the last hold.
func outlastsGrace(ended <-chan struct{}) bool {
	const tick = 50 * time.Millisecond
	for waited := time.Duration(0); waited < grace; waited += tick {
		select {
		case <-ended:
			return false
		case <-time.After(tick):
		}
		if held.TryLock() {
			held.Unlock()
		} else {
			waited = 0
		}
	}
	return true
}
