package hub

import (
	"bytes"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// The limits on one skill, and on what is downloaded to get it.
const (
	maxFiles      = 1000
	maxFileSize   = 10 << 20
	maxSkillSize  = 50 << 20
	maxIndexSize  = 100 << 20
	maxQuarantine = 1 << 30
	// An archive may hold a whole pack.
	maxArchiveSize  = 100 << 20
	maxUnpackedSize = 250 << 20
	maxMembers      = 10_000
)

// lfsPointer starts the stand-in that git holds for a file in Git LFS.
const lfsPointer = "version https://git-lfs.github.com/spec/"

const refusedHint = "it was not taken; tell the skill's author"

// File is one file of a skill. Path is relative to the skill, with slashes.
type File struct {
	Path       string
	Data       []byte
	Executable bool
}

// Bundle is one fetched skill, within the limits and with safe paths. It has not been scanned.
type Bundle struct {
	// Source names just this skill, so that fetching it again gives its next version.
	Source Source
	// Name is what the source calls it, and Category is where the source wants it, or "".
	Name, Category string
	Files          []File
	// LeftOut lists what was not fetched: submodules, files in Git LFS, caches, private settings.
	LeftOut []string
	// Revision is the commit or version, where the source has them.
	Revision string
	// Pinned reports whether Source.Ref names a fixed revision, rather than a branch.
	Pinned bool
	Trust  Trust
	// Flagged reports whether the source itself calls the skill suspicious.
	Flagged bool
	// Reads are the paths outside the skill that its files name.
	Reads []Outside

	size int
}

// Contents returns the files' bytes by path.
func (b *Bundle) Contents() map[string][]byte {
	contents := make(map[string][]byte, len(b.Files))
	for _, f := range b.Files {
		contents[f.Path] = f.Data
	}
	return contents
}

// checkPath refuses a path that would leave its folder, or mean something else, on any system.
func checkPath(name string) error {
	odd := func(r rune) bool {
		return r == '\\' || r == ':' || unicode.IsControl(r) || unicode.Is(unicode.Cf, r)
	}
	isBadPart := func(part string) bool { return len(part) > 200 || strings.Trim(part, ". ") == "" }
	if !gitstore.ValidPath(name) || len(name) > 512 || !utf8.ValidString(name) || strings.ContainsFunc(name, odd) ||
		slices.ContainsFunc(strings.Split(name, "/"), isBadPart) {
		return hint.Errorf(refusedHint, "the path %q is not safe", name)
	}
	return nil
}

// IsPlainName reports whether a skill or a category can have this name on any system, and be seen by agents.
func IsPlainName(name string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}
	return checkPath(name) == nil && !strings.ContainsFunc(name, odd) && strings.Trim(name, ".-") == name &&
		!layout.Hidden(name, false)
}

// isClutter reports whether a path is a cache, an environment or private settings, which a library does not track.
func isClutter(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return layout.IsCache(part) || part == ".env" || part == "__MACOSX"
	})
}

func tooLarge(what string, limit int) error {
	return hint.Errorf(refusedHint, "%s is over the limit of %d MiB", what, limit>>20)
}

func tooManyFiles() error {
	return hint.Errorf(refusedHint, "the skill is over the limit of %d files", maxFiles)
}

func (b *Bundle) add(f File) error {
	if err := checkPath(f.Path); err != nil {
		return err
	}
	b.size += len(f.Data)
	switch {
	case len(f.Data) > maxFileSize:
		return tooLarge(f.Path, maxFileSize)
	case b.size > maxSkillSize:
		return tooLarge("the skill", maxSkillSize)
	case len(b.Files)+len(b.LeftOut) >= maxFiles:
		return tooManyFiles()
	case isClutter(f.Path) || bytes.HasPrefix(f.Data, []byte(lfsPointer)):
		b.LeftOut = append(b.LeftOut, f.Path)
	default:
		b.Files = append(b.Files, f)
	}
	return nil
}

// finish checks the whole.
func (b *Bundle) finish() error {
	slices.SortFunc(b.Files, func(x, y File) int { return strings.Compare(x.Path, y.Path) })
	if _, ok := b.Contents()[skillmd.FileName]; !ok {
		return hint.Errorf("see what it holds with --list", "it has no %s", skillmd.FileName)
	}
	return b.checkCollisions()
}

// checkCollisions refuses paths that are one file on macOS and Windows: what lands there would not be what was scanned.
func (b *Bundle) checkCollisions() error {
	seen := map[string]bool{}
	for _, f := range b.Files {
		seen[strings.ToLower(f.Path)] = true
	}
	if len(seen) < len(b.Files) {
		return hint.Errorf(refusedHint, "two of its files have the same path, letter case aside")
	}
	for name := range seen {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if seen[dir] {
				return hint.Errorf(refusedHint, "%q is both a file and a folder", dir)
			}
		}
	}
	return nil
}

func (b *Bundle) doc() skillmd.Doc { return skillmd.Parse(b.Contents()[skillmd.FileName]) }
