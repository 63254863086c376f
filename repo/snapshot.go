package repo

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/layout"
	"curator/internal/library"
	"curator/internal/secrets"
	"curator/internal/text"
)

const (
	// SavedRefs is the prefix of the refs that keep work which is on no branch.
	SavedRefs = "refs/curator/saved/"
	// maxPendingBytes bounds memory while a large library is read in.
	maxPendingBytes = 32 << 20
)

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

// Edits returns the outside edits that have been neither recorded nor put back.
func (tx *Tx) Edits() []Edit { return slices.Clone(tx.edits) }

// survey reads the outside edits, and commits those that the mode allows.
func (tx *Tx) survey(ctx context.Context) error {
	var leftOut []string
	var err error
	if tx.edits, leftOut, err = tx.readEdits(ctx); err != nil {
		return err
	}
	if !tx.IsDry() {
		if err := leaveOut(tx.Store, leftOut, tx.isLeftOut); err != nil {
			return err
		}
	}
	if tx.stateRef.IsZero() {
		tx.importLibrary()
	}
	if tx.mode != Manual {
		for _, warning := range tx.Library.Warnings {
			tx.Warn(warning)
		}
		tx.snapshot()
	}
	tx.holdEdits()
	tx.saveEdits()
	return nil
}

// Uncommitted returns the outside edits, without the write lock. The files' bytes are in the view's store.
func (v *View) Uncommitted(ctx context.Context) ([]Edit, error) {
	edits, _, err := (&Tx{View: v, Draft: v.Preview(), mode: Dry}).readEdits(ctx)
	return edits, err
}

// OnDisk returns the tree that a snapshot of everything would have.
func (v *View) OnDisk(ctx context.Context) (gitstore.Tree, error) {
	edits, err := v.Uncommitted(ctx)
	return v.Store.TreeOf(v.Head).With(filesOf(edits)...), err
}

func (tx *Tx) readEdits(ctx context.Context) (edits []Edit, leftOut []string, err error) {
	dirty, err := tx.Store.Status(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, entry := range dirty {
		if strings.HasSuffix(entry.Path, "/") {
			leftOut = append(leftOut, entry.Path)
			continue
		}
		file, err := tx.readEdit(entry)
		if err == nil {
			edits = append(edits, Edit{File: file, Staged: entry.Staged})
		} else if tx.Warn(err); entry.Untracked && !errors.Is(err, os.ErrPermission) {
			leftOut = append(leftOut, entry.Path)
		} else {
			tx.unreadable = append(tx.unreadable, unreadable{entry.Path, err})
		}
		if !tx.IsDry() && tx.Store.PendingBytes() > maxPendingBytes {
			if err := tx.Store.Flush(); err != nil {
				return nil, nil, err
			}
		}
	}
	onDisk := tx.Tree.With(filesOf(edits)...)
	for i, edit := range edits {
		committed := change.Owner(tx.Tree, edit.Path)
		edits[i].Skill = change.Owner(onDisk, edit.Path)
		if !edit.Exists() || edits[i].Skill == "" {
			edits[i].Skill = committed
		}
		// A lock that has never been committed has no baseline yet, so the skill is taken as it is.
		edits[i].Locked = committed != "" && tx.Tree.File(layout.Locked.File(committed)).Exists()
	}
	return edits, leftOut, nil
}

type unreadable struct {
	path string
	err  error
}

func (tx *Tx) readEdit(entry gitstore.Dirty) (gitstore.File, error) {
	if !gitstore.ValidPath(entry.Path) {
		return gitstore.File{}, hint.Errorf("rename it", "%s is not tracked: git could not check that name out everywhere", tx.Abs(entry.Path))
	}
	file, data, err := tx.disk.read(tx.Tree.File(entry.Path))
	switch {
	case errors.Is(err, errTooLarge):
		return file, hint.Errorf("it still moves with its skill", "%s is over the limit of %d MiB, and is not tracked", tx.Abs(entry.Path), layout.MaxFileSize>>20)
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
	if found := secrets.Find(string(data)); len(found) > 0 {
		tx.Warn(hint.Errorf("move it to a .env file, which is never tracked; history keeps what was committed",
			"%s:%d holds what looks like a key (%s)", file, found[0].Line, found[0].Kind))
	}
}

func (tx *Tx) isLeftOut(file string) bool {
	info, err := os.Lstat(tx.Abs(file))
	return err == nil && (info.Size() > layout.MaxFileSize || exists(tx.Abs(file+"/.git")) || !gitstore.ValidPath(file))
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

func (tx *Tx) pick(wanted func(Edit) bool) []Edit {
	return slices.DeleteFunc(tx.Edits(), func(edit Edit) bool { return !wanted(edit) })
}

// importLibrary makes the first commit. In an adopted repository, it stops tracking Hermes's own files instead.
func (tx *Tx) importLibrary() {
	header := change.Header{Action: change.Init, Subject: "init: " + text.Count(len(tx.Library.Skills), "skill")}
	if tx.Tip.IsZero() {
		tx.record(header, tx.pick(func(edit Edit) bool { return !edit.Staged }))
		return
	}
	var untrack []Edit
	for _, delta := range tx.Tree.Diff(WithoutHermesFiles(tx.Tree)) {
		untrack = append(untrack, Edit{File: delta.New})
	}
	if len(untrack) > 0 {
		header.Subject, header.Reason = "init: stop tracking Hermes's state files", "They stay on disk. Git must never rewind them."
		tx.record(header, untrack)
	}
}

// snapshot commits Hermes's own updates, then all other edits but staged work and edits to locked skills.
func (tx *Tx) snapshot() {
	for _, edit := range tx.pick(func(edit Edit) bool { return edit.removesMark() && !edit.Staged }) {
		skill, mark, _ := layout.ParseMark(edit.Path)
		tx.Warn(fmt.Errorf("%s is still %s: its mark was deleted without a commit, and is put back", skill, mark))
		tx.PutBack([]Edit{edit})
	}
	isFree := func(edit Edit) bool { return !edit.Staged && !edit.Locked }
	onDisk := tx.Tree.With(filesOf(tx.pick(isFree))...)
	asShipped := map[string]bool{}
	for _, edit := range tx.edits {
		if _, checked := asShipped[edit.Skill]; !checked {
			asShipped[edit.Skill] = tx.isAsShipped(onDisk, edit.Skill)
		}
	}
	upstream := change.Header{Action: change.Snapshot, Actor: change.Upstream, Reason: "Hermes updated its bundled skills."}
	tx.Record(upstream, tx.pick(func(edit Edit) bool { return isFree(edit) && asShipped[edit.Skill] }))
	tx.Record(change.Header{Action: change.Snapshot, Actor: change.Unknown, Reason: "Edits made outside curator."}, tx.pick(isFree))
	tx.importMarks()
}

func (tx *Tx) isAsShipped(tree gitstore.Tree, dir string) bool {
	skill := tx.Library.At(dir)
	if skill == nil || skill.Origin != library.Bundled {
		return false
	}
	files := map[string][]byte{}
	for file := range tree.Dir(dir).Files("", nil) {
		files[file.Path] = tree.Read(dir + "/" + file.Path)
	}
	return hermes.BundledHash(files) == tx.Library.Manifest[skill.Name]
}

// Record commits outside edits as they are on disk, and reports whether that made a commit. It fills in the header's
// skills, moves and subject. It never removes a mark, and takes edits to a locked skill only from a person.
func (tx *Tx) Record(header change.Header, edits []Edit) (change.Landed, bool) {
	header = tx.attribute(header)
	mayChangeLocked := header.Actor == change.User && !tx.Caller.Agent
	edits = slices.DeleteFunc(slices.Clone(edits), func(edit Edit) bool { return edit.removesMark() || edit.Locked && !mayChangeLocked })
	after := tx.Tree.With(filesOf(edits)...)
	if after.ID() == tx.Tree.ID() {
		tx.settle(edits)
		return change.Landed{}, false
	}
	header.Skills, header.Moves = change.LivePaths(change.Touched(tx.Tree, after)), change.InferMoves(tx.Tree, after)
	what := cmp.Or(text.List(header.Skills, 3), text.Count(len(edits), "file"))
	header.Subject = cmp.Or(header.Subject, string(header.Action)+": "+what)
	return tx.record(header, edits), true
}

func (tx *Tx) record(header change.Header, edits []Edit) change.Landed {
	// The files are where the moves put them already.
	planned := len(tx.moves)
	landed := tx.commit(change.Change{Header: tx.attribute(header), Tree: tx.Tree.With(filesOf(edits)...)})
	tx.moves = tx.moves[:planned]
	tx.settle(edits)
	return landed
}

// PutBack has the landing overwrite outside edits with what the live branch holds. They are saved under [SavedRefs] first.
func (tx *Tx) PutBack(edits []Edit) {
	for _, edit := range edits {
		tx.reindex = append(tx.reindex, edit.Path)
	}
	tx.settle(edits)
}

// settle notes that the disk's content at these paths is known to git.
func (tx *Tx) settle(edits []Edit) {
	settled := map[string]bool{}
	for _, edit := range edits {
		settled[edit.Path] = true
	}
	tx.disk.tree = tx.disk.tree.With(filesOf(edits)...)
	tx.edits = slices.DeleteFunc(tx.edits, func(edit Edit) bool { return settled[edit.Path] })
	tx.holdEdits()
}

// holdEdits keeps changes away from uncommitted work.
func (tx *Tx) holdEdits() {
	clear(tx.disk.held)
	hold := func(file, skill string, err error) {
		maps.Copy(tx.disk.held, map[string]error{file: err, skill: err})
	}
	for _, edit := range tx.edits {
		if edit.Staged {
			hold(edit.Path, edit.Skill, hint.Errorf("commit it, or unstage it with: git restore --staged "+text.ShellWord(edit.Path), "%s has staged work", edit.Path))
		} else {
			hold(edit.Path, edit.Skill, hint.Errorf("commit it with: curator snapshot", "%s has an uncommitted edit", edit.Path))
		}
	}
	for _, file := range tx.unreadable {
		hold(file.path, change.Owner(tx.Tree, file.path), file.err)
	}
}

// saveEdits keeps what stays uncommitted under a side ref.
func (tx *Tx) saveEdits() {
	const ref = SavedRefs + "uncommitted"
	parent := tx.Store.Ref(ref)
	saved := tx.Store.TreeOf(parent)
	if slices.ContainsFunc(tx.edits, func(edit Edit) bool { return !saved.File(edit.Path).Same(edit.File) }) {
		tx.commitFiles(ref, parent, tx.Tree.With(filesOf(tx.edits)...), "uncommitted work")
	}
}
