package llm

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/text"
)

// failure is the cause of a failed attempt, its fix, and what is worth trying next.
type failure struct {
	error
	fix  string
	next nextStep
	// isTemporary is true if the same request may work after pause.
	isTemporary bool
	pause       time.Duration
}

type nextStep int

const (
	// giveUp is for a fault in the settings or the request, which a fallback would only hide.
	giveUp nextStep = iota
	otherKey
	otherProvider
)

func (f *failure) Unwrap() error   { return f.error }
func (f *failure) Hint() hint.Hint { return hint.Say(f.fix) }

func fail(next nextStep, fix, format string, args ...any) *failure {
	return &failure{error: fmt.Errorf(format, args...), fix: fix, next: next}
}

func (f *failure) retryAfter(pause time.Duration) *failure {
	f.isTemporary, f.pause = true, pause
	return f
}

// address leaves out the parts of the URL that can hold a credential.
func (e *endpoint) address() string { return showURL(e.url) }

func showURL(u *url.URL) string {
	return text.Line(secrets.Mask((&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()))
}

func (e *endpoint) modelName() string { return secrets.Excerpt(e.Model, 100) }

// explainNoResponse is for an attempt that got no whole response.
func (c *Client) explainNoResponse(a account, err error) *failure {
	if inner, ok := errors.AsType[*url.Error](err); ok {
		err = inner.Err // The outer error quotes the whole URL.
	}
	cause := c.quote(err.Error(), false)
	dial, isNetwork := errors.AsType[*net.OpError](err)
	lookup, isLookup := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	switch {
	case isLookup:
		failed := fail(otherProvider, "check the network, and the host in "+a.URLAt,
			"cannot find the host of %s", a.address())
		failed.isTemporary, failed.pause = lookup.IsTemporary, noPauseGiven
		return failed
	case isNetwork && dial.Op == "proxyconnect":
		return fail(otherProvider, "check HTTPS_PROXY, or list the host in NO_PROXY",
			"cannot reach the proxy for %s: %s", a.address(), cause)
	case isNetwork && dial.Op == "dial" && strings.Contains(cause, "refused"): // Windows has its own error number.
		return fail(otherProvider, "start the model's server, or correct the host and port in "+a.URLAt,
			"connection refused: nothing listens at %s", a.address())
	case isNetwork && dial.Op == "dial":
		return fail(otherProvider, "check the network, and the host in "+a.URLAt,
			"cannot connect to %s: %s", a.address(), cause)
	case errors.Is(err, context.DeadlineExceeded):
		return fail(otherProvider, "raise timeout under [curator.llm], or choose a faster model",
			"%s gave no reply within %v", a.address(), c.channel.Timeout)
	case errors.Is(err, http.ErrSchemeMismatch):
		return fail(giveUp, "write http:// in "+a.URLAt, "%s does not speak https", a.address())
	case isCertificate:
		return fail(giveUp, "if you run that server, name its authority's certificate in SSL_CERT_FILE",
			"%s is not trusted: %s", a.address(), cause)
	case errors.Is(err, errTooLarge), !isNetwork && strings.Contains(cause, "invalid header"):
		return fail(giveUp, "check "+a.URLAt+", and any extra_headers", "cannot talk to %s: %s", a.address(), cause)
	}
	return fail(otherProvider, "check the server and the network, then run again",
		"the connection to %s dropped: %s", a.address(), cause).retryAfter(noPauseGiven)
}

// quote makes a server's words fit for a message. A refusal is the likeliest to repeat the key, whole or starred.
func (c *Client) quote(said string, isRefusal bool) string {
	shortest := 8
	if isRefusal {
		shortest = 1
	}
	words := strings.Fields(c.maskKeys(said, shortest))
	for i, word := range words {
		if strings.Contains(word, "***") {
			words[i] = secrets.Redacted
		}
	}
	return text.Cut(text.Line(strings.Join(words, " ")), 300)
}
