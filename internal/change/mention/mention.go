// Package mention finds the paths in a skill's text that lead to somewhere in the library, and respells them.
package mention

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/library/layout"
)

// Form is how a path is spelled.
type Form int

// The forms.
const (
	// Relative starts from the file's folder or one above it in the skill: references/api.md, ../ocr/SKILL.md.
	Relative Form = iota
	// Plain starts from the library: office/pdf/SKILL.md.
	Plain
	// Rooted goes through the library's folder: ~/.hermes/skills/office/pdf.
	Rooted
	// Variable starts from the skill's folder variable: ${HERMES_SKILL_DIR}/scripts/a.py.
	Variable
)

// Mention is a path in a text.
type Mention struct {
	// Start and End are the offsets of the part that follows Base.
	Start, End int
	Form       Form
	// Base is the library path that the spelling starts from, and Target is where it leads.
	Base, Target string

	separator string
	quoting   quoting
}

// Place says where a text is.
type Place struct {
	// Library is the library's folder on disk. File and Skill are library paths.
	Library, File, Skill string
	// Exists reports whether the library has a file or folder at a path.
	Exists func(path string) bool
	// Names lets a path run on through a space, or another character that would end it.
	Names OddNames
}

// Find returns the mentions in s, in order. A [Rooted] or [Variable] one counts even if its target
// does not exist; the other forms could then be anything, and are left out.
func Find(s string, at Place) []Mention {
	var found []Mention
	masked := at.Names.mask(s)
	for start, end := range tokens(masked) {
		token := strings.TrimRight(masked[start:end], `./\}`)
		if isURL := strings.HasPrefix(token, "//") && !strings.HasSuffix(s[:start], "file:"); isURL || token == "" {
			continue
		}
		if m, ok := at.resolve(token); ok {
			m.Start, m.End = m.Start+start, m.End+start
			if m.quoting == unquoted {
				m.quoting = quotingAfter(s[:start], m.separator)
			}
			found = append(found, m)
		}
	}
	return found
}

func (at Place) resolve(token string) (Mention, bool) {
	separator := "/"
	switch {
	case strings.Contains(token, "/"):
		token, _, _ = strings.Cut(token, `\`)
	case strings.Contains(token, `\\`):
		separator = `\\`
	case strings.Contains(token, `\`):
		separator = `\`
	}
	parts := strings.Split(token, separator)
	for i := range parts[:len(parts)-1] {
		start := len(strings.Join(parts[:i+1], separator)) + len(separator)
		m := Mention{Start: start, Form: Rooted, separator: separator}
		if i == 0 && isFolderVariable(parts[0]) {
			m.Form, m.Base = Variable, at.Skill
		} else if !at.isLibrary(parts[:i+1]) {
			continue
		}
		return at.lead(m, parts[i+1:])
	}
	if m, ok := at.resolveUnrooted(parts, separator); ok {
		return m, true
	}
	prose := len(parts[0]) - len(asciiTail(parts[0]))
	parts[0] = parts[0][prose:]
	m, ok := at.resolveUnrooted(parts, separator)
	m.Start, m.End = m.Start+prose, m.End+prose
	return m, ok
}

func (at Place) resolveUnrooted(parts []string, separator string) (Mention, bool) {
	if last := parts[len(parts)-1]; parts[0] == "" || last == ".." || last == "." {
		return Mention{}, false
	}
	for base := path.Dir(at.File); layout.Within(base, at.Skill); base = path.Dir(base) {
		if m, ok := at.lead(Mention{Form: Relative, Base: base, separator: separator}, parts); ok {
			return m, true
		}
		if base == at.Skill {
			break
		}
	}
	if len(parts) < 2 || parts[0] == "." {
		return Mention{}, false
	}
	return at.lead(Mention{Form: Plain, separator: separator}, parts)
}

// lead completes m with the target that parts spell from its base.
func (at Place) lead(m Mention, parts []string) (Mention, bool) {
	last := len(parts) - 1
	for _, name := range []string{parts[last], asciiHead(parts[last])} {
		spelled := slices.Concat(parts[:last], []string{name})
		m.Target = m.Base
		for _, part := range spelled {
			if odd, ok := at.Names.unmask(part); ok {
				part, m.quoting = odd.name, odd.quoting
			}
			m.Target = path.Join(m.Target, part)
		}
		m.End = m.Start + len(strings.Join(spelled, m.separator))
		if m.Target == "" || m.Target == "." || layout.Within(m.Target, "..") {
			return m, false
		}
		if at.Exists(m.Target) {
			return m, true
		}
	}
	return m, m.Form == Rooted || m.Form == Variable
}

func isFolderVariable(part string) bool {
	switch asciiTail(part) {
	case "${HERMES_SKILL_DIR}", "$HERMES_SKILL_DIR", "${CLAUDE_SKILL_DIR}", "$CLAUDE_SKILL_DIR", "{baseDir}":
		return true
	}
	return false
}

// isLibrary reports whether a path's first parts name this library, or a Hermes library, on any machine.
func (at Place) isLibrary(parts []string) bool {
	folder := parts[len(parts)-1]
	if len(parts) == 1 {
		return asciiTail(folder) == "skills" && !at.Exists(at.Skill+"/skills")
	}
	parent := parts[len(parts)-2]
	if folder == filepath.Base(at.Library) && parent == filepath.Base(filepath.Dir(at.Library)) {
		return true
	}
	inProfile := len(parts) > 2 && parts[len(parts)-3] == "profiles"
	inHome := strings.HasSuffix(strings.TrimRight(parent, "}"), "hermes") || strings.Contains(parent, "HERMES_HOME")
	return folder == "skills" && (inHome || inProfile)
}

// Spell returns the text to put between m.Start and m.End, so that it leads from base to target.
func (m Mention) Spell(base, target string) string {
	spelled, err := filepath.Rel(filepath.FromSlash("/"+base), filepath.FromSlash("/"+target))
	if err != nil {
		spelled = target
	}
	parts := strings.Split(filepath.ToSlash(spelled), "/")
	for i, part := range parts {
		parts[i] = m.quoting.spell(part)
	}
	return strings.Join(parts, m.separator)
}
