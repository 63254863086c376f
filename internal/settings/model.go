package settings

import (
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// modelSection is one table that describes a model: [curator.llm], or any of the several in Hermes's config.
type modelSection struct {
	provider, model, baseURL, apiMode string
	apiKey, keyEnv                    string
	headers                           map[string]string
	body                              map[string]json.RawMessage
	contextTokens, replyTokens        int
	replyTokensField                  string
	timeoutSeconds                    float64
	retries                           int

	at section
}

// fields lists the keys of [curator.llm].
func (m *modelSection) fields() []field {
	return append(append(m.routeFields(), m.callFields()...),
		field{key: "fallback", set: func(any) bool { return true }}) // Read as sections of their own.
}

// routeFields say where a model is. They are inherited together, so that a key stays with its host.
func (m *modelSection) routeFields() []field {
	return []field{
		word("provider", &m.provider),
		word("model", &m.model),
		word("base_url", &m.baseURL),
		word("api_mode", &m.apiMode),
		word("api_key", &m.apiKey),
		word("key_env", &m.keyEnv),
		object("extra_headers", &m.headers),
		object("extra_body", &m.body),
		number("context_length", &m.contextTokens, 0, maxCount),
		choice("max_tokens_field", &m.replyTokensField, "max_tokens", "max_completion_tokens"),
	}
}

// callFields hold for every endpoint.
func (m *modelSection) callFields() []field {
	return []field{
		number("max_reply_tokens", &m.replyTokens, 16, maxCount),
		number("timeout", &m.timeoutSeconds, 0.001, maxHours),
		number("retries", &m.retries, 0, 20),
	}
}

// providerAliases are the other spellings in Hermes's providers. They are filled first, so the main spelling wins.
func (m *modelSection) providerAliases() []field {
	return []field{
		word("default_model", &m.model),
		word("api", &m.baseURL),
		word("url", &m.baseURL),
		word("transport", &m.apiMode),
		word("api_key_env", &m.keyEnv),
	}
}

func (m *modelSection) isHermes() bool {
	return m.at.rank == rankHermes && !strings.HasPrefix(m.at.path, "curator.llm")
}

// readModel reads a section that may be split over Hermes's two config files.
func readModel(l layers) (modelSection, error) {
	var m modelSection
	for _, s := range l {
		if m.at.lookup == nil || m.at.value == nil && s.value != nil {
			m.at = s
		}
	}
	fields := m.routeFields()
	switch {
	case m.at.path == "model":
		if name, isBare := m.at.get().(string); isBare {
			m.model = name
			return m, nil
		}
		// Here "api" is a key, where a custom provider's is an address.
		aliases := []field{word("name", &m.model), word("api_base", &m.baseURL), word("api", &m.apiKey), word("api_key_env", &m.keyEnv)}
		fields = slices.Concat(aliases, fields, []field{word("default", &m.model)})
	case m.isHermes():
		fields = append(m.providerAliases(), fields...)
	}
	err := l.fill(fields)
	if m.provider = providerKey(m.provider); m.provider == "auto" || m.provider == "main" {
		m.provider = ""
	}
	return m, err
}

// providerKey spells a provider's name for comparing. Any name is valid with a base_url, so a slip would lose the key silently.
func providerKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimRight(width.Fold.String(name), ".,;")), " ", "-")
}
