package hooks

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/guard"
	"curator/hooks/watch"
	"curator/internal/agent"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// An ask is a call's mention of a skill that may have left the index. It has a name or a file.
type ask struct {
	name string
	// file is a library path.
	file string
	// linked is set if the name comes from this path, in the agent's own folder.
	linked string
	// creates is set if the call would make it anew.
	creates bool
}

func askByName(names []string, creates bool) (asks []ask) {
	for _, name := range names {
		if name = strings.TrimSpace(name); name != "" {
			asks = append(asks, ask{name: name, creates: creates})
		}
	}
	return asks
}

// asksOf lists what a tool call wants of the library. What it creates comes first, since that decides the answer.
func (h *hook) asksOf(w guard.Wants) (asks []ask) {
	for _, file := range w.NewFiles {
		asks = append(asks, h.askByFile(file, true)...)
	}
	asks = slices.Concat(asks, askByName(w.NewSkills, true), askByName(w.Skills, false))
	for _, file := range w.Files {
		asks = append(asks, h.askByFile(file, false)...)
	}
	return slices.DeleteFunc(asks, func(a ask) bool { return layout.IsArchived(a.file) })
}

// askByFile also looks in the agent's own folder, where the link to a skill bears its name, and left with it.
func (h *hook) askByFile(file string, creates bool) []ask {
	if inside := h.inLibrary([]string{file}); len(inside) > 0 {
		return []ask{{file: inside[0], creates: creates}}
	}
	for _, a := range agent.All() {
		if !a.Sends(h.call.Event) || !slices.Contains(h.read, h.Repo) {
			continue
		}
		for _, folder := range a.SkillsFolders(h.Home, os.Getenv) {
			if asks := h.askByLink(a, regular.Resolve(folder), file, creates); asks != nil {
				return asks
			}
		}
	}
	return nil
}

func (h *hook) askByLink(a *agent.Agent, folder, file string, creates bool) []ask {
	rel, err := filepath.Rel(folder, file)
	name, _, isInside := strings.Cut(rel, string(filepath.Separator))
	if err != nil || !filepath.IsLocal(rel) || !isInside || h.agentHas(name) {
		return nil
	}
	// Where categories are kept, a link has the skill's whole path.
	if dir := filepath.Dir(rel); !a.Flat && dir != name && filepath.Base(rel) == skillmd.FileName {
		return []ask{{name: filepath.ToSlash(dir), linked: file, creates: creates}}
	}
	// A folder with other things in it is a category, or a skill that is still being written.
	if !regular.Exists(filepath.Join(folder, name)) || rel == filepath.Join(name, skillmd.FileName) {
		return []ask{{name: name, linked: file, creates: creates}}
	}
	return nil
}

// isLiveElsewhere reports whether another library gives the agent a skill by this name.
func (h *hook) isLiveElsewhere(name string) bool {
	return slices.ContainsFunc(h.read, func(r *repo.Repo) bool {
		return r != h.Repo && len(r.Match(library.Load(library.Input{Location: r.Location}).Skills, name)) > 0
	})
}

// agentHas reports whether the agent finds a skill by this name in its own folder, or in the project's.
func (h *hook) agentHas(name string) bool {
	return slices.ContainsFunc(agent.All(), func(a *agent.Agent) bool {
		inProject := filepath.Join(h.call.Dir, cmp.Or(a.UserSkills, "."+a.Name+"/skills"))
		has := func(dir string) bool { return regular.Exists(filepath.Join(dir, name, skillmd.FileName)) }
		return a.Sends(h.call.Event) && slices.ContainsFunc(append(a.SkillsFolders(h.Home, os.Getenv), inProject), has)
	})
}

// follow says where an ask leads, if that is to a skill which has left the index.
func (a ask) follow(leads *history.Leads) (history.Lead, bool) {
	name := a.name
	if a.file != "" {
		if lead, ok := leads.Owner(a.file); ok || a.creates || path.Base(a.file) != skillmd.FileName {
			return lead, ok && lead.Fate != history.Live
		}
		// A model that knows only the name guesses the folder.
		name = path.Base(path.Dir(a.file))
	}
	lead, ok := leads.Follow(name)
	return lead, ok && lead.Fate != history.Live
}

// mayBeAway drops the asks that name no skill which has left the index, without reading the library.
func (h *hook) mayBeAway(asks []ask) []ask {
	if len(asks) == 0 || !h.Exists() {
		return nil
	}
	names := h.awayNames()
	isAway := func(word string) bool { return strings.Contains(names, "\n"+text.Fold(word)+"\n") }
	return slices.DeleteFunc(asks, func(a ask) bool {
		words := strings.FieldsFunc(a.name+a.file, func(r rune) bool { return r == '/' || r == ':' })
		return !isAway(a.name) && !slices.ContainsFunc(words, isAway)
	})
}

// archiveID names the committed archive. It is noted for each commit, since reading any tree opens git's packs.
func (h *hook) archiveID() string {
	_, head := h.store.Head()
	id, isNoted := strings.CutPrefix(h.watch.Recall(watch.Away, "archive"), head.String()+" ")
	if !isNoted {
		id = h.store.TreeOf(head).Dir(layout.ArchiveDir).ID().String()
		h.warn(h.watch.Note(watch.Away, "archive", head.String()+" "+id))
	}
	return id
}

// awayNames has a line for each name. It is kept until the archive changes.
func (h *hook) awayNames() string {
	stamp := h.archiveID() + " " + h.PrivateHead().String()
	// Hermes archives without a commit.
	if info, err := os.Stat(h.Abs(layout.ArchiveDir)); err == nil {
		stamp += fmt.Sprint(" ", info.ModTime().UnixNano())
	}
	if names, ok := strings.CutPrefix(h.watch.Recall(watch.Away, "names"), stamp+"\n"); ok {
		return names
	}
	// In the middle of a landing, the archive on disk is not yet the one in the stamp.
	isSettled := !h.IsInterrupted()
	view, err := h.View()
	if err != nil {
		h.warn(err)
		return ""
	}
	lines := []string{"\n"}
	for _, name := range history.NewLeads(view).Names() {
		lines = append(lines, text.Fold(name)+"\n")
	}
	names := strings.Join(slices.Compact(lines), "")
	if view.Close() == nil && isSettled {
		h.warn(h.watch.Note(watch.Away, "names", stamp+"\n"+names))
	}
	return names
}
