package watch

import (
	"encoding/binary"
	"hash/fnv"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// An entry is a file, link or folder. The zero entry is nothing.
type entry struct {
	Mode fs.FileMode `json:"mode"`
	ID   gitstore.ID `json:"id,omitzero"`
}

// entries go by library path, or by absolute path outside the library.
type entries map[string]entry

// A stamps value sums up the sizes and times of some paths, to tell cheaply that none has changed.
type stamps struct {
	Paths []string `json:"paths"`
	// Sum is zero if a path changed so lately that a second change could leave the same times.
	Sum uint64 `json:"sum"`
}

func (w *Watch) stamp(paths []string, readAt time.Time) stamps {
	sum := fnv.New64a()
	var buffer []byte
	for _, file := range paths {
		info, err := os.Lstat(w.at.Abs(file))
		if err != nil {
			_, _ = sum.Write([]byte{0})
			continue
		}
		changed, tick := changeTime(info), 20*time.Millisecond
		if changed.Nanosecond() == 0 {
			tick = 2 * time.Second
		}
		if changed.Add(tick).After(readAt) {
			return stamps{Paths: paths}
		}
		buffer = buffer[:0]
		for _, n := range []int64{changed.UnixNano(), info.ModTime().UnixNano(), info.Size(), int64(info.Mode())} {
			buffer = binary.LittleEndian.AppendUint64(buffer, uint64(n))
		}
		_, _ = sum.Write(buffer)
	}
	return stamps{paths, sum.Sum64()}
}

func (w *Watch) unchanged(s stamps) bool {
	return s.Sum != 0 && w.stamp(s.Paths, time.Now()).Sum == s.Sum
}

// ChangedSince reports whether a file was written, or its folder lost it, at or after a time.
func ChangedSince(file string, since time.Time) bool {
	for {
		if info, err := os.Lstat(file); err == nil {
			return !changeTime(info).Before(since)
		}
		if filepath.Dir(file) == file {
			return false
		}
		file = filepath.Dir(file)
	}
}

// MovedSince reports whether one of the folders above a file in the library was renamed at or after a time.
func (w *Watch) MovedSince(file string, since time.Time) bool {
	return slices.ContainsFunc(pathTo(path.Dir(file)), func(dir string) bool {
		info, err := os.Lstat(w.at.Abs(dir))
		return err == nil && !changeTime(info).Before(since) && info.ModTime().Before(since)
	})
}

func (w *Watch) read(file string) (entry, []byte) { return readEntry(w.at.Abs(file)) }

// readEntry returns what is at a path, and the bytes of a file or link. A file too large to copy is known by its size.
func readEntry(abs string) (entry, []byte) {
	info, err := os.Lstat(abs)
	if err != nil {
		return entry{}, nil
	}
	e := entry{Mode: info.Mode() & (fs.ModeType | fs.ModePerm)}
	var data []byte
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		target, _ := os.Readlink(abs)
		e.Mode, data = fs.ModeSymlink|fs.ModePerm, []byte(target)
	case !info.Mode().IsRegular():
		return e, nil
	case info.Size() > layout.MaxFileSize:
		return entry{e.Mode, gitstore.BlobID(strconv.AppendInt([]byte("\x00size "), info.Size(), 10))}, nil
	default:
		if data, err = regular.ReadFile(abs); err != nil {
			return e, nil
		}
	}
	e.ID = gitstore.BlobID(data)
	return e, data
}

// pathTo lists the folders from the library down to dir.
func pathTo(dir string) []string {
	if filepath.IsAbs(filepath.FromSlash(dir)) {
		return []string{dir}
	}
	var dirs []string
	for ; dir != "."; dir = path.Dir(dir) {
		dirs = append(dirs, dir)
	}
	slices.Reverse(dirs)
	return dirs
}

// list returns the paths in a skill's folder, and leaves out the folders that nested accepts.
func (w *Watch) list(dir string, searched bool, nested func(dir string) bool) []string {
	children, _ := os.ReadDir(w.at.Abs(dir))
	isSkill := slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == skillmd.FileName })
	var paths []string
	for _, child := range children {
		file := dir + "/" + child.Name()
		visible := searched && !layout.Hidden(child.Name(), isSkill)
		if layout.IsCache(child.Name()) || child.Name() == ".git" || visible && child.IsDir() && nested(file) {
			continue
		}
		paths = append(paths, file)
		if child.IsDir() {
			paths = append(paths, w.list(file, visible, nested)...)
		}
	}
	return paths
}

// dependencies lists what a skill needs beside its own files: its mark, the folders above it, and its links' targets.
func (w *Watch) dependencies(skill string) []string {
	paths := append(pathTo(skill), pathTo(layout.Locked.File(skill))...)
	for _, file := range []string{skill, skill + "/" + skillmd.FileName} {
		if _, notLink := os.Readlink(w.at.Abs(file)); notLink == nil {
			if target, err := filepath.EvalSymlinks(w.at.Abs(file)); err == nil {
				paths = append(paths, filepath.ToSlash(target))
			}
		}
	}
	return paths
}

func (w *Watch) blobPath(id gitstore.ID) string { return w.path("copies", id.String()) }

// keep stores a copy of a file. Git cannot: some of a skill's files are ignored because they hold keys.
func (w *Watch) keep(id gitstore.ID, data []byte) error {
	if info, err := os.Stat(w.blobPath(id)); data == nil || err == nil && info.Size() == int64(len(data)) {
		return nil
	}
	return write(w.blobPath(id), data)
}

// kept returns a copy, if there is one and it is whole.
func (w *Watch) kept(id gitstore.ID) ([]byte, bool) {
	if data, err := regular.ReadFile(w.blobPath(id)); err == nil && gitstore.BlobID(data) == id {
		return data, true
	}
	if !id.IsZero() && w.store.Has(id) {
		data := w.store.Blob(id)
		return data, gitstore.BlobID(data) == id
	}
	return nil, false
}
