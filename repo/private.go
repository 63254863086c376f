package repo

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
)

// What a person's own ignore rule hides is private. Its history is a second repository with objects of its own,
// because git push --mirror sends every ref of the first, and git gc drops what no ref holds.

const (
	privateBranch = "refs/heads/private"
	// A private commit has the files as they are, and the last files of each skill that has gone.
	filesDir, goneDir = "files", "gone"
	// liveTrailer is where the live branch was, and backupTrailer the backup that a private commit belongs to.
	liveTrailer, backupTrailer = "Live", "Backup"
)

// privateHistory is that repository, which exists once something is private.
type privateHistory struct {
	store *gitstore.Store
	// head is the latest commit when the view was read, saved the latest on disk, and tip the latest of this write.
	head, saved, tip gitstore.ID
	// files and gone are as the write will leave them. disk is what the work tree holds once the moves are done.
	files, gone, disk gitstore.Tree
	// moves are those of private skills. followed counts the write's other moves that the trees have followed.
	moves    []move
	followed int
	// uncopied says why each file that has no copy has none.
	uncopied []error
	listed   Private
}

// PrivateTx is the part of a write that changes the private history.
type PrivateTx struct {
	*privateHistory
	tx *Tx
}

func (r *Repo) openPrivate() *privateHistory {
	store := gitstore.Open(filepath.Join(r.PrivateDir(), "private.git"), r.Dir)
	head := store.Ref(privateBranch)
	tree := store.TreeOf(head)
	files := tree.Dir(filesDir)
	return &privateHistory{
		store: store, head: head, saved: head, tip: head,
		files: files, gone: tree.Dir(goneDir), disk: files,
	}
}

// save needs none of git's locks: only the holder of the write lock writes here.
func (p *privateHistory) save() error {
	if p.tip == p.saved {
		return p.store.Err()
	}
	dir := p.store.Dir()
	err := cmp.Or(
		os.MkdirAll(filepath.Join(dir, "objects"), 0o700),
		writeIfDifferent(filepath.Join(dir, "HEAD"), "ref: "+privateBranch+"\n"),
		p.store.Flush())
	if err == nil {
		ref := filepath.Join(dir, filepath.FromSlash(privateBranch))
		err = durable.WriteFile(ref, []byte(p.tip.String()+"\n"), 0o600)
	}
	if err != nil {
		return hint.Wrap(err, "free some space or fix the cause, then try again")
	}
	p.saved = p.tip
	return nil
}

// tidyPrivate leaves the branch a file of its own, since save takes no lock on it.
func (r *Repo) tidyPrivate(ctx context.Context) error {
	p := r.openPrivate()
	defer p.store.Close()
	if p.head.IsZero() {
		return p.store.Err()
	}
	_, err := p.store.Git(ctx, "-c", "gc.auto=1000", "-c", "gc.autoDetach=false", "-c", "gc.packRefs=false",
		"gc", "--auto", "--quiet")
	return err
}

// commit commits the private files as the write has them now.
func (p PrivateTx) commit(h change.Header) change.Landed {
	h = p.tx.attribute(h)
	h.ID = cmp.Or(h.ID, change.NewID())
	h.Extra = append(slices.Clone(h.Extra), change.Trailer{Key: liveTrailer, Value: p.tx.Head.String()})
	tree := p.store.NewTree().WithDir(filesDir, p.files).WithDir(goneDir, p.gone)
	p.tip = p.store.PutCommit(gitstore.Commit{
		Tree: tree.ID(), Parents: []gitstore.ID{p.tip}, Author: Placeholder, Time: p.tx.Now, Message: h.Message(),
	})
	return change.Landed{Header: h, Commit: p.tip, Before: p.tx.Tree, After: p.tx.Tree, IsPrivate: true}
}

// snapshot saves the private files. That stands even if the write fails.
func (p PrivateTx) snapshot(found workFiles) error {
	for _, skill := range p.tx.Library.Skills {
		skill.Private = found.skills[skill.Path]
	}
	p.listed = p.tx.listPrivate(found)
	if err := p.hide(found.moved); err != nil {
		return err
	}
	onDisk, err := p.read(found.private)
	if err != nil {
		return err
	}
	files, gone := onDisk, p.withGone(onDisk, newPathSet(found.moved))
	for mark := range p.files.Files(layout.MarksDir, nil) {
		if !p.tx.Tree.File(mark.Path).Exists() {
			files = files.With(mark)
		}
	}
	p.disk = onDisk
	if files.ID() != p.files.ID() || gone.ID() != p.gone.ID() {
		p.files, p.gone = files, gone
		p.commit(change.Header{Action: change.Snapshot, Actor: change.Unknown, Subject: "snapshot"})
	}
	if p.tx.isDry() {
		return p.store.Err()
	}
	return p.save()
}

func (p PrivateTx) read(names []string) (gitstore.Tree, error) {
	// A hook follows each tool call, which must not wait for data and logs to be read again.
	readsOnlyNew := p.tx.mode == Manual && p.tx.Caller.Agent
	var files []gitstore.File
	for _, name := range names {
		copied := p.files.File(name)
		if readsOnlyNew && copied.Exists() {
			files = append(files, copied)
			continue
		}
		file, data, err := p.tx.readWithPermissions(name)
		if err != nil {
			p.uncopied = append(p.uncopied, p.whyUncopied(name, err))
			file = copied
		} else if file.Exists() && file.ID != copied.ID {
			p.store.PutBlob(data)
		}
		files = append(files, file)
		if !p.tx.isDry() && p.store.PendingBytes() > maxPendingBytes {
			if err := p.store.Flush(); err != nil {
				return gitstore.Tree{}, err
			}
		}
	}
	return p.store.NewTree(files...), nil
}

func (p PrivateTx) whyUncopied(file string, err error) error {
	if errors.Is(err, errTooLarge) {
		return hint.Errorf("keep a copy of it yourself",
			"%s is over the limit of %d MiB, and is not in the backup", file, layout.MaxFileSize>>20)
	}
	return hint.Errorf("make it readable, then take another backup", "%s is not in the backup: %w", file, err)
}

// withGone adds, to the files of skills that have gone, those that have just gone with theirs.
func (p PrivateTx) withGone(onDisk gitstore.Tree, moved pathSet) gitstore.Tree {
	var vanished []gitstore.File
	outdated := map[string]bool{}
	for _, delta := range p.files.Diff(onDisk) {
		owner := p.tx.formerOwner(p.tx.Tree, delta.Old.Path)
		isDeleted := delta.Old.Exists() && !delta.New.Exists()
		if isDeleted && owner != "" && !p.tx.hasSkillOnDisk(owner) && !p.hasMoved(owner, moved) {
			vanished, outdated[owner] = append(vanished, delta.Old), true
		}
	}
	var dropped []gitstore.File
	for file := range p.gone.Files("", nil) {
		owner := change.Owner(p.gone, file.Path)
		isBack := owner != "" && p.tx.hasSkillOnDisk(owner) || exists(p.tx.Abs(file.Path)) && owner == ""
		if isBack || outdated[p.tx.formerOwner(p.tx.Tree, file.Path)] {
			dropped = append(dropped, gitstore.File{Path: file.Path})
		}
	}
	return p.gone.With(dropped...).With(vanished...)
}

// hasMoved reports whether a private skill is at one of the places that private skills have moved to.
func (p PrivateTx) hasMoved(skill string, moved pathSet) bool {
	if !change.HasSkill(p.files, skill) {
		return false
	}
	name := change.Name(p.files, skill)
	return slices.ContainsFunc(slices.Collect(maps.Keys(moved)), func(to string) bool {
		return p.tx.hasSkillOnDisk(to) && p.tx.isSameSkill(skill, name, to)
	})
}

// ownerOnly is the mode, in the private history alone, of a file that only its owner may read.
func ownerOnly(mode gitstore.Mode) gitstore.Mode { return mode &^ 0o077 }

func (tx *Tx) readWithPermissions(name string) (gitstore.File, []byte, error) {
	file, data, err := tx.disk.read(gitstore.File{Path: name})
	if info, _ := os.Lstat(tx.Abs(name)); info != nil && file.IsRegular() && info.Mode()&0o077 == 0 {
		file.Mode = ownerOnly(file.Mode)
	}
	return file, data, err
}

// apply commits a change to the private files. Made beside a change to the live branch, it shares that id.
func (p PrivateTx) apply(h change.Header) {
	isOwn := h.ID == ""
	if h.Subject == "" {
		h.Subject = change.Subject(h.Action, h.Skills, "")
	}
	if landed := p.commit(h); isOwn {
		p.tx.Applied = append(p.tx.Applied, landed)
	}
}

func (p *privateHistory) commits(from gitstore.ID) iter.Seq2[gitstore.Commit, change.Header] {
	return func(yield func(gitstore.Commit, change.Header) bool) {
		for id := from; !id.IsZero(); {
			commit := p.store.Commit(id)
			if !yield(commit, change.ParseHeader(commit)) {
				return
			}
			id = commit.Parent()
		}
	}
}
