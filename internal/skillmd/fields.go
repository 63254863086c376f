package skillmd

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// field returns the last value of key in a mapping, or nil. Aliases are not followed: they can form cycles.
func field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if strings.EqualFold(mapping.Content[i].Value, key) {
			return mapping.Content[i+1]
		}
	}
	return nil
}

func scalar(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

// list joins sequences and comma-separated scalars, without repeats.
func list(nodes ...*yaml.Node) []string {
	var items []string
	add := func(item string) {
		item = strings.Trim(item, " \t\"'[]")
		if item != "" && !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	for _, node := range nodes {
		if node != nil && node.Kind == yaml.SequenceNode {
			for _, item := range node.Content {
				add(scalar(item))
			}
			continue
		}
		for item := range strings.SplitSeq(scalar(node), ",") {
			add(item)
		}
	}
	return items
}

// fieldsByLine reads frontmatter that is not YAML. Lines that follow a key with no value,
// or with a block marker, belong to that key.
func fieldsByLine(front string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	var block, items *yaml.Node
	for line := range strings.Lines(front) {
		trimmed := strings.TrimSpace(line)
		if block != nil && (trimmed == "" || line[0] == ' ' || line[0] == '\t') {
			block.Value += " " + trimmed
			continue
		}
		if item, ok := strings.CutPrefix(trimmed, "- "); ok && items != nil {
			items.Value += "," + item
			continue
		}
		block, items = nil, nil
		key, value, ok := strings.Cut(trimmed, ":")
		if !ok {
			continue
		}
		node := &yaml.Node{Kind: yaml.ScalarNode, Value: unquote(strings.TrimSpace(value))}
		switch strings.TrimRight(node.Value, "+-") {
		case ">", "|":
			block, node.Value = node, ""
		case "":
			items = node
		}
		mapping.Content = append(mapping.Content, &yaml.Node{Value: strings.TrimSpace(key)}, node)
	}
	return mapping
}

func unquote(s string) string {
	if len(s) >= 2 && (s[0] == '"' || s[0] == '\'') && s[len(s)-1] == s[0] {
		return s[1 : len(s)-1]
	}
	return s
}
