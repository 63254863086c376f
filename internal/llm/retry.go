package llm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	firstBackoff = time.Second
	// longestPause is the longest Retry-After that is waited out. Past it, the next key or provider is tried.
	longestPause = 2 * time.Minute
)

// Chat asks the model for its next turn. It retries temporary failures, then tries the other keys and the fallbacks.
func (c *Client) Chat(ctx context.Context, req Request) (Reply, error) {
	var all error
	var down *endpoint
	var spent Usage
	start := int(c.current.Load())
	for i := range c.accounts {
		at := (start + i) % len(c.accounts)
		a := c.accounts[at]
		if a.endpoint == down {
			continue
		}
		reply, failed := c.sendWithRetries(ctx, a, req, c.channel.Retries)
		spent = spent.Add(reply.Usage)
		reply.Usage = spent
		switch {
		case failed == nil:
			c.startAt(at, all)
			return reply, nil
		case ctx.Err() != nil:
			return reply, context.Cause(ctx)
		case errors.Is(failed, ErrContextOverflow), errors.Is(failed, ErrCutOff), errors.Is(failed, ErrFiltered):
			c.startAt(at, all)
			return reply, failed
		case all == nil:
			all = failed
		default:
			all = fmt.Errorf("%w; then %w", all, failed)
		}
		if failed.next == giveUp && i == 0 {
			break
		}
		if failed.next != otherKey {
			down = a.endpoint
		}
	}
	return Reply{Usage: spent}, all
}

// startAt makes later calls start at the account that worked after others had failed.
func (c *Client) startAt(at int, failures error) {
	if failures != nil && c.current.Swap(int64(at)) != int64(at) {
		c.notice(fmt.Sprintf("%v; went on with %s", failures, c.accounts[at].describe()))
	}
}

func (a account) describe() string {
	if len(a.Keys) > 1 {
		return fmt.Sprintf("%s at %s, with the key from %v", a.modelName(), a.Provider, a.key)
	}
	return a.modelName() + " at " + a.Provider
}

// sendWithRetries sends the request on one account until it is answered, or more attempts are of no use.
func (c *Client) sendWithRetries(ctx context.Context, a account, req Request, retries int) (Reply, *failure) {
	var spent Usage
	for tries := 0; ; tries++ {
		if err := c.sleep(ctx, time.Until(time.Unix(0, a.resumeAt.Load()))); err != nil {
			return Reply{Usage: spent}, &failure{error: err}
		}
		reply, failed := c.sendAdapting(ctx, a, req)
		spent = spent.Add(reply.Usage)
		reply.Usage = spent
		if failed == nil || !failed.isTemporary || tries == retries || failed.pause > longestPause {
			return reply, failed
		}
		pause := failed.pause
		if pause == noPauseGiven {
			pause = min(firstBackoff<<tries, longestPause/4)
			pause -= rand.N(pause / 4) // Parallel calls should not all come back at once.
		}
		if resume := time.Now().Add(pause).UnixNano(); resume > a.resumeAt.Load() {
			a.resumeAt.Store(resume)
		}
	}
}

// sendAdapting sends the request again for as long as each refusal teaches something about the server.
func (c *Client) sendAdapting(ctx context.Context, a account, req Request) (Reply, *failure) {
	for {
		known := a.quirks.Load()
		reply, failed := c.attempt(ctx, a, req)
		if failed == nil || known == a.quirks.Load() {
			return reply, failed
		}
	}
}

const noPauseGiven time.Duration = -1

// retryAfter reads the pause that a response asks for.
func retryAfter(header http.Header, body []byte) time.Duration {
	const aDay = 24 * 60 * 60
	// Gemini gives it in the body, as "41s".
	inBody := firstOf(body).Get("error.details.#(retryDelay).retryDelay").Str
	value := cmp.Or(header.Get("Retry-After"), strings.TrimSuffix(inBody, "s"))
	if ms, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil && ms >= 0 {
		return time.Duration(min(ms, aDay*1000) * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds >= 0 {
		return time.Duration(min(seconds, aDay) * float64(time.Second))
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return noPauseGiven
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
