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
	"strings"
	"time"

	"github.com/tidwall/gjson"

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

func (src resolver) readLogins() logins {
	l := logins{byProvider: map[string][]login{}}
	if src.Home == "" {
		return l
	}
	l.addFile(filepath.Join(src.Home, "auth.json"))
	// A profile borrows from the root home for the providers that it has no login for.
	if root := hermes.SharedRoot(src.Home); root != src.Home {
		l.addFile(filepath.Join(root, "auth.json"))
	}
	if user := src.userHome(); user != "" {
		path := filepath.Join(user, ".qwen", "oauth_creds.json")
		qwen, _ := readJSON(path) // Another program's file: without it, the advice is to sign in.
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

// readJSON takes a missing file for an empty one.
func readJSON(path string) (gjson.Result, error) {
	data, err := regular.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return gjson.Result{}, hint.Wrap(err, "make it a file that you can read, or move it away")
	}
	content := text.Decode(data)
	line := text.BadJSONLine(content, json.Unmarshal([]byte(content), new(json.RawMessage)))
	if line == 0 || strings.TrimSpace(content) == "" {
		return gjson.Parse(content), nil
	}
	return gjson.Result{}, hint.Errorf("sign in again with: hermes auth", "%s: line %d is not valid JSON", path, line)
}

func (l *logins) addFile(path string) {
	file, err := readJSON(path)
	l.problem, l.active = cmp.Or(l.problem, err), cmp.Or(l.active, file.Get("active_provider").Str)
	known := maps.Clone(l.byProvider)
	for _, section := range []string{"credential_pool", "providers"} {
		for name, saved := range file.Get(section).Map() {
			if known[name] == nil {
				l.add(name, path+": "+section+"."+shown(name), saved)
			}
		}
	}
}

// add reads a login, or a list of them, as Hermes or the Qwen CLI writes it.
func (l *logins) add(provider, from string, saved gjson.Result) {
	for _, s := range saved.Array() {
		at := func(key string) time.Time { return instant(s.Get(key)) }
		secret := cmp.Or(s.Get("access_token").Str, s.Get("tokens.access_token").Str)
		expires := cmp.Or(at("expires_at"), at("expires_at_ms"), at("expiry_date"))
		agentKey, status := s.Get("agent_key").Str, s.Get("last_status").Str
		if agentKey != "" && (secret == "" || !isOver(at("agent_key_expires_at"))) {
			secret, expires = agentKey, at("agent_key_expires_at")
		}
		found := login{
			key: Key{secret: secret, from: from}, url: cmp.Or(s.Get("inference_base_url").Str, s.Get("base_url").Str),
			priority: s.Get("priority").Num, expires: []time.Time{expires, tokenExpiry(secret)}, isDead: status == "dead",
		}
		restsUntil := cmp.Or(at("last_error_reset_at"), at("last_status_at").Add(time.Hour))
		if status == "exhausted" && restsUntil.After(time.Now()) {
			found.priority += 1e6 // Tried last: it may have recovered sooner than Hermes expects.
		}
		if secret != "" {
			l.byProvider[provider] = append(l.byProvider[provider], found)
		}
	}
}

// instant reads a timestamp, Unix seconds or Unix milliseconds. Anything else is the zero time.
func instant(value gjson.Result) time.Time {
	switch n := value.Float(); {
	case n > 1e12:
		return time.UnixMilli(int64(n))
	case n > 0:
		return time.Unix(int64(n), 0)
	}
	t, _ := hermes.ParseTime(value.String())
	return t
}

// tokenExpiry reads the exp claim of a JSON web token. Any other token gives the zero time.
func tokenExpiry(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	claims, _ := base64.RawURLEncoding.DecodeString(strings.TrimRight(parts[1], "=")) // A bad one has no exp.
	return instant(gjson.GetBytes(claims, "exp"))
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
