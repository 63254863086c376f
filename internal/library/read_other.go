//go:build !unix

package library

import (
	"errors"
	"os"

	"curator/internal/regular"
)

// readStart reads the first bytes of a regular file, and gives its size.
func readStart(file string, buffer []byte) (n int, size int64, err error) {
	info, err := os.Stat(file)
	if err != nil {
		return 0, 0, errors.Unwrap(err)
	}
	if !info.Mode().IsRegular() {
		return 0, 0, regular.ErrNotRegular
	}
	head, err := regular.ReadStart(file, int64(len(buffer)))
	return copy(buffer, head), info.Size(), errors.Unwrap(err)
}
