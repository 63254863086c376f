package hooks

import (
	"path"
	"slices"

	"curator/guard"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// A pin or lock that was set in Hermes holds from that moment, but has no mark until curator next writes.
// Records go by name, so only the library can say whose flag it is. Reading it is slow, and is avoided where it can be.

// pinned lists the skills that are pinned by a mark or in Hermes.
func (h *hook) pinned() []guard.Skill {
	skills := skillsAt(h.watch.Marked(layout.Pinned))
	if h.anyRecord(func(_ string, record hermes.Record) bool { return record.Pinned }) {
		skills = append(skills, h.flagged(layout.Pinned)...)
	}
	return skills
}

// lockedInHermes reads the library unless each lock in Hermes's records is the mirror of a known one.
func (h *hook) lockedInHermes(known []guard.Skill) []guard.Skill {
	isNew := func(key string, record hermes.Record) bool {
		return record.Locked && !slices.ContainsFunc(known, func(s guard.Skill) bool { return path.Base(s.Path) == key })
	}
	if !h.anyRecord(isNew) {
		return nil
	}
	return h.flagged(layout.Locked)
}

func (h *hook) anyRecord(test func(key string, record hermes.Record) bool) bool {
	usage, err := hermes.ReadUsage(h.Dir)
	h.warn(err)
	for key, record := range usage {
		if test(key, record) {
			return true
		}
	}
	return false
}

func (h *hook) flagged(mark layout.Mark) []guard.Skill {
	h.prepare()
	view, err := h.View()
	if err != nil {
		h.warn(err)
		return nil
	}
	defer view.Close()
	return marked(view.Library, mark)
}

func marked(lib *library.Library, mark layout.Mark) []guard.Skill {
	var skills []guard.Skill
	for _, skill := range lib.Skills {
		if skill.Has(mark) {
			skills = append(skills, guard.Skill{Path: skill.Path, Name: skill.Name})
		}
	}
	return skills
}
