package listing

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

const (
	// maxRead is ten times the longest SKILL.md that Hermes lets an agent write.
	maxRead = 10 * skillmd.MaxChars
	// maxLinkedFolders ends the search behind symlinks, which can lead to a whole disk.
	maxLinkedFolders = 20_000
	categoryFile     = "DESCRIPTION.md"
)

// Scan reads whatever any agent might take for a skill, or a person might have meant as one.
// The library is usable even with an error, which names all that could not be read.
func Scan(dir string) (Library, error) { return ScanExcept(dir, nil) }

// ScanExcept is [Scan] without the links at these paths, whose skills the caller has read already.
func ScanExcept(dir string, links map[string]bool) (Library, error) {
	s := scanner{lib: Library{Dir: dir, Categories: map[string]string{}}, except: links}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return s.lib, err
	}
	s.search("", []string{resolved}, false)
	slices.SortFunc(s.lib.Skills, func(a, b *Skill) int { return strings.Compare(a.Path, b.Path) })
	return s.lib, errors.Join(s.problems...)
}

type scanner struct {
	lib           Library
	except        map[string]bool
	problems      []error
	linkedFolders int
}

// search reads the folder at a path. The last of trail is where it really is, and the rest are the folders above.
func (s *scanner) search(folder string, trail []string, linked bool) {
	dir := trail[len(trail)-1]
	if linked {
		s.linkedFolders++
		if s.linkedFolders == maxLinkedFolders {
			s.problems = append(s.problems, fmt.Errorf("stopped at %s after %d linked folders", dir, maxLinkedFolders))
		}
		if s.linkedFolders >= maxLinkedFolders {
			return
		}
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		s.problems = append(s.problems, err)
	}
	var skillFile fs.DirEntry
	for _, entry := range entries {
		name := entry.Name()
		switch {
		case name[0] == '.' && layout.Hidden(name, false):
		case entry.IsDir():
			s.search(path.Join(folder, name), append(trail, filepath.Join(dir, name)), linked)
		case strings.EqualFold(name, skillmd.FileName):
			if skillFile == nil || name == skillmd.FileName {
				skillFile = entry
			}
		case name == categoryFile:
			s.lib.Categories[folder] = ReadCategory(dir)
		case entry.Type()&fs.ModeSymlink != 0 && !s.except[path.Join(folder, name)]:
			s.follow(path.Join(folder, name), trail, filepath.Join(dir, name))
		}
	}
	if skillFile != nil && folder != "" {
		s.add(folder, dir, skillFile)
	}
}

func (s *scanner) follow(folder string, trail []string, link string) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || slices.Contains(trail, target) {
		return
	}
	if info, err := os.Stat(target); err == nil && info.IsDir() {
		s.search(folder, append(trail, target), true)
	}
}

func (s *scanner) add(folder, dir string, entry fs.DirEntry) {
	file := filepath.Join(dir, entry.Name())
	content := s.read(file)
	if content == nil {
		return
	}
	skill := Parse(folder, content)
	skill.Real, skill.FileIsLink = file, entry.Type()&fs.ModeSymlink != 0
	if skill.FileIsLink {
		skill.Real, _ = filepath.EvalSymlinks(file) // It was just read.
	}
	skill.WrongCase = entry.Name() != skillmd.FileName
	skill.ExplicitOnly = IsExplicitOnly(dir)
	s.lib.Skills = append(s.lib.Skills, skill)
}

// ReadCategory returns the description of the folder dir, or "".
func ReadCategory(dir string) string {
	category := Parse("", new(scanner).read(filepath.Join(dir, categoryFile)))
	return hermesDescription(field(category.parse().fields, "description"))
}

// IsExplicitOnly reads [Skill.ExplicitOnly] for the skill in dir.
func IsExplicitOnly(dir string) bool {
	content := new(scanner).read(filepath.Join(dir, "agents", "openai.yaml"))
	if content == nil {
		return false
	}
	policy := field(parseYAML(string(content)), "policy")
	return strings.EqualFold(scalar(field(policy, "allow_implicit_invocation")), "false")
}

// Read reads the one skill in dir, to stand at a path. It returns nil if there is none, or it cannot be read.
func Read(path, dir string) *Skill {
	content := new(scanner).read(filepath.Join(dir, skillmd.FileName))
	if content == nil {
		return nil
	}
	skill := Parse(path, content)
	skill.ExplicitOnly = IsExplicitOnly(dir)
	return skill
}

// read returns nil for a file that is absent or unreadable, and for a pipe, which would block.
func (s *scanner) read(name string) []byte {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		s.problems = append(s.problems, err)
		return nil
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxRead))
	if err != nil {
		s.problems = append(s.problems, err)
		return nil
	}
	return content
}
