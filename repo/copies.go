package repo

import (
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
