package regular

import (
	"os"
	"path/filepath"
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
