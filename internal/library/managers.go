package library

import (
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/library/layout"
	"curator/internal/npxlock"
	"curator/internal/regular"
)

// withoutHostSkills drops what agents keep in folders of their own. A lock that a person put on one still holds.
func withoutHostSkills(skills []*Skill, marks Marks) []*Skill {
	return slices.DeleteFunc(skills, func(skill *Skill) bool {
		return layout.InHostFolder(skill.Path) && !marks.Has(skill.Path, layout.Locked)
	})
}

// attachNpx notes the skills that "npx skills" installed, here or in the folder that an external skill is really in.
func (l *Library) attachNpx() error {
	own, err := npxlock.For(l.Dir)
	l.NpxLock = own
	elsewhere := map[string]npxlock.Lock{}
	for _, skill := range l.Skills {
		entry, isListed := own[skill.Path]
		if skill.Origin == External {
			dir, folder := filepath.Split(regular.RealPath(skill.Dir))
			if _, isRead := elsewhere[dir]; !isRead {
				// An external skill is protected whether or not its lock can be read.
				elsewhere[dir], _ = npxlock.For(filepath.Clean(dir))
			}
			entry, isListed = elsewhere[dir][folder]
		}
		if isListed {
			skill.Npx = &entry
		}
	}
	for _, skill := range l.Skills {
		// What is nested in such a skill came with it.
		_, isListed := own[topOf(skill.Path)]
		if isListed && skill.IsLocal() && l.At(topOf(skill.Path)) != nil {
			skill.Origin = Hub
		}
	}
	return err
}

func topOf(skill string) string {
	top, _, _ := strings.Cut(skill, "/")
	return top
}

// IsNpxLink reports whether the skill, which may be nil, is a copy that "npx skills" keeps in another folder.
func (s *Skill) IsNpxLink() bool { return s != nil && s.Npx != nil && s.Origin == External }

// ShownOrigin is the origin that a person is told. Such a link is external to this library, but it has a source.
func (s *Skill) ShownOrigin() Origin {
	if s.IsNpxLink() {
		return Hub
	}
	return s.Origin
}
