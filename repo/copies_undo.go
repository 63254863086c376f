package repo

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/library/layout"
)

// takeBack removes the untracked files from a copy. What was added or edited there goes to the skill.
func (c copier) takeBack() error {
	var folders []string
	err := c.walk(c.dir, func(file string, info fs.FileInfo) error {
		isTracked := c.isTracked(file)
		switch {
		case isTracked || c.before.Store().Err() != nil:
			return c.before.Store().Err()
		case isDisposable(info.Name()) && !c.before.HasDir(file):
			return os.RemoveAll(c.Abs(file))
		case !info.IsDir():
			return c.takeBackFile(file, info)
		}
		folders = append(folders, file)
		if !c.before.HasDir(file) && !c.onDisk.HasDir(file) {
			// A file in the folder's place is met again, with a warning, by each file in the folder.
			_ = c.makeFolder(layout.Rebase(file, c.dir, c.To), info.Mode().Perm())
		}
		return nil
	})
	for _, folder := range slices.Backward(folders) {
		c.pruneFolders(folder)
	}
	return err
}

func (c copier) takeBackFile(file string, info fs.FileInfo) error {
	original := layout.Rebase(file, c.dir, c.To)
	originalInfo, err := os.Lstat(c.Abs(original))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil || originalInfo.IsDir():
		c.Warn(hint.Errorf("compare the two, and keep the one you want",
			"%s stays where it is: %s is in the way", file, original))
		return nil //nolint:nilerr // Both files are kept, and the rest of the undo goes on.
	case c.isSame(file, original, info):
		durable.Step("remove " + file)
		return os.Remove(c.Abs(file))
	case originalInfo.ModTime().After(info.ModTime()):
		return c.setAside(file, original)
	default:
		if err := c.setAside(original, original); err != nil {
			return err
		}
	}
	if info.Mode()&fs.ModeSymlink == 0 {
		return c.rename(file, original)
	}
	if err := c.copyLink(file, c.dir, c.To); err != nil {
		return err
	}
	return os.Remove(c.Abs(file))
}

func (c copier) isSame(file, original string, info fs.FileInfo) bool {
	if info.Mode()&fs.ModeSymlink != 0 {
		is, err := os.Readlink(c.Abs(file))
		was, wasErr := c.linkTarget(original, c.To, c.dir)
		return err == nil && wasErr == nil && is == was
	}
	is := checksum(c.Abs(file))
	return is != "" && is == checksum(c.Abs(original))
}

// checksum is "" for anything but a regular file that can be read.
func checksum(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(name)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return string(hash.Sum(nil))
}

// setAside keeps the older of two versions in the git directory, where no snapshot or push can reach it.
func (c copier) setAside(file, original string) error {
	durable.Step("set aside " + file)
	kept := filepath.Join(c.PrivateDir(), "displaced", change.NewID(), filepath.FromSlash(original))
	info, err := os.Lstat(c.Abs(file))
	if err == nil {
		err = os.MkdirAll(filepath.Dir(kept), 0o700)
	}
	// The git directory may be on another disk.
	if err == nil && os.Rename(c.Abs(file), kept) != nil {
		err = copyFile(c.Abs(file), kept, info, true)
		if err == nil {
			err = os.Remove(c.Abs(file))
		}
	}
	if err == nil {
		c.Warn(hint.Errorf("the older one is kept as "+kept,
			"%s was edited since the merge, and has the newer version", original))
	}
	return err
}
