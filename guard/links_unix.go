//go:build unix

package guard

import "syscall"

// hardLinked reports whether a write to path could show up under another name.
func hardLinked(path string) bool {
	var st syscall.Stat_t
	return syscall.Stat(path, &st) == nil && st.Mode&syscall.S_IFMT == syscall.S_IFREG && st.Nlink > 1
}
