package library

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// maxLinkedFolders ends the search behind symlinks, which can lead to a whole disk.
const maxLinkedFolders = 20_000

type discovery struct {
	skills   []*Skill
	links    []link
	warnings []error

	externalDirs  []string
	followLinks   bool
	followed      map[string]bool
	names         nameReader
	linkedFolders int
}

// link is a symlinked folder or a nested clone that holds skills. A clone has no target.
type link struct{ path, target string }

// folder is a place to search.
type folder struct {
	dir, path        string
	depth            int
	external, linked bool
}

func discover(at Location, externalDirs []string) *discovery {
	root := regular.RealPath(at.Dir)
	d := &discovery{followLinks: true, followed: map[string]bool{root: true}}
	var outside []string
	for _, dir := range externalDirs {
		switch dir = regular.RealPath(dir); {
		case within(root, dir):
		case within(dir, root):
			d.externalDirs = append(d.externalDirs, at.Dir+strings.TrimPrefix(dir, root))
		default:
			outside = append(outside, dir)
		}
	}
	d.search(folder{dir: at.Dir})
	for _, dir := range outside {
		d.search(folder{dir: dir, path: filepath.ToSlash(dir), external: true, linked: true})
	}
	d.finish()
	return d
}

func discoverArchive(at Location) []*Skill {
	d := &discovery{}
	d.search(folder{dir: at.Abs(layout.ArchiveDir), path: layout.ArchiveDir})
	d.finish()
	return d.skills
}

func within(file, dir string) bool {
	return layout.Within(filepath.ToSlash(file), strings.TrimSuffix(filepath.ToSlash(dir), "/"))
}

func (d *discovery) search(f folder) {
	entries, ok := d.list(f)
	if !ok {
		return
	}
	isSkill, isClone := false, false
	for _, entry := range entries {
		isClone = isClone || entry.Name() == ".git" && f.depth > 0
		if entry.Name() == skillmd.FileName && !entry.IsDir() && f.path != "" && f.path != layout.ArchiveDir {
			isSkill = true
			f.external = f.external || entry.Type()&fs.ModeSymlink != 0
		}
	}
	f.external = f.external || isClone || slices.Contains(d.externalDirs, f.dir)
	before := len(d.skills)
	if isSkill {
		skill := &Skill{Path: f.path, Dir: f.dir, Entries: entries}
		if f.external {
			skill.Origin = External
		}
		d.skills = append(d.skills, skill)
		d.names.read(skill)
	}
	for _, entry := range entries {
		if entry.IsDir() && !layout.Hidden(entry.Name(), isSkill) {
			d.search(f.child(entry.Name()))
		} else if entry.Type()&fs.ModeSymlink != 0 && d.followLinks && !layout.Hidden(entry.Name(), isSkill) {
			d.follow(f.child(entry.Name()))
		}
	}
	if isClone && len(d.skills) > before {
		d.links = append(d.links, link{path: f.path})
	}
}

func (f folder) child(name string) folder {
	f.dir += string(filepath.Separator) + name
	if f.path != "" {
		f.path += "/"
	}
	f.path += name
	f.depth++
	return f
}

func (d *discovery) list(f folder) ([]fs.DirEntry, bool) {
	if f.depth > layout.MaxDepth {
		d.warn(hint.Errorf("move it higher up",
			"%s is more than %d folders deep and was not searched", f.dir, layout.MaxDepth))
		return nil, false
	}
	if f.linked {
		d.linkedFolders++
		if d.linkedFolders == maxLinkedFolders {
			d.warn(hint.Errorf("link to the skills themselves",
				"stopped at %s after %d linked folders", f.dir, maxLinkedFolders))
		}
		if d.linkedFolders >= maxLinkedFolders {
			return nil, false
		}
	}
	entries, err := os.ReadDir(f.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		d.warn(hint.Wrap(err, "make it readable, or move it out of the library"))
	}
	return entries, err == nil
}

func (d *discovery) follow(f folder) {
	target, err := filepath.EvalSymlinks(f.dir)
	if err != nil || d.followed[target] || within(regular.RealPath(filepath.Dir(f.dir)), target) {
		return
	}
	if info, err := os.Stat(target); err != nil || !info.IsDir() {
		return
	}
	d.followed[target] = true
	defer delete(d.followed, target)
	before := len(d.skills)
	f.external, f.linked = true, true
	d.search(f)
	if len(d.skills) > before {
		d.links = append(d.links, link{f.path, target})
	}
}

func (d *discovery) warn(err error) { d.warnings = append(d.warnings, err) }

func (d *discovery) finish() {
	d.names.wait()
	slices.SortFunc(d.skills, func(a, b *Skill) int { return cmp.Compare(a.Path, b.Path) })
	for _, skill := range d.skills {
		if skill.Problem != nil {
			d.warn(skill.Problem)
		}
	}
}
