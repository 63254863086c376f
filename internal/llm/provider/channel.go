// Package provider works out, as Hermes would, which model to call at which address, and with which keys.
//
// A key goes only to the host that it belongs to.
package provider

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"curator/internal/hint"
	"curator/internal/secrets"
	"curator/internal/settings"
)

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

type resolver struct{ *settings.Models }

// Resolve finds the model, its keys and its fallbacks. It only reads files.
func Resolve(s settings.Settings) (Channel, error) {
	models, err := s.Models()
	if err != nil {
		return Channel{}, err
	}
	src := resolver{models}
	routes, err := src.routes()
	if err != nil {
		return Channel{}, err
	}
	timeout := time.Duration(src.TimeoutSeconds * float64(time.Second))
	ch := Channel{Timeout: timeout, Retries: src.Retries, ReplyTokens: src.ReplyTokens}
	logins := src.readLogins()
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

// routes returns the chosen model's route, then those of the fallbacks.
func (src resolver) routes() ([]route, error) {
	chosen, err := src.stack(route{}, src.Chosen...)
	switch {
	case err != nil:
		return nil, err
	case chosen.model == "" && src.HasOwn:
		return nil, hint.Errorf(src.Advise("model"), "[curator.llm] names no model, and Hermes has none to inherit")
	case chosen.model == "":
		return nil, hint.Wrap(settings.ErrNoModel, src.Advise("provider and model")+", or run: hermes model")
	}
	routes := []route{chosen}
	if chosen.url == "" {
		chosen.access = access{} // With no host of its own, the key would go to any fallback.
	}
	for _, m := range src.Fallbacks {
		next, err := src.stack(chosen, m)
		if err != nil {
			return nil, err
		}
		routes = append(routes, next)
	}
	return routes, nil
}

func (src resolver) endpoint(r route, logins logins) (Endpoint, error) {
	if r.provider == "" && r.url == "" {
		if (r.apiKey != "" || r.keyEnv != "") && !r.inHermesFile {
			return Endpoint{}, hint.Errorf(src.Advise("provider, or base_url"),
				"%s gives a key, but not whose it is", r.keyAt.Where(""))
		}
		p, found := src.autoProvider(logins)
		if !found {
			return Endpoint{}, hint.Errorf(src.Advise("provider, or base_url"),
				"%s names a model but no provider, and no provider's key is set", r.modelAt)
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
		Provider: shown(cmp.Or(r.provider, owner.name(), "custom")),
		Model:    owner.spell(r.model), BaseURL: r.url,
		Body: r.body, URLAt: r.urlAt, ModelAt: r.modelAt,
		ContextTokens:    cmp.Or(r.contextTokens, defaultContextTokens),
		ReplyTokensField: cmp.Or(r.replyTokensField, "max_tokens"),
	}
	// Any server may go by the name "openai", and serve a model such as openai/gpt-oss-20b.
	if !isKnownHost && r.byHermes && r.known.name() != "openai-api" {
		e.Model = r.known.spell(r.model)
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
func (src resolver) autoProvider(logins logins) (provider, bool) {
	hasKey := func(p provider) bool {
		return slices.ContainsFunc(strings.Fields(p.keyVars), func(name string) bool {
			return src.Variable(name) != ""
		})
	}
	if p, found := findProvider(hasKey); found {
		return p, true
	}
	if p, found := providerNamed(logins.active); found {
		return p, true
	}
	// A login of the Qwen CLI does not show that Hermes uses it.
	return findProvider(func(p provider) bool {
		return len(logins.byProvider[p.name()]) > 0 && p.name() != "qwen-oauth"
	})
}

// checkAddress moves a route from a provider's native API to its OpenAI-compatible one, or says why it cannot.
func (src resolver) checkAddress(r *route) error {
	another := src.Advise("provider, model and api_key") + ", naming an OpenAI-compatible provider"
	switch {
	case r.known.unreachable() && (r.byHermes || r.url == ""):
		return hint.Errorf(another,
			"provider %s has no OpenAI-compatible endpoint that curator can sign in to", r.provider)
	case r.url == "":
		return hint.Errorf(src.Advise("base_url"), "%s is %q, which has no known address", r.urlAt, shown(r.provider))
	case origin(r.url) == "":
		return hint.Errorf("write it in full, such as http://127.0.0.1:8080/v1",
			"%s must be a URL that starts with http:// or https://", r.urlAt)
	}
	path := strings.TrimRight(r.url, "/")
	mode := strings.NewReplacer("_", "", "-", "", " ", "").Replace(strings.ToLower(r.apiMode))
	isChat := slices.Contains([]string{"", "chatcompletions", "chat", "openai", "openaichat", "auto"}, mode)
	if !isChat && !slices.Contains([]string{"anthropicmessages", "codexresponses", "responses"}, mode) {
		return hint.Errorf(src.Advise(`api_mode = "chat_completions"`),
			"api_mode %q is not one that curator can use", shown(r.apiMode))
	}
	if compatible := compatibleURLs[path]; compatible != "" {
		r.url = compatible
		return nil
	}
	isNative := strings.HasSuffix(path, "/anthropic") || strings.HasSuffix(path, "/v1beta")
	if owner, isKnownHost := providerAt(r.url); isKnownHost {
		if isNative {
			r.url = owner.url
		}
		return nil
	}
	if mode == "anthropicmessages" || r.byHermes && r.apiMode == "" && strings.HasSuffix(path, "/anthropic") {
		fix := src.Advise(`api_mode = "chat_completions" and the base_url of its OpenAI-compatible endpoint`)
		return hint.Errorf(fix, "%s names a server that speaks Anthropic's Messages API", r.urlAt)
	}
	return nil
}

// shown makes a name from a settings file fit for a message, even if a key was pasted in its place.
func shown(name string) string { return secrets.Excerpt(name, 80) }
