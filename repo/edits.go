package repo

import (
	"context"
	"errors"
	"os"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
	"curator/internal/secrets"
	"curator/internal/text"
)

// maxPendingBytes bounds memory while a large library is read in.
const maxPendingBytes = 32 << 20

// Edit is an outside edit that is not committed.
type Edit struct {
	// File is what the disk holds. It does not exist if it was deleted.
	gitstore.File
	// Skill is the live or archived skill that it belongs to, or "".
	Skill string
	// Staged reports whether a person has staged something at this path.
	Staged bool
	// Locked reports whether it changes a locked skill.
	Locked bool
}

// Uncommitted returns the outside edits, without the write lock. The files' bytes are in the view's store.
// Given folders, it looks at those alone.
func (v *View) Uncommitted(ctx context.Context, dirs ...string) ([]Edit, error) {
	found, err := v.sortFiles(ctx, dirs...)
	if err != nil {
		return nil, err
	}
	edits, _, err := (&Tx{View: v, Draft: v.Preview(), mode: Dry}).readEdits(found.dirty)
	return edits, err
}

// OnDisk returns the tree that a snapshot of everything would have.
func (v *View) OnDisk(ctx context.Context) (gitstore.Tree, error) {
	edits, err := v.Uncommitted(ctx)
	return v.Store.TreeOf(v.Head).With(filesOf(edits)...), err
}

func (tx *Tx) readEdits(dirty []gitstore.Dirty) (edits []Edit, leftOut []string, err error) {
	for _, entry := range dirty {
		if strings.HasSuffix(entry.Path, "/") || entry.Untracked && tx.Repo.isShareOfAnother(entry.Path) {
			leftOut = append(leftOut, entry.Path)
			continue
		}
		file, err := tx.readEdit(entry)
		switch {
		case err == nil:
			edits = append(edits, Edit{File: file, Staged: entry.Staged})
		case entry.Untracked && !errors.Is(err, os.ErrPermission):
			tx.Warn(err)
			leftOut = append(leftOut, entry.Path)
		default:
			tx.Warn(err)
			tx.unreadable = append(tx.unreadable, unreadable{entry.Path, err})
		}
		if !tx.isDry() && tx.Store.PendingBytes() > maxPendingBytes {
			if err := tx.Store.Flush(); err != nil {
				return nil, nil, err
			}
		}
	}
	onDisk := tx.Tree.With(filesOf(edits)...)
	recorded, _, err := tx.RecordedLocks()
	for i, edit := range edits {
		committed := change.Owner(tx.Tree, edit.Path)
		edits[i].Skill = change.Owner(onDisk, edit.Path)
		if !edit.Exists() || edits[i].Skill == "" {
			edits[i].Skill = committed
		}
		// A lock that has never been committed has no locked copy yet, so the skill is taken as it is.
		edits[i].Locked = committed != "" &&
			(tx.Tree.File(layout.Locked.File(committed)).Exists() || recorded.Has(committed, layout.Locked))
	}
	return edits, leftOut, err
}

type unreadable struct {
	path string
	err  error
}

func (tx *Tx) readEdit(entry gitstore.Dirty) (gitstore.File, error) {
	if !gitstore.ValidPath(entry.Path) {
		return gitstore.File{},
			hint.Errorf("rename it",
				"%s is not tracked: git could not check that name out everywhere", tx.Abs(entry.Path))
	}
	file, data, err := tx.disk.read(tx.Tree.File(entry.Path))
	switch {
	case errors.Is(err, errTooLarge):
		return file, hint.Errorf("it still moves with its skill",
			"%s is over the limit of %d MiB, and is not tracked", tx.Abs(entry.Path), layout.MaxFileSize>>20)
	case err != nil:
		return file, hint.Wrap(err, "make it readable; curator leaves its skill alone until then")
	case entry.Deleted:
		// A folder that was replaced by a link may lead to a file of the same name.
		return gitstore.File{Path: entry.Path}, nil
	case file.Exists():
		tx.Store.PutBlob(data)
		tx.warnOfKeys(entry.Path, data)
	}
	return file, nil
}

func (tx *Tx) warnOfKeys(file string, data []byte) {
	if text.IsBinary(data) {
		return
	}
	if found := secrets.FindIn(file, string(data)); len(found) > 0 {
		tx.Warn(hint.Errorf("move it to a .env file, which is never tracked; history keeps what was committed",
			"%s:%d holds what looks like a key (%s)", file, found[0].Line, found[0].Kind))
	}
}

func (tx *Tx) isLeftOut(file string) bool {
	info, err := os.Lstat(tx.Abs(file))
	if err != nil {
		return false
	}
	isLink := info.Mode()&os.ModeSymlink != 0
	return isLink || info.Size() > layout.MaxFileSize || exists(tx.Abs(file+"/.git")) || !gitstore.ValidPath(file)
}

func filesOf(edits []Edit) []gitstore.File {
	files := make([]gitstore.File, len(edits))
	for i, edit := range edits {
		files[i] = edit.File
	}
	return files
}

// removesMark reports whether the edit would end a mark, which only a commit made on purpose does.
func (e Edit) removesMark() bool {
	_, _, isMark := layout.ParseMark(e.Path)
	return isMark && !e.Exists()
}
