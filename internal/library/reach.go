package library

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"curator/internal/agent/records"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Reach holds the folders of a library that an agent lists skills from. "." is the whole library.
type Reach map[string]bool

func (r Reach) has(skill string) bool {
	if len(r) == 0 || r["."] {
		return r["."]
	}
	for ; skill != path.Dir(skill); skill = path.Dir(skill) {
		if r[skill] {
			return true
		}
	}
	return false
}

// ReachOf finds what a source's agent lists of the library: the folders that it searches, and the links in them.
func (l Location) ReachOf(source records.Source, folders []string) Reach {
	root := regular.RealPath(l.Dir)
	if source.ListsProject(l.Dir) || source.ListsProject(root) {
		return Reach{".": true}
	}
	reach := Reach{}
	note := func(folder string) bool {
		for _, dir := range []string{l.Dir, root} {
			if within(dir, folder) {
				reach["."] = true
				return true
			}
			if inner, ok := strings.CutPrefix(folder, dir+string(filepath.Separator)); ok {
				reach[filepath.ToSlash(inner)] = true
				return true
			}
		}
		return false
	}
	for _, folder := range folders {
		if folder = regular.RealPath(folder); !note(folder) {
			noteLinks(folder, source.Agent == records.Hermes || source.Agent == records.Codex, note)
		}
		if reach["."] {
			break
		}
	}
	return reach
}

// noteLinks offers note the target of each link in a folder. Following every link on the way is the slow way.
func noteLinks(folder string, hasCategories bool, note func(target string) bool) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := filepath.Join(folder, entry.Name())
		isCategory := entry.IsDir() && hasCategories && !strings.HasPrefix(entry.Name(), ".")
		if isCategory && !regular.HasEntry(filepath.Join(name, skillmd.FileName)) {
			noteLinks(name, true, note)
		}
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		target, err := os.Readlink(name)
		if !filepath.IsAbs(target) {
			target = filepath.Join(folder, target)
		}
		if err == nil && !note(filepath.Clean(target)) {
			note(regular.RealPath(name))
		}
	}
}
