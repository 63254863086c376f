package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"strings"
)

// listRefs reads the refs under a prefix. go-git's listing takes git's lock files for refs,
// and fails on one that is still empty: any reader could fail while another process commits.
func listRefs(gitDir, prefix string) (map[string]ID, error) {
	refs, files := map[string]ID{}, os.DirFS(gitDir)
	top := path.Dir(prefix)
	if top == "." {
		top = "refs"
	}
	// Loose refs come first: git writes a ref to packed-refs before it removes the loose one.
	err := fs.WalkDir(files, top, func(name string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && (entry.IsDir() || !strings.HasPrefix(name, prefix) || strings.HasSuffix(name, ".lock")) {
			return nil
		} else if err == nil {
			content, err = fs.ReadFile(files, name)
		}
		if err != nil || strings.HasPrefix(string(content), "ref:") {
			return unlessGone(err)
		}
		if refs[name], err = ParseID(strings.TrimSpace(string(content))); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	})
	packed, packedErr := fs.ReadFile(files, "packed-refs")
	for line := range strings.Lines(string(packed)) {
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if id, err := ParseID(hash); err == nil && strings.HasPrefix(name, prefix) && refs[name].IsZero() {
			refs[name] = id
		}
	}
	return refs, errors.Join(err, unlessGone(packedErr))
}

func unlessGone(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
