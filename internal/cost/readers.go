package cost

import (
	"io/fs"
	"os"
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

// Reader is an agent that loads skills from a library.
type Reader struct {
	Agent *agent.Agent
	// Dir is the folder that the agent looks in: the library, or one with links into it.
	Dir string
	// Links maps the links in such a folder to the library paths that they lead to. It is nil for the library itself.
	Links   map[string]string
	Options listing.Options
}

// Readers lists the agents that read the library, in the order of [agent.All].
// A view with no Getenv knows of none.
func Readers(v *repo.View) []Reader {
	getenv := v.Getenv
	if getenv == nil {
		return nil
	}
	// Several agents may load one folder, and only those in use count.
	readers := findReaders(v, getenv, func(a *agent.Agent) []string {
		if !regular.Exists(a.Folder(v.Home, getenv)) {
			return nil
		}
		return a.SkillsFolders(v.Home, getenv)
	})
	if len(readers) == 0 {
		readers = findReaders(v, getenv, func(a *agent.Agent) []string { return []string{a.SkillsFolder(v.Home, getenv)} })
	}
	return readers
}

func findReaders(v *repo.View, getenv func(string) string, folders func(*agent.Agent) []string) []Reader {
	var readers []Reader
	for _, a := range agent.All() {
		reader, ok := findReader(a, v, folders(a), getenv)
		if !ok || listing.Predictor(a) == nil {
			continue
		}
		var err error
		if reader.Options, err = listing.ReadOptions(a, a.Folder(v.Home, getenv), getenv); err != nil {
			v.Warn(err)
		}
		reader.Options.Now = v.Now
		for name, platforms := range v.Settings.Disabled {
			if a.OwnsHome && slices.Contains(platforms, "*") {
				reader.Options.Disabled = append(reader.Options.Disabled, name)
			}
		}
		slices.Sort(reader.Options.Disabled)
		readers = append(readers, reader)
	}
	return readers
}

func findReader(a *agent.Agent, v *repo.View, folders []string, getenv func(string) string) (Reader, bool) {
	root := regular.RealPath(v.Dir)
	for _, folder := range folders {
		if regular.RealPath(folder) == root {
			return Reader{Agent: a, Dir: folder}, true
		}
	}
	if a.OwnsHome && slices.Contains(v.Settings.ExternalDirs, root) || isInProject(a, v.Location, folders, getenv) {
		return Reader{Agent: a, Dir: v.Dir}, true
	}
	for _, folder := range folders {
		search := linkSearch{root: root, dir: v.Dir, links: map[string]string{}}
		search.add(regular.RealPath(folder), "", !a.Flat)
		if len(search.links) > 0 {
			return Reader{Agent: a, Dir: folder, Links: search.links}, true
		}
	}
	return Reader{}, false
}

// isInProject goes by the folder's name: a project's skills are where the user's are, but under another root.
func isInProject(a *agent.Agent, at library.Location, folders []string, getenv func(string) string) bool {
	return !a.OwnsHome && slices.ContainsFunc(folders, func(folder string) bool {
		inHome, ok := strings.CutPrefix(folder, filepath.Clean(agent.UserHome(getenv)))
		return ok && strings.HasSuffix(at.Dir, inHome)
	})
}

// linkSearch finds the links into a library, which is at dir and really at root.
type linkSearch struct {
	root, dir string
	links     map[string]string
}

func (s linkSearch) add(dir, folder string, hasCategories bool) {
	entries, _ := os.ReadDir(dir)
	if folder != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == skillmd.FileName }) {
		return
	}
	for _, entry := range entries {
		at, name := filepath.Join(dir, entry.Name()), path.Join(folder, entry.Name())
		if entry.IsDir() && hasCategories && !layout.Hidden(entry.Name(), false) {
			s.add(at, name, true)
		}
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		// One system call settles most links, where resolving takes one for each folder on the way.
		target, _ := os.Readlink(at)
		if !filepath.IsAbs(target) {
			target = filepath.Join(dir, target)
		}
		inside, ok := s.inside(target)
		if !ok {
			inside, ok = s.inside(regular.RealPath(at))
		}
		if ok {
			s.links[name] = inside
		}
	}
}

func (s linkSearch) inside(target string) (string, bool) {
	for _, root := range []string{s.root, s.dir} {
		if rest, ok := strings.CutPrefix(target, root); ok && (rest == "" || os.IsPathSeparator(rest[0])) {
			return strings.Trim(filepath.ToSlash(rest), "/"), true
		}
	}
	return "", false
}
