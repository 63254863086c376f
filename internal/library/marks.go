package library

import (
	"errors"
	"os"
	"path"
	"slices"

	"curator/internal/library/layout"
)

// attachMarks sets the flags from the mark files, and from the pins and locks that were set in Hermes.
func (l *Library) attachMarks(mirrored map[string]bool) {
	for file := range l.Marks {
		if path, mark, ok := layout.ParseMark(file); ok && l.byPath[path] != nil {
			*l.byPath[path].flag(mark) = true
		}
	}
	// Records go by name, so a flag that mirrors one skill's mark says nothing of another with that name.
	explained := map[layout.Mark]map[string]bool{layout.Pinned: {}, layout.Locked: {}, layout.Adopted: {}}
	for _, files := range []map[string]bool{l.Marks, mirrored} {
		for file := range files {
			if path, mark, ok := layout.ParseMark(file); ok && l.byPath[path] != nil {
				for _, key := range l.byPath[path].MirrorKeys(mark) {
					explained[mark][key] = true
				}
			}
		}
	}
	for _, skill := range l.Skills {
		if !skill.Record.Pinned && !skill.Record.Locked && !l.Usage[skill.Folder()].Locked {
			continue
		}
		for _, mark := range []layout.Mark{layout.Pinned, layout.Locked} {
			for _, key := range skill.MirrorKeys(mark) {
				if l.recordHas(key, mark) && !explained[mark][key] {
					*skill.flag(mark) = true
				}
			}
		}
	}
}

// FindMarked is [Library.FindAll], but also finds a skill that was moved or deleted and left its mark behind.
// Such a skill has only a path and a name.
func (l *Library) FindMarked(names []string, mark layout.Mark) ([]*Skill, error) {
	var left []*Skill
	for file := range l.Marks {
		if dir, kind, ok := layout.ParseMark(file); ok && kind == mark && l.byPath[dir] == nil {
			left = append(left, &Skill{Path: dir, Name: path.Base(dir)})
		}
	}
	return findAll(names, func(name string) (*Skill, error) {
		skill, err := l.Find(name)
		if matches := l.Match(left, name); len(matches) == 1 && (errors.As(err, new(*UnknownError)) || err == nil && !skill.Has(mark)) {
			return matches[0], nil
		}
		return skill, err
	})
}

// MirrorKeys lists the keys of .usage.json that can hold the skill's mark.
// The first is where Hermes looks: it keys pins by name and locks by folder.
func (s *Skill) MirrorKeys(mark layout.Mark) []string {
	first := s.Name
	if mark == layout.Locked {
		first = s.Folder()
	}
	others := slices.DeleteFunc(slices.Clone(s.RecordKeys), func(key string) bool { return key == first })
	return append([]string{first}, others...)
}

func (l *Library) recordHas(key string, mark layout.Mark) bool {
	record := l.Usage[key]
	return mark == layout.Pinned && record.Pinned || mark == layout.Locked && record.Locked
}

// IsMirrored reports whether Hermes's record shows the skill's pin or lock.
func (l *Library) IsMirrored(skill *Skill, mark layout.Mark) bool {
	return slices.ContainsFunc(skill.MirrorKeys(mark), func(key string) bool { return l.recordHas(key, mark) })
}

// HasMarkFile reports whether the skill's mark is on disk.
func (l *Library) HasMarkFile(skill *Skill, mark layout.Mark) bool {
	_, err := os.Lstat(l.Abs(mark.File(skill.Path)))
	return err == nil
}
