package provider

import (
	"fmt"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/settings"
)

// Key is an API key or a token. Printed, it shows only where it came from.
type Key struct {
	secret, from string
	// renewal is set for a login that Hermes can renew.
	renewal *renewal
}

// Secret returns the key itself, for the Authorization header.
func (k Key) Secret() string {
	if k.renewal != nil {
		return k.renewal.latest.Load().key.secret
	}
	return k.secret
}

// Format prints the key's source under every verb.
func (k Key) Format(f fmt.State, _ rune) { fmt.Fprint(f, k.from) }

// addKeys gives an endpoint its headers and keys: the one that its section names, or else all that belong to its host.
func (src resolver) addKeys(e *Endpoint, r route, logins logins) error {
	e.Headers = map[string]string{}
	for name, value := range r.headers {
		e.Headers[name] = src.Expand(value)
	}
	variables := src.keyVariables(r)
	e.KeyAdvice = src.Advise("api_key or key_env")
	if len(variables) > 0 {
		e.KeyAdvice = fmt.Sprintf("put %s in %s, or %s", variables[0], filepath.Join(src.Home, ".env"), e.KeyAdvice)
	} else if r.known.names != "" && r.known.keyVars == "" {
		e.KeyAdvice = "sign in again with: hermes auth add " + r.known.name()
	}

	stated, err := src.statedKey(r)
	if err != nil {
		return err
	}
	candidates := []Key{stated}
	if stated.secret != "" {
		e.KeyAdvice = "put a valid one in " + stated.from
	} else {
		for _, name := range variables {
			candidates = append(candidates, Key{secret: src.Variable(name), from: name})
		}
		candidates = append(candidates, logins.keys(r)...)
	}
	var unresolved error
	for _, key := range candidates {
		key.secret = strings.TrimPrefix(strings.TrimSpace(key.secret), "Bearer ")
		isRepeat := slices.ContainsFunc(e.Keys, func(k Key) bool { return k.secret == key.secret })
		if key.secret == "" || isRepeat || isSubscriptionToken(key.secret) {
			continue
		}
		if settings.IsSecretReference(key.secret) {
			unresolved = hint.Errorf("start curator through: op run --env-file "+filepath.Join(src.Home, ".env")+" --",
				"%v holds a reference to 1Password, and the environment lacks the key itself", key)
			continue
		}
		if strings.ContainsFunc(key.secret, func(c rune) bool { return c < ' ' || c > '~' }) {
			return hint.Errorf("paste the key again, with nothing around it",
				"%v holds a character that no key has", key)
		}
		e.Keys = append(e.Keys, key)
	}
	if len(e.Keys) == 0 {
		return unresolved
	}
	return nil
}

// isSubscriptionToken spots Anthropic's OAuth tokens, which its OpenAI-compatible endpoint does not take.
func isSubscriptionToken(secret string) bool { return strings.HasPrefix(secret, "sk-ant-oat") }

// statedKey returns the key that a section gives by key_env or api_key, if it gives one.
func (src resolver) statedKey(r route) (Key, error) {
	if secret := src.Variable(r.keyEnv); secret != "" {
		return Key{secret: secret, from: shown(r.keyEnv)}, nil
	}
	unset := r.keyEnv
	if _, rest, isUnexpanded := strings.Cut(r.apiKey, "${"); isUnexpanded {
		unset, _, _ = strings.Cut(rest, "}")
	} else if r.apiKey != "" {
		return Key{secret: r.apiKey, from: r.keyAt.Where("api_key")}, nil
	}
	if unset == "" || r.inHermesFile { // Hermes goes on to its other keys.
		return Key{}, nil
	}
	if strings.Trim(unset, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.") != "" {
		return Key{}, hint.Errorf("put a variable's name in key_env, or the key itself in api_key",
			"%s names no variable that is set", r.keyAt.Where(""))
	}
	return Key{}, hint.Errorf("put it in "+filepath.Join(src.Home, ".env"),
		"%s takes its key from %s, which is not set", r.keyAt.Where(""), shown(unset))
}

// owns reports whether a provider's keys may go to the route's address. A name alone is not enough:
// people write provider = "openai" for any server that speaks that API.
func (src resolver) owns(p provider, r route) bool {
	if moved := src.Variable(p.urlVar); moved != "" && sameHost(moved, r.url) {
		return true
	}
	// Hermes follows its own base_url with the key of any provider but this one.
	hermesSendsIt := r.byHermes && r.known == p && r.provider != "openrouter" && r.provider != "openai"
	isAtHome := sameHost(p.url, r.url) || sameHost(src.usualURL(p), r.url)
	return hermesSendsIt || isAtHome && (src.Variable(p.urlVar) == "" || r.known == p)
}

// keyVariables names the variables whose keys belong to the route's address.
func (src resolver) keyVariables(r route) []string {
	if r.known.names != "" && src.owns(r.known, r) {
		return strings.Fields(r.known.keyVars)
	}
	if p, found := findProvider(func(p provider) bool { return src.owns(p, r) }); found {
		return strings.Fields(p.keyVars)
	}
	if name := vendorVariable(r.url); name != "" && r.byHermes {
		return []string{name}
	}
	return nil
}

// vendorVariable is Hermes's guess for a custom host: ACME_API_KEY for https://api.acme.com.
// It never yields the key of a known provider, whose host is known.
func vendorVariable(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "https" {
		return ""
	}
	labels := strings.Split(u.Hostname(), ".")
	if len(labels) < 2 || len(labels[len(labels)-2]) <= len("com") {
		return ""
	}
	name := strings.ToUpper(strings.ReplaceAll(labels[len(labels)-2], "-", "_")) + "_API_KEY"
	_, taken := findProvider(func(p provider) bool { return slices.Contains(strings.Fields(p.keyVars), name) })
	if taken {
		return ""
	}
	return name
}
