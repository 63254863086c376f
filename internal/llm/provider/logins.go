package provider

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/text"
)

// logins is what Hermes's auth.json holds.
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
	expires  []time.Time
	isDead   bool
}

func (l login) hasExpired() bool {
	return slices.ContainsFunc(l.expires, isOver)
}

// isOver leaves a minute for the call to arrive.
func isOver(t time.Time) bool { return !t.IsZero() && time.Until(t) < time.Minute }

// unusable says why the login cannot be used, or is "".
func (l login) unusable() string {
	switch {
	case l.hasExpired() && l.key.renewal == nil:
		return "has expired"
	case l.isDead:
		return "was refused when Hermes last used it"
	}
	return ""
}

// savedLogin is a login as Hermes or the Qwen CLI writes it.
type savedLogin struct {
	AccessToken string `json:"access_token"`
	Tokens      struct {
		AccessToken string `json:"access_token"`
	} `json:"tokens"`
	AgentKey          string  `json:"agent_key"`
	BaseURL           string  `json:"base_url"`
	InferenceBaseURL  string  `json:"inference_base_url"`
	Priority          float64 `json:"priority"`
	LastStatus        string  `json:"last_status"`
	ExpiresAt         instant `json:"expires_at"`
	ExpiresAtMs       instant `json:"expires_at_ms"`
	ExpiryDate        instant `json:"expiry_date"`
	AgentKeyExpiresAt instant `json:"agent_key_expires_at"`
	LastStatusAt      instant `json:"last_status_at"`
	LastErrorResetAt  instant `json:"last_error_reset_at"`
}

func (src resolver) readLogins() logins {
	l := logins{byProvider: map[string][]login{}}
	if src.Home == "" {
		return l
	}
	l.addFile(filepath.Join(src.Home, "auth.json"))
	// A profile borrows from the root home for the providers that it has no login for.
	if parent := filepath.Dir(src.Home); filepath.Base(parent) == "profiles" {
		l.addFile(filepath.Join(filepath.Dir(parent), "auth.json"))
	}
	if user := src.userHome(); user != "" {
		var qwen savedLogin
		path := filepath.Join(user, ".qwen", "oauth_creds.json")
		_ = readJSON(path, &qwen) // Another program's file: without it, the advice is to sign in.
		l.add("qwen-oauth", path, qwen)
	}
	for name, list := range l.byProvider {
		slices.SortStableFunc(list, func(a, b login) int { return cmp.Compare(a.priority, b.priority) })
		src.offerRenewal(name, list)
	}
	return l
}

func (src resolver) userHome() string {
	return cmp.Or(src.Variable("HOME"), src.Variable("USERPROFILE"))
}

// readJSON takes a missing file for an empty one, and leaves out a value of an unexpected type.
func readJSON(path string, into any) error {
	data, err := regular.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return hint.Wrap(err, "make it a file that you can read, or move it away")
	}
	content := text.Decode(data)
	line := text.BadJSONLine(content, json.Unmarshal([]byte(content), into))
	if line == 0 || strings.TrimSpace(content) == "" {
		return nil
	}
	return hint.Errorf("sign in again with: hermes auth", "%s: line %d is not valid JSON", path, line)
}

func (l *logins) addFile(path string) {
	var file struct {
		Active   string                  `json:"active_provider"`
		Pool     map[string][]savedLogin `json:"credential_pool"`
		SignedIn map[string]savedLogin   `json:"providers"`
	}
	l.problem = cmp.Or(l.problem, readJSON(path, &file))
	l.active = cmp.Or(l.active, file.Active)
	known := maps.Clone(l.byProvider)
	for name, pool := range file.Pool {
		if known[name] == nil {
			l.add(name, path+": credential_pool."+shown(name), pool...)
		}
	}
	for name, saved := range file.SignedIn {
		if known[name] == nil {
			l.add(name, path+": providers."+shown(name), saved)
		}
	}
}

func (l *logins) add(provider, from string, list ...savedLogin) {
	for _, s := range list {
		secret, expires := cmp.Or(s.AccessToken, s.Tokens.AccessToken), cmp.Or(s.ExpiresAt, s.ExpiresAtMs, s.ExpiryDate)
		if s.AgentKey != "" && (secret == "" || !isOver(s.AgentKeyExpiresAt.Time)) {
			secret, expires = s.AgentKey, s.AgentKeyExpiresAt
		}
		found := login{
			key: Key{secret: secret, from: from}, url: cmp.Or(s.InferenceBaseURL, s.BaseURL), priority: s.Priority,
			expires: []time.Time{expires.Time, tokenExpiry(secret)}, isDead: s.LastStatus == "dead",
		}
		restsUntil := cmp.Or(s.LastErrorResetAt.Time, s.LastStatusAt.Add(time.Hour))
		if s.LastStatus == "exhausted" && restsUntil.After(time.Now()) {
			found.priority += 1e6 // Tried last: it may have recovered sooner than Hermes expects.
		}
		if secret != "" {
			l.byProvider[provider] = append(l.byProvider[provider], found)
		}
	}
}

// instant is a timestamp, Unix seconds or Unix milliseconds. Anything else is the zero time.
type instant struct{ time.Time }

func (t *instant) UnmarshalJSON(data []byte) error {
	written := strings.Trim(string(data), `"`)
	n, _ := strconv.ParseFloat(written, 64)
	switch {
	case n > 1e12:
		t.Time = time.UnixMilli(int64(n))
	case n > 0:
		t.Time = time.Unix(int64(n), 0)
	default:
		t.Time, _ = hermes.ParseTime(written)
	}
	return nil
}

// tokenExpiry reads the exp claim of a JSON web token. Any other token gives the zero time.
func tokenExpiry(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	var claims struct{ Exp instant }
	payload, err := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "="))
	if err != nil || json.Unmarshal(payload, &claims) != nil {
		return time.Time{}
	}
	return claims.Exp.Time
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
			if found.unusable() == "" {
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
		if found.unusable() == "" && (sameHost(cmp.Or(found.url, r.known.url), r.url) || hasNoAddress && r.byHermes) {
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
		if found.unusable() != "" {
			return hint.Errorf("start Hermes once to renew it, or "+e.KeyAdvice,
				"the login in %v %s", found.key, found.unusable())
		}
	}
	return hint.Errorf(e.KeyAdvice, "no API key for %s", e.Provider)
}
