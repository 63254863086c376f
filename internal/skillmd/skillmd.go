// Package skillmd reads SKILL.md files, however they were saved, and edits
// their frontmatter without disturbing the rest.
package skillmd

import (
	"errors"
	"strings"

	"gopkg.in/yaml.v3"

	"curator/internal/text"
)

const (
	// FileName makes a folder a skill. Agents match its case exactly.
	FileName = "SKILL.md"
	// MaxFrontmatter is the largest frontmatter that is parsed, in bytes.
	MaxFrontmatter = 256 << 10
	// MaxChars is the longest SKILL.md that Hermes lets an agent write.
	MaxChars = 100_000
	// MaxDescription is the longest description that Hermes and agentskills.io allow.
	MaxDescription = 1024
)

// ErrFrontmatterTooLarge is the [Doc.Problem] of frontmatter longer than [MaxFrontmatter].
var ErrFrontmatterTooLarge = errors.New("the frontmatter is over the limit of 256 KiB")

// Doc is a parsed SKILL.md. Fields that the file lacks are empty.
type Doc struct {
	Name, Description, Version, License string
	Compatibility                       string
	Tags, Related, Platforms            []string

	// Body is the text after the frontmatter, with LF line endings.
	Body           string
	HasFrontmatter bool
	// Problem says why the frontmatter is not valid YAML. The fields are then read line by line, as Hermes does.
	Problem error
}

// Parse never fails: see [Doc.Problem].
func Parse(data []byte) Doc {
	front, body, ok := split(text.Decode(data))
	doc := Doc{Body: body, HasFrontmatter: ok}
	if len(front) > MaxFrontmatter {
		doc.Problem = ErrFrontmatterTooLarge
		return doc
	}
	var root yaml.Node
	fields := &root
	doc.Problem = yaml.Unmarshal([]byte(front), &root)
	if doc.Problem != nil {
		fields = fieldsByLine(front)
	} else if len(root.Content) > 0 {
		fields = root.Content[0]
	}
	metadata := field(fields, "metadata")
	hermes := field(metadata, "hermes")
	nestedList := func(key string) []string {
		return list(field(hermes, key), field(metadata, key), field(fields, key))
	}
	doc.Name = scalar(field(fields, "name"))
	doc.Description = scalar(field(fields, "description"))
	doc.Version = scalar(field(fields, "version"))
	doc.License = scalar(field(fields, "license"))
	doc.Compatibility = scalar(field(fields, "compatibility"))
	doc.Platforms = list(field(fields, "platforms"))
	doc.Tags = nestedList("tags")
	doc.Related = nestedList("related_skills")
	return doc
}

// NameWindow is how many leading bytes [RecordName] may need.
const NameWindow = 4 * 4000

// RecordName returns the name that Hermes keys a skill's records by, or "".
// Hermes does not parse YAML for it: it takes the first "name:" line after the first "---" line.
func RecordName(head []byte) string {
	inside := false
	for line := range strings.Lines(text.Decode(head[:min(len(head), NameWindow)])) {
		line = strings.TrimSpace(line)
		if line == "---" {
			if inside {
				break
			}
			inside = true
		} else if inside && len(line) > 5 && strings.EqualFold(line[:5], "name:") {
			if name := strings.Trim(strings.TrimSpace(line[5:]), `"'`); name != "" {
				return name
			}
		}
	}
	return ""
}

func split(s string) (front, body string, ok bool) {
	start, end, after := frontmatterSpan(s)
	return s[start:end], s[after:], after > 0
}

// frontmatterSpan gives the offsets of the YAML and of the body; all are 0 if there is no frontmatter.
func frontmatterSpan(s string) (start, end, body int) {
	offset := 0
	for line := range strings.Lines(s) {
		next := offset + len(line)
		opening := strings.TrimSpace(strings.TrimPrefix(line, text.BOM))
		switch {
		case start > 0 && strings.TrimRight(line, " \t\r\n") == "---":
			return start, offset, next
		case start == 0 && opening == "---":
			start = next
		case start == 0 && opening != "":
			return 0, 0, 0
		}
		offset = next
	}
	return 0, 0, 0
}
