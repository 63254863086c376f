package llm

import (
	"context"
	"time"
)

// RecordPauses makes c note its pauses in place of waiting. It is not for concurrent calls.
func RecordPauses(c *Client) *[]time.Duration {
	var pauses []time.Duration
	c.sleep = func(ctx context.Context, d time.Duration) error {
		if d > 0 {
			pauses = append(pauses, d)
		}
		for _, l := range c.accounts {
			l.resumeAt.Store(0)
		}
		return ctx.Err()
	}
	return &pauses
}
