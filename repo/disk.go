package repo

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"syscall"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// disk is what is known of the work tree.
type disk struct {
	library.Location
	// tree is what the tracked files hold, but for those in blocked.
	tree   gitstore.Tree
	config gitstore.Config
	// blocked maps each file with uncommitted work, and its skill, to the reason why it must not be changed.
	blocked map[string]error
	// folders caches checkFolder.
	folders map[string]error
	// ignored caches [Draft.AskIgnored].
	ignored map[string]bool
}

var errTooLarge = errors.New("too large")

// isAbsence reports whether an error says that there is no such file, rather than that it could not be looked at.
func isAbsence(err error) bool {
	return regular.IsAbsent(err) || errors.Is(err, syscall.ELOOP) || errors.Is(err, syscall.ENAMETOOLONG)
}

// read returns a file as git would store it, and its bytes. On a file system with no modes or links, it keeps the
// recorded mode.
func (d *disk) read(recorded gitstore.File) (gitstore.File, []byte, error) {
	file, name := gitstore.File{Path: recorded.Path, Mode: gitstore.Regular}, d.Abs(recorded.Path)
	info, err := os.Lstat(name)
	var data []byte
	switch {
	case err != nil && !isAbsence(err):
		return gitstore.File{Path: recorded.Path}, nil, err
	case info != nil && info.Mode()&fs.ModeSymlink != 0:
		var target string
		target, err = os.Readlink(name)
		file.Mode, data = gitstore.Symlink, []byte(filepath.ToSlash(target))
	case info == nil || !info.Mode().IsRegular():
		return gitstore.File{Path: recorded.Path}, nil, nil
	case info.Size() > layout.MaxFileSize:
		return gitstore.File{Path: recorded.Path}, nil, errTooLarge
	default:
		data, err = os.ReadFile(name)
		file.Mode = d.modeOf(info, recorded)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return gitstore.File{Path: recorded.Path}, nil, nil
	}
	file.ID = gitstore.BlobID(data)
	return file, data, err
}

func (d *disk) modeOf(info fs.FileInfo, recorded gitstore.File) gitstore.Mode {
	switch hasModes := d.config["core.filemode"] != "false"; {
	case recorded.Mode == gitstore.Symlink && d.config["core.symlinks"] == "false", !hasModes && recorded.IsRegular():
		return recorded.Mode
	case hasModes && info.Mode()&0o100 != 0:
		return gitstore.Executable
	}
	return gitstore.Regular
}

// checkWritable finds, before anything lands, what would stop a file from being written or removed.
func (d *disk) checkWritable(file gitstore.File) error {
	if err := d.checkFolder(path.Dir(file.Path)); err != nil {
		return err
	}
	if !file.Exists() || d.tree.File(file.Path).Exists() || !exists(d.Abs(file.Path)) {
		return nil
	}
	if d.isBehindLink(file.Path) {
		// The link is tracked, and this change puts a folder in its place. What it leads to is not in the way.
		return nil
	}
	if d.tree.HasDir(file.Path) {
		if d.hasUntracked(file.Path) {
			return hint.Errorf("move them away first",
				"%s is in the way: it holds files that git does not track", d.Abs(file.Path))
		}
		return nil
	}
	if there, _, _ := d.read(file); there.ID == file.ID {
		return nil
	}
	return hint.Errorf("move it away first", "%s is in the way, and git does not track it", d.Abs(file.Path))
}

func (d *disk) checkFolder(dir string) error {
	if err, checked := d.folders[dir]; checked {
		return err
	}
	var err error
	if dir != "." {
		err = d.checkFolder(path.Dir(dir))
	}
	name := d.Abs(dir)
	switch info, statErr := os.Lstat(name); {
	case err != nil || statErr != nil || d.tree.File(dir).Exists():
	case !info.IsDir() && dir != ".":
		err = hint.Errorf("move it away first", "%s is in the way: it is not a plain folder", name)
	case !isWritable(name):
		err = hint.Errorf("make it writable first", "%s is read-only", name)
	case dir != "." && exists(filepath.Join(name, ".git")):
		err = hint.Errorf("make the change in that clone", "%s is a nested clone", name)
	}
	ensure(&d.folders)
	d.folders[dir] = err
	return err
}

// hasUntracked reports whether a folder holds anything that git does not track.
func (d *disk) hasUntracked(dir string) bool {
	entries, err := os.ReadDir(d.Abs(dir))
	if err != nil {
		return !isAbsence(err)
	}
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool {
		child := dir + "/" + entry.Name()
		if entry.IsDir() && d.tree.HasDir(child) {
			return d.hasUntracked(child)
		}
		return !d.tree.File(child).Exists()
	})
}

// collides reports whether a file on disk at a move's destination has a namesake at its source.
func (d *disk) collides(move change.Move) bool {
	found := false
	from, to := d.Abs(move.From), d.Abs(move.To)
	_ = filepath.WalkDir(to, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && exists(from+name[len(to):]) {
			found = found || !d.tree.File(move.To+filepath.ToSlash(name[len(to):])).Exists()
		}
		return nil
	})
	return found
}
