package listing

import (
	"strings"

	"gopkg.in/yaml.v3"
)

// parseYAML returns nil for text that is not YAML.
func parseYAML(source string) *yaml.Node {
	if node := parseSimpleYAML(source); node != nil {
		return node
	}
	var document yaml.Node
	if yaml.Unmarshal([]byte(source), &document) != nil {
		return nil
	}
	if len(document.Content) == 0 {
		return &yaml.Node{Kind: yaml.MappingNode}
	}
	return document.Content[0]
}

// field returns the last value of a key, which is spelled exactly, or nil.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if mapping.Content[i].Value != key {
			continue
		}
		if value := mapping.Content[i+1]; value.Kind != yaml.AliasNode {
			return value
		}
		return mapping.Content[i+1].Alias
	}
	return nil
}

// repeatsKey reports whether a mapping has the key twice.
func repeatsKey(mapping *yaml.Node, key string) bool {
	count := 0
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			count++
		}
	}
	return count > 1
}

func isNull(node *yaml.Node) bool {
	if node == nil {
		return true
	}
	switch node.Value {
	case "", "~", "null", "Null", "NULL":
		return node.Kind == yaml.ScalarNode && node.Style == 0
	}
	return false
}

// scalar returns "" for null, a list or a mapping.
func scalar(node *yaml.Node) string {
	if isNull(node) || node.Kind != yaml.ScalarNode {
		return ""
	}
	return node.Value
}

// items takes a lone scalar for a list of one.
func items(node *yaml.Node) []string {
	if value := scalar(node); value != "" {
		return []string{value}
	}
	if node == nil || node.Kind != yaml.SequenceNode {
		return nil
	}
	values := make([]string, len(node.Content))
	for i, item := range node.Content {
		values[i] = scalar(item)
	}
	return values
}

// cutByComment returns the reason if YAML ended a description at " #".
func cutByComment(description *yaml.Node) *Reason {
	if description != nil && description.Style == 0 && description.LineComment != "" {
		return commented
	}
	return nil
}

// requote gives invalid YAML a second try, in which quote may replace the value of each "key: value" line.
func requote(source string, quote func(key, value string) string) *yaml.Node {
	var repaired strings.Builder
	for line := range strings.Lines(source) {
		key, value, _ := strings.Cut(line, ": ")
		if value = strings.TrimSpace(value); value != "" {
			line = key + ": " + quote(key, value) + "\n"
		}
		repaired.WriteString(line)
	}
	return parseYAML(repaired.String())
}

func singleQuoted(value string) string { return "'" + strings.ReplaceAll(value, "'", "''") + "'" }

func isQuoted(value string) bool {
	return len(value) >= 2 && (value[0] == '"' || value[0] == '\'') && value[len(value)-1] == value[0]
}
