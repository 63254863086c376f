package setup

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/links"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Describe says, a line for each, which of the agents' files the plan changes.
func (w *Whole) Describe() (lines []string) {
	for _, h := range w.Hooks {
		what := "call curator's hook"
		if len(h.want.All()) == 0 {
			what = "stop calling curator's hook"
		} else if h.Agent.OwnsHome && h.curatesHome() {
			what += " and plugin, with its own curator turned off"
		}
		if !h.Empty() {
			lines = append(lines, fmt.Sprintf("%s: %s (%s)", h.Agent.Name, what, h.Target.Files()[0]))
		}
	}
	for _, e := range w.finders.edits {
		verb := "write"
		if e.new == nil {
			verb = "delete"
		}
		if filepath.Base(e.path) == skillmd.FileName {
			lines = append(lines, verb+" the skill that tells of curator find: "+filepath.Dir(e.path))
		}
	}
	return lines
}

// Describe says, a line for each point, what the plan does to a library beyond the hooks.
func (lib *Library) Describe() (lines []string) {
	if lib.isFirstUse {
		lines = append(lines, "put it under git, as it is")
	}
	var readers []string
	for _, who := range lib.Readers {
		readers = append(readers, who.Name)
	}
	if len(readers) > 0 {
		lines = append(lines, "read by "+strings.Join(readers, ", "))
	}
	made := slices.Clone(lib.Links.Make)
	for _, share := range lib.shares {
		before := len(made)
		made = slices.DeleteFunc(made, func(step links.Step) bool {
			return strings.HasPrefix(step.At, share.Folders[0]+string(filepath.Separator))
		})
		readsItself := slices.Contains(share.Folders, regular.Resolve(lib.Dir))
		if count := before - len(made); count > 0 || lib.changesRecord && !readsItself {
			lines = append(lines, fmt.Sprintf("share it with %s: %s in %s now, and more as skills come",
				share.Agent, text.Count(count, "new link"), share.Folders[0]))
		}
	}
	for _, step := range made {
		lines = append(lines, "link "+step.At)
	}
	var removed []string
	for _, step := range lib.Links.Remove {
		removed = append(removed, step.At)
	}
	if len(removed) > 0 {
		lines = append(lines, "remove "+text.Count(len(removed), "link")+": "+text.List(removed, 3))
	}
	for _, group := range links.Group(lib.Links.Skipped) {
		lines = append(lines, group.String())
	}
	return lines
}
