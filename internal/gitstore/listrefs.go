package gitstore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"curator/internal/regular"
)

var errGarbled = errors.New("it holds no object id")

// readRef returns the name or the ID that a ref holds, or neither if there is no such ref.
// go-git takes a file that it cannot read for one that is not there.
func readRef(gitDir, name string) (target string, id ID, err error) {
	file := filepath.Join(gitDir, filepath.FromSlash(name))
	content, err := os.ReadFile(file)
	if err != nil {
		if info, statErr := os.Stat(file); unlessGone(err) != nil && (statErr != nil || !info.IsDir()) {
			return "", ID{}, err
		}
		packed, err := readPackedRefs(gitDir, name)
		return "", packed[name], err
	}
	line := strings.TrimSpace(string(content))
	if target, isName := strings.CutPrefix(line, "ref:"); isName {
		return strings.TrimSpace(target), ID{}, nil
	}
	if id, err = ParseID(line); err != nil {
		return "", ID{}, errGarbled
	}
	return "", id, nil
}

func readPackedRefs(gitDir, prefix string) (map[string]ID, error) {
	content, err := os.ReadFile(filepath.Join(gitDir, "packed-refs"))
	if err != nil {
		return nil, unlessGone(err)
	}
	refs := map[string]ID{}
	for line := range strings.Lines(string(content)) {
		if line[0] == '#' || line[0] == '^' {
			continue
		}
		hash, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		id, err := ParseID(hash)
		if err != nil {
			return nil, fmt.Errorf("packed-refs: %w", err)
		}
		if strings.HasPrefix(name, prefix) {
			refs[name] = id
		}
	}
	return refs, nil
}

// listRefs reads the refs under a prefix. go-git's listing takes git's lock files for refs,
// and fails on one that is still empty: any reader could fail while another process commits.
func listRefs(gitDir, prefix string) (map[string]ID, error) {
	refs := map[string]ID{}
	top := path.Dir(prefix)
	if top == "." {
		top = "refs"
	}
	// Loose refs come first: git writes a ref to packed-refs before it removes the loose one.
	err := fs.WalkDir(os.DirFS(gitDir), top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasPrefix(name, prefix) || strings.HasSuffix(name, ".lock") {
			return unlessGone(err)
		}
		_, id, err := readRef(gitDir, name)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if !id.IsZero() {
			refs[name] = id
		}
		return nil
	})
	packed, packedErr := readPackedRefs(gitDir, prefix)
	for name, id := range packed {
		if refs[name].IsZero() {
			refs[name] = id
		}
	}
	return refs, errors.Join(err, packedErr)
}

func unlessGone(err error) error {
	if regular.IsAbsent(err) {
		return nil
	}
	return err
}
