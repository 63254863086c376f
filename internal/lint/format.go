package lint

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// The limits of agentskills.io.
const (
	maxName          = 64
	maxCompatibility = 500
	advisedLines     = 500
)

// checkFormat applies the rules of agentskills.io, and Hermes's limits.
func (l *linter) checkFormat(skill *library.Skill, doc skillmd.Doc) {
	data, err := regular.ReadFile(filepath.Join(skill.Dir, skillmd.FileName))
	if err != nil {
		l.report(unreadable, skill.Path, "%v", err)
		return
	}
	switch notUTF8 := text.CheckUTF8(skillmd.FileName, data); {
	case notUTF8 != nil:
		l.report(frontmatter, skill.Path, "%v, so Hermes cannot read it", notUTF8)
	case !doc.HasFrontmatter:
		l.report(frontmatter, skill.Path, "no frontmatter")
	case doc.Problem != nil:
		l.report(frontmatter, skill.Path, "%s", explainYAML(doc.Problem))
	case !bytes.HasPrefix(data, []byte("---")):
		l.report(frontmatter, skill.Path,
			"a byte order mark or a blank comes before ---, which hides the frontmatter from some agents")
	}
	if missing := missingFields(doc); doc.HasFrontmatter && len(missing) > 0 {
		l.report(missingField, skill.Path, "no %s", strings.Join(missing, ", no "))
	}
	switch {
	case doc.Name == "":
	case !validName(doc.Name):
		l.report(invalidName, skill.Path, "named %q", text.Cut(doc.Name, 2*maxName))
	case doc.Name != skill.Folder():
		l.report(nameMismatch, skill.Path, "named %q", doc.Name)
	}
	if unknown := skillmd.UnknownKeys(data); len(unknown) > 0 {
		l.report(unknownKey, skill.Path, "%s", text.List(unknown, 5))
	}
	l.checkSize(skill.Path, doc, data)
}

// explainYAML counts lines from the top of the file, where the parser counts from the opening ---.
func explainYAML(problem error) string {
	message := strings.TrimPrefix(problem.Error(), "yaml: ")
	message = strings.Replace(message, "mapping values are not allowed in this context",
		"a value that holds a colon needs quotes", 1)
	var line int
	if _, err := fmt.Sscanf(message, "line %d:", &line); err != nil {
		return message
	}
	_, cause, _ := strings.Cut(message, ":")
	return fmt.Sprintf("line %d:%s", line+1, cause)
}

func missingFields(doc skillmd.Doc) (missing []string) {
	for _, field := range [][2]string{{"name", doc.Name}, {"description", doc.Description}, {"body", doc.Body}} {
		if strings.TrimSpace(field[1]) == "" {
			missing = append(missing, field[0])
		}
	}
	return missing
}

func validName(name string) bool {
	invalid := func(r rune) bool {
		return r != '-' && !unicode.IsDigit(r) && (!unicode.IsLetter(r) || unicode.IsUpper(r))
	}
	return utf8.RuneCountInString(name) <= maxName && !strings.ContainsFunc(name, invalid) &&
		strings.Trim(name, "-") == name && !strings.Contains(name, "--")
}

func (l *linter) checkSize(path string, doc skillmd.Doc, data []byte) {
	for _, part := range []struct {
		name, text string
		limit      int
	}{
		{skillmd.FileName, text.Decode(data), skillmd.MaxChars},
		{"the description", doc.Description, skillmd.MaxDescription},
		{"compatibility", doc.Compatibility, maxCompatibility},
	} {
		if size := utf8.RuneCountInString(part.text); size > part.limit {
			l.report(oversize, path, "%s has %d characters; the limit is %d", part.name, size, part.limit)
			return
		}
	}
	if lines := strings.Count(doc.Body, "\n"); lines > advisedLines {
		l.report(long, path, "%d lines", lines)
	}
}
