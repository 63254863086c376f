// Package splice edits other programs' configuration files, and leaves every
// line that it has no reason to touch as it was.
package splice

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"curator/internal/text"
)

// YAML is a document being edited. Paths are keys joined by dots.
// After a failed edit, later ones do nothing and Bytes reports the failure.
type YAML struct {
	lines []string
	bom   string
	eol   string
	// unended is set if the last line had no line end.
	unended bool
	err     error
	// Was holds the entries that edits replaced, by path; "" stands for none. Undoing an edit puts its entry back.
	Was map[string]string
}

// NewYAML starts editing data, which may be empty. was is the Was of an earlier edit, or nil.
func NewYAML(data []byte, was map[string]string) *YAML {
	body, bom := strings.CutPrefix(string(data), text.BOM)
	y := &YAML{lines: slices.Collect(strings.Lines(body)), eol: lineEnd(body), Was: map[string]string{}}
	if bom {
		y.bom = text.BOM
	}
	y.unended = body != "" && !strings.HasSuffix(body, "\n")
	// The parser counts these as line ends, and its line numbers would then not be ours.
	if strings.ContainsAny(strings.ReplaceAll(body, "\r\n", ""), "\r\u0085\u2028\u2029") || !utf8.ValidString(body) {
		y.err = errors.New("it is not UTF-8 with LF or CRLF line ends")
	}
	maps.Copy(y.Was, was)
	return y
}

func lineEnd(body string) string {
	if strings.Contains(body, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Bytes returns the edited document.
func (y *YAML) Bytes() ([]byte, error) {
	body := strings.Join(y.lines, "")
	if y.unended {
		body = strings.TrimSuffix(body, y.eol)
	}
	return []byte(y.bom + body), y.err
}

// An entry is a key of a block mapping, with the lines [from, to) that it and its value take. The root has no key.
type entry struct {
	key, value *yaml.Node
	from, to   int
}

func (y *YAML) parse() (*yaml.Node, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(strings.Join(y.lines, "")), &doc); err != nil {
		return nil, errors.New("it is not valid YAML")
	}
	if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
		return &yaml.Node{Kind: yaml.MappingNode}, nil
	}
	return doc.Content[0], nil
}

func isBlock(n *yaml.Node, kind yaml.Kind) bool { return n.Kind == kind && n.Style&yaml.FlowStyle == 0 }

func keyIndex(mapping *yaml.Node, key string) int {
	for i := 0; mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}

// locate returns the root, then the entries along path for as long as they exist in block style.
func (y *YAML) locate(root *yaml.Node, path []string) []entry {
	chain := []entry{{value: root, to: len(y.lines)}}
	for _, key := range path {
		parent := chain[len(chain)-1]
		i := keyIndex(parent.value, key)
		if i < 0 || !isBlock(parent.value, yaml.MappingNode) {
			break
		}
		nodes := parent.value.Content
		chain = append(chain, entry{nodes[i], nodes[i+1], nodes[i].Line - 1, y.end(nodes[i+2:], parent.to)})
	}
	return chain
}

// end returns the line after a value: that of the next sibling or the parent's end, less blank lines and comments.
func (y *YAML) end(siblings []*yaml.Node, to int) int {
	if len(siblings) > 0 {
		to = siblings[0].Line - 1
	}
	for ; to > 0; to-- {
		if line := strings.TrimSpace(y.lines[to-1]); line != "" && line[0] != '#' {
			break
		}
	}
	return to
}

func (y *YAML) replace(from, to, indent int, block string) {
	if from > 0 && !strings.HasSuffix(y.lines[from-1], "\n") {
		y.lines[from-1] += y.eol
	}
	var lines []string
	for line := range strings.Lines(block) {
		lines = append(lines, strings.Repeat(" ", indent)+strings.TrimRight(line, "\r\n")+y.eol)
	}
	y.lines = slices.Replace(y.lines, from, to, lines...)
}

func render(kind yaml.Kind, content ...*yaml.Node) string {
	var b strings.Builder
	enc := yaml.NewEncoder(&b)
	enc.SetIndent(2)
	_ = enc.Encode(&yaml.Node{Kind: kind, Content: content}) // edit checks the result
	return b.String()
}

// rewrite renders one entry afresh. It is for values that do not have lines of their own.
func (y *YAML) rewrite(e entry) {
	if e.key == nil {
		y.replace(e.from, e.to, 0, render(yaml.DocumentNode, e.value))
		return
	}
	e.key.HeadComment, e.key.FootComment, e.value.FootComment = "", "", ""
	y.replace(e.from, e.to, e.key.Column-1, render(yaml.MappingNode, e.key, e.value))
}

// edit has change alter both the tree and the text, then checks that they agree.
func (y *YAML) edit(path string, change func(chain []entry, keys []string) error) {
	if y.err != nil {
		return
	}
	root, err := y.parse()
	y.err = err
	if err != nil {
		return
	}
	keys := strings.Split(path, ".")
	y.err = change(y.locate(root, keys), keys)
	if y.err != nil {
		return
	}
	var want, got any
	after, err := y.parse()
	if err != nil || root.Decode(&want) != nil || after.Decode(&got) != nil || !reflect.DeepEqual(want, got) {
		y.err = fmt.Errorf("%s cannot be edited safely: it has a repeated key, an anchor or an unusual layout", path)
	}
}

// descend returns the node at keys, and makes the mappings that lead to it.
func descend(node *yaml.Node, keys []string) (*yaml.Node, error) {
	for _, key := range keys {
		if isEmpty(node) {
			*node = yaml.Node{Kind: yaml.MappingNode}
		}
		if node.Kind != yaml.MappingNode {
			return nil, fmt.Errorf("the value that should hold %s is not a plain mapping", key)
		}
		if keyIndex(node, key) < 0 {
			node.Content = append(node.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key},
				&yaml.Node{Kind: yaml.ScalarNode, Tag: "!!null"})
		}
		node = node.Content[keyIndex(node, key)+1]
	}
	return node, nil
}

func isEmpty(n *yaml.Node) bool {
	return n.Tag == "!!null" || (n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode) && len(n.Content) == 0
}

// put has fill change the node at path, and writes what is new.
func (y *YAML) put(path string, fill func(*yaml.Node) error) {
	y.edit(path, func(chain []entry, keys []string) error {
		e, found := chain[len(chain)-1], len(chain)-1
		mapping, list := isBlock(e.value, yaml.MappingNode) && found < len(keys), isBlock(e.value, yaml.SequenceNode)
		indent := max(e.value.Column-1, 0)
		if prefix := strings.Join(keys[:found], "."); e.key != nil && len(e.value.Content) == 0 {
			if _, known := y.Was[prefix]; !known {
				y.Was[prefix] = strings.TrimLeft(strings.Join(y.lines[e.from:e.to], ""), " ")
			}
		}
		leaf, err := descend(e.value, keys[found:])
		if err == nil {
			err = fill(leaf)
		}
		switch n := len(e.value.Content); {
		case err != nil:
		case mapping:
			y.replace(e.to, e.to, indent, render(yaml.MappingNode, e.value.Content[n-2:]...))
		case list && n > 0:
			y.replace(e.to, e.to, indent, render(yaml.SequenceNode, e.value.Content[n-1]))
		default:
			y.rewrite(e)
		}
		return err
	})
}

// Set gives the key at path a plain value.
func (y *YAML) Set(path string, value any) {
	var want yaml.Node
	_ = want.Encode(value) // A plain value always encodes.
	y.put(path, func(leaf *yaml.Node) error {
		want.LineComment = leaf.LineComment
		*leaf = want
		return nil
	})
	if _, known := y.Was[path]; !known {
		y.Was[path] = ""
	}
}

// Append adds item to the list at path.
func (y *YAML) Append(path string, item any) {
	y.put(path, func(leaf *yaml.Node) error {
		if isEmpty(leaf) {
			*leaf = yaml.Node{Kind: yaml.SequenceNode}
		}
		if leaf.Kind != yaml.SequenceNode {
			return fmt.Errorf("%s is not a plain list", path)
		}
		node := &yaml.Node{}
		leaf.Content = append(leaf.Content, node)
		return node.Encode(item)
	})
}

func find(node *yaml.Node, keys []string) *yaml.Node {
	for _, key := range keys {
		i := keyIndex(node, key)
		if i < 0 {
			return &yaml.Node{}
		}
		node = node.Content[i+1]
	}
	return node
}

// Get decodes the value at path into v, and leaves v alone if there is none that fits.
func (y *YAML) Get(path string, v any) {
	if root, err := y.parse(); err == nil {
		_ = find(root, strings.Split(path, ".")).Decode(v)
	}
}

// Remove takes the item at index out of the list at path, and an emptied list with it.
func (y *YAML) Remove(path string, index int) {
	y.edit(path, func(chain []entry, keys []string) error {
		e := chain[len(chain)-1]
		list := find(chain[0].value, keys)
		if list.Kind != yaml.SequenceNode || index >= len(list.Content) {
			return fmt.Errorf("%s is not a plain list", path)
		}
		if len(list.Content) == 1 {
			return y.drop(chain, keys)
		}
		from, to := list.Content[index].Line-1, y.end(list.Content[index+1:], e.to)
		list.Content = slices.Delete(list.Content, index, index+1)
		if isBlock(e.value, yaml.SequenceNode) {
			y.replace(from, to, 0, "")
		} else {
			y.rewrite(e)
		}
		return nil
	})
}

// Unset undoes Set.
func (y *YAML) Unset(path string) {
	y.edit(path, func(chain []entry, keys []string) error {
		if find(chain[0].value, keys).Kind == 0 {
			return nil
		}
		return y.drop(chain, keys)
	})
}

// drop removes the key, and each mapping above that it leaves empty. An entry in Was is put back instead.
func (y *YAML) drop(chain []entry, keys []string) error {
	root := chain[0].value
	for len(keys) > 1 && y.Was[strings.Join(keys, ".")] == "" && len(find(root, keys[:len(keys)-1]).Content) == 2 {
		keys = keys[:len(keys)-1]
	}
	parent, was := find(root, keys[:len(keys)-1]), y.Was[strings.Join(keys, ".")]
	var old yaml.Node
	var restored []*yaml.Node
	if yaml.Unmarshal([]byte(was), &old) == nil && len(old.Content) > 0 {
		restored = old.Content[0].Content
	}
	i := keyIndex(parent, keys[len(keys)-1])
	parent.Content = slices.Replace(parent.Content, i, i+2, restored...)
	if len(chain) <= len(keys) {
		y.rewrite(chain[len(chain)-1])
		return nil
	}
	e := chain[len(keys)]
	y.replace(e.from, e.to, e.key.Column-1, was)
	return nil
}
