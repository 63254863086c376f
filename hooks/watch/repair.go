package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// differences lists, in path order, where the disk differs from a skill's baseline.
func (b *Baseline) differences(skill *Skill) []string {
	w, started := b.w, time.Now()
	if w.unchanged(skill.Stamps) || !b.loadEntries(skill) {
		return nil
	}
	paths := w.list(skill.Path, true, func(dir string) bool { return slices.Contains(skill.Nested, dir) })
	paths = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(paths, maps.Keys(skill.entries)))))
	var differing []string
	for _, file := range paths {
		// What lies in a folder that was closed or replaced, say by a link, is not the skill's.
		if layout.WithinAny(file, differing) {
			continue
		}
		have, _ := w.read(file)
		// A missing folder matters only if it is outside the skill, as the target of its link is.
		isOutside := !layout.Within(file, skill.Path) && !layout.Within(skill.Path, file) &&
			!layout.Within(file, layout.MarksDir)
		if !matches(have, skill.entries[file]) || isOutside && have == (entry{}) {
			differing = append(differing, file)
		}
	}
	if len(differing) == 0 {
		skill.Stamps, b.changed = w.stamp(paths, started), true
	}
	return differing
}

// matches lets a folder come or go, as in git. It differs only if its owner has lost a right to it.
func matches(have, want entry) bool {
	if (have.Mode.IsDir() || have == entry{}) && (want.Mode.IsDir() || want == entry{}) {
		return have == entry{} || cmp.Or(want.Mode, 0o500)&0o700&^have.Mode == 0
	}
	return have == want
}

// Changed lists the locked skills that are not as they should be.
func (b *Baseline) Changed() ([]string, error) {
	var changed []string
	for _, skill := range b.Skills {
		if len(b.differences(skill)) > 0 {
			changed = append(changed, skill.Path)
		}
	}
	return changed, b.save()
}

// A Displaced is what a repair took out of a skill. It stays on disk until it is known to be safe in a proposal.
type Displaced struct {
	Skill   string `json:"skill"`
	Session string `json:"session"`
	Tool    string `json:"tool"`
	// Paths are those that differed. One with no file in Dir had been deleted.
	Paths []string `json:"paths"`
	// Dir holds the files.
	Dir string `json:"-"`
}

const (
	displacedDir = "displaced"
	pendingFile  = ".pending.json"
)

// Repair puts a locked skill back. It first copies, and syncs, everything that it will overwrite.
func (b *Baseline) Repair(dir, session, tool string) (Displaced, error) {
	d := Displaced{Skill: dir, Session: session, Tool: tool}
	i := slices.IndexFunc(b.Skills, func(skill *Skill) bool { return skill.Path == dir })
	if i < 0 {
		return d, nil
	}
	skill := b.Skills[i]
	d.Dir = b.w.path(displacedDir, time.Now().UTC().Format("20060102-150405-")+change.NewID())
	var errs []error
	// A folder that was closed or replaced hides what is in it until it has been put right.
	for range layout.MaxDepth {
		isDone := func(file string) bool { return slices.Contains(d.Paths, file) }
		differing := slices.DeleteFunc(b.differences(skill), isDone)
		if len(differing) == 0 {
			break
		}
		d.Paths = append(d.Paths, differing...)
		for _, file := range differing {
			if err := b.w.putBack(file, skill.entries[file], d.file(file)); err != nil {
				errs = append(errs, fmt.Errorf("%s could not be put back: %w", file, err))
			}
		}
	}
	// After a crash before this point, the copies show up as leftovers.
	return d, errors.Join(append(errs, save(filepath.Join(d.Dir, pendingFile), d), b.save())...)
}

func (d Displaced) file(path string) string {
	return filepath.Join(d.Dir, filepath.FromSlash(strings.ReplaceAll(path, ":/", "/")))
}

func (w *Watch) putBack(file string, want entry, keepAt string) error {
	abs := w.at.Abs(file)
	data, ok := w.kept(want.ID)
	if !ok && want != (entry{}) && !want.Mode.IsDir() {
		return errors.New("there is no copy of it, as it was too large or unreadable")
	}
	parent := filepath.Dir(abs)
	if info, err := os.Stat(parent); err == nil && info.Mode()&0o700 != 0o700 {
		_ = os.Chmod(parent, info.Mode()|0o700) // The write below reports a failure.
		defer os.Chmod(parent, info.Mode())     //nolint:errcheck // it was just changed the same way
	}
	info, err := os.Lstat(abs)
	switch {
	case err == nil && info.IsDir() && (want.Mode.IsDir() || want == entry{}):
		return os.Chmod(abs, want.Mode.Perm()|0o700)
	case err == nil:
		if err := preserve(abs, keepAt); err != nil {
			return err
		}
		if !info.Mode().IsRegular() || !want.Mode.IsRegular() || want == (entry{}) {
			if err := os.RemoveAll(abs); err != nil {
				return err
			}
		}
	}
	if want == (entry{}) {
		for dir := filepath.Dir(abs); dir != w.at.Dir && os.Remove(dir) == nil; { // only while empty
			dir = filepath.Dir(dir)
		}
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(abs), 0o755); err != nil {
		return err
	}
	switch {
	case want.Mode.IsDir():
		return os.Mkdir(abs, want.Mode.Perm()|0o700)
	case want.Mode&fs.ModeSymlink != 0:
		return os.Symlink(string(data), abs)
	}
	return durable.Replace(abs, data, want.Mode.Perm())
}

// preserve copies a file, link or folder for good. A pipe or a socket holds nothing to keep.
func preserve(from, to string) error {
	info, err := os.Lstat(from)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(to), 0o700)
	}
	if err != nil {
		return err
	}
	if target, notLink := os.Readlink(from); notLink == nil {
		return os.Symlink(target, to)
	}
	if info.Mode()&0o400 == 0 {
		_ = os.Chmod(from, info.Mode()|0o500) // The read below reports a failure.
	}
	if info.IsDir() {
		children, err := os.ReadDir(from)
		for _, child := range children {
			err = errors.Join(err, preserve(filepath.Join(from, child.Name()), filepath.Join(to, child.Name())))
		}
		return err
	}
	if !info.Mode().IsRegular() {
		return nil
	}
	src, err := regular.Open(from)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(dst, src)
	return errors.Join(err, dst.Sync(), dst.Close(), durable.SyncDir(filepath.Dir(to)))
}

// Displaced lists what repairs have taken out: pending is what has yet to become a proposal,
// and leftover the folders that hold what no proposal can, such as ignored files.
func (w *Watch) Displaced() (pending []Displaced, leftover []string) {
	dirs, _ := os.ReadDir(w.path(displacedDir))
	for _, dir := range dirs {
		d := Displaced{Dir: w.path(displacedDir, dir.Name())}
		if load(filepath.Join(d.Dir, pendingFile), &d) {
			pending = append(pending, d)
		} else {
			leftover = append(leftover, d.Dir)
		}
	}
	return pending, leftover
}

// Writes returns the displaced changes to the skill's own folder, less files too large for git.
func (d Displaced) Writes() []change.Write {
	var writes []change.Write
	for _, file := range d.Paths {
		if file == d.Skill || !layout.Within(file, d.Skill) {
			continue
		}
		switch e, data := readEntry(d.file(file)); {
		case e == (entry{}):
			writes = append(writes, change.Write{Path: file, Delete: true})
		case data != nil:
			writes = append(writes, change.Write{Path: file, Data: data, Mode: gitMode(e.Mode)})
		}
	}
	return writes
}

// DeleteCopies deletes the copies that a proposal now holds, and keeps the rest.
func (d Displaced) DeleteCopies(proposed []change.Write) {
	// What cannot be deleted is only kept twice.
	for _, write := range proposed {
		_ = os.Remove(d.file(write.Path))
	}
	_ = os.Remove(filepath.Join(d.Dir, pendingFile))
	removeEmpty(d.Dir)
}

func removeEmpty(dir string) {
	children, _ := os.ReadDir(dir)
	for _, child := range children {
		if child.IsDir() {
			removeEmpty(filepath.Join(dir, child.Name()))
		}
	}
	_ = os.Remove(dir)
}
