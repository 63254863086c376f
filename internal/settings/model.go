package settings

import (
	"encoding/json"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// Model is one table that describes a model: [curator.llm], or any of the several in Hermes's config.
type Model struct {
	Provider, Name, BaseURL, APIMode string
	APIKey, KeyEnv                   string
	Headers                          map[string]string
	Body                             map[string]json.RawMessage
	ContextTokens                    int
	ReplyTokensField                 string

	at section
}

// Where says where a person finds key, or the table itself if key is "".
func (m *Model) Where(key string) string { return m.at.name(key) }

// IsMain reports whether this is the model that Hermes chats with.
func (m *Model) IsMain() bool { return m.at.path == "model" }

// InHermesFile reports whether the table is in a config.yaml.
func (m *Model) InHermesFile() bool { return m.at.rank == rankHermes }

// llmFields lists the keys of [curator.llm].
func llmFields() []field {
	fallback := field{key: "fallback", set: func(any) bool { return true }} // Read as sections of their own.
	return slices.Concat(new(Model).routeFields(), new(Models).callFields(), []field{fallback})
}

// routeFields say where a model is. They are inherited together, so that a key stays with its host.
func (m *Model) routeFields() []field {
	return []field{
		word("provider", &m.Provider),
		word("model", &m.Name),
		word("base_url", &m.BaseURL),
		word("api_mode", &m.APIMode),
		word("api_key", &m.APIKey),
		word("key_env", &m.KeyEnv),
		object("extra_headers", &m.Headers),
		object("extra_body", &m.Body),
		number("context_length", &m.ContextTokens, 0, maxCount),
		choice("max_tokens_field", &m.ReplyTokensField, "max_tokens", "max_completion_tokens"),
	}
}

// providerAliases are the other spellings in Hermes's providers. They are filled first, so the main spelling wins.
func (m *Model) providerAliases() []field {
	return []field{
		word("default_model", &m.Name),
		word("api", &m.BaseURL),
		word("url", &m.BaseURL),
		word("transport", &m.APIMode),
		word("api_key_env", &m.KeyEnv),
	}
}

// IsHermes reports whether Hermes itself reads the table.
func (m *Model) IsHermes() bool {
	return m.InHermesFile() && !strings.HasPrefix(m.at.path, "curator.llm")
}

// readModel reads a section that may be split over Hermes's two config files.
func readModel(l layers) (Model, error) {
	var m Model
	for _, s := range l {
		if m.at.lookup == nil || m.at.value == nil && s.value != nil {
			m.at = s
		}
	}
	fields := m.routeFields()
	switch {
	case m.IsMain():
		if name, isBare := m.at.get().(string); isBare {
			m.Name = name
			return m, nil
		}
		// Here "api" is a key, where a custom provider's is an address.
		aliases := []field{
			word("name", &m.Name), word("api_base", &m.BaseURL),
			word("api", &m.APIKey), word("api_key_env", &m.KeyEnv),
		}
		fields = slices.Concat(aliases, fields, []field{word("default", &m.Name)})
	case m.IsHermes():
		fields = append(m.providerAliases(), fields...)
	}
	err := l.fill(fields)
	m.Provider = providerKey(m.Provider)
	if m.Provider == "auto" || m.Provider == "main" {
		m.Provider = ""
	}
	return m, err
}

// providerKey spells a provider's name for comparing.
// Any name is valid with a base_url, so a slip would lose the key silently.
func providerKey(name string) string {
	return strings.ReplaceAll(strings.ToLower(strings.TrimRight(width.Fold.String(name), ".,;")), " ", "-")
}
