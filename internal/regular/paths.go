package regular

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Exists reports whether path leads to anything. A broken link does not.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// HasEntry is [Exists], but a broken link counts.
func HasEntry(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// RealPath follows the links in path. It returns a path that leads nowhere as it is.
func RealPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// Resolve follows the links in as much of a path as exists.
func Resolve(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Inside returns the slash-separated path of a file in a folder. The folder itself is not inside.
func Inside(folder, file string) (string, bool) {
	rel, err := filepath.Rel(folder, file)
	return filepath.ToSlash(rel), err == nil && rel != "." && filepath.IsLocal(rel)
}

// IsAbsent reports whether err says that there is no such file, as when a file is where its folder should be.
func IsAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
