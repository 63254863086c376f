package change

import (
	"fmt"
	"path"
	"slices"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// CheckLoss proves from the two trees alone that a change loses nothing: each skill that goes to the archive
// arrives whole, each skill that is merged away is accounted for in its umbrella, and the umbrella keeps its text.
// An umbrella has the gates and all the needs of its sources, and a run changes no gate and drops no need.
// A skill may leave without a move only in a change that goes back in history, where it can be found again.
// If all that holds and the change still needs a person, the error is a [*ConsentError].
// The library is its folder on disk.
func CheckLoss(before gitstore.Tree, c Change, library string) error {
	kind := c.Action.Kind()
	goesBack := kind.GoesBack || kind.Arrives
	for _, skill := range Touched(before, c.Tree) {
		if !HasSkill(before, skill) {
			continue
		}
		if HasSkill(c.Tree, skill) {
			if err := checkOwnFields(before, c, skill); err != nil {
				return err
			}
			continue
		}
		moved := slices.IndexFunc(c.Moves, func(move Move) bool { return move.From == skill })
		isPutAway := moved >= 0 && !layout.IsArchived(skill) && layout.IsArchived(c.Moves[moved].To)
		if goesBack && (!isPutAway || c.Into == "") {
			continue
		}
		if moved < 0 {
			return fmt.Errorf("%s would be lost: it leaves the library and is not archived", skill)
		}
		if err := checkArchived(before, c, c.Moves[moved], goesBack); err != nil {
			return err
		}
	}
	if kind.Merges || c.MergesAway() {
		return checkMerge(before, c, library)
	}
	return nil
}

func checkArchived(before gitstore.Tree, c Change, move Move, goesBack bool) error {
	files := OwnFiles(before, move.From)
	for _, want := range rebased(files, move) {
		if !goesBack && !c.Tree.File(want.Path).Same(want) {
			return fmt.Errorf("%s would be lost: %s is not in the archive", move.From, want.Path)
		}
	}
	if c.Into == "" {
		return nil
	}
	at := slices.IndexFunc(c.Copies, func(copied Move) bool { return copied.From == move.From })
	if at < 0 || Owner(c.Tree, c.Copies[at].To) != c.Into {
		return fmt.Errorf("%s would be lost: it has no copy in %s", move.From, c.Into)
	}
	names := CopyNames(before, c.Tree, c.Copies[at])
	for _, file := range files {
		if _, isWhole := compareCopy(before, c, c.Copies[at], file, names[file.Path]); !isWhole {
			return fmt.Errorf("%s would be lost: %s does not hold all of it", file.Path, c.Into)
		}
	}
	return checkCarried(before, c, c.Copies[at])
}

// compareCopy compares a file of a source with its copy. Of a fused SKILL.md it takes only the frontmatter,
// and leaves the rest to [checkBlocks].
func compareCopy(
	before gitstore.Tree, c Change, copied Move, file gitstore.File, name string,
) ([]mention.Rewrite, bool) {
	is := c.Tree.File(name)
	if file.Path == copied.From+"/"+skillmd.FileName {
		r, umbrella, isRecorded := recordOf(c.Tree, copied.To)
		if !isRecorded {
			r, umbrella = record{File: path.Base(name)}, path.Dir(name)
		}
		was := before.Read(file.Path)
		if r.IsFused {
			front, _ := skillmd.Cut(was)
			return pathRewrites(c.Tree, front, r.Front)
		}
		found, same := textRewrites(before, c, string(was), string(r.wholeText(c.Tree, umbrella)))
		return found, same && file.Mode == is.Mode
	}
	if file.Same(is) || file.Mode != is.Mode {
		return nil, file.Same(is)
	}
	return textRewrites(before, c, string(before.Read(file.Path)), string(c.Tree.Read(name)))
}

// textRewrites compares two texts, which may differ only in the paths that it returns and in where they load
// one of the merge's skills.
func textRewrites(before gitstore.Tree, c Change, was, is string) ([]mention.Rewrite, bool) {
	names := namesOf(before, c.Header)
	return pathRewrites(c.Tree, withoutLoads(was, names), withoutLoads(is, names))
}

func checkCarried(before gitstore.Tree, c Change, copied Move) error {
	if c.Actor == Curator && IsManualOnly(before, copied.From) {
		return fmt.Errorf("%s must stay: it is manual-only, and is called by its name", copied.From)
	}
	// The copy differs from the source only in paths, and it has them as they must now be.
	source, umbrella := fieldsOfCopy(before, c.Tree, copied), Fields(c.Tree, c.Into)
	if !platformsIn(umbrella).covers(platformsIn(source)) {
		return fmt.Errorf("%s would come under the gate %s of %s", copied.From, platformsKey, c.Into)
	}
	source, umbrella = besidePlatforms(source), besidePlatforms(umbrella)
	if lost := skillmd.Missing(source, umbrella); len(lost) > 0 {
		return fmt.Errorf("%s would stop working as it does: %s lacks its %s",
			copied.From, c.Into, text.Line(lost[0].Key()))
	}
	if added := skillmd.Missing(skillmd.OfClass(umbrella, skillmd.Gate), source); len(added) > 0 {
		return fmt.Errorf("%s would come under the gate %s of %s", copied.From, text.Line(added[0].Key()), c.Into)
	}
	return nil
}

// checkOwnFields holds the gates and needs of a skill that a run or a merge edits. Only their paths may change.
func checkOwnFields(before gitstore.Tree, c Change, skill string) error {
	merges := c.Action.Kind().Merges
	if !merges && (c.Action != Edit || c.Actor != Curator) {
		return nil
	}
	was, is := Fields(before, skill), Fields(c.Tree, skill)
	// Whether it may be shown more widely is for checkMerge to say.
	if merges && skill == c.Into && platformsIn(is).covers(platformsIn(was)) {
		was, is = besidePlatforms(was), besidePlatforms(is)
	}
	added := skillmd.Missing(is, was)
	for _, lost := range skillmd.Missing(was, is) {
		respelled := slices.IndexFunc(added, func(field skillmd.Field) bool {
			_, same := pathRewrites(c.Tree, lost.Value, field.Value)
			return same && merges && field.Key() == lost.Key()
		})
		if respelled < 0 {
			return fmt.Errorf("%s must keep its %s as it is", skill, text.Line(lost.Key()))
		}
		added = slices.Delete(added, respelled, respelled+1)
	}
	if gates := skillmd.OfClass(added, skillmd.Gate); len(gates) > 0 {
		return fmt.Errorf("%s would get the gate %s, which only a person sets", skill, text.Line(gates[0].Key()))
	}
	return nil
}

// pathRewrites is [mention.Rewrites] for texts in a tree. Few texts need its odd names, which take long to gather.
func pathRewrites(tree gitstore.Tree, was, is string) ([]mention.Rewrite, bool) {
	if found, same := mention.Rewrites(was, is, nil); same {
		return found, true
	}
	return mention.Rewrites(was, is, oddNamesIn(tree))
}

func oddNamesIn(tree gitstore.Tree) mention.OddNames {
	var names mention.OddNames
	for file := range tree.Files("", nil) {
		names.AddPath(file.Path)
	}
	return names
}

// listRewrites describes each path that differs between a source and its copy, and each other skill that was edited.
func listRewrites(before gitstore.Tree, c *Change) []string {
	var lines []string
	for _, copied := range c.Copies {
		names := CopyNames(before, c.Tree, copied)
		for _, file := range OwnFiles(before, copied.From) {
			found, _ := compareCopy(before, *c, copied, file, names[file.Path])
			for _, rewrite := range found {
				line := fmt.Sprintf("in the copy of %s: %s is now %s", file.Path, rewrite.Old, rewrite.New)
				lines = appendNew(lines, line)
			}
		}
	}
	for _, skill := range Touched(before, c.Tree) {
		if skill != c.Into && HasSkill(before, skill) && HasSkill(c.Tree, skill) {
			lines = append(lines, fmt.Sprintf("%s now points to %s", skill, c.Into))
		}
	}
	return lines
}
