package hermes

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/regular"

	"gopkg.in/yaml.v3"
)

const makeReadable = "make it readable, or move it away"

// Binding is a setting that loads skills by name.
type Binding struct {
	// What says which setting, as in "a channel binding". It holds no id of a chat.
	What, File string
	// Skills are names or paths, as the setting spells them.
	Skills []string
}

// bindingKeys are the keys of the configuration under which skills are named, at any depth.
var bindingKeys = map[string]string{
	"channel_skill_bindings": "a channel binding",
	"dm_topics":              "a topic binding",
	"group_topics":           "a topic binding",
	"routes":                 "a webhook route",
	"auto_load":              "skills.auto_load",
}

// Homes returns home, and then the homes of the other profiles.
func Homes(home string) ([]string, error) {
	if home == "" {
		return nil, nil
	}
	root := SharedRoot(home)
	homes := []string{home}
	if root != home {
		homes = append(homes, root)
	}
	entries, err := readFolder(filepath.Join(root, "profiles"))
	for _, entry := range entries {
		if other := filepath.Join(root, "profiles", entry.Name()); other != home && !entry.Type().IsRegular() {
			homes = append(homes, other)
		}
	}
	return homes, err
}

func readFolder(dir string) ([]fs.DirEntry, error) {
	entries, err := os.ReadDir(dir)
	if err == nil || regular.IsAbsent(err) {
		return entries, nil
	}
	return entries, &DamagedError{dir, errors.Unwrap(err), makeReadable}
}

// ReadBindings reads what a home loads by name, apart from its cron jobs. With an error, some may be missing.
func ReadBindings(home string) ([]Binding, error) {
	var bindings []Binding
	bundles, err := readFolder(filepath.Join(home, "skill-bundles"))
	// what is "" for a file in which only bindingKeys name skills.
	read := func(name, what string) {
		file := filepath.Join(home, name)
		content, _, readErr := readText(file, makeReadable)
		err = errors.Join(err, readErr)
		bindings = append(bindings, parseBindings(content, file, what)...)
	}
	read("config.yaml", "")
	read("gateway.json", "")
	read("webhook_subscriptions.json", "a webhook subscription")
	for _, bundle := range bundles {
		if ext := strings.ToLower(filepath.Ext(bundle.Name())); !bundle.IsDir() && (ext == ".yaml" || ext == ".yml") {
			read(filepath.Join("skill-bundles", bundle.Name()), "a bundle")
		}
	}
	return bindings, err
}

func parseBindings(content, file, what string) []Binding {
	mayBind := what != ""
	for key := range bindingKeys {
		mayBind = mayBind || strings.Contains(content, key)
	}
	if !mayBind || content == "" {
		return nil
	}
	// Valid JSON may hold tabs and escapes that YAML refuses.
	var value any
	if json.Unmarshal([]byte(content), &value) == nil {
		plain, _ := yaml.Marshal(value)
		content = string(plain)
	}
	var root yaml.Node
	if yaml.Unmarshal([]byte(content), &root) != nil {
		// Once the file is repaired, any word of it may turn out to be a skill.
		return []Binding{{"a setting that cannot be parsed", file, strings.FieldsFunc(content, isListSyntax)}}
	}
	finder := bindingFinder{file: file, followed: map[visit]bool{}}
	finder.walk(&root, what, false)
	return finder.found
}

func isListSyntax(r rune) bool { return strings.ContainsRune(" \t\r\n,:[]{}\"'", r) }

type bindingFinder struct {
	file     string
	found    []Binding
	followed map[visit]bool
}

type visit struct {
	node    *yaml.Node
	what    string
	isNames bool
}

// walk collects the scalars under "skills" and "skill", once it is within a binding.
func (f *bindingFinder) walk(node *yaml.Node, what string, isNames bool) {
	switch node.Kind {
	case yaml.AliasNode:
		if next := (visit{node.Alias, what, isNames}); !f.followed[next] {
			f.followed[next] = true
			f.walk(node.Alias, what, isNames)
		}
	case yaml.ScalarNode:
		if isNames {
			// One text may hold a list: "hermes config set" stores it as it was typed.
			names := append(strings.FieldsFunc(node.Value, isListPunctuation), node.Value)
			f.found = append(f.found, Binding{what, f.file, names})
		}
	case yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			key, inner := strings.ToLower(pair[0].Value), what
			if inner == "" {
				inner = bindingKeys[key]
			}
			f.walk(pair[1], inner, inner != "" && (key == "skills" || key == "skill" || key == "auto_load"))
		}
	default:
		for _, child := range node.Content {
			f.walk(child, what, isNames)
		}
	}
}

func isListPunctuation(r rune) bool { return strings.ContainsRune(",[]\"'", r) }
