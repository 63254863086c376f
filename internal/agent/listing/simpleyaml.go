package listing

import (
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"
)

// parseSimpleYAML reads the YAML that most frontmatter keeps to: nested mappings and lists of one-line values.
// It returns nil for anything else, valid or not. It exists because yaml.v3 is too slow for `status` to run on
// every skill, and its result is tested to be the same.
func parseSimpleYAML(source string) *yaml.Node {
	if !hasOnlyOrdinaryCharacters(source) {
		return nil
	}
	p := simpleParser{rest: source, nodes: make([]yaml.Node, 0, 2*strings.Count(source, "\n")+8)}
	p.advance()
	if p.indent != 0 {
		return nil
	}
	mapping := p.mapping()
	if p.indent != endOfText {
		return nil
	}
	return mapping
}

// hasOnlyOrdinaryCharacters rules out tabs, and what YAML forbids or takes for a line end.
func hasOnlyOrdinaryCharacters(source string) bool {
	for _, r := range source {
		if r < ' ' && r != '\n' {
			return false
		}
		if r >= 0x7f && (r < 0xa0 || r == 0x2028 || r == 0x2029 || r == 0xfeff || r >= utf8.RuneError && r <= 0xffff) {
			return false
		}
	}
	return true
}

const (
	endOfText = -1
	// maxSimpleKey is far below the length at which YAML stops taking text for a key.
	maxSimpleKey = 100
)

// The methods of a simpleParser return nil to give up.
type simpleParser struct {
	// line is the current line, trimmed, and rest is what follows it.
	line, rest string
	indent     int
	// nodes saves an allocation for each node.
	nodes []yaml.Node
}

func (p *simpleParser) advance() {
	for p.rest != "" {
		var raw string
		raw, p.rest, _ = strings.Cut(p.rest, "\n")
		line := strings.TrimLeft(raw, " ")
		if line != "" {
			p.line, p.indent = strings.TrimRight(line, " "), len(raw)-len(line)
			return
		}
	}
	p.line, p.indent = "", endOfText
}

func (p *simpleParser) node(kind yaml.Kind, style yaml.Style, value string) *yaml.Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]yaml.Node, 0, 8)
	}
	p.nodes = append(p.nodes, yaml.Node{Kind: kind, Style: style, Value: value})
	return &p.nodes[len(p.nodes)-1]
}

func (p *simpleParser) mapping() *yaml.Node {
	mapping := p.node(yaml.MappingNode, 0, "")
	mapping.Content = make([]*yaml.Node, 0, 16)
	for indent := p.indent; p.indent == indent; {
		key, inline, ok := strings.Cut(p.line, ":")
		isKey := ok && len(key) <= maxSimpleKey && isPlain(key) && !strings.HasSuffix(key, " ")
		if !isKey || inline != "" && inline[0] != ' ' {
			return nil
		}
		p.advance()
		var value *yaml.Node
		switch {
		case inline != "":
			value = p.value(strings.TrimLeft(inline, " "))
		case p.indent >= indent && strings.HasPrefix(p.line, "- "):
			value = p.list()
		case p.indent > indent:
			value = p.mapping()
		default:
			value = p.node(yaml.ScalarNode, 0, "")
		}
		if value == nil {
			return nil
		}
		mapping.Content = append(mapping.Content, p.node(yaml.ScalarNode, 0, key), value)
	}
	return mapping
}

func (p *simpleParser) list() *yaml.Node {
	list := p.node(yaml.SequenceNode, 0, "")
	for indent := p.indent; p.indent == indent && strings.HasPrefix(p.line, "- "); p.advance() {
		item := p.value(strings.TrimLeft(p.line[1:], " "))
		if item == nil {
			return nil
		}
		list.Content = append(list.Content, item)
	}
	return list
}

func (p *simpleParser) value(source string) *yaml.Node {
	if source[0] != '[' || source[len(source)-1] != ']' {
		return p.scalar(source)
	}
	inside := source[1 : len(source)-1]
	if strings.ContainsAny(inside, "[]{}:?") {
		return nil
	}
	list := p.node(yaml.SequenceNode, yaml.FlowStyle, "")
	if inside == "" {
		return list
	}
	list.Content = make([]*yaml.Node, 0, strings.Count(inside, ",")+1)
	for each := range strings.SplitSeq(inside, ",") {
		item := p.scalar(strings.Trim(each, " "))
		if item == nil {
			return nil
		}
		list.Content = append(list.Content, item)
	}
	return list
}

func (p *simpleParser) scalar(source string) *yaml.Node {
	if isPlain(source) {
		return p.node(yaml.ScalarNode, 0, source)
	}
	if !isQuoted(source) {
		return nil
	}
	inside := source[1 : len(source)-1]
	switch {
	case strings.Contains(inside, source[:1]) || strings.Contains(inside, `\`):
		return nil
	case source[0] == '"':
		return p.node(yaml.ScalarNode, yaml.DoubleQuotedStyle, inside)
	}
	return p.node(yaml.ScalarNode, yaml.SingleQuotedStyle, inside)
}

// isPlain reports whether text means itself in YAML, with no quotes.
func isPlain(text string) bool {
	return text != "" && strings.IndexByte("-?:,[]{}#&*!|>'\"%@`.", text[0]) < 0 && text[len(text)-1] != ':' &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #")
}
