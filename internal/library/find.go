package library

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xrash/smetrics"

	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// UnknownError reports a name that no skill has.
type UnknownError struct {
	Name string
	// Kind is what was looked for; "" means a live skill.
	Kind string
	// Near are the closest names.
	Near       []string
	isArchived bool
}

func (e *UnknownError) Error() string {
	return fmt.Sprintf("no %s named %q", cmp.Or(e.Kind, "skill"), e.Name)
}

// Hint suggests the near names.
func (e *UnknownError) Hint() hint.Hint {
	switch {
	case e.isArchived:
		return hint.Run("it is archived; bring it back with:", "restore", e.Name)
	case len(e.Near) > 0:
		return hint.Say("did you mean " + strings.Join(e.Near, ", ") + "?")
	case e.Kind != "":
		return hint.Run("see the archive with:", "list-archived")
	}
	return hint.Run("see the skills with:", "list")
}

// AmbiguousError reports a name that several skills have.
type AmbiguousError struct {
	Name  string
	Paths []string
}

func (e *AmbiguousError) Error() string {
	return fmt.Sprintf("%q names %d skills: %s", e.Name, len(e.Paths), strings.Join(e.Paths, ", "))
}

// Hint asks for a path.
func (e *AmbiguousError) Hint() hint.Hint { return hint.Say("give the path of the one you mean") }

// Find returns the live skill that a path, folder name or frontmatter name stands for.
func (l *Library) Find(name string) (*Skill, error) {
	matches := l.Match(l.Skills, name)
	switch len(matches) {
	case 1:
		return matches[0], nil
	case 0:
		isArchived := len(l.Match(l.Archived(), name)) > 0
		return nil, &UnknownError{Name: name, Near: Near(l.Skills, name), isArchived: isArchived}
	}
	return nil, &AmbiguousError{name, Paths(matches)}
}

// FindAll is [Library.Find] for several names. It drops repeats.
func (l *Library) FindAll(names []string) ([]*Skill, error) { return findAll(names, l.Find) }

func findAll(names []string, find func(string) (*Skill, error)) ([]*Skill, error) {
	var skills []*Skill
	for _, name := range names {
		skill, err := find(name)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(skills, skill) {
			skills = append(skills, skill)
		}
	}
	return skills, nil
}

// Paths lists the paths of some skills.
func Paths(skills []*Skill) []string {
	paths := make([]string, len(skills))
	for i, skill := range skills {
		paths[i] = skill.Path
	}
	return paths
}

// Match returns the skills that name stands for: by path, else by folder or name, else in any letter case.
func (l Location) Match(skills []*Skill, name string) []*Skill {
	asPath := l.Relative(name)
	for _, matches := range []func(*Skill) bool{
		func(s *Skill) bool { return s.Path == asPath },
		func(s *Skill) bool { return s.Name == name || slices.Contains(s.spellings(), asPath) },
		func(s *Skill) bool {
			isSame := func(spelling string) bool { return text.Fold(spelling) == text.Fold(asPath) }
			return slices.ContainsFunc(s.spellings(), isSame)
		},
	} {
		found := slices.DeleteFunc(slices.Clone(skills), func(s *Skill) bool { return !matches(s) })
		if len(found) > 0 {
			return found
		}
	}
	return nil
}

func (s *Skill) spellings() []string {
	lived := layout.Unarchived(s.Path)
	return []string{s.Name, s.Folder(), strings.TrimPrefix(s.Path, layout.ArchiveDir+"/"), lived, path.Base(lived)}
}

// Relative turns a path as a person types it (absolute, with a final slash, or down to SKILL.md) into a library path.
func (l Location) Relative(typed string) string {
	if filepath.IsAbs(typed) {
		for _, root := range []string{l.Dir, regular.RealPath(l.Dir)} {
			typed = strings.TrimPrefix(typed, root+string(filepath.Separator))
		}
	}
	return strings.TrimSuffix(path.Clean(filepath.ToSlash(typed)), "/"+skillmd.FileName)
}

// Near returns up to three names of skills that name could be a slip for.
func Near(skills []*Skill, name string) []string {
	want := strings.ToLower(path.Base(name))
	distances := map[string]int{}
	var near []string
	for _, skill := range skills {
		for _, candidate := range []string{skill.Name, path.Base(layout.Unarchived(skill.Path))} {
			lower := strings.ToLower(candidate)
			distance := smetrics.WagnerFischer(want, lower, 1, 1, 1)
			isPart := len(want) > 1 && strings.Contains(lower, want) || len(lower) > 3 && strings.Contains(want, lower)
			if _, seen := distances[candidate]; !seen && (isPart || distance <= max(2, len(want)/4)) {
				distances[candidate], near = distance, append(near, candidate)
			}
		}
	}
	slices.SortStableFunc(near, func(a, b string) int { return cmp.Compare(distances[a], distances[b]) })
	return near[:min(len(near), 3)]
}
