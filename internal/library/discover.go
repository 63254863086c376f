package library

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"curator/internal/hint"
	"curator/internal/layout"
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
	root := realPath(at.Dir)
	d := &discovery{followLinks: true, followed: map[string]bool{root: true}}
	var outside []string
	for _, dir := range externalDirs {
		switch dir = realPath(dir); {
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
	d.readNames()
	return d
}

func discoverArchive(at Location) []*Skill {
	d := &discovery{}
	d.search(folder{dir: at.Abs(layout.ArchiveDir), path: layout.ArchiveDir})
	d.readNames()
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
		skill := &Skill{Path: f.path, Dir: f.dir}
		if f.external {
			skill.Origin = External
		}
		d.skills = append(d.skills, skill)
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
		d.warn(hint.Errorf("move it higher up", "%s is more than %d folders deep and was not searched", f.dir, layout.MaxDepth))
		return nil, false
	}
	if f.linked {
		if d.linkedFolders++; d.linkedFolders == maxLinkedFolders {
			d.warn(hint.Errorf("link to the skills themselves", "stopped at %s after %d linked folders", f.dir, maxLinkedFolders))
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
	if err != nil || d.followed[target] || within(realPath(filepath.Dir(f.dir)), target) {
		return
	}
	if info, err := os.Stat(target); err != nil || !info.IsDir() {
		return
	}
	d.followed[target] = true
	defer delete(d.followed, target)
	before := len(d.skills)
	f.external, f.linked = true, true
	if d.search(f); len(d.skills) > before {
		d.links = append(d.links, link{f.path, target})
	}
}

func (d *discovery) warn(err error) { d.warnings = append(d.warnings, err) }

func (d *discovery) readNames() {
	slices.SortFunc(d.skills, func(a, b *Skill) int { return cmp.Compare(a.Path, b.Path) })
	var readers sync.WaitGroup
	for share := range slices.Chunk(d.skills, len(d.skills)/runtime.GOMAXPROCS(0)+1) {
		readers.Go(func() {
			buffer := make([]byte, skillmd.NameWindow)
			for _, skill := range share {
				skill.Name, skill.Problem = readName(skill, buffer)
				skill.Name = cmp.Or(skill.Name, filepath.Base(layout.Unarchived(skill.Path)))
			}
		})
	}
	readers.Wait()
	for _, skill := range d.skills {
		if skill.Problem != nil {
			d.warn(skill.Problem)
		}
	}
}

func readName(skill *Skill, buffer []byte) (string, error) {
	const fix = "make it a readable file; curator leaves the skill alone until then"
	file := skill.Dir + string(filepath.Separator) + skillmd.FileName
	// Opening a named pipe would wait for ever.
	info, err := os.Stat(file)
	switch {
	case err != nil:
		return "", hint.Wrap(err, fix)
	case !info.Mode().IsRegular():
		return "", hint.Errorf(fix, "%s is not a regular file", file)
	case info.Size() > layout.MaxFileSize:
		return "", hint.Errorf("move the bulk out of it", "%s is over the limit of %d MiB", file, layout.MaxFileSize>>20)
	}
	f, err := os.Open(file)
	if err != nil {
		return "", hint.Wrap(err, fix)
	}
	defer f.Close()
	head := buffer[:min(int(info.Size()), len(buffer))]
	if _, err := io.ReadFull(f, head); err != nil && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, io.EOF) {
		return "", hint.Wrap(err, fix)
	}
	if end := bytes.Index(head, []byte("\n---")); end > 0 && bytes.HasPrefix(head, []byte("---")) {
		head = head[:end]
	} else if info.Size() > skillmd.MaxFrontmatter && errors.Is(skill.Doc().Problem, skillmd.ErrFrontmatterTooLarge) {
		err = hint.Errorf("move the bulk into the body", "%s: %w", file, skillmd.ErrFrontmatterTooLarge)
	}
	return skillmd.RecordName(head), err
}
