package links

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/regular"
	"curator/internal/skillmd"
)

// usualHomes, in the user's home, hold the skills folders of the dozens of agents that other tools link skills into.
// The patterns stop short of "skills", or every cache folder would be listed in search of it.
var usualHomes = []string{".*", ".*/*", ".hermes/profiles/*"}

// maxCategories is how many folders deep links are looked for in a skills folder.
const maxCategories = 3

// find returns the library path that each link into the library leads to, by where the link is.
func (r *Record) find(userHome string, more []string) map[string]string {
	folders := map[string]bool{}
	for _, pattern := range usualHomes {
		if userHome == "" {
			break
		}
		matches, _ := fs.Glob(os.DirFS(userHome), pattern)
		for _, match := range matches {
			if folder := filepath.Join(userHome, match, "skills"); regular.Exists(folder) {
				folders[regular.Resolve(folder)] = true
			}
		}
	}
	for _, folder := range more {
		folders[regular.Resolve(folder)] = true
	}
	for _, share := range r.Shares {
		for _, folder := range share.Folders {
			folders[folder] = true
		}
	}
	found := map[string]string{}
	for folder := range folders {
		r.search(folder, 0, found)
	}
	for at := range r.Links {
		if skill, ok := r.Target(at); ok {
			found[at] = skill
		}
	}
	return found
}

func (r *Record) search(folder string, depth int, found map[string]string) {
	// A link within the library is part of it.
	if _, isOwn := regular.Inside(r.Library, folder); isOwn || folder == r.Library {
		return
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		at := filepath.Join(folder, entry.Name())
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case entry.IsDir():
			if depth < maxCategories && !regular.HasEntry(filepath.Join(at, skillmd.FileName)) {
				r.search(at, depth+1, found)
			}
		case !entry.Type().IsRegular():
			if skill, ok := r.Target(at); ok {
				found[at] = skill
			}
		}
	}
}

// Target returns the library path that a link names, whether or not anything is there.
// It reports false for all that is not a link into the library.
func (r *Record) Target(at string) (skill string, ok bool) {
	target, err := os.Readlink(at)
	if err != nil {
		return "", false
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(at), target)
	}
	if skill, ok = regular.Inside(r.Library, target); ok {
		return skill, true
	}
	// The last name is not followed: the skill may itself be a link.
	target = filepath.Clean(target)
	return regular.Inside(r.Library, filepath.Join(regular.Resolve(filepath.Dir(target)), filepath.Base(target)))
}

// To lists the known links to a skill, in order.
func (r *Record) To(skill string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.Links)), func(at string) bool {
		return r.Links[at].Skill != skill || r.Links[at].Away
	})
}
