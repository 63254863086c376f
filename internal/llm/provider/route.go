package provider

import (
	"cmp"
	"encoding/json"

	"curator/internal/settings"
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
	keyAt settings.Model
	// inHermesFile is true if the key or the headers were written in a config.yaml.
	inHermesFile     bool
	apiKey, keyEnv   string
	headers          map[string]string
	body             map[string]json.RawMessage
	replyTokensField string
}

// stack lays sections, lowest first, over one another.
func (src resolver) stack(r route, sections ...settings.Model) (route, error) {
	for _, m := range sections {
		// Hermes's sample config holds this address whichever provider its keys then pick.
		owner, _ := providerAt(m.BaseURL)
		mayBeSample := m.IsMain() && m.APIKey == "" && (m.Provider == "" || m.Provider == "openrouter")
		if mayBeSample && owner.name() == "openrouter" {
			m.BaseURL = ""
		}
		if m.BaseURL != "" || m.Provider != "" && m.Provider != r.provider {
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
func (src resolver) locate(m settings.Model) (route, error) {
	r := route{provider: m.Provider, byHermes: m.IsHermes(), urlAt: m.Where("provider")}
	entry, isCustom, err := src.Custom(m.Provider, m.BaseURL)
	if err != nil {
		return route{}, err
	}
	r.known, _ = providerNamed(m.Provider)
	switch {
	case isCustom:
		r.provider, r.known, r.byHermes = entry.Provider, provider{}, true
		r.url, r.urlAt = entry.BaseURL, entry.Where("base_url")
		r.apply(entry)
	case r.known.names != "":
		r.moveTo(r.known, src)
	case m.Provider == "custom" || localServerURLs[m.Provider] != "":
		r.url = src.Variable("CUSTOM_BASE_URL")
		if r.url != "" {
			r.urlAt = "CUSTOM_BASE_URL"
			if m.IsMain() { // For Hermes the variable beats model.base_url.
				return r, nil
			}
		}
		r.url = cmp.Or(r.url, localServerURLs[m.Provider])
	}
	// Hermes leaves the last provider's base_url in place when a person switches to another.
	owner, isOwned := providerAt(m.BaseURL)
	leftOver := m.IsHermes() && r.known.url != "" && isOwned && !sameHost(owner.url, r.known.url)
	if m.BaseURL != "" && !leftOver {
		if !sameHost(r.url, m.BaseURL) {
			r.access, r.byHermes = access{}, m.IsHermes()
		}
		r.url, r.urlAt = m.BaseURL, m.Where("base_url")
	}
	return r, nil
}

func (r *route) moveTo(p provider, src resolver) {
	r.known, r.url = p, src.usualURL(p)
	if moved := src.Variable(p.urlVar); moved != "" {
		r.url, r.urlAt = moved, p.urlVar
	}
}

// inherit fills in what a new address leaves unsaid from the route below it.
func (r route) inherit(below route) route {
	if r.model == "" {
		r.model, r.modelAt = below.model, below.modelAt
	}
	// A key that curator's own settings give with no address is for whichever address comes later.
	unbound := below.url == "" && !below.inHermesFile && (below.provider == "" || r.provider == "")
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

func (r *route) apply(m settings.Model) {
	if m.Name != "" && m.Name != r.model {
		r.model, r.modelAt = m.Name, m.Where("")
		if !isLoopback(r.url) { // A local server has one window, whichever model it loads.
			r.contextTokens = 0
		}
	}
	if m.APIKey != "" || m.KeyEnv != "" {
		r.apiKey, r.keyEnv, r.keyAt, r.inHermesFile = m.APIKey, m.KeyEnv, m, m.InHermesFile()
	}
	if len(m.Headers) > 0 {
		r.headers, r.inHermesFile = m.Headers, r.inHermesFile || m.InHermesFile()
	}
	if len(m.Body) > 0 {
		r.body = m.Body
	}
	r.apiMode = cmp.Or(m.APIMode, r.apiMode)
	r.contextTokens = cmp.Or(m.ContextTokens, r.contextTokens)
	r.replyTokensField = cmp.Or(m.ReplyTokensField, r.replyTokensField)
}
