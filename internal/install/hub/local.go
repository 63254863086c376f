package hub

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"curator/internal/regular"
)

// At returns the source at another ref. A folder has refs only as part of a git repository.
func (s Source) At(ref string) Source {
	s.Ref = ref
	if s.Kind == Local && ref != "" {
		s.Kind, s.ID = Git, inRepository("", s.ID, "")
	}
	return s
}

// parseLocal reads a path on this machine, which may have a folder and a ref after it as a git URL does.
func parseLocal(typed string) (Source, bool) {
	if file, inner, _ := strings.Cut(typed, "#"); isArchiveName(file) && isFile(file) {
		file, err := filepath.Abs(file)
		return Source{Kind: Archive, ID: strings.TrimSuffix(file+"#"+inner, "#")}, err == nil
	}
	if regular.Exists(typed) {
		dir, err := filepath.Abs(typed)
		if isBare(dir) {
			return Source{Kind: Git, ID: dir}, err == nil
		}
		return Source{Kind: Local, ID: dir}, err == nil
	}
	named, isURL := strings.CutPrefix(typed, "file://")
	if !filepath.IsAbs(named) && !strings.HasPrefix(named, ".") {
		return Source{}, false
	}
	named, rest, hasFolder := strings.Cut(named, "#")
	folder, ref, _ := strings.Cut(rest, "@")
	if at := strings.LastIndexByte(named, '@'); !hasFolder && at >= 0 && !regular.Exists(named) {
		named, ref = named[:at], named[at+1:]
	}
	dir, err := filepath.Abs(named)
	if err != nil || !regular.Exists(dir) {
		return Source{}, false
	}
	scheme := ""
	if isURL {
		scheme = "file://"
	}
	return Source{Git, inRepository(scheme, dir, folder), ref}, true
}

// inRepository spells a folder under dir as the repository that holds it, "#", and its path there.
func inRepository(scheme, dir, folder string) string {
	top := dir
	for !regular.Exists(filepath.Join(top, ".git")) && !isBare(top) {
		if top == filepath.Dir(top) {
			top = dir // Git will say that it is no repository.
			break
		}
		top = filepath.Dir(top)
	}
	inside := strings.Trim(path.Join(filepath.ToSlash(dir[len(top):]), folder), "/")
	return strings.TrimSuffix(scheme+top+"#"+inside, "#")
}

func isFile(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.Mode().IsRegular()
}

func isBare(dir string) bool {
	objects, err := os.Stat(filepath.Join(dir, "objects"))
	return err == nil && objects.IsDir() && regular.Exists(filepath.Join(dir, "HEAD"))
}
