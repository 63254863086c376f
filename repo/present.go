package repo

import (
	"context"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
)

// Trackable lists the files under some folders, or under all, that git tracks or would. Some may be deleted.
// It needs no repository, and then no git.
func (v *View) Trackable(ctx context.Context, dirs ...string) ([]string, error) {
	if v.IsSetUp() {
		out, err := v.Store.Git(ctx, append([]string{
			"ls-files", "-z", "--cached", "--others", "--exclude-standard", "--deduplicate", "--",
		}, dirs...)...)
		files := strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 })
		return slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, "/") }), err
	}
	if len(dirs) == 0 {
		dirs = []string{"."}
	}
	var files []string
	for _, dir := range dirs {
		_ = fs.WalkDir(os.DirFS(v.Dir), dir, func(file string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil || file == dir:
			case entry.IsDir() && (isIgnored(file, true) || exists(v.Abs(file+"/.git"))):
				return fs.SkipDir
			case !entry.IsDir() && !isIgnored(file, false):
				files = append(files, file)
			}
			return nil
		})
	}
	return files, nil
}

// isIgnored applies curator's own rules as git would: the last that matches decides.
func isIgnored(file string, isDir bool) bool {
	matches := func(pattern, name string) bool { ok, _ := path.Match(pattern, name); return ok }
	ignored := !gitstore.ValidPath(file) || slices.ContainsFunc(hermesFiles, func(pattern string) bool {
		return matches(pattern, file)
	})
	for _, rule := range untracked {
		rule, isException := strings.CutPrefix(rule, "!")
		rule, onlyDirs := strings.CutSuffix(rule, "/")
		if (isDir || !onlyDirs) && matches(rule, path.Base(file)) {
			ignored = !isException
		}
	}
	return ignored
}

// Present returns the live branch's tree with some folders, or all, as they are on disk.
// Unlike [View.OnDisk] it needs no repository, and it passes over a file that cannot be read without a word.
func (v *View) Present(ctx context.Context, dirs ...string) (gitstore.Tree, error) {
	draft := v.Preview()
	paths, err := v.mayDiffer(ctx, draft.Tree, dirs)
	var files []gitstore.File
	for _, name := range paths {
		if layout.IsKeyFile(name) {
			continue
		}
		committed := draft.Tree.File(name)
		if committed.Exists() && draft.disk.isBehindLink(name) {
			// A link has taken its folder's place, and may lead to a file of the same name.
			files = append(files, gitstore.File{Path: name})
			continue
		}
		file, data, err := draft.disk.read(committed)
		if err != nil || file.Same(committed) || committed.Mode == gitstore.Gitlink || !gitstore.ValidPath(name) {
			continue
		}
		files = append(files, file)
		if file.Exists() {
			v.Store.PutBlob(data)
		}
	}
	return draft.Tree.With(files...), err
}

func (v *View) mayDiffer(ctx context.Context, tree gitstore.Tree, dirs []string) ([]string, error) {
	var paths []string
	if v.IsSetUp() && len(dirs) == 0 {
		dirty, err := v.Store.Status(ctx)
		for _, entry := range dirty {
			paths = append(paths, entry.Path)
		}
		return paths, err
	}
	paths, err := v.Trackable(ctx, dirs...)
	if len(dirs) == 0 {
		dirs = []string{""}
	}
	for _, dir := range dirs {
		for file := range tree.Files(dir, nil) {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}
