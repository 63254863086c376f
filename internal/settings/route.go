package settings

import (
	"cmp"
	"encoding/json"
	"strings"
)

// route is what the sections read so far say about one model.
type route struct {
	provider, model, apiMode string
	// known is the zero provider for a name that is not built in.
	known         provider
	contextTokens int
	// urlAt and modelAt name the settings that gave the address and the model.
	url, urlAt, modelAt string
	// byHermes is true if Hermes itself talks to this address under this provider's name.
	byHermes bool
	access
}

// access is what a section says about one host. It never follows the route to another.
type access struct {
	keyAt            section
	apiKey, keyEnv   string
	headers          map[string]string
	body             map[string]json.RawMessage
	replyTokensField string
}

// stack lays sections, lowest first, over one another.
func (src *sources) stack(r route, sections ...modelSection) (route, error) {
	for _, m := range sections {
		// Hermes's sample config holds this address whichever provider its keys then pick.
		if owner, _ := providerAt(m.baseURL); m.at.path == "model" && owner.name() == "openrouter" && m.apiKey == "" && (m.provider == "" || m.provider == "openrouter") {
			m.baseURL = ""
		}
		if m.baseURL != "" || m.provider != "" && m.provider != r.provider {
			next, err := src.locate(m)
			if err != nil {
				return route{}, err
			}
			r = next.inherit(r)
		}
		r.apply(m)
	}
	return r, nil
}

// locate finds the address that a section names, by URL or by provider.
func (src *sources) locate(m modelSection) (route, error) {
	r := route{provider: m.provider, byHermes: m.isHermes(), urlAt: m.at.name("provider")}
	entry, isCustom, err := src.customProvider(m.provider, m.baseURL)
	if err != nil {
		return route{}, err
	}
	r.known, _ = providerNamed(m.provider)
	switch {
	case isCustom:
		r.provider, r.known, r.byHermes = entry.provider, provider{}, true
		r.url, r.urlAt = entry.baseURL, entry.at.name("base_url")
		r.apply(entry)
	case r.known.names != "":
		r.moveTo(r.known, src)
	case m.provider == "custom" || localServerURL(m.provider) != "":
		if r.url = src.variable("CUSTOM_BASE_URL"); r.url != "" {
			r.urlAt = "CUSTOM_BASE_URL"
			if m.at.path == "model" { // For Hermes the variable beats model.base_url.
				return r, nil
			}
		}
		r.url = cmp.Or(r.url, localServerURL(m.provider))
	}
	// Hermes leaves the last provider's base_url in place when a person switches to another.
	owner, isOwned := providerAt(m.baseURL)
	leftOver := m.isHermes() && r.known.url != "" && isOwned && !sameHost(owner.url, r.known.url)
	if m.baseURL != "" && !leftOver {
		if !sameHost(r.url, m.baseURL) {
			r.access, r.byHermes = access{}, m.isHermes()
		}
		r.url, r.urlAt = m.baseURL, m.at.name("base_url")
	}
	return r, nil
}

func (r *route) moveTo(p provider, src *sources) {
	r.known, r.url = p, p.url
	if moved := src.variable(p.urlVar); moved != "" {
		r.url, r.urlAt = moved, p.urlVar
	}
}

// inherit fills in what a new address leaves unsaid from the route below it.
func (r route) inherit(below route) route {
	if r.model == "" {
		r.model, r.modelAt = below.model, below.modelAt
	}
	// A key that curator's own settings give with no address is for whichever address comes later.
	unbound := below.url == "" && below.keyAt.rank != rankHermes && (below.provider == "" || r.provider == "")
	if !unbound && !sameHost(r.url, below.url) {
		return r
	}
	if r.apiKey == "" && r.keyEnv == "" {
		r.access = below.access
	}
	if r.provider == "" && (!unbound || !below.byHermes) {
		r.provider, r.known, r.byHermes = below.provider, below.known, below.byHermes
	}
	r.contextTokens = cmp.Or(r.contextTokens, below.contextTokens)
	return r
}

func (r *route) apply(m modelSection) {
	if m.model != "" && m.model != r.model {
		r.model, r.modelAt = m.model, m.at.name("")
		if !isLoopback(r.url) { // A local server has one window, whichever model it loads.
			r.contextTokens = 0
		}
	}
	if m.apiKey != "" || m.keyEnv != "" {
		r.apiKey, r.keyEnv, r.keyAt = m.apiKey, m.keyEnv, m.at
	}
	if len(m.headers) > 0 {
		r.headers, r.keyAt.rank = m.headers, max(r.keyAt.rank, m.at.rank)
	}
	if len(m.body) > 0 {
		r.body = m.body
	}
	r.apiMode = cmp.Or(m.apiMode, r.apiMode)
	r.contextTokens = cmp.Or(m.contextTokens, r.contextTokens)
	r.replyTokensField = cmp.Or(m.replyTokensField, r.replyTokensField)
}

// customProvider finds an entry of Hermes's "providers" map or "custom_providers" list,
// by name, or by address when the section names no provider in particular.
func (src *sources) customProvider(name, address string) (modelSection, bool, error) {
	byAddress := address != "" && (name == "" || name == "custom")
	for _, config := range src.hermes {
		named, listed := config.sub("providers"), config.sub("custom_providers").items()
		var entries []section
		for _, key := range named.keys() {
			entries = append(entries, named.child(key))
		}
		for i, s := range append(entries, listed...) {
			inMap := i < len(entries)
			title, _ := s.sub("name").get().(string)
			key := providerKey(title)
			if inMap {
				key = providerKey(strings.TrimPrefix(s.path, "providers."))
			}
			wanted := strings.TrimPrefix(name, "custom:")
			byName := wanted != "" && (wanted == key || wanted == providerKey(title))
			entry, err := readModel(layers{s})
			if byName && err != nil {
				return modelSection{}, false, err
			}
			atAddress := byAddress && strings.TrimRight(entry.baseURL, "/") == strings.TrimRight(address, "/")
			if err == nil && entry.baseURL != "" && (byName || atAddress) {
				if !inMap && entry.apiKey != "" {
					entry.keyEnv = "" // In the list, and only there, api_key beats key_env.
				}
				entry.provider = key
				return entry, true, nil
			}
		}
	}
	return modelSection{}, false, nil
}
