package settings

import "encoding/json"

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
}

// fields lists the keys of [curator.llm].
func (m *modelSection) fields() []field {
	return []field{
		word("provider", &m.provider),
		word("model", &m.model),
		word("base_url", &m.baseURL),
		word("api_mode", &m.apiMode),
		word("api_key", &m.apiKey),
		word("key_env", &m.keyEnv),
		object("extra_headers", &m.headers),
		object("extra_body", &m.body),
		number("context_length", &m.contextTokens, 1024, maxCount),
		number("max_reply_tokens", &m.replyTokens, 16, maxCount),
		word("max_tokens_field", &m.replyTokensField),
		number("timeout", &m.timeoutSeconds, 0.001, maxHours),
		number("retries", &m.retries, 0, 20),
		{key: "fallback", set: func(any) bool { return true }}, // Read as sections of their own.
	}
}
