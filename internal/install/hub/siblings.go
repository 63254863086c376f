package hub

import (
	"bytes"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Outside is a path that a skill reads, and that lies outside its folder.
type Outside struct {
	// Path starts from the skill's folder: ../ocr/scripts/run.py.
	Path string
	// Sibling is the skill beside it that holds the path. It is zero if none is known to.
	Sibling Source
}

// Folder returns the name of the folder beside the skill that the path leads into, or "".
func (o Outside) Folder() string {
	folder, _, _ := strings.Cut(strings.TrimPrefix(o.Path, "../"), "/")
	return strings.TrimSuffix(folder, "..")
}

// findReads fills b.Reads with the paths that look keeps. Prose also names files of the user's own project.
func (b *Bundle) findReads(look func(Outside) (Outside, bool)) {
	seen := map[string]bool{}
	for _, f := range b.Files {
		if text.IsBinary(f.Data) {
			continue
		}
		for _, name := range pathsLeaving(f) {
			if seen[name] {
				continue
			}
			seen[name] = true
			if read, isReal := look(Outside{Path: name}); isReal {
				b.Reads = append(b.Reads, read)
			}
		}
	}
}

// pathsLeaving returns the paths in a file that may leave its skill, as seen from the skill's folder.
func pathsLeaving(f File) (paths []string) {
	for _, name := range pathsFrom(f.Data, "../") {
		// Authors write from the file's folder or from the skill's.
		paths = append(paths, path.Join(path.Dir(f.Path), name), path.Clean(name))
	}
	for _, name := range pathsFrom(f.Data, "skills/") {
		if rest := strings.TrimPrefix(name, "skills/"); strings.Contains(rest, "/") {
			paths = append(paths, path.Join("..", rest))
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool {
		return !strings.HasPrefix(name, "../") || path.Base(name) == ".."
	})
}

// pathsFrom returns each run of a path's characters that begins with start, outside any URL.
func pathsFrom(data []byte, start string) (paths []string) {
	endsPath := func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`()[]<>{}#?,;:*|\\$", r) }
	for at := 0; len(paths) < maxFiles; {
		i := bytes.Index(data[at:], []byte(start))
		if i < 0 {
			break
		}
		at += i
		before, rest := data[max(0, at-200):at], data[at:min(len(data), at+512)]
		if end := bytes.IndexFunc(rest, endsPath); end >= 0 {
			rest = rest[:end]
		}
		if word := before[bytes.LastIndexAny(before, " \t\n(\"'`")+1:]; !bytes.Contains(word, []byte("://")) {
			paths = append(paths, strings.TrimRight(string(rest), "./"))
		}
		at += len(rest)
	}
	return paths
}

// outside judges the paths that the skill in a folder of the place names: they count if the source has them.
func (p place) outside(dir string, skill Source) func(Outside) (Outside, bool) {
	has := func(name string) bool { return p.has(path.Join(p.root, dir, name)) }
	own := path.Base(dir)
	if skill.Kind == Local {
		has = func(name string) bool { return regular.Exists(filepath.Join(skill.ID, name)) }
		own = filepath.Base(skill.ID)
	}
	return func(read Outside) (Outside, bool) {
		folder := read.Folder()
		if folder == own || !has(read.Path) {
			return read, false
		}
		if folder != "" && has(path.Join("..", folder, skillmd.FileName)) {
			read.Sibling = Source{skill.Kind, p.identify(path.Join(dir, "..", folder)), skill.Ref}
		}
		return read, true
	}
}

// inSkillFolder is for a source that cannot be looked into: it keeps the paths that have the shape of a skill's.
func inSkillFolder(read Outside) (Outside, bool) {
	parts := strings.Split(read.Path, "/")
	return read, len(parts) > 2 && slices.Contains([]string{skillmd.FileName, "references", "scripts"}, parts[2])
}
