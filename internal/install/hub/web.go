package hub

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"time"

	"curator/internal/hint"
	"curator/internal/text"
)

const (
	maxRedirects   = 5
	requestTimeout = 2 * time.Minute
)

var (
	errNotFound  = errors.New("not found")
	errForbidden = errors.New("403 Forbidden")
	errConflict  = errors.New("409 Conflict")
)

// isPrivate reports whether an address belongs to this machine or its network, rather than to the internet.
func isPrivate(address netip.Addr) bool {
	address = address.Unmap().WithZone("")
	in := func(prefix string) bool { return netip.MustParsePrefix(prefix).Contains(address) }
	// NAT64, 6to4 and the old compatible form each carry an IPv4 address.
	switch b := address.As16(); {
	case in("64:ff9b::/96"), in("::/96"):
		return isPrivate(netip.AddrFrom4([4]byte(b[12:])))
	case in("2002::/16"):
		return isPrivate(netip.AddrFrom4([4]byte(b[2:6])))
	}
	reserved := []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "240.0.0.0/4", "64:ff9b:1::/48", "fec0::/10"}
	return !address.IsGlobalUnicast() || address.IsPrivate() || slices.ContainsFunc(reserved, in)
}

// visit is the requests for one skill or one listing. The person chose the first address, which may be
// private. Servers choose the rest, by redirects and links, so after a public one none may be private.
type visit struct {
	client    *Client
	transport *http.Transport
	started   bool
	public    bool
	secure    bool
	// checked maps a host to the addresses that passed. Only these are dialled, so a second DNS answer changes nothing.
	checked sync.Map
}

func (c *Client) visit() *visit {
	v := &visit{client: c}
	v.transport = &http.Transport{
		Proxy: http.ProxyFromEnvironment, DialContext: v.dial, ForceAttemptHTTP2: true, IdleConnTimeout: time.Second,
	}
	return v
}

// resumed returns a visit that goes on under the rules that this one has reached, and can run beside others.
func (v *visit) resumed() *visit {
	next := v.client.visit()
	next.started, next.public, next.secure = v.started, v.public, v.secure
	return next
}

// admit applies the rule to the next request's addresses.
func (v *visit) admit(target *url.URL, addresses []netip.Addr) error {
	const next = "if you trust that address, give it as the source yourself"
	linkLocal := slices.ContainsFunc(addresses, func(a netip.Addr) bool { return a.Unmap().IsLinkLocalUnicast() })
	switch {
	case v.public && slices.ContainsFunc(addresses, isPrivate), v.started && linkLocal:
		return hint.Errorf(next, "refused to follow the server to %s, which is a private address", target.Host)
	case v.secure && target.Scheme != "https":
		return hint.Errorf(next, "refused to follow the server from HTTPS to %s://%s", target.Scheme, target.Host)
	}
	v.started, v.secure = true, target.Scheme == "https"
	v.public = v.public || len(addresses) == 0 || slices.ContainsFunc(addresses, func(a netip.Addr) bool { return !isPrivate(a) })
	return nil
}

// RoundTrip checks each request, redirects included, before anything is dialled.
func (v *visit) RoundTrip(req *http.Request) (*http.Response, error) {
	addresses, err := v.client.lookup(req.Context(), "ip", req.URL.Hostname())
	// Behind a proxy, it may be that only the proxy can look names up.
	if proxy, _ := v.transport.Proxy(req); err != nil && proxy == nil {
		return nil, err
	}
	if err := v.admit(req.URL, addresses); err != nil {
		return nil, err
	}
	v.checked.Store(req.URL.Hostname(), addresses)
	return v.transport.RoundTrip(req)
}

func (v *visit) dial(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	checked, ok := v.checked.Load(host)
	if !ok { // the user's proxy
		return v.client.dial(ctx, network, address)
	}
	err = fmt.Errorf("%s has no address", host)
	for _, ip := range checked.([]netip.Addr) {
		attempt, cancel := context.WithTimeout(ctx, 10*time.Second)
		var conn net.Conn
		conn, err = v.client.dial(attempt, network, net.JoinHostPort(ip.Unmap().String(), port))
		cancel()
		if err == nil {
			return conn, nil
		}
	}
	return nil, err
}

// get returns at most limit bytes, and the address that they came from.
func (v *visit) get(ctx context.Context, address string, limit int) ([]byte, *url.URL, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, nil, fmt.Errorf("%q is not a URL", withoutPassword(address))
	}
	// Go would resolve another spelling of a host than the one that was checked.
	if host := req.URL.Hostname(); !isASCII(host) {
		return nil, nil, hint.Errorf("spell the host in its xn-- form", "the host %q is not ASCII", host)
	}
	req.Header.Set("User-Agent", "curator")
	client := http.Client{Transport: v, Timeout: requestTimeout}
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if len(via) > maxRedirects || !isASCII(next.URL.Hostname()) {
			return fmt.Errorf("gave up after %s", text.Count(len(via), "redirect"))
		}
		return nil
	}
	resp, err := client.Do(req)
	if err != nil {
		return nil, nil, unreachable(req.URL.Host, errors.Unwrap(err))
	}
	defer resp.Body.Close()
	where := req.URL.Host + req.URL.Path
	if resp.StatusCode != http.StatusOK {
		return nil, resp.Request.URL, statusError(where, resp.StatusCode)
	}
	data, err := io.ReadAll(io.LimitReader(resp.Body, int64(limit)+1))
	if len(data) > limit {
		return nil, nil, tooLarge(where, limit)
	}
	return data, resp.Request.URL, unreachable(req.URL.Host, err)
}

func isASCII(s string) bool { return len(s) == len([]rune(s)) }

func unreachable(host string, err error) error {
	if err == nil || hint.Of(err) != "" {
		return err
	}
	return hint.Errorf("check the address and the network, then try again", "cannot read from %s: %w", host, err)
}

func (v *visit) getJSON(ctx context.Context, address string, into any) error {
	data, from, err := v.get(ctx, address, maxIndexSize)
	if err != nil {
		return err
	}
	return decodeJSON(data, from, into)
}

func decodeJSON(data []byte, from *url.URL, into any) error {
	if err := json.Unmarshal([]byte(text.Decode(data)), into); err != nil {
		return hint.Errorf("check the address; the service may also have changed", "%s%s did not answer as expected: %w", from.Host, from.Path, err)
	}
	return nil
}

// getFile adds the file at address to b.
func (v *visit) getFile(ctx context.Context, b *Bundle, name, address string) error {
	if err := checkPath(name); err != nil {
		return err
	}
	data, _, err := v.get(ctx, address, maxFileSize)
	if err != nil {
		return err
	}
	return b.add(File{Path: name, Data: data})
}

func statusError(where string, status int) error {
	switch status {
	case http.StatusNotFound, http.StatusGone:
		return hint.Run("check the spelling, or look with:", "search", "WORDS").Errorf("%s: %w", where, errNotFound)
	case http.StatusForbidden:
		return hint.Errorf("check the address", "%s answered %w", where, errForbidden)
	case http.StatusConflict:
		return hint.Errorf("try again later", "%s answered %w", where, errConflict)
	}
	return hint.Errorf("try again later", "%s answered %d %s", where, status, http.StatusText(status))
}
