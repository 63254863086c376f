package library

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// Marks is a set of mark files.
type Marks map[string]bool

// ReadMarks returns the committed marks together with those on disk, and the folders that it looked in.
// It reads no skill, so it is quick enough for a hook.
func ReadMarks(dir string, committed Marks) (marks Marks, folders []string, err error) {
	marks = Marks{}
	maps.Copy(marks, committed)
	root := filepath.Join(dir, layout.MarksDir) + string(filepath.Separator) // The separator follows a link.
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, problem error) error {
		if !regular.IsAbsent(problem) {
			err = errors.Join(err, problem)
		}
		file = path.Join(layout.MarksDir, filepath.ToSlash(strings.TrimPrefix(file, root)))
		if entry == nil || entry.IsDir() {
			folders = append(folders, file)
		} else {
			marks[file] = true
		}
		return nil
	})
	return marks, folders, hint.Wrap(err, "make it readable: it says which skills are pinned and locked")
}

// Has reports whether there is a mark for a path, with or without a skill there.
func (m Marks) Has(skill string, mark layout.Mark) bool { return m[mark.File(skill)] }

// With lists the paths that have a mark, in order.
func (m Marks) With(mark layout.Mark) (skills []Ref) {
	for file := range m {
		if skill, found, ok := layout.ParseMark(file); ok && found == mark {
			skills = append(skills, Ref{Path: skill})
		}
	}
	slices.SortFunc(skills, func(a, b Ref) int { return strings.Compare(a.Path, b.Path) })
	return skills
}

// Marked lists the live skills that have a mark, whether by its file or by a flag that was set in Hermes.
func (l *Library) Marked(mark layout.Mark) (skills []Ref) {
	for _, skill := range l.Skills {
		if skill.Has(mark) {
			skills = append(skills, Ref{skill.Path, skill.Name})
		}
	}
	return skills
}

// WasPinned reports whether the skill that was at dir, and was called name, is pinned though its folder has gone.
func (l *Library) WasPinned(dir, name string) bool {
	flagIsItsOwn := len(l.Named(name)) == 0 && !l.mirrored.Has(dir, layout.Pinned)
	return l.Marks.Has(dir, layout.Pinned) || l.Usage[name].Pinned && flagIsItsOwn
}

// HasOtherFlags reports whether Hermes's records pin or lock anything but the known skills. Such a flag holds at once,
// but has no mark file until curator next writes. Records go by name, so only [Load] can say whose it is.
func HasOtherFlags(dir string, mark layout.Mark, known []Ref) (bool, error) {
	usage, err := hermes.ReadUsage(dir)
	for key, record := range usage {
		if hasFlag(record, mark) && !slices.ContainsFunc(known, func(r Ref) bool { return path.Base(r.Path) == key }) {
			return true, err
		}
	}
	return false, err
}

// attachMarks sets the flags from the mark files, and from the pins and locks that were set in Hermes.
func (l *Library) attachMarks() {
	for file := range l.Marks {
		if path, mark, ok := layout.ParseMark(file); ok && l.byPath[path] != nil {
			*l.byPath[path].flag(mark) = true
		}
	}
	// Records go by name, so a flag that mirrors one skill's mark says nothing of another with that name.
	explained := map[layout.Mark]map[string]bool{layout.Pinned: {}, layout.Locked: {}, layout.Adopted: {}}
	for _, files := range []Marks{l.Marks, l.mirrored} {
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
				if hasFlag(l.Usage[key], mark) && !explained[mark][key] {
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
	for _, marked := range l.Marks.With(mark) {
		if l.byPath[marked.Path] == nil {
			left = append(left, &Skill{Path: marked.Path, Name: path.Base(marked.Path)})
		}
	}
	return findAll(names, func(name string) (*Skill, error) {
		skill, err := l.Find(name)
		isNotLive := errors.As(err, new(*UnknownError)) || err == nil && !skill.Has(mark)
		if matches := l.Match(left, name); len(matches) == 1 && isNotLive {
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

func hasFlag(record hermes.Record, mark layout.Mark) bool {
	return mark == layout.Pinned && record.Pinned || mark == layout.Locked && record.Locked
}

// IsMirrored reports whether Hermes's record shows the skill's pin or lock. In a project, Hermes reads none.
func (l *Library) IsMirrored(skill *Skill, mark layout.Mark) bool {
	return l.Project != nil ||
		slices.ContainsFunc(skill.MirrorKeys(mark), func(key string) bool { return hasFlag(l.Usage[key], mark) })
}

// HasMarkFile reports whether the skill's mark is on disk. A project's lock needs none on this branch.
func (l *Library) HasMarkFile(skill *Skill, mark layout.Mark) bool {
	_, err := os.Lstat(l.Abs(mark.File(skill.Path)))
	recorded, _, _ := l.RecordedLocks() // [Load] has reported a record that cannot be read.
	return err == nil || recorded.Has(skill.Path, mark)
}
