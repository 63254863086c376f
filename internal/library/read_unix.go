//go:build unix

package library

import (
	"errors"
	"syscall"

	"curator/internal/regular"
)

// readStart reads the first bytes of a regular file, and gives its size.
// It takes half the system calls of os.Open, which is most of what status costs on a large library.
func readStart(file string, buffer []byte) (n int, size int64, err error) {
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	fd, err := syscall.Open(file, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.EINTR) {
		return readStart(file, buffer)
	} else if err != nil {
		return 0, 0, err
	}
	defer syscall.Close(fd)
	var info syscall.Stat_t
	if err := syscall.Fstat(fd, &info); err != nil {
		return 0, 0, err
	}
	if info.Mode&syscall.S_IFMT != syscall.S_IFREG {
		return 0, 0, regular.ErrNotRegular
	}
	n, err = syscall.Read(fd, buffer)
	return max(n, 0), info.Size, err
}
