package skillmd

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"curator/internal/text"
)

// Field is a gate, or one item of a need.
type Field struct {
	// File is one of [FieldFiles].
	File  string
	Class Class
	// Value is spelled in one way, whatever the order, quotes and layout in the file.
	Value string

	path []string
	// node is the value as it was written, or nil if that cannot be read.
	node *yaml.Node
}

// Key names the field's key, and its file if that is not SKILL.md.
func (f Field) Key() string {
	if f.File == FileName {
		return strings.Join(f.path, ".")
	}
	return f.File + " " + strings.Join(f.path, ".")
}

// String is the same for two fields that mean the same.
func (f Field) String() string { return f.Key() + " " + f.Value }

// Name is the field's key in one spelling, wherever in the frontmatter it stands.
func (f Field) Name() string { return tableKey(f.path) }

// AllowsSystem reports whether the field is a list of platforms that includes a GOOS.
func (f Field) AllowsSystem(goos string) bool {
	names := map[string][]string{"darwin": {"macos"}, "windows": {"win32"}}[goos]
	return f.Name() == "platforms" && slices.ContainsFunc(itemsOf(f.node), func(item *yaml.Node) bool {
		return slices.Contains(append(names, goos), strings.ToLower(scalar(item)))
	})
}

// IsManualOnly reports whether the field keeps the model from loading the skill by itself.
func (f Field) IsManualOnly() bool {
	key := tableKey(f.path)
	return key == "disable-model-invocation" || key == "policy.allow_implicit_invocation"
}

// Fields returns the gates and needs in one of [FieldFiles]. What cannot be read is a gate.
func Fields(file string, data []byte) []Field {
	source := text.Decode(data)
	if file == FileName {
		source, _, _ = split(source)
	}
	root, err := parseMapping(source)
	if err != nil && file == FileName && len(source) <= MaxFrontmatter {
		root, err = fieldsByLine(source), nil
	}
	budget := maxNodes
	if err == nil {
		root = expand(root, &budget)
	}
	if err != nil || budget < 0 {
		sum := sha256.Sum256(data)
		return []Field{{File: file, path: []string{"unreadable YAML"}, Value: fmt.Sprintf("%x", sum[:8])}}
	}
	return appendFields(nil, file, nil, root)
}

// parseMapping returns an empty mapping for YAML that holds anything else.
func parseMapping(source string) (*yaml.Node, error) {
	if len(source) > MaxFrontmatter {
		return nil, ErrFrontmatterTooLarge
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(source), &root); err != nil {
		return nil, err
	}
	if len(root.Content) == 0 || root.Content[0].Kind != yaml.MappingNode {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	return root.Content[0], nil
}

// maxNodes bounds aliases, which can form cycles or multiply without end.
const maxNodes = 50_000

// expand copies a value so that it can stand in another file: with no aliases or comments.
func expand(node *yaml.Node, budget *int) *yaml.Node {
	*budget--
	if *budget < 0 {
		return &yaml.Node{Kind: yaml.ScalarNode}
	}
	if node.Kind == yaml.AliasNode {
		return expand(node.Alias, budget)
	}
	copied := &yaml.Node{Kind: node.Kind, Style: node.Style, Tag: node.Tag, Value: node.Value}
	for _, child := range node.Content {
		copied.Content = append(copied.Content, expand(child, budget))
	}
	return copied
}

func appendFields(fields []Field, file string, parent []string, mapping *yaml.Node) []Field {
	last := map[string]*yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		last[pair[0].Value] = pair[1]
	}
	for pair := range slices.Chunk(mapping.Content, 2) {
		path, value := append(slices.Clone(parent), pair[0].Value), pair[1]
		if value != last[pair[0].Value] || isEmpty(value) {
			continue
		}
		switch classOf(file, path) {
		case section:
			// A section that holds no keys, such as a list of prerequisites, is prose: no agent acts on it.
			if value.Kind == yaml.MappingNode {
				fields = appendFields(fields, file, path, value)
			}
		case Need:
			for _, item := range itemsOf(value) {
				fields = append(fields, Field{file, Need, canonical(item), path, item})
			}
		case Gate:
			if spelled := gateValue(tableKey(path), value); spelled != gateDefaults[tableKey(path)] {
				fields = append(fields, Field{file, Gate, spelled, path, value})
			}
		case Harmless:
		}
	}
	return fields
}

func isEmpty(node *yaml.Node) bool { return len(node.Content) == 0 && scalar(node) == "" }

func itemsOf(node *yaml.Node) []*yaml.Node {
	switch {
	case node == nil || isEmpty(node):
		return nil
	case node.Kind == yaml.SequenceNode:
		return node.Content
	}
	return []*yaml.Node{node}
}

// toolRule is one entry of allowed-tools, such as Read or Bash(git add *).
var toolRule = regexp.MustCompile(`(?:[^\s,(]|\([^)]*\)?)+`)

func gateValue(key string, node *yaml.Node) string {
	var items []string
	switch key {
	case "platforms", "environments":
		// Hermes takes a text such as "linux, macos" for one name, so it is not split here either.
		for _, item := range itemsOf(node) {
			items = append(items, strings.ToLower(scalar(item)))
		}
	case "allowed-tools":
		for _, item := range itemsOf(node) {
			if item.Kind != yaml.ScalarNode {
				return canonical(node)
			}
			items = append(items, toolRule.FindAllString(item.Value, -1)...)
		}
	case "requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets":
		if node.Kind != yaml.SequenceNode {
			return canonical(node)
		}
		items = list(node)
	default:
		return canonical(node)
	}
	slices.Sort(items)
	return flow(slices.Compact(items))
}

func canonical(node *yaml.Node) string {
	var parts []string
	switch {
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, canonical(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case node.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(node.Content, 2) {
			parts = append(parts, canonical(pair[0])+": "+canonical(pair[1]))
		}
		slices.Sort(parts)
		return "{" + strings.Join(parts, ", ") + "}"
	case node.Tag == "!!bool":
		return strings.ToLower(node.Value)
	case strings.ContainsAny(node.Value, ",[]{}\"\n") || strings.Contains(node.Value, ": "):
		return fmt.Sprintf("%q", node.Value)
	}
	return node.Value
}

// Missing returns those of the wanted fields that are not among have, each once.
func Missing(wanted, have []Field) []Field {
	seen := map[string]bool{}
	for _, field := range have {
		seen[field.String()] = true
	}
	var missing []Field
	for _, field := range wanted {
		if !seen[field.String()] {
			seen[field.String()] = true
			missing = append(missing, field)
		}
	}
	return missing
}

// OfClass returns the fields of one class.
func OfClass(fields []Field, class Class) []Field {
	return slices.DeleteFunc(slices.Clone(fields), func(field Field) bool { return field.Class != class })
}

// Common returns those of the fields that are among others too.
func Common(fields, others []Field) []Field { return Missing(fields, Missing(fields, others)) }
