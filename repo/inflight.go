package repo

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"time"

	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// An agent may be writing to a file while a change to it lands. Both must end up in the file.

const (
	maxAttempts = 20
	// editPause is long enough for an editor that read a file before we replaced it to write it back.
	editPause = 50 * time.Millisecond
)

var (
	errEdited = errors.New("edited meanwhile")
	// errHasChange reports that an edited file holds the landing's change already.
	errHasChange = errors.New("it has the change already")
)

func stillEdited(file string) error {
	return hint.Run("nothing is lost; once it is plain text and left alone, finish with:", "doctor", "--fix").Errorf(
		"the change is committed but not finished: %s keeps being edited", file)
}

func (w workTree) warnOfEdit(name string) {
	w.repo.Warn(hint.Errorf("the next snapshot records it",
		"%s was edited while a change landed, and is left as it is", name))
}

// confirmUmbrellas puts the index back in each umbrella that an editor has overwritten with what it read earlier.
func (w workTree) confirmUmbrellas(ctx context.Context, want gitstore.Tree) error {
	for range maxAttempts {
		if len(w.edited) > 0 {
			time.Sleep(editPause)
		}
		lacking := slices.DeleteFunc(slices.Clone(w.umbrellas), func(name string) bool {
			file := want.File(name)
			have, data, _ := w.read(file)
			return !file.Exists() || have.ID == file.ID || w.hasChange(data, file)
		})
		if len(lacking) == 0 {
			return nil
		}
		w.edited[lacking[0]] = true
		if _, err := w.tryUpdate(ctx, lacking, want, true); err != nil {
			return err
		}
	}
	return stillEdited(w.umbrellas[0])
}

// hasChange reports whether an edited text has every line that the landing adds to a file.
func (w workTree) hasChange(edited []byte, file gitstore.File) bool {
	present := map[string]bool{}
	for line := range bytes.Lines(slices.Concat(w.tree.Read(file.Path), []byte("\n"), edited)) {
		present[string(bytes.TrimSpace(line))] = true
	}
	for line := range bytes.Lines(w.tree.Store().Blob(file.ID)) {
		if !present[string(bytes.TrimSpace(line))] {
			return false
		}
	}
	return true
}

// withEdit adds what the landing does to a file to an edit made since the snapshot.
// In a SKILL.md, where both often add to the end, a clash keeps the lines of both: an umbrella must not lose its index.
func (w workTree) withEdit(ctx context.Context, edit, file gitstore.File) (gitstore.File, error) {
	store, base := w.tree.Store(), w.tree.File(file.Path)
	if slices.Contains(w.umbrellas, file.Path) && file.Exists() {
		if w.hasChange(store.Blob(edit.ID), file) {
			return edit, errHasChange
		}
		if !base.Exists() {
			base = store.NewFile(file.Path, nil)
		}
	}
	merged, clean, err := store.MergeFile(ctx, base, edit, file)
	if err == nil && !clean && path.Base(file.Path) == skillmd.FileName {
		merged, err = store.SettleFile(ctx, base, edit, file, gitstore.Both)
	}
	if err == nil && merged.Same(edit) {
		err = errEdited
	}
	return merged, err
}

// replaceGrowing replaces a file that is added to faster than it can be merged, and then adds what came meanwhile.
func replaceGrowing(name string, seen, data []byte, perm fs.FileMode) error {
	old, err := regular.Open(name)
	if err != nil {
		return errEdited
	}
	defer old.Close()
	err = durable.ReplaceIf(name, data, perm, func() error {
		opened, _ := old.Stat()
		named, _ := os.Lstat(name)
		start := make([]byte, len(seen))
		if _, err := io.ReadFull(old, start); err != nil || !os.SameFile(opened, named) || !bytes.Equal(start, seen) {
			return errEdited
		}
		return nil
	})
	if err != nil {
		return err
	}
	replaced, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = io.Copy(replaced, old)
	if err == nil {
		// A writer that had the old file open may not have written yet.
		time.Sleep(editPause)
		_, err = io.Copy(replaced, old)
	}
	return errors.Join(err, replaced.Sync(), replaced.Close())
}
