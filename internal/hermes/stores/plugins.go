package stores

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hermes"
	"curator/internal/regular"
	"curator/internal/settings"
)

// Plugin is what a manifest claims. The plugin's code registers the real tools and hooks.
type Plugin struct {
	// Key is the plugin's folder, or category/folder.
	Key         string     `json:"key"`
	Name        string     `json:"name"`
	Version     string     `json:"version"`
	Description string     `json:"description"`
	Author      string     `json:"author"`
	Kind        string     `json:"kind"`
	Bundled     bool       `json:"bundled"`
	Enabled     bool       `json:"enabled"`
	Tools       []string   `json:"tools"`
	Hooks       []string   `json:"hooks"`
	Variables   []Variable `json:"variables"`
	// Problem says why the manifest could not be read.
	Problem string `json:"problem,omitempty"`
}

// Variable is an environment variable that a plugin asks for. Its value is never kept.
type Variable struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	Set      bool   `json:"set"`
}

// Plugins returns the user's plugins and those bundled with Hermes, by key.
// An error means that it could not tell which are enabled or which variables are set.
func Plugins(home string, getenv func(string) string) ([]Plugin, error) {
	c, configErr := readConfig(home)
	inDotenv, envErr := settings.DotenvNames(filepath.Join(home, ".env"))
	isSet := func(name string) bool { return slices.Contains(inDotenv, name) || getenv(name) != "" }
	bundled := cmp.Or(getenv("HERMES_BUNDLED_PLUGINS"),
		filepath.Join(hermes.SharedRoot(home), "hermes-agent", "plugins"))
	byKey := map[string]Plugin{}
	for _, dir := range []string{bundled, filepath.Join(home, "plugins")} {
		for key, manifest := range manifests(dir, "") {
			p := readPlugin(key, manifest, isSet)
			p.Bundled = dir == bundled
			p.Enabled = c.enables(p)
			byKey[key] = p
		}
	}
	plugins := slices.SortedFunc(maps.Values(byKey), func(a, b Plugin) int { return strings.Compare(a.Key, b.Key) })
	return plugins, errors.Join(configErr, envErr)
}

// manifests maps keys to manifest files, at most one category deep.
func manifests(dir, category string) map[string]string {
	found := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		key, folder := path.Join(category, entry.Name()), filepath.Join(dir, entry.Name())
		for _, name := range []string{"plugin.yml", "plugin.yaml"} {
			if manifest := filepath.Join(folder, name); regular.Exists(manifest) {
				found[key] = manifest
			}
		}
		if found[key] == "" && category == "" {
			maps.Copy(found, manifests(folder, key))
		}
	}
	return found
}

func readPlugin(key, manifest string, isSet func(string) bool) Plugin {
	var m struct {
		Name, Version, Description, Author, Kind string

		Hooks         names
		ProvidesHooks names `yaml:"provides_hooks"`
		ProvidesTools names `yaml:"provides_tools"`
		RequiresEnv   names `yaml:"requires_env"`
		OptionalEnv   names `yaml:"optional_env"`
	}
	err := readYAML(manifest, &m)
	p := Plugin{
		Key: key, Name: cmp.Or(m.Name, path.Base(key)), Version: m.Version,
		Description: m.Description, Author: m.Author,
		Kind: cmp.Or(strings.ToLower(m.Kind), "standalone"), Tools: m.ProvidesTools,
		Hooks: slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.ProvidesHooks, m.Hooks)))),
	}
	if err != nil {
		p.Problem = err.Error()
	}
	for i, name := range slices.Concat(m.RequiresEnv, m.OptionalEnv) {
		p.Variables = append(p.Variables, Variable{name, i < len(m.RequiresEnv), isSet(name)})
	}
	return p
}

func (c config) enables(p Plugin) bool {
	listed := func(list ...string) bool { return slices.Contains(list, p.Key) || slices.Contains(list, p.Name) }
	switch {
	case listed(c.Plugins.Disabled...):
		return false
	case p.Kind == "exclusive":
		return listed(c.Memory.Provider)
	case p.Kind == "model-provider", p.Bundled && (p.Kind == "backend" || p.Kind == "platform"):
		return true
	}
	return listed(c.Plugins.Enabled...) || listed(c.Memory.Provider)
}
