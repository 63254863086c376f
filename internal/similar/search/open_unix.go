//go:build unix

package search

import (
	"errors"
	"io"
	"io/fs"
	"syscall"
)

// file spares the work that [os.File] does for its poller, which is a tenth of a search.
type file struct {
	fd   int
	path string
}

func open(path string) (io.ReadCloser, error) {
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	fd, err := syscall.Open(path, syscall.O_RDONLY|syscall.O_CLOEXEC|syscall.O_NONBLOCK, 0)
	if errors.Is(err, syscall.EINTR) {
		return open(path)
	} else if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return file{fd, path}, nil
}

func (f file) Read(buffer []byte) (int, error) {
	switch n, err := syscall.Read(f.fd, buffer); {
	case errors.Is(err, syscall.EINTR):
		return 0, nil
	case err != nil:
		return 0, &fs.PathError{Op: "read", Path: f.path, Err: err}
	case n == 0:
		return 0, io.EOF
	default:
		return n, nil
	}
}

func (f file) Close() error { return syscall.Close(f.fd) }
