package judge

import (
	"errors"
	"fmt"
	"time"
)

// Limits end a pass cleanly. A zero means no limit.
type Limits struct {
	Calls, Tokens int
	Time          time.Duration
	// Concurrency is how many conversations are with the model at once.
	Concurrency int
}

// A limitError names the setting that ended the pass.
type limitError struct{ setting, value string }

func (e limitError) Error() string { return fmt.Sprintf("reached %s (%s)", e.setting, e.value) }

// share returns how much of a limit may be spent now. A fifth is kept back until [Pass.UseTheRest].
func share[Amount int | time.Duration](p *Pass, limit Amount) Amount {
	if p.usesAll {
		return limit
	}
	return limit - limit/5
}

// UseTheRest frees what was kept back of each limit, so that a run which reaches one can still test its merges.
func (p *Pass) UseTheRest() {
	p.usesAll = true
	if errors.As(p.ended, &limitError{}) {
		p.log.Limit, p.ended = p.ended.Error(), nil
	}
}

// reserve books a call and its prompt, unless the pass has ended or the call would pass a limit.
func (p *Pass) reserve(tokens int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.ended != nil:
	case p.Limits.Calls > 0 && p.log.Calls >= share(p, p.Limits.Calls):
		p.ended = limitError{"max_iterations", fmt.Sprint(p.Limits.Calls)}
	case p.Limits.Tokens > 0 && p.log.Usage.Total()+p.reserved+tokens > share(p, p.Limits.Tokens):
		p.ended = limitError{"max_tokens", fmt.Sprint(p.Limits.Tokens)}
	default:
		p.log.Calls++
		p.reserved += tokens
	}
	return p.ended == nil
}
