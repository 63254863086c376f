package settings

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"curator/internal/hermes"
	"curator/internal/hint"
)

// logins is what Hermes's auth.json holds. Curator never refreshes a token: that would end Hermes's own.
type logins struct {
	byProvider map[string][]login
	active     string
	// problem is reported only if no key is found elsewhere.
	problem error
}

// login is a pooled key or an OAuth token.
type login struct {
	key      Key
	url      string
	priority float64
	// unusable says why the login cannot be used now, or is "".
	unusable string
}

func readLogins(home string, now time.Time) logins {
	l := logins{byProvider: map[string][]login{}}
	if home == "" {
		return l
	}
	l.add(filepath.Join(home, "auth.json"), now)
	// A profile borrows from the root home for the providers that it has no login for.
	if parent := filepath.Dir(home); filepath.Base(parent) == "profiles" {
		l.add(filepath.Join(filepath.Dir(parent), "auth.json"), now)
	}
	return l
}

func (l *logins) add(path string, now time.Time) {
	content, err := readText(path)
	if err != nil || strings.TrimSpace(content) == "" {
		l.problem = cmp.Or(l.problem, err)
		return
	}
	values, err := parseJSON(content)
	if err != nil {
		l.problem = hint.Errorf("sign in again with: hermes auth", "%s: %w", path, err)
		return
	}
	file := section{file: path, value: values, lookup: func(string) string { return "" }}
	l.active = cmp.Or(l.active, file.text("active_provider"))
	pool, signedIn := file.sub("credential_pool"), file.sub("providers")
	for _, name := range slices.Concat(pool.keys(), signedIn.keys()) {
		if len(l.byProvider[name]) > 0 {
			continue
		}
		for _, s := range slices.Concat(pool.child(name).items(), signedIn.child(name).items()) {
			if found := readLogin(s, now); found.key.secret != "" {
				l.byProvider[name] = append(l.byProvider[name], found)
			}
		}
		slices.SortStableFunc(l.byProvider[name], func(a, b login) int { return cmp.Compare(a.priority, b.priority) })
	}
}

func (s section) text(key string) string {
	value, _ := scalar(s.sub(key).get())
	return value
}

func readLogin(s section, now time.Time) login {
	secret := cmp.Or(s.text("access_token"), s.text("tokens.access_token"))
	expires := cmp.Or(s.text("expires_at"), s.text("expires_at_ms"))
	isOver := func(t time.Time) bool { return !t.IsZero() && t.Before(now.Add(time.Minute)) }
	if key, until := s.text("agent_key"), s.text("agent_key_expires_at"); key != "" && (secret == "" || !isOver(instant(until))) {
		secret, expires = key, until
	}
	found := login{key: Key{secret, s.name("")}, url: cmp.Or(s.text("inference_base_url"), s.text("base_url"))}
	found.priority, _ = strconv.ParseFloat(s.text("priority"), 64)
	restsUntil := cmp.Or(instant(s.text("last_error_reset_at")), instant(s.text("last_status_at")).Add(time.Hour))
	switch status := s.text("last_status"); {
	case isOver(instant(expires)), isOver(tokenExpiry(secret)):
		found.unusable = "has expired"
	case status == "dead":
		found.unusable = "was refused when Hermes last used it"
	case status == "exhausted" && restsUntil.After(now):
		found.priority += 1e6 // Tried last: it may have recovered sooner than Hermes expects.
	}
	return found
}

// instant reads a timestamp, Unix seconds or Unix milliseconds.
func instant(s string) time.Time {
	n, err := strconv.ParseFloat(s, 64)
	switch {
	case err != nil:
		t, _ := hermes.ParseTime(s)
		return t
	case n <= 0:
		return time.Time{}
	case n > 1e12:
		return time.UnixMilli(int64(n))
	}
	return time.Unix(int64(n), 0)
}

// tokenExpiry reads the exp claim of a JSON web token. Any other token gives the zero time.
func tokenExpiry(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	var claims struct{ Exp json.Number }
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return time.Time{}
	}
	return instant(claims.Exp.String())
}

func (l logins) of(r route) []login {
	if r.known.names != "" {
		return l.byProvider[r.known.name()]
	}
	owner, _ := providerAt(r.url)
	return slices.Concat(l.byProvider["custom:"+r.provider], l.byProvider[owner.name()])
}

// address returns the route's URL or, where only a provider was named, the one that its login was issued for.
func (l logins) address(r route) string {
	if r.url == r.known.url && !strings.HasSuffix(r.urlAt, "base_url") && !strings.HasSuffix(r.urlAt, "BASE_URL") {
		for _, found := range l.of(r) {
			if found.unusable == "" {
				return cmp.Or(found.url, r.url)
			}
		}
	}
	return r.url
}

// keys returns the usable logins that were issued for the route's host.
func (l logins) keys(r route) []Key {
	var keys []Key
	for _, found := range l.of(r) {
		hasNoAddress := found.url == "" && r.known.names == ""
		if found.unusable == "" && (sameHost(cmp.Or(found.url, r.known.url), r.url) || hasNoAddress && r.byHermes) {
			keys = append(keys, found.key)
		}
	}
	return keys
}

func (l logins) whyNoKey(e Endpoint, r route) error {
	if l.problem != nil {
		return fmt.Errorf("no key for %s: %w", e.Provider, l.problem)
	}
	for _, found := range l.of(r) {
		if isSubscriptionToken(found.key.secret) {
			return hint.Errorf(e.KeyAdvice, "%v is a subscription login, and curator needs an API key", found.key)
		}
		if found.unusable != "" {
			return hint.Errorf("start Hermes once to renew it, or "+e.KeyAdvice, "the login in %v %s", found.key, found.unusable)
		}
	}
	return hint.Errorf(e.KeyAdvice, "no API key for %s", e.Provider)
}
