package console

import (
	"context"
	"fmt"
	"sync"
	"time"
)

const (
	// maxWait is how long after its start a reload is waited for, by a page that can do without it.
	maxWait = 750 * time.Millisecond
	// A value lives this many times as long as it took to load, which bounds the share of a core spent on reloads.
	lifeFactor = 20
)

// cache holds what one source last gave. Values are never changed, so requests share them without locks.
// A request waits for a reload if the stamp has changed. Parallel requests share one reload.
type cache[T any] struct {
	stamp  func() string
	reload func(stamp string)
	// expires is for a source that can change without its stamp.
	expires bool
	// optional is for a source that a page would rather have late, or not at all, than wait for.
	optional bool

	mu               sync.Mutex
	current, running *loaded[T]
}

type loaded[T any] struct {
	value T
	err   error
	stamp string
	began time.Time
	took  time.Duration
	done  chan struct{}
}

// setUp takes a load that gets the last value, to build on. With an error it returns what it could read.
func (c *cache[T]) setUp(ctx context.Context, group *sync.WaitGroup, stamp func() string,
	load func(context.Context, T) (T, error),
) {
	c.stamp, c.current = stamp, &loaded[T]{}
	c.reload = func(stamp string) {
		next := &loaded[T]{value: c.current.value, stamp: stamp, began: time.Now(), done: make(chan struct{})}
		c.running = next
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
	next.took = time.Since(next.began)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current, c.running = next, nil
	close(next.done)
}

// prefetch starts the first load, for a request that is likely to follow.
func (c *cache[T]) prefetch() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current.began.IsZero() && c.running == nil {
		c.reload(c.stamp())
	}
}

func (c *cache[T]) get() (T, error) {
	arrived, stamp := time.Now(), c.stamp()
	for {
		c.mu.Lock()
		have := c.current
		matches := have.stamp == stamp || have.began.After(arrived)
		// An error may pass, so it always expires.
		if matches && (!c.expires && have.err == nil || arrived.Before(have.began.Add(lifeFactor*have.took))) {
			c.mu.Unlock()
			return have.value, have.err
		}
		if c.running == nil {
			c.reload(stamp)
		}
		running := c.running
		c.mu.Unlock()
		var timeout <-chan time.Time
		if matches || c.optional {
			if have.took > maxWait/3 {
				return have.value, have.err
			}
			timeout = time.After(time.Until(running.began.Add(maxWait)))
		}
		select {
		case <-running.done:
		case <-timeout:
			return have.value, have.err
		}
	}
}
