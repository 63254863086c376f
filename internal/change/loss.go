package change

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"curator/internal/change/mention"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// CheckLoss proves from the two trees alone that a change loses nothing: each skill that goes to the archive
// arrives whole, each skill that is merged away is whole in its umbrella, and the umbrella keeps its text.
// An umbrella has the gates and all the needs of its sources, and a run changes no gate and drops no need.
// A skill may leave without a move only in a change that goes back in history, where it can be found again.
func CheckLoss(before gitstore.Tree, c Change) error {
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
	if kind.Merges {
		return checkUmbrella(before, c)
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
	copied := slices.IndexFunc(c.Copies, func(copied Move) bool { return copied.From == move.From })
	if copied < 0 || Owner(c.Tree, c.Copies[copied].To) != c.Into {
		return fmt.Errorf("%s would be lost: it has no copy in %s", move.From, c.Into)
	}
	names := CopyNames(before, c.Copies[copied])
	for _, file := range files {
		if _, whole := rewrites(before, file, c.Tree, c.Tree.File(names[file.Path])); !whole {
			return fmt.Errorf("%s would be lost: %s does not hold all of it", file.Path, c.Into)
		}
	}
	return checkCarried(before, c, c.Copies[copied])
}

func checkCarried(before gitstore.Tree, c Change, copied Move) error {
	if c.Actor == Curator && IsManualOnly(before, copied.From) {
		return fmt.Errorf("%s must stay: it is manual-only, and is called by its name", copied.From)
	}
	// The copy differs from the source only in paths, and it has them as they must now be.
	source, umbrella := fieldsOfCopy(before, c.Tree, copied), Fields(c.Tree, c.Into)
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

// rewrites compares two files, which may differ only in the paths that it returns.
func rewrites(
	before gitstore.Tree, was gitstore.File, after gitstore.Tree, is gitstore.File,
) ([]mention.Rewrite, bool) {
	if was.Same(is) || was.Mode != is.Mode {
		return nil, was.Same(is)
	}
	return pathRewrites(after, string(before.Read(was.Path)), string(after.Read(is.Path)))
}

func checkUmbrella(before gitstore.Tree, c Change) error {
	for _, file := range OwnFiles(before, c.Into) {
		if !c.Tree.File(file.Path).Exists() {
			return fmt.Errorf("%s would be lost: an umbrella keeps all its files", file.Path)
		}
	}
	names := sync.OnceValue(func() mention.OddNames { return oddNamesIn(c.Tree) })
	remaining := strings.Split(Doc(c.Tree, c.Into).Body, "\n")
	body := strings.TrimSpace(Doc(before, c.Into).Body)
	for i, line := range strings.Split(body, "\n") {
		found := slices.IndexFunc(remaining, func(candidate string) bool {
			if strings.TrimSpace(candidate) == strings.TrimSpace(line) {
				return true
			}
			_, same := mention.Rewrites(strings.TrimSpace(line), strings.TrimSpace(candidate), names())
			return same
		})
		if found < 0 {
			// The model reads this, and it may be another line that shows this one to hold a secret.
			shown := text.Cut(strings.Split(secrets.Mask(body), "\n")[i], 60)
			return fmt.Errorf("%s/%s would lose the line %q: an umbrella keeps all its text",
				c.Into, skillmd.FileName, shown)
		}
		remaining = remaining[found+1:]
	}
	return nil
}

// listRewrites describes each path that differs between a source and its copy, and each other skill that was edited.
func listRewrites(before gitstore.Tree, c *Change) []string {
	var lines []string
	for _, copied := range c.Copies {
		names := CopyNames(before, copied)
		for _, file := range OwnFiles(before, copied.From) {
			found, _ := rewrites(before, file, c.Tree, c.Tree.File(names[file.Path]))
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
