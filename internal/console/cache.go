package console

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// patience is how long a page waits for a reload that only the age of a value asked for.
	patience = 100 * time.Millisecond
	// A value lives this many times as long as it took to load, which bounds the share of a core spent on reloads.
	lifeFactor = 20
)

// cache holds what one source last gave. Values are never changed, so requests share them without locks.
// A request waits for a reload if the stamp has changed. Parallel requests share one reload.
type cache[T any] struct {
	stamp   func() string
	reload  func(stamp string)
	expires bool

	mu      sync.Mutex
	current *loaded[T]
	running chan struct{}
}

type loaded[T any] struct {
	value          T
	err            error
	stamp          string
	began, expired time.Time
}

// setUp takes a load that gets the last value, to build on. With an error it returns what it could read.
func (c *cache[T]) setUp(ctx context.Context, group *sync.WaitGroup, stamp func() string, load func(context.Context, T) (T, error)) {
	c.stamp = stamp
	c.reload = func(stamp string) {
		next := &loaded[T]{stamp: stamp, began: time.Now()}
		if c.current != nil {
			next.value = c.current.value
		}
		c.running = make(chan struct{})
		group.Go(func() {
			defer c.finish(next)
			next.value, next.err = load(ctx, next.value)
		})
	}
}

func (c *cache[T]) finish(next *loaded[T]) {
	if cause := recover(); cause != nil {
		next.err = fmt.Errorf("reading failed unexpectedly: %v", cause)
	}
	next.expired = time.Now().Add(lifeFactor * time.Since(next.began))
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.running)
	c.current, c.running = next, nil
}

func (c *cache[T]) get() (T, error) {
	arrived, stamp := time.Now(), c.stamp()
	for {
		c.mu.Lock()
		have := c.current
		matches := have != nil && (have.stamp == stamp || have.began.After(arrived))
		// An error may pass, so it always expires.
		if matches && (!c.expires && have.err == nil || arrived.Before(have.expired)) {
			c.mu.Unlock()
			return have.value, have.err
		}
		if c.running == nil {
			c.reload(stamp)
		}
		running := c.running
		c.mu.Unlock()
		var impatient <-chan time.Time
		if matches {
			impatient = time.After(patience)
		}
		select {
		case <-running:
		case <-impatient:
			return have.value, have.err
		}
	}
}
