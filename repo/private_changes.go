package repo

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"maps"
	"path"
	"slices"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// applyPrivate commits a change to the private files. Made beside a change to the live branch, it shares that id.
func (tx *Tx) applyPrivate(h change.Header) {
	isOwn := h.ID == ""
	if h.Subject == "" {
		h.Subject = change.Subject(h.Action, h.Skills, "")
	}
	if landed := tx.commitPrivate(h); isOwn {
		tx.Applied = append(tx.Applied, landed)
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

// marks returns the mark files, private ones included, as the write has them now.
func (tx *Tx) marks() map[string]bool {
	marks := change.MarkFiles(tx.Tree)
	maps.Copy(marks, change.MarkFiles(tx.private.files))
	return marks
}

// IsPrivateMark reports whether a skill's mark belongs in the private history: a mark's file bears the skill's name.
func (tx *Tx) IsPrivateMark(skill *library.Skill, mark layout.Mark) bool {
	file := mark.File(skill.Path)
	return !tx.Tree.File(file).Exists() && (skill.Private || tx.private.files.File(file).Exists())
}

// SetPrivateMark puts such a mark on, or takes it off.
func (tx *Tx) SetPrivateMark(skill *library.Skill, mark layout.Mark, on bool, reason string) {
	c := change.SetMark(tx.private.files, []string{skill.Path}, mark, on)
	if tx.private.files.File(mark.File(skill.Path)).Exists() == on {
		tx.MirrorMark(skill, mark, on)
		return
	}
	tx.private.files, c.Reason = c.Tree, reason
	tx.applyPrivate(c.Header)
}

// publishMarks commits the marks of the skills that are private no longer.
func (tx *Tx) publishMarks() {
	p := tx.private
	for file := range p.files.Files(layout.MarksDir, nil) {
		skill, mark, _ := layout.ParseMark(file.Path)
		if !change.HasSkill(tx.Tree, skill) {
			continue
		}
		if !tx.Tree.File(file.Path).Exists() {
			c := change.SetMark(tx.Tree, []string{skill}, mark, true)
			c.Actor, c.Reason = change.Unknown, "Set while git ignored the skill."
			tx.commit(c)
		}
		p.files, p.disk = p.files.With(gitstore.File{Path: file.Path}), p.disk.With(gitstore.File{Path: file.Path})
	}
}

// checkPrivate keeps the name of a private skill out of a commit, and tracked files out of its folder.
func (d *Draft) checkPrivate(c change.Change) error {
	// What arrives has travelled already.
	if c.Action == change.Sync {
		return nil
	}
	named := slices.Clone(c.Skills)
	for _, delta := range d.Tree.Diff(c.Tree) {
		if skill, _, isMark := layout.ParseMark(delta.New.Path); isMark && !delta.New.Exists() {
			// The mark has named it before.
			named = slices.DeleteFunc(named, func(other string) bool { return other == skill })
		} else if isMark {
			named = append(named, skill)
		} else if !delta.Old.Exists() {
			named = append(named, delta.New.Path)
		}
	}
	return d.view.checkNonePrivate(named)
}

// checkPlaceTravels keeps an install or a new umbrella, which are committed, out of a folder that a rule hides.
func (d *Draft) checkPlaceTravels(c change.Change) error {
	skill, next := c.Into, "give the umbrella another name or folder"
	if c.Action == change.Install {
		skill, next = c.Skills[0], "install it elsewhere with --name NAME or --category FOLDER"
	}
	if skill == "" || change.HasSkill(d.Tree, skill) || c.Action != change.Install && c.Action != change.Merge {
		return nil
	}
	file := skill + "/" + skillmd.FileName
	ignored, err := d.view.Store.WouldIgnore(context.Background(), file)
	if ignored[file] {
		return hint.Errorf(next+"; to see the rule, run in the library: git check-ignore -v "+text.ShellWord(file),
			"an ignore rule keeps %s on this machine, and this %s would be committed and pushed", skill, c.Action)
	}
	return err
}

func (v *View) checkNonePrivate(paths []string) error {
	for _, name := range paths {
		if skill := v.Library.Owner(name); skill != nil && skill.Private {
			return skill.Check(library.AsPrivate)
		}
	}
	return nil
}

// BackUpPrivate notes that the private files, as they are now, belong to a backup.
func (tx *Tx) BackUpPrivate(id string) {
	for _, why := range tx.private.uncopied {
		tx.Warn(why)
	}
	if !tx.private.tip.IsZero() {
		extra := []change.Trailer{{Key: backupTrailer, Value: id}}
		tx.commitPrivate(change.Header{Action: change.Snapshot, Subject: "backup: " + id, Extra: extra})
	}
}

// PrivateAt returns the private files of a backup, or else those of a time at which the live branch was at a commit.
func (tx *Tx) PrivateAt(ctx context.Context, backup string, commit gitstore.ID, at time.Time) (gitstore.Tree, error) {
	p := tx.private
	var found gitstore.ID
	for c, header := range p.commits(p.head) {
		if backup != "" && header.Get(backupTrailer) == backup {
			found = c.ID
			break
		}
		if !found.IsZero() || c.Time.After(at) {
			continue
		}
		// Times have whole seconds, so within one the live branch tells what came later.
		live, _ := gitstore.ParseID(header.Get(liveTrailer))
		if c.Time.Unix() == at.Unix() && live != commit && tx.Store.Has(live) {
			isLater, err := tx.Store.IsAncestor(ctx, commit, live)
			if err != nil {
				return gitstore.Tree{}, err
			} else if isLater {
				continue
			}
		}
		found = c.ID
	}
	return p.store.TreeOf(found).Dir(filesDir), p.store.Err()
}

// OutdatedPrivate groups, by skill, the files of an older private tree that differ from today's.
// It leaves out a skill that is not where it was.
func (tx *Tx) OutdatedPrivate(older gitstore.Tree) map[string][]gitstore.File {
	tx.followMoves()
	bySkill := map[string][]gitstore.File{}
	for _, delta := range tx.private.files.Diff(older) {
		file := delta.New
		owner := max(change.Owner(older, file.Path), change.Owner(tx.Tree, file.Path))
		if file.Exists() && owner != "" && !tx.Tree.File(file.Path).Exists() {
			bySkill[owner] = append(bySkill[owner], file)
		}
	}
	for skill := range bySkill {
		isHere := change.HasSkill(tx.private.files, skill) || change.HasSkill(tx.private.gone, skill)
		if change.HasSkill(older, skill) && !isHere {
			delete(bySkill, skill)
		}
	}
	return bySkill
}

// WritePrivate gives private files an older content. It removes none. The header has an id if a commit goes with it.
func (tx *Tx) WritePrivate(h change.Header, files []gitstore.File) {
	if len(files) > 0 {
		tx.private.files = tx.private.files.With(files...)
		tx.applyPrivate(h)
	}
}

// GonePrivate lists the private skills that were deleted.
func (tx *Tx) GonePrivate() []*library.Skill {
	gone := tx.private.gone
	var skills []*library.Skill
	for file := range gone.Files("", nil) {
		dir := change.Owner(gone, file.Path)
		if file.Path == dir+"/"+skillmd.FileName && tx.Library.At(layout.Unarchived(dir)) == nil {
			skills = append(skills, &library.Skill{Path: dir, Name: change.Name(gone, dir), Private: true})
		}
	}
	return skills
}

// RestoreGonePrivate brings one of [Tx.GonePrivate] back as it last was, and returns its live path.
func (tx *Tx) RestoreGonePrivate(skill *library.Skill) (string, error) {
	live := layout.Unarchived(skill.Path)
	if err := tx.checkRoomFor(live, skill.Name); err != nil {
		return "", err
	}
	tx.takeFromGone(skill.Path, live)
	tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Active})
	tx.RestartClock(live)
	tx.applyPrivate(change.Header{Action: change.Restore, Skills: []string{live}})
	return live, nil
}

// ArchivePrivate moves a private skill to the archive, where it stays private.
func (tx *Tx) ArchivePrivate(skill *library.Skill, reason string, permit library.Protection) error {
	c, err := tx.builder.Build(tx.private.files, change.Intent{Action: change.Archive, Skills: []string{skill.Path}})
	protections := protectionsAgainst(change.Header{Action: change.Archive}, true) &^ permit
	if err := cmp.Or(skill.Check(protections), err); err != nil {
		return err
	}
	moved := c.Moves[0]
	if change.HasSkill(tx.Tree, moved.To) {
		moved.To += tx.Now.UTC().Format("-20060102150405")
	}
	if err := cmp.Or(tx.disk.checkFolder(moved.From), tx.disk.checkFolder(moved.To)); err != nil {
		return err
	}
	tx.planPrivateMove(moved)
	tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Archived})
	tx.applyPrivate(change.Header{Action: change.Archive, Skills: c.Skills, Moves: []change.Move{moved}, Reason: reason})
	return nil
}

// MovePrivate restores an archived skill that git does not track.
func (tx *Tx) MovePrivate(archived, live string) error {
	p := tx.private
	if !change.HasSkill(p.files, archived) {
		return hint.Errorf("see why with: git status --ignored "+text.ShellWord(archived),
			"git cannot track %s", archived)
	}
	name := change.Name(p.files, archived)
	if err := tx.checkRoomFor(live, name); err != nil {
		return err
	}
	moved := change.Move{From: archived, To: live}
	tx.planPrivateMove(moved)
	tx.EditRecord(hermes.RecordEdit{Key: name, State: hermes.Active})
	tx.RestartClock(live)
	tx.applyPrivate(change.Header{Action: change.Restore, Skills: []string{live}, Moves: []change.Move{moved}})
	return nil
}

func (tx *Tx) planPrivateMove(moved change.Move) {
	p := tx.private
	m := move{Move: moved, Stay: append(change.Nested(p.files, moved.From), change.Nested(tx.Tree, moved.From)...)}
	p.moves, p.files, p.disk = append(p.moves, m), m.apply(p.files), m.apply(p.disk)
}

func (tx *Tx) checkRoomFor(dir, name string) error {
	if tx.hasSkillOnDisk(dir) || change.HasSkill(tx.Tree, dir) || change.HasSkill(tx.private.files, dir) {
		return hint.Errorf("move it away first", "%s cannot come back: another skill is in the way", dir)
	}
	if err := tx.Library.CheckNames(dir, name, path.Base(dir)); err != nil && tx.Caller.Agent {
		return err
	}
	return tx.disk.checkFolder(dir)
}

// takeFromGone moves a gone skill's files back among the private ones, and reports whether it had any.
func (tx *Tx) takeFromGone(from, to string) bool {
	p := tx.private
	files := change.OwnFiles(p.gone, from)
	if len(files) == 0 {
		return false
	}
	var taken, placed []gitstore.File
	for _, file := range files {
		name := layout.Rebase(file.Path, from, to)
		if owner := change.Owner(tx.Tree, name); change.HasSkill(p.gone, from) || owner == to {
			taken = append(taken, gitstore.File{Path: file.Path})
			if !p.files.File(name).Exists() && !tx.Tree.File(name).Exists() {
				placed = append(placed, file.At(name))
			}
		}
	}
	p.gone, p.files = p.gone.With(taken...), p.files.With(placed...)
	return len(placed) > 0
}

// returnGoneFiles gives their private files back to the deleted skills that the write brings back from history.
func (tx *Tx) returnGoneFiles() {
	tx.followMoves()
	if tx.private.gone.ID().IsZero() {
		return
	}
	for _, c := range slices.Clone(tx.Applied) {
		if c.Action != change.Restore && c.Action != change.Revert {
			continue
		}
		hasReturned := false
		for _, skill := range change.Touched(c.Before, c.After) {
			isMoved := slices.ContainsFunc(c.Moves, func(moved change.Move) bool {
				return moved.To == skill && change.HasSkill(c.Before, moved.From)
			})
			if isMoved || change.HasSkill(c.Before, skill) || !change.HasSkill(tx.Tree, skill) {
				continue
			}
			for _, from := range []string{tx.State.Removed[skill].Archive, skill} {
				if from != "" && !change.HasSkill(tx.private.gone, from) && tx.takeFromGone(from, skill) {
					hasReturned = true
				}
			}
		}
		if hasReturned {
			tx.applyPrivate(change.Header{ID: c.ID, Action: c.Action, Skills: c.Skills})
		}
	}
}

// RevertPrivate undoes what the change with this id did to private files, and reports whether it did anything to them.
// as is the id of the commit that undoes the rest of it, or "".
func (tx *Tx) RevertPrivate(id, as string) (bool, error) {
	p := tx.private
	isFound := false
	for commit, header := range p.commits(p.head) {
		if header.ID != id || header.Action == change.Snapshot {
			continue
		}
		isFound = true
		undo := change.Header{ID: as, Action: change.Revert, Subject: "revert: " + header.Subject, Skills: header.Skills}
		if err := tx.undoPrivate(commit, header, &undo); err != nil {
			return true, fmt.Errorf("cannot undo %s (%s): %w", id, header.Subject, err)
		}
		tx.applyPrivate(undo)
		as = change.ParseHeader(p.store.Commit(p.tip)).ID
	}
	return isFound, p.store.Err()
}

func (tx *Tx) undoPrivate(commit gitstore.Commit, header change.Header, undo *change.Header) error {
	p := tx.private
	before, after := p.store.TreeOf(commit.Parent()), p.store.Tree(commit.Tree)
	for _, moved := range header.Moves {
		skill := tx.Library.At(moved.To)
		if !change.HasSkill(p.files, moved.To) || tx.hasSkillOnDisk(moved.From) {
			return hint.Errorf("to put a skill away, use: curator archive SKILL",
				"%s has moved, or is tracked now", moved.To)
		} else if skill != nil && (skill.Locked || skill.Pinned) {
			return skill.Check(library.ByLock | library.ByPin)
		}
		state := hermes.Archived
		if layout.IsArchived(moved.To) {
			state = hermes.Active
		}
		tx.EditRecord(hermes.RecordEdit{Key: change.Name(p.files, moved.To), State: state})
		tx.planPrivateMove(moved.Reversed())
		undo.Moves = append(undo.Moves, moved.Reversed())
	}
	if len(header.Moves) > 0 {
		return nil
	}
	tx.followMoves()
	was := p.files
	for _, delta := range after.Dir(filesDir).Diff(before.Dir(filesDir)) {
		name := delta.New.Path
		now := p.files.File(name)
		if now.Same(delta.New) || !now.Exists() && delta.Old.Exists() {
			continue
		} else if !now.Same(delta.Old) {
			return hint.Errorf("see its versions with: curator rollback --list",
				"%s has changed since", name)
		}
		if err := tx.checkMayUndo(delta.New); err != nil {
			return err
		}
		p.files = p.files.With(delta.New)
	}
	// A skill that leaves again can still be restored.
	for _, delta := range was.Diff(p.files) {
		owner := max(change.Owner(was, delta.Old.Path), change.Owner(tx.Store.TreeOf(tx.Head), delta.Old.Path))
		if delta.Old.Exists() && owner != "" && !change.HasSkill(p.files, owner) && !change.HasSkill(tx.Tree, owner) {
			p.gone = p.gone.With(delta.Old)
		}
	}
	if was.ID() == p.files.ID() && undo.ID == "" {
		return change.ErrUndone
	}
	return nil
}

func (tx *Tx) checkMayUndo(file gitstore.File) error {
	if skill, mark, isMark := layout.ParseMark(file.Path); isMark {
		return tx.RequirePerson(fmt.Sprintf("undo the %s mark of %s", mark, skill))
	}
	skill := tx.Library.Owner(file.Path)
	switch {
	case skill == nil:
		return nil
	case file.Path == skill.Path+"/"+skillmd.FileName && !file.Exists():
		return skill.Check(library.ByLock | library.ByPin | library.ByCron)
	case skill.Locked:
		return tx.RequirePerson("change a locked skill")
	}
	return nil
}
