package repo

import (
	"context"
	"slices"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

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
