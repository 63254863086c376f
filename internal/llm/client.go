package llm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"curator/internal/hint"
	"curator/internal/llm/provider"
	"curator/internal/secrets"
	"curator/internal/settings"
)

const (
	defaultReplyTokens = 8192
	// probeReplyTokens leaves room to think, and stops a model that rambles.
	probeReplyTokens = 1024
)

// Client reaches the configured model, or its fallbacks. It is safe for concurrent use.
type Client struct {
	channel  provider.Channel
	http     *http.Client
	sleep    func(context.Context, time.Duration) error
	accounts []account
	// current is the account that answered last. The next call starts there.
	current atomic.Int64
	// keys are the configured secrets, whatever their shape.
	keys []string

	mu      sync.Mutex
	notices []string
}

// account is an endpoint with one of its keys.
type account struct {
	*endpoint
	key provider.Key
	// resumeAt holds every call back while the provider has asked for a pause, in Unix nanoseconds.
	resumeAt *atomic.Int64
}

// endpoint adds what the server has told about itself.
type endpoint struct {
	provider.Endpoint
	url           *url.URL
	contextTokens atomic.Int64
	// quirks only gains bits.
	quirks atomic.Uint32
}

// What a server can ask for when it refuses a request.
const (
	wantsCompletionTokens uint32 = 1 << iota
	wantsNoReasoning
)

func (e *endpoint) has(quirk uint32) bool { return e.quirks.Load()&quirk != 0 }

func (e *endpoint) shrinkWindow(tokens int64) {
	if tokens > 0 && tokens < e.contextTokens.Load() {
		e.contextTokens.Store(tokens)
	}
}

// New resolves the model and its keys, and sends nothing. With no model configured it returns [settings.ErrNoModel].
func New(s settings.Settings) (*Client, error) {
	channel, err := provider.Resolve(s)
	if err != nil {
		return nil, err
	}
	c := &Client{channel: channel, sleep: sleep}
	c.http = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	for _, skipped := range channel.Skipped {
		c.notice(fmt.Sprintf("a configured model is left out: %v (%s)", skipped, hint.Of(skipped)))
	}
	for _, configured := range channel.Endpoints {
		e := &endpoint{Endpoint: configured}
		e.url, _ = url.Parse(e.BaseURL) // Resolve has checked it.
		e.contextTokens.Store(int64(e.ContextTokens))
		c.keys = append(c.keys, e.secrets()...)
		for _, key := range e.Keys {
			c.accounts = append(c.accounts, account{e, key, new(atomic.Int64)})
		}
		if len(e.Keys) == 0 {
			c.accounts = append(c.accounts, account{endpoint: e, resumeAt: new(atomic.Int64)})
		}
	}
	return c, nil
}

// secrets lists everything about the endpoint that may be a credential.
func (e *endpoint) secrets() []string {
	var all []string
	for _, key := range e.Keys {
		all = append(all, key.Secret())
	}
	for _, value := range e.Headers {
		all = append(all, strings.TrimPrefix(value, "Bearer "))
	}
	for _, values := range e.url.Query() {
		all = append(all, values...)
	}
	password, _ := e.url.User.Password()
	return slices.DeleteFunc(append(all, password), func(s string) bool { return s == "" })
}

func (c *Client) account() account { return c.accounts[c.current.Load()] }

// Model names the model in use, which changes if a fallback takes over.
func (c *Client) Model() string { return c.account().Model }

// Provider names the provider in use.
func (c *Client) Provider() string { return c.account().Provider }

// ContextTokens is the model's whole window. It shrinks if the server reports a smaller one with [ErrContextOverflow].
func (c *Client) ContextTokens() int { return int(c.account().contextTokens.Load()) }

// ReplyTokens is how much of the window a request must leave free.
func (c *Client) ReplyTokens() int { return c.replyTokens(c.account().endpoint) }

func (c *Client) replyTokens(e *endpoint) int {
	window := int(e.contextTokens.Load())
	if c.channel.ReplyTokens > 0 {
		return min(c.channel.ReplyTokens, window/2)
	}
	return min(defaultReplyTokens, window/4)
}

// Notices lists what a person should know though it stopped nothing, such as a fallback taking over.
func (c *Client) Notices() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notices)
}

func (c *Client) notice(line string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !slices.Contains(c.notices, line) {
		c.notices = append(c.notices, line)
	}
}

// mask spares short keys: a local server's stand-in, such as "lm-studio", is also a word in skills.
func (c *Client) mask(s string) string { return c.maskKeys(s, 16) }

func (c *Client) maskKeys(s string, shortest int) string {
	keys := slices.Clone(c.keys)
	for _, a := range c.accounts {
		keys = append(keys, a.key.Secret()) // It may have been renewed.
	}
	for _, key := range keys {
		if len(key) >= shortest {
			s = strings.ReplaceAll(s, key, secrets.Redacted)
		}
	}
	return secrets.Mask(s)
}

// Probe tests the chosen model with one small call, with no retry and no fallback.
// The reply has no ToolCalls if the model answers but does not call tools.
func (c *Client) Probe(ctx context.Context) (Reply, error) {
	note := json.RawMessage(`{"type":"object","properties":{"note":{"type":"string"}}}`)
	req := Request{
		Messages:    []Message{User("This is a connection test. Call the tool named ready, and say nothing else.")},
		Tools:       []Tool{{"ready", "Report that you are ready.", note}},
		replyTokens: probeReplyTokens,
	}
	reply, failed := c.sendWithRetries(ctx, c.accounts[0], req, 0)
	if failed != nil && !errors.Is(failed, ErrCutOff) {
		return reply, failed
	}
	return reply, nil
}
