package skillmd

import (
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"

	"curator/internal/text"
)

// BlockKind is the kind of Markdown that a block is.
type BlockKind string

// The kinds of block. A quotation and raw HTML count as paragraphs.
const (
	Paragraph BlockKind = "paragraph"
	Heading   BlockKind = "heading"
	ListItem  BlockKind = "item"
	Table     BlockKind = "table"
	Code      BlockKind = "code"
	Rule      BlockKind = "rule"
)

// Block is the unit of text that a merge accounts for. A list item includes all that is nested in it.
type Block struct {
	Kind BlockKind
	// Text is whole lines, with the blank ones that follow.
	Text string
}

var blockParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewTableParser()))
})

// Blocks splits Markdown so that the blocks' texts, joined, are body byte for byte.
func Blocks(body string) []Block {
	if body == "" {
		return nil
	}
	// The parser gets LF line endings, and its positions are taken as line numbers.
	source := strings.ReplaceAll(strings.TrimPrefix(body, text.BOM), "\r\n", "\n")
	var nodes []ast.Node
	for node := blockParser().Parse([]byte(source)).FirstChild(); node != nil; node = node.NextSibling() {
		if node.Kind() != ast.KindList {
			nodes = append(nodes, node)
			continue
		}
		for item := node.FirstChild(); item != nil; item = item.NextSibling() {
			nodes = append(nodes, item)
		}
	}
	kinds := map[int]BlockKind{}
	for _, node := range nodes {
		position := min(max(startOf(node), 0), len(source))
		kinds[strings.LastIndexByte(source[:position], '\n')+1] = kindOf(node)
	}
	blocks, hasBegun := []Block{{Kind: Paragraph}}, false
	start, at, inSource := 0, 0, 0
	for line := range strings.Lines(body) {
		if kind, begins := kinds[inSource]; begins && hasBegun {
			blocks[len(blocks)-1].Text = body[start:at]
			blocks, start = append(blocks, Block{Kind: kind}), at
		} else if begins {
			blocks[0].Kind, hasBegun = kind, true
		}
		at += len(line)
		inSource += strings.IndexByte(source[inSource:], '\n') + 1
	}
	blocks[len(blocks)-1].Text = body[start:]
	return blocks
}

// startOf asks the first child of a heading, whose own position may be that of its underline,
// and of a table, whose own may be that of the paragraph above it.
func startOf(node ast.Node) int {
	first := node.FirstChild()
	if first != nil && first.Pos() >= 0 && (kindOf(node) == Heading || kindOf(node) == Table) {
		return first.Pos()
	}
	return node.Pos()
}

func kindOf(node ast.Node) BlockKind {
	switch node.Kind() {
	case ast.KindHeading:
		return Heading
	case ast.KindListItem:
		return ListItem
	case ast.KindCodeBlock:
		return Code
	case ast.KindThematicBreak:
		return Rule
	}
	if node.Kind().String() == "Table" {
		return Table
	}
	return Paragraph
}

// Standalone returns the block with LF line endings, in a form that is one block wherever it is put:
// not indented, and with code in a fence that is closed.
func (b Block) Standalone() string {
	lines := b.lines()
	if len(lines) == 0 {
		return ""
	}
	isIndentedCode := b.Kind == Code && (fenceOf(lines[0]) == "" || len(indentOf(lines[0])) > 3 || lines[0][0] == '\t')
	if isIndentedCode {
		fence := "```"
		for strings.Contains(b.Text, fence) {
			fence += "`"
		}
		lines = slices.Concat([]string{fence}, dedent(lines), []string{fence})
	}
	indent, fence := indentOf(lines[0]), ""
	for i, line := range lines {
		lines[i] = strings.TrimPrefix(line, indent)
		fence = nextFence(fence, line)
	}
	if b.Kind == Code && fence != "" {
		lines = append(lines, fence)
	}
	return strings.Join(lines, "\n") + "\n"
}

// lines leaves out the blank ones at either end.
func (b Block) lines() []string {
	lines := strings.Split(text.Decode([]byte(b.Text)), "\n")
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return lines
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// dedent removes the indentation that all the lines share.
func dedent(lines []string) []string {
	shared, isFirst := "", true
	for _, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if isFirst {
			shared, isFirst = indentOf(line), false
		}
		for !strings.HasPrefix(line, shared) {
			shared = shared[:len(shared)-1]
		}
	}
	out := make([]string, len(lines))
	for i, line := range lines {
		out[i] = strings.TrimPrefix(line, shared)
	}
	return out
}

// fenceOf returns the backticks or tildes with which a line opens a fence, or "".
func fenceOf(line string) string {
	line = strings.TrimSpace(line)
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return line[:len(line)-len(info)]
}

// nextFence returns the fence that is open after a line, given the one that was open before it.
func nextFence(open, line string) string {
	fence := fenceOf(line)
	switch {
	case open == "":
		return fence
	case strings.HasPrefix(fence, open) && fence == strings.TrimSpace(line):
		return ""
	}
	return open
}

// Cut splits a SKILL.md after its frontmatter, and changes no byte.
func Cut(data []byte) (front, body string) {
	_, _, at := frontmatterSpan(string(data))
	if at == 0 && strings.HasPrefix(string(data), text.BOM) {
		at = len(text.BOM)
	}
	return string(data[:at]), string(data[at:])
}

// Instructions returns the frontmatter that tells an agent how to work, and that no umbrella's frontmatter takes over.
func Instructions(data []byte) string {
	front, _, _ := split(text.Decode(data))
	lines := slices.Collect(strings.Lines(front))
	var found []string
	const keys = "usage examples workflow notes compatibility setup setup_steps prerequisites argument-hint"
	for key := range strings.FieldsSeq(keys) {
		from, to, _ := fieldLines(lines, key, true)
		// Under keys of their own, prerequisites are needs. Otherwise they are prose.
		if key == "prerequisites" && to > from+1 && !strings.HasPrefix(strings.TrimSpace(lines[from+1]), "-") {
			continue
		}
		found = append(found, dedent(lines[from:to])...)
	}
	return strings.Join(found, "")
}
