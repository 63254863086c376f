// Package durable writes files so that a crash leaves the old bytes or the new, never a mix.
package durable

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"curator/internal/regular"
)

// TempPrefix starts the name of a file that is still being written.
const TempPrefix = ".curator-tmp-"

// BeforeStep runs before each write step, if it is set. Crash tests kill the process from it.
var BeforeStep func(step string)

// Step marks a point between two writes.
func Step(name string) {
	if BeforeStep != nil {
		BeforeStep(name)
	}
}

// WriteFile replaces the file at path, and makes its folder if need be.
// If path is a symlink, its target is replaced: people keep their settings in dotfile repositories.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	path = regular.RealPath(path)
	if err := Replace(path, data, perm); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// Replace is [WriteFile] for a batch: it follows no final symlink, and leaves [SyncDir] to the caller.
func Replace(path string, data []byte, perm fs.FileMode) error {
	return ReplaceVia(filepath.Join(filepath.Dir(path), TempPrefix), path, data, perm)
}

// ReplaceIf is [Replace], unless check fails at the last instant, when the new bytes are already on disk.
func ReplaceIf(path string, data []byte, perm fs.FileMode, check func() error) error {
	return replace(filepath.Join(filepath.Dir(path), TempPrefix), path, data, perm, check)
}

// ReplaceVia is [Replace] through a temporary file whose path starts with tempPrefix.
func ReplaceVia(tempPrefix, path string, data []byte, perm fs.FileMode) error {
	return replace(tempPrefix, path, data, perm, func() error { return nil })
}

func replace(tempPrefix, path string, data []byte, perm fs.FileMode, check func() error) error {
	Step("write " + path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Split(tempPrefix))
	if err != nil {
		return err
	}
	_, err = temp.Write(data)
	err = errors.Join(err, temp.Chmod(perm), temp.Sync(), temp.Close())
	if err == nil {
		Step("rename " + path)
		err = check()
	}
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name())
	}
	return err
}

// SyncDir makes the renames and removals in dir outlast a power cut.
func SyncDir(dir string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	// Some network and FUSE file systems cannot sync a directory.
	_ = f.Sync()
	return f.Close()
}
