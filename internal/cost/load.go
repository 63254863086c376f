package cost

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/agent/listing"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/repo"
)

// Load finds the library's readers, and what each finds. It parses the heads that the library has read already.
func Load(v *repo.View) Model {
	readers := Readers(v)
	if len(readers) == 0 {
		return nil
	}
	// Only Codex reads a second file for each skill.
	parsed := parseAll(v.Library, slices.ContainsFunc(readers, func(r Reader) bool { return r.Agent == agent.Codex }))
	m := make(Model, len(readers))
	for i, reader := range readers {
		if reader.Links == nil {
			m[i] = loadOwn(v, reader, parsed)
		} else {
			m[i] = loadLinked(v, reader, parsed)
		}
		sortByPath(m[i].Skills)
	}
	return m
}

// parseAll has an entry for each skill of the library, which is nil if it cannot be read.
func parseAll(lib *library.Library, withPolicy bool) []*listing.Skill {
	parsed, root := make([]*listing.Skill, len(lib.Skills)), regular.RealPath(lib.Dir)
	for i, skill := range lib.Skills {
		parsed[i] = parse(skill, root, withPolicy)
	}
	return parsed
}

func parse(skill *library.Skill, root string, withPolicy bool) *listing.Skill {
	var s *listing.Skill
	if skill.Head != nil {
		s = listing.Parse(skill.Path, skill.Head)
		s.ExplicitOnly = withPolicy && listing.IsExplicitOnly(skill.Dir)
	} else if s = listing.Read(skill.Path, skill.Dir); s == nil {
		return nil
	}
	s.Real = root + filepath.FromSlash("/"+skill.Path+"/"+skillmd.FileName)
	if skill.Origin == library.External {
		s.Real = regular.RealPath(filepath.Join(skill.Dir, skillmd.FileName))
		s.FileIsLink = s.Real != filepath.Join(regular.RealPath(skill.Dir), skillmd.FileName)
	}
	return s
}

// loadOwn is for an agent that looks in the library itself.
func loadOwn(v *repo.View, reader Reader, parsed []*listing.Skill) folder {
	f := folder{Reader: reader, paths: make(map[*listing.Skill]string, len(parsed))}
	f.Library = listing.Library{Dir: reader.Dir, Categories: map[string]string{}}
	for i, skill := range v.Library.Skills {
		s, isOutside := parsed[i], filepath.IsAbs(filepath.FromSlash(skill.Path))
		if s == nil || isOutside && !reader.Agent.OwnsHome {
			continue
		}
		if isOutside {
			s = movedTo(s, inExternalDir(skill.Path, v.Settings.ExternalDirs))
		}
		f.Skills, f.paths[s] = append(f.Skills, s), skill.Path
		category := path.Dir(s.Path)
		if _, isRead := f.Categories[category]; !isRead && category != "." && reader.Agent.OwnsHome {
			f.Categories[category] = listing.ReadCategory(filepath.Dir(skill.Dir))
		}
	}
	if finder := listing.Read(layout.Finder, filepath.Join(reader.Dir, layout.Finder)); finder != nil {
		f.Skills = append(f.Skills, finder)
	}
	return f
}

func inExternalDir(skill string, dirs []string) string {
	for _, dir := range dirs {
		if inside, ok := strings.CutPrefix(skill, filepath.ToSlash(dir)+"/"); ok {
			return inside
		}
	}
	return path.Base(skill)
}

// loadLinked is for an agent that looks in another folder. The skills that are there share its budget.
func loadLinked(v *repo.View, reader Reader, parsed []*listing.Skill) folder {
	byPath, byFile := make(map[string]*listing.Skill, len(parsed)), make(map[string]string, len(parsed))
	for _, s := range parsed {
		if s != nil {
			byPath[s.Path], byFile[s.Real] = s, s.Path
		}
	}
	known := make(map[string]bool, len(reader.Links))
	for link, skill := range reader.Links {
		known[link] = byPath[skill] != nil
	}
	f := folder{Reader: reader, paths: make(map[*listing.Skill]string, len(reader.Links))}
	var err error
	if f.Library, err = listing.ScanExcept(reader.Dir, known); err != nil {
		v.Warn(err)
	}
	for _, s := range f.Skills {
		if skill, ok := byFile[s.Real]; ok {
			f.paths[s] = skill
		}
	}
	for link, skill := range reader.Links {
		if known[link] {
			s := movedTo(byPath[skill], link)
			f.Skills, f.paths[s] = append(f.Skills, s), skill
		}
	}
	return f
}

func movedTo(skill *listing.Skill, path string) *listing.Skill {
	moved := *skill
	moved.Path = path
	return &moved
}
