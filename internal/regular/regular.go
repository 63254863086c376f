// Package regular reads only regular files. A named pipe where a file should be would block a reader for ever,
// and a device may never end.
package regular

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
)

// ErrNotRegular is the cause for a pipe, a device, a socket or a folder.
var ErrNotRegular = errors.New("not a regular file")

// Open is [os.Open] for a regular file, or a link to one. The null device counts as an empty file.
func Open(name string) (*os.File, error) {
	// Asking the open file what it is leaves no moment in which to swap it.
	f, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() && !isNull(info) {
		err = &fs.PathError{Op: "open", Path: name, Err: ErrNotRegular}
	}
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

func isNull(info fs.FileInfo) bool {
	null, err := os.Stat(os.DevNull)
	return err == nil && os.SameFile(info, null)
}

// ReadFile is [os.ReadFile] for what [Open] accepts.
func ReadFile(name string) ([]byte, error) {
	f, err := Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var data bytes.Buffer
	if info, err := f.Stat(); err == nil {
		data.Grow(int(info.Size()) + bytes.MinRead)
	}
	_, err = data.ReadFrom(f)
	return data.Bytes(), err
}

// ReadAtMost returns the first limit bytes of a file or an archive's member.
func ReadAtMost(open func() (io.ReadCloser, error), limit int64) ([]byte, error) {
	r, err := open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	return io.ReadAll(io.LimitReader(r, limit))
}

// ReadStart is [ReadFile] for the first limit bytes.
func ReadStart(name string, limit int64) ([]byte, error) {
	return ReadAtMost(func() (io.ReadCloser, error) { return Open(name) }, limit)
}
