package listing

import (
	"bytes"
	"hash/crc32"
	"path"
	"strings"
	"sync"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"curator/internal/skillmd"
	"curator/internal/text"
)

// Skill is a SKILL.md, parsed once for all the agents.
type Skill struct {
	// Path is its folder, relative to the library, with slashes.
	Path string
	// Real is the file's path with links resolved. It is needed only where two skills may be one file.
	Real string
	// WrongCase is set if the file is spelled otherwise, such as skill.md.
	WrongCase bool
	// FileIsLink is set if SKILL.md itself is a symlink.
	FileIsLink bool
	// ExplicitOnly is set if agents/openai.yaml turns off allow_implicit_invocation.
	ExplicitOnly bool
	// Checksum stands for the content.
	Checksum uint32

	*parsed
}

// parsed is shared by the copies of a skill, and filled in when an index first needs it.
type parsed struct {
	once    sync.Once
	content []byte

	hasBOM, notUTF8, isUTF16 bool
	// hasFront is false unless the very first line opens frontmatter, and another closes it.
	hasFront bool
	// endsAtFence is set if not even a line end follows the frontmatter.
	endsAtFence bool
	front       string
	// fields is nil if front is not valid YAML.
	fields *yaml.Node
	// firstLine is the first line with text after the frontmatter.
	firstLine string
}

// Parse reads the SKILL.md of the folder at path. The file's start will do, if it reaches the first line of the
// body; a byte that is not UTF-8 then goes unnoticed further down.
// The work is put off until an index is predicted, so content must not change.
func Parse(path string, content []byte) *Skill {
	return &Skill{Path: path, Checksum: crc32.ChecksumIEEE(content), parsed: &parsed{content: content}}
}

func (s *parsed) parse() *parsed {
	s.once.Do(func() {
		s.fill(s.content)
		s.content = nil
	})
	return s
}

func (s *parsed) fill(content []byte) {
	s.hasBOM = bytes.HasPrefix(content, []byte(text.BOM))
	s.isUTF16 = bytes.HasPrefix(content, []byte("\xff\xfe")) || bytes.HasPrefix(content, []byte("\xfe\xff"))
	content = withoutCutRune(content)
	s.notUTF8 = !utf8.Valid(content)
	if s.notUTF8 {
		content = []byte(text.Decode(content))
	}
	front, body, ok := splitFrontmatter(bytes.TrimPrefix(content, []byte(text.BOM)))
	firstLine, _, _ := bytes.Cut(bytes.TrimLeft(body, " \t\r\n"), []byte("\n"))
	s.firstLine = string(bytes.TrimSpace(firstLine))
	s.hasFront, s.endsAtFence = ok, ok && len(body) == 0 && !bytes.HasSuffix(content, []byte("\n"))
	if ok && len(front) <= skillmd.MaxFrontmatter {
		s.front = strings.ReplaceAll(string(front), "\r\n", "\n")
		s.fields = parseYAML(s.front)
	}
}

func (s *Skill) folder() string { return path.Base(s.Path) }

func (s *Skill) depth() int { return strings.Count(s.Path, "/") + 1 }

func (s *Skill) isDotted() bool {
	return strings.HasPrefix(s.Path, ".") || strings.Contains(s.Path, "/.")
}

// withoutCutRune drops a character that the end of a partial read has split.
func withoutCutRune(content []byte) []byte {
	for i := len(content) - 1; i >= max(0, len(content)-utf8.UTFMax); i-- {
		if utf8.RuneStart(content[i]) && !utf8.FullRune(content[i:]) {
			return content[:i]
		}
	}
	return content
}

// splitFrontmatter is stricter than skillmd, as the agents are: nothing may come before the first fence.
func splitFrontmatter(content []byte) (front, body []byte, ok bool) {
	start, offset := 0, 0
	for line := range bytes.Lines(content) {
		isFence := line[0] == '-' && string(bytes.TrimRight(line, " \t\r\n")) == "---"
		switch {
		case offset == 0 && !isFence:
			return nil, content, false
		case offset == 0:
			start = len(line)
		case isFence:
			return content[start:offset], content[offset+len(line):], true
		}
		offset += len(line)
	}
	return nil, content, false
}
