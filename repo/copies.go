package repo

import (
	"crypto/sha256"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
)

// Git gives an umbrella only the tracked files of a source, and only two modes. The rest is copied on disk, before the
// source moves to the archive, and taken back after it has returned. Each step can be repeated after a crash.

// needsUntracked reports whether a folder has anything that git does not track, and that is not made again by itself.
func (d *disk) needsUntracked(dir string) bool {
	entries, err := os.ReadDir(d.Abs(dir))
	if err != nil {
		return !isAbsence(err)
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		child := dir + "/" + entry.Name()
		if entry.IsDir() && !d.tree.Dir(child).ID().IsZero() {
			return !change.HasSkill(d.tree, child) && d.needsUntracked(child)
		}
		return !d.tree.File(child).Exists() && !isDisposable(entry.Name())
	})
}

// planCopies finds the folders in umbrellas that a move to the archive must fill, or a move back must empty.
func (tx *Tx) planCopies(m *move) {
	skill, archive := m.From, m.To
	if !m.goesToArchive() {
		skill, archive = archive, skill
	}
	removal := tx.State.Removed[skill]
	if removal.Archive != archive {
		return
	}
	// The umbrella may have been archived or merged in turn.
	inner := ""
	for range len(tx.State.Removed) {
		if removal.Into == "" || !layout.Within(removal.Copy, removal.Into) {
			break
		}
		umbrella, dir := removal.Into, removal.Copy+inner
		inner, removal = strings.TrimPrefix(dir, umbrella), tx.State.Removed[umbrella]
		isTracked := func(dir string) bool { return change.HasCopy(tx.Tree, dir) }
		if m.goesToArchive() && isTracked(dir) {
			m.Copies, m.Umbrella = []string{dir}, umbrella
			if layout.Within(umbrella, m.From) {
				m.Stay = append(m.Stay, umbrella)
			}
			return
		}
		if !m.goesToArchive() && !isTracked(dir) {
			m.Copies = append(m.Copies, dir)
		}
		if !m.goesToArchive() && removal.Archive != "" && !isTracked(removal.Archive+inner) {
			m.Copies = append(m.Copies, removal.Archive+inner)
		}
	}
}

// copier copies one skill's folder to its place in an umbrella, or back.
type copier struct {
	*Repo
	move
	// dir is the place in the umbrella.
	dir string
	// before is the tree that the change started from, and onDisk the one that the landing started from.
	before, onDisk gitstore.Tree
}

func (c copier) isTracked(file string) bool {
	return c.before.File(file).Exists() || c.onDisk.File(file).Exists()
}

// walk visits a folder and all that is in it by their library paths, without following links.
func (c copier) walk(dir string, visit func(file string, info fs.FileInfo) error) error {
	root := c.Abs(dir)
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			err = visit(dir+filepath.ToSlash(name[len(root):]), info)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case errors.Is(err, fs.ErrPermission):
			c.Warn(hint.Errorf("copy it by hand if the skill needs it", "%s stays where it is: %w", name, err))
			return nil
		}
		return err
	})
}

// isDisposable reports whether a file or folder of this name is made again whenever it is missing.
func isDisposable(name string) bool {
	return layout.IsDisposable(name) || strings.HasPrefix(name, durable.TempPrefix)
}

// fill copies what git will not write: the files that it does not track, and the permissions that it does not store.
func (c copier) fill() error {
	after := c.before.Store().Tree(c.After)
	names := change.CopyNames(c.before, after, change.Move{From: c.From, To: c.dir})
	c.dir = change.CopyRoot(after, c.dir)
	if err := c.before.Store().Err(); err != nil {
		return err
	}
	return c.walk(c.From, func(file string, info fs.FileInfo) error {
		to, isTracked := names[file]
		if !isTracked {
			to = layout.Rebase(file, c.From, c.dir)
		}
		perm := info.Mode().Perm()
		switch {
		case info.IsDir() && (slices.Contains(c.Stay, file) || isDisposable(info.Name())):
			return fs.SkipDir
		case info.IsDir() && (perm != 0o755 || !c.before.HasDir(file)):
			return c.makeFolder(to, perm)
		case info.IsDir(), isDisposable(info.Name()), exists(c.Abs(to)), !isTracked && c.onDisk.File(file).Exists():
			return nil
		case isTracked && (perm == 0o644 || perm == 0o755 || !info.Mode().IsRegular()):
			return nil
		case info.Mode()&fs.ModeSymlink != 0:
			return c.copyLink(file, c.From, c.dir)
		case info.Mode().IsRegular():
			durable.Step("copy " + file)
			inCache := slices.ContainsFunc(strings.Split(file, "/"), layout.IsCache)
			return copyFile(c.Abs(file), c.Abs(to), info, !inCache)
		}
		return nil
	})
}

func (c copier) makeFolder(dir string, perm fs.FileMode) error {
	if exists(c.Abs(dir)) {
		return nil
	}
	if err := os.MkdirAll(c.Abs(dir), 0o755); err != nil {
		return err
	}
	return os.Chmod(c.Abs(dir), perm|0o700)
}

// linkTarget returns what a link in the folder from must say in the folder to, in order to lead to the same file.
func (c copier) linkTarget(link, from, to string) (string, error) {
	target, err := os.Readlink(c.Abs(link))
	reached := path.Join(path.Dir(link), filepath.ToSlash(target))
	if err != nil || filepath.IsAbs(target) || layout.Within(reached, from) {
		return target, err
	}
	return filepath.Rel(filepath.Dir(c.Abs(layout.Rebase(link, from, to))), c.Abs(reached))
}

func (c copier) copyLink(link, from, to string) error {
	target, err := c.linkTarget(link, from, to)
	if err != nil {
		return err
	}
	name := c.Abs(layout.Rebase(link, from, to))
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.Symlink(target, name)
}

// copyFile keeps the permissions, and the time by which an undo tells which of the two was edited.
// Waiting for the disk on each file of a node_modules would take minutes, so the caller says whether to sync.
func copyFile(from, to string, info fs.FileInfo, sync bool) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	// The name is fixed, so that a repeat replaces what a killed copy left.
	tempName := filepath.Join(filepath.Dir(to), durable.TempPrefix+"copy")
	_ = os.Remove(tempName)
	temp, err := os.OpenFile(tempName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(tempName)
	_, err = io.Copy(temp, source)
	if err == nil && sync {
		err = temp.Sync()
	}
	err = errors.Join(err, temp.Chmod(info.Mode().Perm()), temp.Close())
	if err := errors.Join(err, os.Chtimes(tempName, time.Time{}, info.ModTime())); err != nil {
		return err
	}
	return os.Rename(tempName, to)
}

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
