package repo

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
)

// pathSet holds files, and folders that stand for all that is in them.
type pathSet map[string]bool

func newPathSet(paths []string) pathSet {
	set := pathSet{}
	for _, name := range paths {
		set[name] = true
	}
	return set
}

func (s pathSet) covers(file string) bool {
	for ; file != "." && file != "/" && len(s) > 0; file = path.Dir(file) {
		if s[file] {
			return true
		}
	}
	return false
}

// workFiles is the work tree, sorted into what travels and what is private.
type workFiles struct {
	// dirty are the edits that may be committed.
	dirty   []gitstore.Dirty
	indexed []string
	// private are the private files, and skills the live and archived skills that are private whole.
	private []string
	skills  map[string]bool
	// moved are the private files and skills that may be out of their rule's reach, through no edit of the rule.
	moved []string
}

func (v *View) sortFiles(ctx context.Context, dirs ...string) (workFiles, error) {
	listing, err := v.Store.List(ctx, dirs...)
	if err != nil {
		return workFiles{}, err
	}
	tree := v.Store.TreeOf(v.Head)
	notOurs := newPathSet(listedPaths(v.Store, untrackable))
	ignored := slices.DeleteFunc(listing.Ignored, func(name string) bool { return notOurs[name] })
	byRule, untracked := newPathSet(ignored), v.filesUnder(ignored)
	// On a first import every file is untracked, and most libraries have nothing private.
	mayBePrivate := len(untracked) > 0 || !v.private.head.IsZero()
	for _, entry := range listing.Dirty {
		if mayBePrivate && entry.Untracked && !strings.HasSuffix(entry.Path, "/") && !isNeverCopied(entry.Path) {
			untracked = append(untracked, entry.Path)
		}
	}
	found := workFiles{indexed: listing.Indexed, skills: map[string]bool{}}
	if found.moved, err = v.findMovedPrivate(ctx, tree, untracked); err != nil {
		return found, err
	}
	for _, file := range untracked {
		// What is left of a private skill that has lost its SKILL.md is private still.
		owner := change.Owner(v.private.files, file)
		if owner != "" && !v.hasSkillOnDisk(owner) && !slices.Contains(found.moved, owner) && !byRule.covers(file) {
			found.moved = append(found.moved, owner)
		}
	}
	hidden := newPathSet(slices.Concat(ignored, found.moved, listedPaths(v.Store, ignoredMoved)))
	v.pickPrivate(&found, untracked, hidden)
	isPrivate := newPathSet(found.private)
	found.dirty = slices.DeleteFunc(listing.Dirty, func(entry gitstore.Dirty) bool {
		isClone := strings.HasSuffix(entry.Path, "/")
		isHidden := entry.Untracked && (isHermesFile(entry.Path) || hidden.covers(entry.Path))
		return isHidden || isPrivate[entry.Path] || !isClone && layout.IsKeyFile(entry.Path)
	})
	return found, nil
}

// pickPrivate finds the private skills and files among the untracked ones.
func (v *View) pickPrivate(found *workFiles, untracked []string, hidden pathSet) {
	tree := v.Store.TreeOf(v.Head)
	for _, file := range untracked {
		dir := path.Dir(file)
		if path.Base(file) == skillmd.FileName && hidden.covers(file) && v.ownerOnDisk(file) == dir {
			found.skills[dir] = !change.HasSkill(tree, dir)
		}
	}
	for _, skill := range v.Library.Skills {
		if skill.Origin == library.External && !filepath.IsAbs(skill.Path) && hidden.covers(skill.Path) {
			found.skills[skill.Path] = true
		}
	}
	for _, file := range untracked {
		skill, _, isMark := layout.ParseMark(file)
		if isMark {
			// The mark of a private skill that has gone is still private.
			if found.skills[skill] || v.private.files.File(file).Exists() {
				found.private = append(found.private, file)
			}
			continue
		}
		owner := v.ownerOnDisk(file)
		if owner != "" && (found.skills[owner] || hidden.covers(file)) && !tree.File(file).Exists() {
			found.private = append(found.private, file)
		}
	}
}

// isNeverCopied reports whether a file is a cache, a key file or Hermes's own, or lies in such a folder.
func isNeverCopied(file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if isIgnored(dir, true) {
			return true
		}
	}
	return layout.IsKeyFile(file) || isIgnored(file, false)
}

// filesUnder lists the files at or under some paths, less nested clones and those that are never copied.
func (v *View) filesUnder(paths []string) []string {
	var files []string
	for _, top := range paths {
		root := v.Abs(top)
		_ = filepath.WalkDir(root, func(name string, entry fs.DirEntry, _ error) error {
			file := top + filepath.ToSlash(name[len(root):])
			switch {
			case entry == nil:
			case entry.IsDir() && (isNeverCopied(file+"/"+skillmd.FileName) || exists(filepath.Join(name, ".git"))):
				return fs.SkipDir
			case !entry.IsDir() && !isNeverCopied(file):
				files = append(files, file)
			}
			return nil
		})
	}
	return files
}

// ownerOnDisk returns the live or archived skill that a file belongs to, or "".
func (v *View) ownerOnDisk(file string) string {
	if !layout.IsArchived(file) {
		if skill := v.Library.Owner(file); skill != nil {
			return skill.Path
		}
		return ""
	}
	owner := ""
	for _, skill := range v.Library.Archived() {
		if layout.Within(file, skill.Path) && len(skill.Path) > len(owner) {
			owner = skill.Path
		}
	}
	return owner
}

// formerOwner returns the skill that one of the private files belonged to at the last write, or "".
func (v *View) formerOwner(tree gitstore.Tree, file string) string {
	return max(change.Owner(v.private.files, file), change.Owner(tree, file))
}

func (v *View) hasSkillOnDisk(dir string) bool { return exists(v.Abs(dir + "/" + skillmd.FileName)) }

// findMovedPrivate finds where private skills and files are now, after Hermes or a person has moved their skills.
// Hermes archives data/pg as .archive/pg, which the rule "data/" does not cover.
func (v *View) findMovedPrivate(ctx context.Context, tree gitstore.Tree, untracked []string) ([]string, error) {
	was := v.private.files
	var arrived []string
	for _, file := range untracked {
		if path.Base(file) == skillmd.FileName && !was.ID().IsZero() && !was.File(file).Exists() {
			arrived = append(arrived, path.Dir(file))
		}
	}
	if len(arrived) == 0 {
		return nil, nil
	}
	isPrivateAnywhere, err := v.privateAnywhere(ctx)
	if err != nil {
		return nil, err
	}
	var moved []string
	for file := range was.Files("", nil) {
		from := v.formerOwner(tree, file.Path)
		if from == "" || v.hasSkillOnDisk(from) || !isPrivateAnywhere(file.Path) {
			continue
		}
		isWhole, name := change.HasSkill(was, from), change.Name(tree, from)
		if isWhole {
			name = change.Name(was, from)
		}
		for _, to := range arrived {
			if !v.isSameSkill(from, name, to) {
				continue
			}
			if !isWhole {
				moved = append(moved, layout.Rebase(file.Path, from, to))
			} else if file.Path == from+"/"+skillmd.FileName {
				moved = append(moved, to)
			}
		}
	}
	return moved, nil
}

func (v *View) isSameSkill(from, name, to string) bool {
	if path.Base(layout.Unarchived(from)) == path.Base(layout.Unarchived(to)) {
		return true
	}
	file := v.Abs(to + "/" + skillmd.FileName)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > layout.MaxFileSize {
		return false
	}
	data, _ := os.ReadFile(file)
	return skillmd.RecordName(data) == name
}

// privateAnywhere returns the test for a private file that stays private when it moves.
// One that is hidden only because the whole archive is does not: such a rule is about the place, not the skill.
func (v *View) privateAnywhere(ctx context.Context) (func(file string) bool, error) {
	const anyArchived = layout.ArchiveDir + "/any-skill/" + skillmd.FileName
	ignored, err := v.Store.WouldIgnore(ctx, anyArchived)
	listed := newPathSet(listedPaths(v.Store, ignoredMoved))
	return func(file string) bool {
		return !layout.IsArchived(file) || !ignored[anyArchived] || listed.covers(file)
	}, err
}

// Private lists the live skills that a person's ignore rules keep on this machine, and the others that have such files.
type Private struct {
	Whole  []string `json:"private"`
	Partly []string `json:"partly_private"`
}

// FindPrivate asks git what is private now. That takes as long as git status, so it is skipped while every skill
// is tracked and the last write found nothing private.
func (v *View) FindPrivate(ctx context.Context) (Private, error) {
	tree := v.Store.TreeOf(v.Head)
	isUntracked := func(skill *library.Skill) bool {
		return !filepath.IsAbs(skill.Path) && !tree.HasDir(skill.Path)
	}
	if !v.IsSetUp() || v.private.files.ID().IsZero() && !slices.ContainsFunc(v.Library.Skills, isUntracked) {
		return v.listPrivate(workFiles{}), nil
	}
	found, err := v.sortFiles(ctx)
	return v.listPrivate(found), err
}

// List returns what was private when the write began.
func (p PrivateTx) List() Private { return p.listed }

func (v *View) listPrivate(found workFiles) Private {
	hasPrivate := map[*library.Skill]bool{}
	for _, file := range found.private {
		hasPrivate[v.Library.Owner(file)] = true
	}
	private := Private{Whole: []string{}, Partly: []string{}}
	for _, skill := range v.Library.Skills {
		if found.skills[skill.Path] {
			private.Whole = append(private.Whole, skill.Path)
		} else if hasPrivate[skill] {
			private.Partly = append(private.Partly, skill.Path)
		}
	}
	return private
}
