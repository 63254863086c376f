package skillmd

import (
	"errors"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"curator/internal/text"
)

// AddTo returns the content of the field's file with the gate set, or the item added to its need.
func (f Field) AddTo(data []byte) ([]byte, error) {
	if f.node == nil {
		return nil, errors.New("it cannot be read")
	}
	return f.edit(data, func(old *yaml.Node) *yaml.Node {
		if f.Class == Gate {
			return f.node
		}
		items := itemsOf(old)
		// Hermes goes by a variable's first entry, and one that is required must stay so.
		at := slices.IndexFunc(items, isOptional)
		if at < 0 || isOptional(f.node) {
			at = len(items)
		}
		return sequence(old, slices.Insert(slices.Clone(items), at, f.node))
	})
}

// RemoveFrom returns the content of the field's file without this item of a need.
func (f Field) RemoveFrom(data []byte) ([]byte, error) {
	return f.edit(data, func(old *yaml.Node) *yaml.Node {
		isThis := func(item *yaml.Node) bool { return canonical(item) == f.Value }
		return sequence(old, slices.DeleteFunc(itemsOf(old), isThis))
	})
}

func isOptional(item *yaml.Node) bool {
	return strings.EqualFold(scalar(field(item, "optional")), "true")
}

func sequence(old *yaml.Node, items []*yaml.Node) *yaml.Node {
	list := &yaml.Node{Kind: yaml.SequenceNode, Content: items}
	if old != nil && old.Kind == yaml.SequenceNode {
		list.Style = old.Style
	}
	return list
}

// edit rewrites the top-level key that holds the field, and leaves every other byte alone.
func (f Field) edit(data []byte, update func(old *yaml.Node) *yaml.Node) ([]byte, error) {
	s, newline := string(data), Newline(data)
	start, end := len(s)-len(strings.TrimPrefix(s, text.BOM)), len(s)
	if f.File == FileName {
		s = withFrontmatter(s, newline)
		start, end, _ = frontmatterSpan(s)
	}
	root, err := parseMapping(s[start:end])
	if err != nil {
		return nil, err
	}
	setPath(root, f.path, update)
	var out strings.Builder
	if at := keyIndex(root, f.path[0]); at >= 0 {
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: f.path[0]}
		encoder := yaml.NewEncoder(&out)
		encoder.SetIndent(2)
		alone := &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, root.Content[at+1]}}
		if err := encoder.Encode(alone); err != nil {
			return nil, err
		}
	}
	lines := slices.Collect(strings.Lines(s[start:end]))
	if last := len(lines) - 1; last >= 0 && !strings.HasSuffix(lines[last], "\n") {
		lines[last] += newline
	}
	from, to, _ := fieldLines(lines, f.path[0], false)
	edited := strings.Join(slices.Replace(lines, from, to, strings.ReplaceAll(out.String(), "\n", newline)), "")
	if _, err := parseMapping(edited); err != nil {
		return nil, err
	}
	return []byte(s[:start] + edited + s[end:]), nil
}

// setPath replaces a nested value, and removes each key that this leaves empty.
func setPath(mapping *yaml.Node, path []string, update func(old *yaml.Node) *yaml.Node) {
	at := keyIndex(mapping, path[0])
	if at < 0 {
		at = len(mapping.Content)
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: path[0]}, nil)
	}
	value := mapping.Content[at+1]
	if value != nil && value.Kind == yaml.AliasNode {
		value = expand(value, new(maxNodes))
	}
	if len(path) == 1 {
		value = update(value)
	} else {
		if value == nil || value.Kind != yaml.MappingNode {
			value = sectionAround(value)
		}
		setPath(value, path[1:], update)
	}
	mapping.Content[at+1] = value
	if isEmpty(value) {
		mapping.Content = slices.Delete(mapping.Content, at, at+2)
	}
}

// sectionAround returns a mapping that keeps, under "notes", any prose that stood in its place.
func sectionAround(prose *yaml.Node) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	if prose != nil && !isEmpty(prose) {
		mapping.Content = []*yaml.Node{scalarNode("notes"), prose}
	}
	return mapping
}

func keyIndex(mapping *yaml.Node, key string) int {
	for i := len(mapping.Content) - 2; i >= 0; i -= 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}
