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

// marks returns the mark files, private ones included, as the write has them now.
func (tx *Tx) marks() map[string]bool {
	marks := change.MarkFiles(tx.Tree)
	maps.Copy(marks, change.MarkFiles(tx.private.files))
	return marks
}

// OwnsMark reports whether a skill's mark belongs in the private history: a mark's file bears the skill's name.
func (p PrivateTx) OwnsMark(skill *library.Skill, mark layout.Mark) bool {
	file := mark.File(skill.Path)
	return !p.tx.Tree.File(file).Exists() && (skill.Private || p.files.File(file).Exists())
}

// SetMark puts such a mark on, or takes it off.
func (p PrivateTx) SetMark(skill *library.Skill, mark layout.Mark, on bool, reason string) {
	c := change.SetMark(p.files, []string{skill.Path}, mark, on)
	if p.files.File(mark.File(skill.Path)).Exists() == on {
		p.tx.MirrorMark(skill, mark, on)
		return
	}
	p.files, c.Reason = c.Tree, reason
	p.apply(c.Header)
}

// publishMarks commits the marks of the skills that are private no longer.
func (p PrivateTx) publishMarks() {
	for file := range p.files.Files(layout.MarksDir, nil) {
		skill, mark, _ := layout.ParseMark(file.Path)
		if !change.HasSkill(p.tx.Tree, skill) {
			continue
		}
		if !p.tx.Tree.File(file.Path).Exists() {
			c := change.SetMark(p.tx.Tree, []string{skill}, mark, true)
			c.Actor, c.Reason = change.Unknown, "Set while git ignored the skill."
			p.tx.commit(c)
		}
		p.files, p.disk = p.files.With(gitstore.File{Path: file.Path}), p.disk.With(gitstore.File{Path: file.Path})
	}
}

// checkPrivate keeps the name of a private skill out of a commit, and tracked files out of its folder.
func (d *Draft) checkPrivate(c change.Change) error {
	// What arrives has travelled already.
	if c.Action.Kind().Arrives {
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
	err := d.AskIgnored(context.Background(), skill)
	if d.disk.ignored[file] {
		return hint.Errorf(next+"; to see the rule, run in the library: git check-ignore -v "+text.ShellWord(file),
			"an ignore rule keeps %s on this machine, and this %s would be committed and pushed", skill, c.Action)
	}
	return err
}

// AskIgnored learns whether an ignore rule would hide new skills. A write that adds many asks for all at once,
// which saves a git process for each.
func (d *Draft) AskIgnored(ctx context.Context, skills ...string) error {
	var files []string
	for _, skill := range skills {
		if _, isKnown := d.disk.ignored[skill+"/"+skillmd.FileName]; !isKnown {
			files = append(files, skill+"/"+skillmd.FileName)
		}
	}
	if len(files) == 0 {
		return nil
	}
	ignored, err := d.view.Store.WouldIgnore(ctx, files...)
	if err != nil {
		return err
	}
	ensure(&d.disk.ignored)
	for _, file := range files {
		d.disk.ignored[file] = ignored[file]
	}
	return nil
}

func (v *View) checkNonePrivate(paths []string) error {
	for _, name := range paths {
		if skill := v.Library.Owner(name); skill != nil && skill.Private {
			return skill.Check(library.AsPrivate)
		}
	}
	return nil
}

// BackUp notes that the private files, as they are now, belong to a backup.
func (p PrivateTx) BackUp(id string) {
	for _, why := range p.uncopied {
		p.tx.Warn(why)
	}
	if !p.tip.IsZero() {
		extra := []change.Trailer{{Key: backupTrailer, Value: id}}
		p.commit(change.Header{Action: change.Snapshot, Subject: "backup: " + id, Extra: extra})
	}
}

// At returns the private files of a backup, or else those of a time at which the live branch was at a commit.
func (p PrivateTx) At(ctx context.Context, backup string, commit gitstore.ID, at time.Time) (gitstore.Tree, error) {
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
		if c.Time.Unix() == at.Unix() && live != commit && p.tx.Store.Has(live) {
			isLater, err := p.tx.Store.IsAncestor(ctx, commit, live)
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

// Outdated groups, by skill, the files of an older private tree that differ from today's.
// It leaves out a skill that is not where it was.
func (p PrivateTx) Outdated(older gitstore.Tree) map[string][]gitstore.File {
	p.followMoves()
	bySkill := map[string][]gitstore.File{}
	for _, delta := range p.files.Diff(older) {
		file := delta.New
		owner := max(change.Owner(older, file.Path), change.Owner(p.tx.Tree, file.Path))
		if file.Exists() && owner != "" && !p.tx.Tree.File(file.Path).Exists() {
			bySkill[owner] = append(bySkill[owner], file)
		}
	}
	for skill := range bySkill {
		isHere := change.HasSkill(p.files, skill) || change.HasSkill(p.gone, skill)
		if change.HasSkill(older, skill) && !isHere {
			delete(bySkill, skill)
		}
	}
	return bySkill
}

// Write gives private files an older content. It removes none. The header has an id if a commit goes with it.
func (p PrivateTx) Write(h change.Header, files []gitstore.File) {
	if len(files) > 0 {
		p.files = p.files.With(files...)
		p.apply(h)
	}
}

// Gone lists the private skills that were deleted.
func (p PrivateTx) Gone() []*library.Skill {
	gone := p.gone
	var skills []*library.Skill
	for file := range gone.Files("", nil) {
		dir := change.Owner(gone, file.Path)
		if file.Path == dir+"/"+skillmd.FileName && p.tx.Library.At(layout.Unarchived(dir)) == nil {
			skills = append(skills, &library.Skill{Path: dir, Name: change.Name(gone, dir), Private: true})
		}
	}
	return skills
}

// RestoreGone brings one of [PrivateTx.Gone] back as it last was, and returns its live path.
func (p PrivateTx) RestoreGone(skill *library.Skill) (string, error) {
	live := layout.Unarchived(skill.Path)
	if err := p.checkRoomFor(live, skill.Name); err != nil {
		return "", err
	}
	p.takeFromGone(skill.Path, live)
	p.tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Active})
	p.tx.RestartClock(live)
	p.apply(change.Header{Action: change.Restore, Skills: []string{live}})
	return live, nil
}

// Archive moves a private skill to the archive, where it stays private.
func (p PrivateTx) Archive(skill *library.Skill, reason string, permit library.Protection) error {
	c, err := p.tx.builder.Build(p.files, change.Intent{Action: change.Archive, Skills: []string{skill.Path}})
	protections := protectionsAgainst(change.Header{Action: change.Archive}, true) &^ permit
	if err := cmp.Or(skill.Check(protections), err); err != nil {
		return err
	}
	moved := c.Moves[0]
	if change.HasSkill(p.tx.Tree, moved.To) {
		moved.To += p.tx.Now.UTC().Format("-20060102150405")
	}
	if err := cmp.Or(p.tx.disk.checkFolder(moved.From), p.tx.disk.checkFolder(moved.To)); err != nil {
		return err
	}
	p.planMove(moved)
	p.tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Archived})
	p.apply(change.Header{Action: change.Archive, Skills: c.Skills, Moves: []change.Move{moved}, Reason: reason})
	return nil
}

// Restore restores an archived skill that git does not track.
func (p PrivateTx) Restore(archived, live string) error {
	if !change.HasSkill(p.files, archived) {
		return hint.Errorf("see why with: git status --ignored "+text.ShellWord(archived),
			"git cannot track %s", archived)
	}
	name := change.Name(p.files, archived)
	if err := p.checkRoomFor(live, name); err != nil {
		return err
	}
	moved := change.Move{From: archived, To: live}
	p.planMove(moved)
	p.tx.EditRecord(hermes.RecordEdit{Key: name, State: hermes.Active})
	p.tx.RestartClock(live)
	p.apply(change.Header{Action: change.Restore, Skills: []string{live}, Moves: []change.Move{moved}})
	return nil
}

func (p PrivateTx) planMove(moved change.Move) {
	m := move{Move: moved, Stay: append(change.Nested(p.files, moved.From), change.Nested(p.tx.Tree, moved.From)...)}
	p.moves, p.files, p.disk = append(p.moves, m), m.apply(p.files), m.apply(p.disk)
}

func (p PrivateTx) checkRoomFor(dir, name string) error {
	if p.tx.hasSkillOnDisk(dir) || change.HasSkill(p.tx.Tree, dir) || change.HasSkill(p.files, dir) {
		return hint.Errorf("move it away first", "%s cannot come back: another skill is in the way", dir)
	}
	if err := p.tx.Library.CheckNames(dir, name, path.Base(dir)); err != nil && p.tx.Caller.Agent {
		return err
	}
	return p.tx.disk.checkFolder(dir)
}

// takeFromGone moves a gone skill's files back among the private ones, and reports whether it had any.
func (p PrivateTx) takeFromGone(from, to string) bool {
	files := change.OwnFiles(p.gone, from)
	if len(files) == 0 {
		return false
	}
	var taken, placed []gitstore.File
	for _, file := range files {
		name := layout.Rebase(file.Path, from, to)
		if owner := change.Owner(p.tx.Tree, name); change.HasSkill(p.gone, from) || owner == to {
			taken = append(taken, gitstore.File{Path: file.Path})
			if !p.files.File(name).Exists() && !p.tx.Tree.File(name).Exists() {
				placed = append(placed, file.At(name))
			}
		}
	}
	p.gone, p.files = p.gone.With(taken...), p.files.With(placed...)
	return len(placed) > 0
}

// returnGoneFiles gives their private files back to the deleted skills that the write brings back from history.
func (p PrivateTx) returnGoneFiles() {
	p.followMoves()
	if p.gone.ID().IsZero() {
		return
	}
	for _, c := range slices.Clone(p.tx.Applied) {
		if c.Action != change.Restore && c.Action != change.Revert {
			continue
		}
		hasReturned := false
		for _, skill := range change.Touched(c.Before, c.After) {
			isMoved := slices.ContainsFunc(c.Moves, func(moved change.Move) bool {
				return moved.To == skill && change.HasSkill(c.Before, moved.From)
			})
			if isMoved || change.HasSkill(c.Before, skill) || !change.HasSkill(p.tx.Tree, skill) {
				continue
			}
			for _, from := range []string{p.tx.State.Removed[skill].Archive, skill} {
				if from != "" && !change.HasSkill(p.gone, from) && p.takeFromGone(from, skill) {
					hasReturned = true
				}
			}
		}
		if hasReturned {
			p.apply(change.Header{ID: c.ID, Action: c.Action, Skills: c.Skills})
		}
	}
}

// Revert undoes what the change with this id did to private files, and reports whether it did anything to them.
// as is the id of the commit that undoes the rest of it, or "".
func (p PrivateTx) Revert(id, as string) (bool, error) {
	isFound := false
	for commit, header := range p.commits(p.head) {
		if header.ID != id || header.Action == change.Snapshot {
			continue
		}
		isFound = true
		undo := change.Header{
			ID: as, Action: change.Revert, Subject: "revert: " + header.Subject, Skills: header.Skills,
		}
		if err := p.undo(commit, header, &undo); err != nil {
			return true, fmt.Errorf("cannot undo %s (%s): %w", id, header.Subject, err)
		}
		p.apply(undo)
		as = change.ParseHeader(p.store.Commit(p.tip)).ID
	}
	return isFound, p.store.Err()
}

func (p PrivateTx) undo(commit gitstore.Commit, header change.Header, undo *change.Header) error {
	before, after := p.store.TreeOf(commit.Parent()), p.store.Tree(commit.Tree)
	for _, moved := range header.Moves {
		skill := p.tx.Library.At(moved.To)
		if !change.HasSkill(p.files, moved.To) || p.tx.hasSkillOnDisk(moved.From) {
			return hint.Run("to put a skill away, use:", "archive", "SKILL").Errorf(
				"%s has moved, or is tracked now", moved.To)
		} else if skill != nil && (skill.Locked || skill.Pinned) {
			return skill.Check(library.ByLock | library.ByPin)
		}
		state := hermes.Archived
		if layout.IsArchived(moved.To) {
			state = hermes.Active
		}
		p.tx.EditRecord(hermes.RecordEdit{Key: change.Name(p.files, moved.To), State: state})
		p.planMove(moved.Reversed())
		undo.Moves = append(undo.Moves, moved.Reversed())
	}
	if len(header.Moves) > 0 {
		return nil
	}
	p.followMoves()
	was := p.files
	for _, delta := range after.Dir(filesDir).Diff(before.Dir(filesDir)) {
		name := delta.New.Path
		now := p.files.File(name)
		if now.Same(delta.New) || !now.Exists() && delta.Old.Exists() {
			continue
		} else if !now.Same(delta.Old) {
			return hint.Run("see its versions with:", "rollback", "--list").Errorf(
				"%s has changed since", name)
		}
		if err := p.checkMayUndo(delta.New); err != nil {
			return err
		}
		p.files = p.files.With(delta.New)
	}
	// A skill that leaves again can still be restored.
	for _, delta := range was.Diff(p.files) {
		owner := max(change.Owner(was, delta.Old.Path), change.Owner(p.tx.Store.TreeOf(p.tx.Head), delta.Old.Path))
		if delta.Old.Exists() && owner != "" && !change.HasSkill(p.files, owner) && !change.HasSkill(p.tx.Tree, owner) {
			p.gone = p.gone.With(delta.Old)
		}
	}
	if was.ID() == p.files.ID() && undo.ID == "" {
		return change.ErrUndone
	}
	return nil
}

func (p PrivateTx) checkMayUndo(file gitstore.File) error {
	if skill, mark, isMark := layout.ParseMark(file.Path); isMark {
		return p.tx.RequirePerson(fmt.Sprintf("undo the %s mark of %s", mark, skill))
	}
	skill := p.tx.Library.Owner(file.Path)
	switch {
	case skill == nil:
		return nil
	case file.Path == skill.Path+"/"+skillmd.FileName && !file.Exists():
		return skill.Check(library.ByLock | library.ByPin | library.ByCron)
	case skill.Locked:
		return p.tx.RequirePerson("change a locked skill")
	}
	return nil
}
