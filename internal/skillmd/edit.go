package skillmd

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"curator/internal/text"
)

// New returns a SKILL.md with doc's name, description, licence, tags and body.
func New(doc Doc) []byte {
	var out strings.Builder
	out.WriteString("---\nname: " + quote(doc.Name) + "\ndescription: " + quote(doc.Description) + "\n")
	if doc.License != "" {
		out.WriteString("license: " + quote(doc.License) + "\n")
	}
	if len(doc.Tags) > 0 {
		out.WriteString("metadata:\n  hermes:\n    tags: " + flow(doc.Tags) + "\n")
	}
	return []byte(out.String() + "---\n\n" + doc.Body)
}

// SetText sets a top-level field, and leaves every other byte alone. An empty value removes the field.
func SetText(data []byte, key, value string) []byte {
	return splice(data, key, false, func([]string) []string {
		if value == "" {
			return nil
		}
		return []string{" " + quote(value)}
	})
}

// SetList sets a list field wherever it is nested, else at the top level. An empty list removes the field.
func SetList(data []byte, key string, items []string) []byte {
	return splice(data, key, true, func(old []string) []string {
		if len(items) == 0 {
			return nil
		}
		return spellList(old, items)
	})
}

// spellList keeps a list that was written an item a line that way.
func spellList(old, items []string) []string {
	if len(old) < 2 || len(items) == 0 || !strings.HasPrefix(strings.TrimSpace(old[1]), "- ") {
		return []string{" " + flow(items)}
	}
	indent, _, _ := strings.Cut(old[1], "-")
	lines := []string{""}
	for _, item := range items {
		lines = append(lines, indent+"- "+quote(item))
	}
	return lines
}

// RenameRelated replaces each entry of related_skills with rename's answer, and drops repeats and empty answers.
func RenameRelated(data []byte, rename func(entry string) string) []byte {
	before := Parse(data).Related
	var after []string
	changed := false
	for _, entry := range before {
		renamed := rename(entry)
		changed = changed || renamed != entry
		if renamed != "" && !slices.Contains(after, renamed) {
			after = append(after, renamed)
		}
	}
	if !changed {
		return data
	}
	return splice(data, "related_skills", true, func(old []string) []string { return spellList(old, after) })
}

// Newline returns the line ending that a file uses.
func Newline(data []byte) string {
	if first, _, _ := strings.Cut(string(data[:min(len(data), NameWindow)]), "\n"); strings.HasSuffix(first, "\r") {
		return "\r\n"
	}
	return "\n"
}

// splice edits text rather than a YAML tree, whose round trip would reflow the whole block.
// Given the field's old lines, value returns those that follow its colon, or none to remove it.
// It returns data unchanged if the edit would break frontmatter that was valid.
func splice(data []byte, key string, nested bool, value func(old []string) []string) []byte {
	newline := Newline(data)
	s := withFrontmatter(string(data), newline)
	start, end, _ := frontmatterSpan(s)
	lines := slices.Collect(strings.Lines(s[start:end]))
	from, to, indent := fieldLines(lines, key, nested)
	var replacement []string
	if spelled := value(lines[from:to]); spelled != nil {
		replacement = []string{indent + key + ":" + strings.Join(spelled, newline) + newline}
	}
	edited := []byte(s[:start] + strings.Join(slices.Replace(lines, from, to, replacement...), "") + s[end:])
	if Parse(edited).Problem != nil && Parse(data).Problem == nil {
		return data
	}
	return edited
}

// withFrontmatter adds empty frontmatter to a file that has none.
func withFrontmatter(s, newline string) string {
	if _, _, body := frontmatterSpan(s); body > 0 {
		return s
	}
	rest := strings.TrimPrefix(s, text.BOM)
	return s[:len(s)-len(rest)] + "---" + newline + "---" + newline + rest
}

// fieldLines finds the lines of a field. For a missing one it gives the empty range at the end.
func fieldLines(lines []string, key string, nested bool) (from, to int, indent string) {
	depth := func(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
	from = slices.IndexFunc(lines, func(line string) bool {
		name, _, found := strings.Cut(line, ":")
		return found && strings.EqualFold(strings.Trim(name, " \t\"'"), key) && (nested || depth(line) == 0)
	})
	if from < 0 {
		return len(lines), len(lines), ""
	}
	indent, to = lines[from][:depth(lines[from])], from+1
	for i := to; i < len(lines); i++ {
		trimmed := strings.TrimSpace(lines[i])
		if trimmed == "" {
			continue
		}
		isListPart := strings.HasPrefix(trimmed, "- ") || trimmed == "]" || trimmed == "}"
		continues := depth(lines[i]) == len(indent) && isListPart
		if depth(lines[i]) <= len(indent) && !continues {
			break
		}
		to = i + 1
	}
	return from, to, indent
}

func scalarNode(value string) *yaml.Node {
	node := &yaml.Node{}
	// Encoding a Go string quotes what YAML 1.1 would take for a number or a boolean.
	if node.Encode(text.Line(strings.ToValidUTF8(value, "?"))) != nil {
		node.SetString("")
	}
	return node
}

func quote(value string) string { return encode(scalarNode(value)) }

func flow(items []string) string {
	list := &yaml.Node{Kind: yaml.SequenceNode, Style: yaml.FlowStyle}
	for _, item := range items {
		list.Content = append(list.Content, scalarNode(item))
	}
	return encode(list)
}

func encode(node *yaml.Node) string {
	out, _ := yaml.Marshal(node)
	return strings.TrimSpace(string(out))
}
