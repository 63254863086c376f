// Package layout says where things are in a library. Its paths are relative to the library, with slashes.
package layout

import (
	"path"
	"slices"
	"strings"
)

const (
	// ArchiveDir holds the archived skills.
	ArchiveDir = ".archive"
	// Finder is the folder and the name of the skill that setup installs. It is no part of any library.
	// Agents over their budget drop descriptions, and names from the end of the alphabet: hence the words and the 0.
	Finder = "0-search-for-skills-not-listed-here"
	// MaxDepth is how many folders deep skills are looked for.
	MaxDepth = 64
	// MaxFileSize is the largest file that is tracked, in bytes.
	MaxFileSize = 64 << 20
)

// Hidden reports whether a child folder of this name holds none of the library's skills.
// Support folders hide their content only directly beside a SKILL.md.
func Hidden(name string, parentIsSkill bool) bool {
	switch name {
	case ".git", ".github", ".hub", ArchiveDir, MarksDir, ".curator_backups", ".locks", Finder:
		return true
	case "references", "templates", "scripts", "assets":
		return parentIsSkill
	}
	return slices.Contains(CacheFolders, name)
}

// Within reports whether file is dir or lies under it.
func Within(file, dir string) bool {
	rest, ok := strings.CutPrefix(file, dir)
	return ok && (rest == "" || rest[0] == '/')
}

// WithinAny reports whether file is [Within] one of dirs.
func WithinAny(file string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return Within(file, dir) })
}

// Rebase returns where file, which is [Within] from, is once from has moved to to.
func Rebase(file, from, to string) string { return to + strings.TrimPrefix(file, from) }

// IsArchived reports whether a path is in the archive.
func IsArchived(file string) bool { return Within(file, ArchiveDir) }

// Unarchived guesses where an archived skill lived, from its path alone: .archive/ops/pdf-20260601100000 gives ops/pdf.
// A live path is returned as it is.
func Unarchived(skill string) string {
	inner, archived := strings.CutPrefix(skill, ArchiveDir+"/")
	if !archived {
		return skill
	}
	// Some Hermes runs filed their archives under a folder named for the run.
	first, rest, nested := strings.Cut(inner, "/")
	if nested && strings.HasPrefix(first, "curator-") && hasShape(first, "-####-##-##") {
		inner = rest
	}
	for _, stamp := range []string{
		"-##############", "-########-######", "_########_######", "-########T######Z", "-####-##-##T##-##-##Z",
	} {
		if len(path.Base(inner)) > len(stamp) && hasShape(inner, stamp) {
			return inner[:len(inner)-len(stamp)]
		}
	}
	return inner
}

// hasShape reports whether s ends in shape, where # stands for a digit.
func hasShape(s, shape string) bool {
	if len(s) < len(shape) {
		return false
	}
	for i, c := range []byte(s[len(s)-len(shape):]) {
		if isDigit := c >= '0' && c <= '9'; shape[i] == '#' && !isDigit || shape[i] != '#' && shape[i] != c {
			return false
		}
	}
	return true
}
