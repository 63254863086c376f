package settings

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hint"
)

// ErrNoModel means that neither curator's settings nor Hermes's name a model.
var ErrNoModel = errors.New("no model is configured")

// Models is what the settings say about models, as written. Package provider turns it into addresses and keys.
type Models struct {
	Home string
	// Chosen has the tables that together choose the model, lowest layer first.
	Chosen, Fallbacks    []Model
	TimeoutSeconds       float64
	Retries, ReplyTokens int
	// HasOwn is true if [curator.llm] says anything about where the model is.
	HasOwn bool

	src *sources
}

// callFields hold for every endpoint.
func (m *Models) callFields() []field {
	return []field{
		number("max_reply_tokens", &m.ReplyTokens, 16, maxCount),
		number("timeout", &m.TimeoutSeconds, 0.001, maxHours),
		number("retries", &m.Retries, 0, 20),
	}
}

// Models reads and checks the tables that describe models.
func (s Settings) Models() (*Models, error) {
	src := s.sources
	if src == nil {
		return nil, hint.Wrap(ErrNoModel, "set provider and model under [curator.llm] in settings.toml")
	}
	if _, err := src.dotenv(); err != nil {
		return nil, err
	}
	own := src.curator().sub("llm")
	models := &Models{Home: src.home, TimeoutSeconds: 600, Retries: 3, src: src}
	models.HasOwn = slices.ContainsFunc(own, func(s section) bool { return s.hasAny(new(Model).routeFields()) })
	err := slices.Concat(own, src.hermes.sub("auxiliary.curator")).fill(models.callFields())
	if err != nil {
		return nil, err
	}
	if models.Chosen, err = src.chosen(own); err != nil {
		return nil, err
	}
	for _, s := range src.fallbacks(own) {
		m, err := readModel(layers{s})
		if err != nil {
			return nil, err
		}
		if m.Name != "" || !m.IsHermes() { // Hermes ignores a fallback with no model.
			models.Fallbacks = append(models.Fallbacks, m)
		}
	}
	return models, nil
}

// Variable returns a variable of .env or the environment.
func (m *Models) Variable(name string) string { return m.src.variable(name) }

// Expand fills in each ${VARIABLE} that is set.
func (m *Models) Expand(s string) string { return expandBraced(s, m.Variable) }

// Advise tells a person where to write keys of [curator.llm].
func (m *Models) Advise(keys string) string {
	file := filepath.Join(m.Home, "settings.toml")
	if s, found := m.src.own.find("curator.llm"); found {
		file = s.file
	}
	return fmt.Sprintf("set %s under [curator.llm] in %s", keys, file)
}

// chosen returns the sections that choose the model, lowest first.
func (src *sources) chosen(own layers) ([]Model, error) {
	all := []layers{src.hermes.sub("model"), src.hermes.sub("curator.auxiliary"), src.hermes.sub("auxiliary.curator")}
	for _, s := range slices.Backward(own) {
		all = append(all, layers{s})
	}
	var sections []Model
	for _, l := range all {
		if len(l) == 0 {
			continue
		}
		m, err := readModel(l)
		if err != nil {
			return nil, err
		}
		// Hermes uses an auxiliary model only if both are named.
		if isAuxiliary := m.IsHermes() && !m.IsMain(); !isAuxiliary || m.Provider != "" && m.Name != "" {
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

// Custom finds an entry of Hermes's "providers" map or "custom_providers" list,
// by name, or by address when no provider in particular is named.
func (m *Models) Custom(name, address string) (Model, bool, error) {
	byAddress := address != "" && (name == "" || name == "custom")
	for _, config := range m.src.hermes {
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
				return Model{}, false, err
			}
			atAddress := byAddress && strings.TrimRight(entry.BaseURL, "/") == strings.TrimRight(address, "/")
			if err == nil && entry.BaseURL != "" && (byName || atAddress) {
				if !inMap && entry.APIKey != "" {
					entry.KeyEnv = "" // In the list, and only there, api_key beats key_env.
				}
				entry.Provider = key
				return entry, true, nil
			}
		}
	}
	return Model{}, false, nil
}
