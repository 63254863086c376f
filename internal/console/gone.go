package console

import (
	"slices"
	"strings"

	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// findGone gives the card and the last text of a skill that only history has.
func (r *request) findGone(lib *libraryState, name string) (*card, shownFile, error) {
	if lib.view == nil {
		return nil, shownFile{}, notFound("The library has no such skill, and its history cannot be read.")
	}
	lib.mu.Lock()
	defer lib.mu.Unlock()
	now, err := lib.view.Present(r.http.Context())
	if err != nil {
		return nil, shownFile{}, err
	}
	gone, err := history.GoneSkills(r.http.Context(), lib.view, now)
	if err != nil {
		return nil, shownFile{}, err
	}
	skills := convert(gone, func(g history.Gone) *library.Skill { return &library.Skill{Path: g.Path, Name: g.Name} })
	matches := lib.view.Match(skills, lib.view.State.LivePath(name))
	if len(matches) > 1 {
		return nil, shownFile{}, notFound("Several skills had this name: " + text.List(library.Paths(matches), 5) + ".")
	} else if len(matches) == 0 {
		// Hermes's own curator can have merged a skill that git never saw.
		if umbrellas := lib.merges.Umbrellas(lib.view.State.LivePath(name)); len(umbrellas) > 0 {
			return nil, shownFile{}, notFound("This skill went into " + strings.Join(umbrellas, ", which went into ") + ".")
		}
		return nil, shownFile{}, notFound("Neither the library nor its history has such a skill.")
	}
	g := gone[slices.Index(skills, matches[0])]
	content := secrets.MaskIn(skillmd.FileName, text.Decode(first(g.Tree.Read(g.Dir+"/"+skillmd.FileName), maxFileBytes)))
	doc, badge := skillmd.Parse([]byte(content)), "deleted"
	if g.Missing {
		badge = string(history.Missing)
	}
	c := &card{
		Name: g.Name, Path: g.Path, Dir: r.Abs(g.Path), URL: skillURL(g.Path), Category: uncategorized,
		Description: excerpt(doc.Description, skillmd.MaxDescription), Badges: []string{badge},
		skill: matches[0], livePath: g.Path,
	}
	return c, shownFile{Name: skillmd.FileName, Text: doc.Body, Markdown: true}, nil
}

// wentInto links the umbrellas that a skill has been through. They go by path, as a live skill may have one's name.
func (s *libraryState) wentInto(c *card) []link {
	return convert(s.merges.Chain(c.Path), func(merge history.Merge) link {
		if merge.IntoHasLeft && s.view != nil {
			if archived := s.byPath[s.view.State.Removed[merge.Into].Archive]; archived != nil {
				return archived.link()
			}
		}
		return s.linkAt(merge.Into)
	})
}

// linkAt leads to the skill at a path, or to the one that was last there.
func (s *libraryState) linkAt(skill string) link {
	if c := s.find(skill); c != nil && (c.Path == skill || c.livePath == skill) {
		return c.link()
	}
	gone := link{Text: skill}
	if len(s.bySkill[skill]) > 0 && s.find(skill) == nil {
		gone.URL = skillURL(skill)
	}
	return gone
}
