package repo

import (
	"cmp"
	"errors"
	"fmt"
	"path"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// check holds the invariants for every change, whoever built it.
func (d *Draft) check(c change.Change, permit library.Protection) error {
	if d.view.Caller.Agent && d.onCommit != nil {
		permit &^= library.ByLock | library.ByPin
	}
	if err := d.checkPrivate(c); err != nil {
		return err
	}
	for _, skill := range change.Touched(d.Tree, c.Tree) {
		if err := d.checkSkill(c, skill, permit); err != nil {
			return err
		}
	}
	for _, delta := range d.Tree.Diff(c.Tree) {
		if err := d.checkFile(c, delta); err != nil {
			return err
		}
	}
	return cmp.Or(d.checkLinks(c), d.checkUmbrellaReaches(c), d.checkLoss(c), d.checkPlaceTravels(c),
		d.checkIgnoredInProject(c), d.view.Store.Err())
}

// checkLoss lets a preview show a merge that needs consent. A person who redoes such a merge gives it anew.
func (d *Draft) checkLoss(c change.Change) error {
	err := change.CheckLoss(d.Tree, c, d.view.Dir)
	_, needsConsent := errors.AsType[*change.ConsentError](err)
	switch {
	case !needsConsent:
		return err
	case d.onCommit == nil:
		return nil
	case c.HasConsent || c.Action.Kind().GoesBack && c.Actor == change.User:
		return d.view.RequirePerson("consent to a merge")
	}
	return err
}

func (d *Draft) checkSkill(c change.Change, name string, permit library.Protection) error {
	isRemoved := change.HasSkill(d.Tree, name) && !change.HasSkill(c.Tree, name)
	if isRemoved && !c.Action.Kind().Arrives {
		permit &^= library.ByLock
	}
	skill := d.view.Library.At(name)
	if skill == nil && !layout.IsArchived(name) && !change.HasSkill(d.Tree, name) {
		return cmp.Or(d.checkNameIsFree(c.Tree, name, permit), d.disk.blocked[name])
	}
	if skill == nil {
		// Its folder was deleted or is out of reach, but its marks stand.
		skill = &library.Skill{Path: name, Locked: d.view.Library.Marks.Has(name, layout.Locked)}
	}
	// The library is as the write found it, so a mark that has begun since is only in the tree.
	marked := *skill
	marked.Locked = skill.Locked || d.Tree.File(layout.Locked.File(name)).Exists()
	marked.Pinned = skill.Pinned || d.Tree.File(layout.Pinned.File(name)).Exists()
	return cmp.Or(marked.Check(protectionsAgainst(c.Header, isRemoved)&^permit), d.disk.blocked[name])
}

func protectionsAgainst(h change.Header, isRemoved bool) library.Protection {
	protections := library.ByLock | library.AsExternal | library.AsUnreadable
	if h.Actor == change.Curator {
		protections |= library.AgainstRunEdit
	}
	if h.Action.Kind().Merges {
		protections |= library.AsBundled | library.AsHub
	}
	if isRemoved {
		protections |= library.ByPin | library.ByCron | library.ByAnchor
	}
	if isRemoved && h.Action.Kind().KeepsInstalled {
		protections |= library.AsHub
	}
	return protections
}

// checkNameIsFree keeps a new skill from taking the name of a locked one: agents find skills by name.
func (d *Draft) checkNameIsFree(tree gitstore.Tree, name string, permit library.Protection) error {
	if permit&library.ByLock != 0 {
		return nil
	}
	return d.view.Library.CheckNames(name, change.Name(tree, name), path.Base(name))
}

func (d *Draft) checkFile(c change.Change, delta gitstore.Delta) error {
	file := delta.New.Path
	if !gitstore.ValidPath(file) {
		return fmt.Errorf("%q is not a path inside the library", file)
	}
	if delta.New.Exists() && isHermesFile(file) {
		return hint.Errorf("choose another name", "%s would be among Hermes's own files", file)
	}
	if skill, mark, isMark := layout.ParseMark(file); isMark && !delta.New.Exists() && mark != layout.Adopted {
		if !c.Action.Kind().EndsMarks || c.Actor == change.Curator {
			return fmt.Errorf("%s is %s, and only a person ends that", skill, mark)
		}
		if err := d.view.RequirePerson(fmt.Sprintf("end the %s mark of %s", mark, skill)); err != nil {
			return err
		}
	}
	if delta.Old.Mode == gitstore.Gitlink && c.Action.Kind().Archives {
		return hint.Errorf("move it with git mv first", "%s is a submodule, which would break if it were moved", file)
	}
	if c.Actor == change.Curator && change.Owner(d.Tree, file) == "" && change.Owner(c.Tree, file) == "" {
		return fmt.Errorf("%s belongs to no skill, and a run changes only skills", file)
	}
	return cmp.Or(d.disk.blocked[file], d.disk.checkWritable(delta.New))
}
