package settings

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/internal/hint"
	"curator/internal/secrets"
)

// ErrNoModel means that neither curator's settings nor Hermes's name a model.
var ErrNoModel = errors.New("no model is configured")

// Channel is how a model is reached.
type Channel struct {
	// Endpoints has the chosen model, then its fallbacks. It is never empty.
	Endpoints []Endpoint
	// Skipped says why an endpoint that was configured is not among them.
	Skipped []error
	// Timeout bounds one attempt, and Retries counts the further attempts on one endpoint.
	Timeout time.Duration
	Retries int
	// ReplyTokens is the longest reply to ask for, or 0 if it is not set.
	ReplyTokens int
}

// Endpoint is one model at one OpenAI-compatible address, with the keys that belong to that address.
type Endpoint struct {
	Provider, Model, BaseURL string
	Keys                     []Key
	Headers                  map[string]string
	Body                     map[string]json.RawMessage
	ContextTokens            int
	// ReplyTokensField is "max_tokens" or "max_completion_tokens".
	ReplyTokensField string
	// URLAt and ModelAt name the settings to correct. KeyAdvice says how to supply a key.
	URLAt, ModelAt, KeyAdvice string
}

const (
	hostedContextTokens = 128_000
	// Hermes refuses to run on a model with a smaller window.
	defaultContextTokens = 64_000
)

// Channel resolves the model, its keys and its fallbacks. It reads .env and auth.json, and writes nothing.
func (s Settings) Channel() (Channel, error) {
	src := s.sources
	if src == nil {
		src = &sources{}
		return Channel{}, hint.Wrap(ErrNoModel, src.set("provider and model"))
	}
	if _, err := src.dotenv(); err != nil {
		return Channel{}, err
	}
	own := src.curator().sub("llm")
	calls := modelSection{timeoutSeconds: 600, retries: 3}
	if err := slices.Concat(own, src.hermes.sub("auxiliary.curator")).fill(calls.callFields()); err != nil {
		return Channel{}, err
	}
	routes, err := src.routes(own)
	if err != nil {
		return Channel{}, err
	}
	ch := Channel{Timeout: time.Duration(calls.timeoutSeconds * float64(time.Second)), Retries: calls.retries, ReplyTokens: calls.replyTokens}
	logins := readLogins(src.home, time.Now())
	for _, r := range routes {
		e, err := src.endpoint(r, logins)
		isRepeat := func(o Endpoint) bool {
			return o.BaseURL == e.BaseURL && o.Model == e.Model && slices.Equal(o.Keys, e.Keys)
		}
		if err != nil {
			ch.Skipped = append(ch.Skipped, err)
		} else if !slices.ContainsFunc(ch.Endpoints, isRepeat) {
			ch.Endpoints = append(ch.Endpoints, e)
		}
	}
	if len(ch.Endpoints) == 0 {
		return Channel{}, ch.Skipped[0]
	}
	return ch, nil
}

// set tells a person where to write settings of [curator.llm].
func (src *sources) set(keys string) string {
	file := filepath.Join(src.home, "settings.toml")
	if s, found := src.own.find("curator.llm"); found {
		file = s.file
	}
	return fmt.Sprintf("set %s under [curator.llm] in %s", keys, file)
}

// routes returns the chosen model's route, then those of the fallbacks.
func (src *sources) routes(own layers) ([]route, error) {
	sections, err := src.modelSections(own)
	if err != nil {
		return nil, err
	}
	chosen, err := src.stack(route{}, sections...)
	if err != nil {
		return nil, err
	}
	if chosen.model == "" {
		if slices.ContainsFunc(own, func(s section) bool { return s.hasAny(new(modelSection).routeFields()) }) {
			return nil, hint.Errorf(src.set("model"), "[curator.llm] names no model, and Hermes has none to inherit")
		}
		return nil, hint.Wrap(ErrNoModel, src.set("provider and model")+", or run: hermes model")
	}
	routes := []route{chosen}
	if chosen.url == "" {
		chosen.access = access{} // With no host of its own, the key would go to any fallback.
	}
	for _, s := range src.fallbacks(own) {
		m, err := readModel(layers{s})
		if err != nil {
			return nil, err
		}
		if m.model == "" && m.isHermes() {
			continue // Hermes ignores it too.
		}
		next, err := src.stack(chosen, m)
		if err != nil {
			return nil, err
		}
		routes = append(routes, next)
	}
	return routes, nil
}

// modelSections returns the sections that choose the model, lowest first.
func (src *sources) modelSections(own layers) ([]modelSection, error) {
	all := []layers{src.hermes.sub("model"), src.hermes.sub("curator.auxiliary"), src.hermes.sub("auxiliary.curator")}
	for _, s := range slices.Backward(own) {
		all = append(all, layers{s})
	}
	var sections []modelSection
	for _, l := range all {
		if len(l) == 0 {
			continue
		}
		m, err := readModel(l)
		if err != nil {
			return nil, err
		}
		// Hermes uses an auxiliary model only if both are named.
		if isAuxiliary := m.isHermes() && m.at.path != "model"; !isAuxiliary || m.provider != "" && m.model != "" {
			sections = append(sections, m)
		}
	}
	return sections, nil
}

// fallbacks are Hermes's, unless [curator.llm] has its own or says fallback = false.
func (src *sources) fallbacks(own layers) []section {
	if s, found := own.find("fallback"); found {
		var inherit bool
		if list := s.sub("fallback"); !flag("", &inherit).set(list.get()) {
			return list.items()
		}
		if !inherit {
			return nil
		}
	}
	var list []section
	for _, key := range []string{"fallback_providers", "fallback_model"} {
		if s, found := src.hermes.find(key); found {
			list = append(list, s.sub(key).items()...)
		}
	}
	return slices.DeleteFunc(list, func(s section) bool { return len(s.keys()) == 0 })
}

func (src *sources) endpoint(r route, logins logins) (Endpoint, error) {
	if r.provider == "" && r.url == "" {
		if (r.apiKey != "" || r.keyEnv != "") && r.keyAt.rank != rankHermes {
			return Endpoint{}, hint.Errorf(src.set("provider, or base_url"), "%s gives a key, but not whose it is", r.keyAt.name(""))
		}
		p, found := src.autoProvider(logins)
		if !found {
			return Endpoint{}, hint.Errorf(src.set("provider, or base_url"), "%s names a model but no provider, and no provider's key is set", r.modelAt)
		}
		r.moveTo(p, src)
		r.access = access{body: r.body, replyTokensField: r.replyTokensField}
		r.provider, r.urlAt = p.name(), cmp.Or(r.urlAt, r.modelAt)
	}
	r.url = logins.address(r)
	if err := src.checkAddress(&r); err != nil {
		return Endpoint{}, err
	}
	owner, isKnownHost := providerAt(r.url)
	e := Endpoint{
		Provider: shown(cmp.Or(r.provider, owner.name(), "custom")), Model: r.model, BaseURL: r.url,
		Body: r.body, URLAt: r.urlAt, ModelAt: r.modelAt,
		ContextTokens: cmp.Or(r.contextTokens, defaultContextTokens), ReplyTokensField: cmp.Or(r.replyTokensField, "max_tokens"),
	}
	isHosted := isKnownHost && !isLoopback(r.url)
	if isHosted {
		e.ContextTokens = cmp.Or(r.contextTokens, hostedContextTokens)
	}
	if owner.name() == "openai-api" {
		e.ReplyTokensField = cmp.Or(r.replyTokensField, "max_completion_tokens")
	}
	if err := src.addKeys(&e, r, logins); err != nil {
		return Endpoint{}, err
	}
	if isHosted && len(e.Keys) == 0 && len(e.Headers) == 0 {
		return Endpoint{}, logins.whyNoKey(e, r)
	}
	return e, nil
}

// autoProvider picks as Hermes does: the first provider with a key, else the last one signed in to.
func (src *sources) autoProvider(logins logins) (provider, bool) {
	hasKey := func(p provider) bool {
		return slices.ContainsFunc(strings.Fields(p.keyVars), func(name string) bool { return src.variable(name) != "" })
	}
	if p, found := findProvider(hasKey); found {
		return p, true
	}
	if p, found := providerNamed(logins.active); found {
		return p, true
	}
	return findProvider(func(p provider) bool { return len(logins.byProvider[p.name()]) > 0 })
}

// checkAddress moves a route from a provider's native API to its OpenAI-compatible one, or says why it cannot.
func (src *sources) checkAddress(r *route) error {
	another := src.set("provider, model and api_key") + ", naming an OpenAI-compatible provider"
	switch {
	case r.known.unreachable() && (r.byHermes || r.url == ""):
		return hint.Errorf(another, "provider %s has no OpenAI-compatible endpoint that curator can sign in to", r.provider)
	case r.url == "":
		return hint.Errorf(src.set("base_url"), "%s is %q, which has no known address", r.urlAt, shown(r.provider))
	case origin(r.url) == "":
		return hint.Errorf("write it in full, such as http://127.0.0.1:8080/v1", "%s must be a URL that starts with http:// or https://", r.urlAt)
	}
	path := strings.TrimRight(r.url, "/")
	isChat := slices.Contains([]string{"", "chatcompletions", "chat", "openai", "openaichat", "auto"}, fold(r.apiMode))
	if !isChat && !slices.Contains([]string{"anthropicmessages", "codexresponses", "responses"}, fold(r.apiMode)) {
		return hint.Errorf(src.set(`api_mode = "chat_completions"`), "api_mode %q is not one that curator can use", shown(r.apiMode))
	}
	isNative := strings.HasSuffix(path, "/anthropic") || strings.HasSuffix(path, "/v1beta")
	if owner, isKnownHost := providerAt(r.url); isKnownHost {
		if isNative || path == "https://api.anthropic.com" {
			r.url = owner.url
		}
		return nil
	}
	if fold(r.apiMode) == "anthropicmessages" || r.byHermes && r.apiMode == "" && strings.HasSuffix(path, "/anthropic") {
		return hint.Errorf(src.set(`api_mode = "chat_completions" and the base_url of its OpenAI-compatible endpoint`),
			"%s names a server that speaks Anthropic's Messages API", r.urlAt)
	}
	return nil
}

// shown makes a name from a settings file fit for a message, even if a key was pasted in its place.
func shown(name string) string { return secrets.Excerpt(name, 80) }
