package judge

import (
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

// reserve books a call and its prompt, unless the pass has ended or the call would pass a limit.
func (p *Pass) reserve(tokens int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	switch {
	case p.ended != nil:
	case p.Limits.Calls > 0 && p.log.Calls >= p.Limits.Calls:
		p.ended = limitError{"max_iterations", fmt.Sprint(p.Limits.Calls)}
	case p.Limits.Tokens > 0 && p.log.Usage.Total()+p.reserved+tokens > p.Limits.Tokens:
		p.ended = limitError{"max_tokens", fmt.Sprint(p.Limits.Tokens)}
	default:
		p.log.Calls++
		p.reserved += tokens
	}
	return p.ended == nil
}
