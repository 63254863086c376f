package watch

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Baseline is the locked skills as they should be.
type Baseline struct {
	// Branch is the live branch, and Tip the commit of it that the baseline has caught up with.
	Branch string      `json:"branch"`
	Tip    gitstore.ID `json:"tip"`
	// MarkDirs stamps the folders of the marks, so that thousands of other marks need not be listed.
	MarkDirs stamps   `json:"mark_dirs"`
	Skills   []*Skill `json:"skills"`

	w       *Watch
	changed bool
}

// Skill is a locked skill. Its entries are in a file of their own, read only when the stamps differ.
type Skill struct {
	Path   string   `json:"path"`
	Name   string   `json:"name"`
	Nested []string `json:"nested,omitempty"`
	Stamps stamps   `json:"stamps"`

	entries entries
}

const baselineFile = "baseline.json"

// Baseline loads the baseline, and brings it up to date with commits and marks.
// If quiet says that no call and no landing is under way, it also takes in edits that were not committed. Nil says no.
func (w *Watch) Baseline(quiet func() bool) (*Baseline, error) {
	b := &Baseline{}
	if !load(w.path(baselineFile), b) {
		b = &Baseline{}
	}
	b.w = w
	branch, tip := w.store.Head()
	// A landing moves the branch before the files, so it is looked for only now.
	followDisk := quiet != nil && quiet()
	// While a call is open, checking out another commit must not count as a person's decision.
	if !followDisk && b.Branch != "" && branch != b.Branch {
		branch, tip = b.Branch, w.store.Ref(b.Branch)
	}
	var errs []error
	if tip != b.Tip || !w.unchanged(b.MarkDirs) {
		errs = append(errs, b.catchUp(tip, followDisk))
	}
	b.Branch = branch
	for _, skill := range b.Skills {
		if followDisk && !w.unchanged(skill.Stamps) {
			errs = append(errs, b.capture(skill))
		}
	}
	return b, errors.Join(append(errs, b.save())...)
}

// Amend lets edit change the baseline under the watch's lock, even if it could not be brought fully up to date.
func (w *Watch) Amend(ctx context.Context, edit func(*Baseline) error) error {
	unlock, err := w.Lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	baseline, err := w.Baseline(nil)
	return errors.Join(err, edit(baseline))
}

// catchUp takes in the commits up to tip, and the locks that have begun or ended.
func (b *Baseline) catchUp(tip gitstore.ID, followDisk bool) error {
	w := b.w
	tree, steps := w.store.TreeOf(tip), w.commitsSince(b.Tip, tip)
	started := time.Now()
	marks, dirs, _ := w.at.ReadMarks(change.MarkFiles(tree)) // The committed ones hold anyway.
	if err := w.store.Err(); err != nil {
		return err // The known locks hold.
	}
	b.MarkDirs, b.changed = w.stamp(dirs, started), true
	defer func() {
		// Commits that were not read whole are taken in by a later call.
		if w.store.Err() == nil {
			b.Tip = tip
		}
	}()

	var errs []error
	b.Skills = slices.DeleteFunc(b.Skills, func(skill *Skill) bool {
		mark := layout.Locked.File(skill.Path)
		changesMark := func(s step) bool { return !s.before.File(mark).Same(s.after.File(mark)) }
		ended := !marks[mark] && (followDisk || slices.ContainsFunc(steps, changesMark))
		delete(marks, mark)
		if !ended && !followDisk {
			files := touched(steps, skill.Path)
			// In a project the mark comes and goes with the branch, while the lock holds.
			if slices.ContainsFunc(steps, changesMark) {
				files = append(files, mark)
			}
			errs = append(errs, b.takeFrom(tree, skill, files))
		}
		return ended
	})
	for _, added := range marks.With(layout.Locked) {
		skill := &Skill{Path: added.Path}
		b.Skills = append(b.Skills, skill)
		errs = append(errs, b.capture(skill))
		if !followDisk {
			errs = append(errs, b.takeFrom(tree, skill, b.editedSinceLock(tree, skill)))
		}
	}
	return errors.Join(errs...)
}

type step struct{ before, after gitstore.Tree }

// commitsSince returns the whole way from old to tip, and each commit on it.
// The first alone would miss an edit that was then reverted.
func (w *Watch) commitsSince(old, tip gitstore.ID) []step {
	if old.IsZero() || !w.store.Has(old) {
		return nil
	}
	steps := []step{{w.store.TreeOf(old), w.store.TreeOf(tip)}}
	for id := tip; id != old; {
		if id.IsZero() || len(steps) > 100 {
			return steps[:1]
		}
		parent := w.store.Commit(id).Parent()
		steps, id = append(steps, step{w.store.TreeOf(parent), w.store.TreeOf(id)}), parent
	}
	return steps
}

func touched(steps []step, skill string) []string {
	var files []string
	for _, s := range steps {
		for _, delta := range s.before.Dir(skill).Diff(s.after.Dir(skill)) {
			files = append(files, skill+"/"+delta.New.Path)
		}
	}
	return files
}

// editedSinceLock lists the files that changed after a skill was locked in the middle of a call.
func (b *Baseline) editedSinceLock(tree gitstore.Tree, skill *Skill) []string {
	mark, err := os.Lstat(b.w.at.Abs(layout.Locked.File(skill.Path)))
	if err != nil || !change.HasSkill(tree, skill.Path) {
		return nil
	}
	var files []string
	for file := range tree.Files(skill.Path, nil) {
		files = append(files, file.Path)
	}
	for file, e := range skill.entries {
		if layout.Within(file, skill.Path) && !e.Mode.IsDir() {
			files = append(files, file)
		}
	}
	return slices.DeleteFunc(files, func(file string) bool {
		return !ChangedSince(b.w.at.Abs(file), changeTime(mark).Add(time.Nanosecond))
	})
}

// takeFrom makes some files of a skill's baseline what they are in a commit.
func (b *Baseline) takeFrom(tree gitstore.Tree, skill *Skill, files []string) error {
	if len(files) == 0 || !b.loadEntries(skill) {
		return nil
	}
	nested := change.Nested(tree, skill.Path)
	if err := b.w.store.Err(); err != nil {
		return err
	}
	for _, dir := range nested {
		if !slices.Contains(skill.Nested, dir) {
			skill.Nested = append(skill.Nested, dir)
		}
	}
	for _, file := range files {
		committed := tree.File(file)
		if !committed.Exists() && layout.IsKeyFile(file) {
			continue // It is no longer tracked, and stays on disk.
		}
		if !committed.Exists() || committed.Mode == gitstore.Gitlink {
			delete(skill.entries, file)
			continue
		}
		skill.entries[file] = b.committedEntry(committed)
		for _, dir := range pathTo(path.Dir(file)) {
			if !skill.entries[dir].Mode.IsDir() {
				skill.entries[dir] = entry{Mode: fs.ModeDir | 0o755}
			}
		}
	}
	maps.DeleteFunc(skill.entries, func(file string, _ entry) bool {
		return layout.WithinAny(file, skill.Nested)
	})
	skill.Stamps.Sum = 0
	return b.saveEntries(skill)
}

// committedEntry takes the permissions, which git does not keep, from the disk.
func (b *Baseline) committedEntry(file gitstore.File) entry {
	onDisk, _ := b.w.read(file.Path)
	switch {
	case gitMode(onDisk.Mode) == file.Mode && onDisk.Mode&0o400 != 0:
		return entry{onDisk.Mode, file.ID}
	case file.Mode == gitstore.Symlink:
		return entry{fs.ModeSymlink | fs.ModePerm, file.ID}
	}
	return entry{fs.FileMode(file.Mode).Perm(), file.ID}
}

func gitMode(mode fs.FileMode) gitstore.Mode {
	switch {
	case mode&fs.ModeSymlink != 0:
		return gitstore.Symlink
	case !mode.IsRegular():
		return 0
	case mode&0o100 != 0:
		return gitstore.Executable
	}
	return gitstore.Regular
}

// capture makes a skill's baseline what is on disk.
func (b *Baseline) capture(skill *Skill) error {
	w, started := b.w, time.Now()
	skill.Nested, skill.entries = nil, entries{}
	paths := append(w.dependencies(skill.Path), w.list(skill.Path, true, func(dir string) bool {
		isSkill := regular.HasEntry(filepath.Join(w.at.Abs(dir), skillmd.FileName))
		if isSkill {
			skill.Nested = append(skill.Nested, dir)
		}
		return isSkill
	})...)
	var errs []error
	for _, file := range paths {
		if e, data := w.read(file); e != (entry{}) {
			skill.entries[file] = e
			errs = append(errs, w.keep(e.ID, data))
			if path.Base(file) == skillmd.FileName && (path.Dir(file) == skill.Path || skill.Name == "") {
				skill.Name = skillmd.RecordName(data)
			}
		}
	}
	skill.Stamps = w.stamp(paths, started)
	return errors.Join(append(errs, b.saveEntries(skill))...)
}

func (b *Baseline) entriesPath(skill *Skill) string { return b.w.path("skills", fileName(skill.Path)) }

func (b *Baseline) loadEntries(skill *Skill) bool {
	return skill.entries != nil || load(b.entriesPath(skill), &skill.entries) && skill.entries != nil
}

func (b *Baseline) saveEntries(skill *Skill) error {
	b.changed = true
	return save(b.entriesPath(skill), skill.entries)
}

// Recapture makes one skill's baseline what is on disk, whatever calls are open.
func (b *Baseline) Recapture(dir string) error {
	for _, skill := range b.Skills {
		if skill.Path == dir {
			return errors.Join(b.capture(skill), b.save())
		}
	}
	return nil
}

// TakeFromDisk makes some files of the baselines what is on disk, whatever calls are open.
func (b *Baseline) TakeFromDisk(files []string) error {
	var errs []error
	for _, skill := range b.Skills {
		for _, file := range files {
			isNested := layout.WithinAny(file, skill.Nested)
			if !layout.Within(file, skill.Path) || isNested || !b.loadEntries(skill) {
				continue
			}
			e, data := b.w.read(file)
			skill.entries[file], skill.Stamps.Sum = e, 0
			errs = append(errs, b.w.keep(e.ID, data), b.saveEntries(skill))
		}
	}
	return errors.Join(append(errs, b.save())...)
}

func (b *Baseline) save() error {
	if !b.changed {
		return nil
	}
	b.changed = false
	if err := save(b.w.path(baselineFile), b); err != nil {
		return err
	}
	b.prune()
	return nil
}

// prune deletes, once a day, the copies that no baseline needs.
func (b *Baseline) prune() {
	if info, err := os.Stat(b.w.path("pruned")); err == nil && time.Since(info.ModTime()) < forgetAfter {
		return
	}
	needed := map[string]bool{}
	for _, skill := range b.Skills {
		b.loadEntries(skill)
		needed[b.entriesPath(skill)] = true
		for _, e := range skill.entries {
			needed[b.w.blobPath(e.ID)] = true
		}
	}
	for _, dir := range []string{"copies", "skills"} {
		files, _ := os.ReadDir(b.w.path(dir))
		for _, file := range files {
			if abs := b.w.path(dir, file.Name()); !needed[abs] {
				_ = os.Remove(abs) // The next prune tries again.
			}
		}
	}
	_ = write(b.w.path("pruned"), nil)
}
