package scan

import (
	"path"
	"slices"
	"sort"
	"strings"

	"curator/internal/secrets"
)

// document is a file's text, cut into statements.
type document struct {
	text string
	// lower has the same offsets as text.
	lower      string
	lineStarts []int
	statements []statement
	// shell holds the spans that may be shell code.
	shell []span
	// matches counts towards [maxMatches].
	matches int
	// keys are the secrets in text, in order.
	keys []secrets.Finding
	// vocabulary holds the words outside URLs. It is filled on first use.
	vocabulary map[string]bool
}

type span struct{ start, end int }

// statement is a paragraph, a list item, or a line of code with its continuations.
type statement struct {
	span
	prose bool
	// lead is the line that introduces the list, table or block that holds the statement.
	lead span
}

func newDocument(name, content string) *document {
	d := &document{text: content, lower: lowerASCII(content), keys: secrets.FindIn(name, content)}
	ext := strings.ToLower(path.Ext(name))
	markdown := slices.Contains([]string{".md", ".markdown", ".mdx", ".txt", ".rst"}, ext) &&
		!strings.HasPrefix(content, "#!")
	first, _, _ := strings.Cut(d.lower, "\n")
	namesShell := strings.HasPrefix(first, "#!") && strings.Contains(first, "sh")
	if !markdown && (namesShell || !isOtherLanguage(ext)) {
		d.shell = append(d.shell, span{0, len(content)})
	}
	c := splitter{document: d, markdown: markdown}
	offset := 0
	for line := range strings.Lines(d.lower) {
		d.lineStarts = append(d.lineStarts, offset)
		c.take(span{offset, offset + len(strings.TrimSuffix(line, "\n"))})
		offset += len(line)
	}
	c.closeFence(len(content))
	return d
}

var otherLanguages = strings.Fields(`py python js javascript mjs jsx ts typescript tsx json yaml yml toml html xml xsd
	svg css go rust rs java c cpp rb ruby sql tex latex markdown md mermaid csv`)

func isOtherLanguage(name string) bool {
	return slices.Contains(otherLanguages, strings.TrimPrefix(name, "."))
}

// splitter is the state of the walk over a document's lines.
type splitter struct {
	*document
	markdown bool
	fence    string
	language string
	body     int
	lead     span
	// open says that the last statement may go on in the next line.
	open bool
}

func (c *splitter) take(line span) {
	trimmed := strings.TrimSpace(c.lower[line.start:line.end])
	marks := trimmed[:len(trimmed)-len(strings.TrimLeft(trimmed, "`~"))]
	switch {
	case trimmed == "":
		c.open = false
		return
	case c.fence != "" && trimmed == marks && strings.HasPrefix(marks, c.fence):
		c.closeFence(line.start)
		return
	case c.markdown && c.fence == "" && len(marks) >= 3 && !strings.Contains(trimmed[len(marks):], "`"):
		c.fence, c.language = marks, strings.TrimSpace(trimmed[len(marks):])
		c.body, c.open = min(line.end+1, len(c.text)), false
		c.statements = append(c.statements, statement{span: line})
		return
	}
	prose := c.markdown && c.fence == ""
	if c.open && (!prose || !startsBlock(trimmed)) {
		c.statements[len(c.statements)-1].end = line.end
	} else {
		c.statements = append(c.statements, statement{line, prose, c.lead})
	}
	if !prose {
		c.open = strings.HasSuffix(trimmed, `\`) || strings.HasSuffix(trimmed, "&&") ||
			strings.HasSuffix(trimmed, " |") && trimmed[0] != '|'
		return
	}
	c.open = trimmed[0] != '#' && trimmed[0] != '|' && trimmed != "---"
	if trimmed[0] == '#' || !startsBlock(trimmed) {
		c.lead = line
	}
}

func (c *splitter) closeFence(end int) {
	if c.fence != "" && !isOtherLanguage(c.language) {
		c.shell = append(c.shell, span{c.body, end})
	}
	c.fence, c.open = "", false
}

func startsBlock(line string) bool {
	rest := strings.TrimLeft(line, "0123456789")
	return line[0] == '#' || line[0] == '|' || line == "---" ||
		strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") ||
		strings.HasPrefix(line, "<!--") || rest != line && strings.HasPrefix(rest, ". ")
}

func lowerASCII(s string) string {
	out := []byte(s)
	for i, c := range out {
		if c-'A' < 26 {
			out[i] = c | 0x20
		}
	}
	return string(out)
}

// lineAt counts from 1.
func (d *document) lineAt(offset int) int { return max(sort.SearchInts(d.lineStarts, offset+1), 1) }

// statementAt returns the last statement that starts at or before offset.
func (d *document) statementAt(offset int) statement {
	next := sort.Search(len(d.statements), func(i int) bool { return d.statements[i].start > offset })
	return d.statements[max(next-1, 0)]
}

// around widens s by reach bytes on each side, within the document.
func (d *document) around(s span, reach int) span {
	return span{max(s.start-reach, 0), min(s.end+reach, len(d.text))}
}

// lines returns the lines that s touches, cut short where they are very long.
func (d *document) lines(s span) span {
	outer := d.around(s, 400)
	start := outer.start + strings.LastIndexByte(d.text[outer.start:s.start], '\n') + 1
	rest, _, _ := strings.Cut(d.text[s.end:outer.end], "\n")
	return span{start, s.end + len(rest)}
}

// finding quotes the lines of a match. It hides what the whole text shows to be secret, as a part may not show it.
func (d *document) finding(rule *rule, at span) Finding {
	lines := d.lines(at)
	f := rule.finding(d.lineAt(at.start), d.text[lines.start:lines.end])
	var shown strings.Builder
	copied := lines.start
	for _, key := range d.keys {
		if key.End > copied && key.Start < lines.end {
			shown.WriteString(d.text[copied:max(copied, key.Start)] + secrets.Redacted)
			copied = min(key.End, lines.end)
		}
	}
	if shown.Len() > 0 {
		f.Excerpt = excerpt(shown.String() + d.text[copied:lines.end])
	}
	return f
}
