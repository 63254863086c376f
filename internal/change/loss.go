package change

import (
	"fmt"
	"slices"
	"strings"

	"curator/internal/gitstore"
	"curator/internal/layout"
	"curator/internal/mention"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// CheckLoss proves from the two trees alone that a change loses nothing: each skill that goes to the archive
// arrives whole, each skill that is merged away is whole in its umbrella, and the umbrella keeps its text.
// A skill may leave without a move only in a change that goes back in history, where it can be found again.
func CheckLoss(before gitstore.Tree, c Change) error {
	goesBack := c.Action == Revert || c.Action == Restore || c.Action == Rollback || c.Action == Sync
	for _, skill := range Touched(before, c.Tree) {
		if !HasSkill(before, skill) || HasSkill(c.Tree, skill) {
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
	if c.Action == Merge {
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
	return nil
}

// rewrites compares two files, which may differ only in the paths that it returns.
func rewrites(before gitstore.Tree, was gitstore.File, after gitstore.Tree, is gitstore.File) ([]mention.Rewrite, bool) {
	if was.Same(is) || was.Mode != is.Mode {
		return nil, was.Same(is)
	}
	return mention.Rewrites(string(before.Read(was.Path)), string(after.Read(is.Path)))
}

func checkUmbrella(before gitstore.Tree, c Change) error {
	for _, file := range OwnFiles(before, c.Into) {
		if !c.Tree.File(file.Path).Exists() {
			return fmt.Errorf("%s would be lost: an umbrella keeps all its files", file.Path)
		}
	}
	remaining := strings.Split(Doc(c.Tree, c.Into).Body, "\n")
	for line := range strings.SplitSeq(strings.TrimSpace(Doc(before, c.Into).Body), "\n") {
		found := slices.IndexFunc(remaining, func(candidate string) bool {
			if strings.TrimSpace(candidate) == strings.TrimSpace(line) {
				return true
			}
			_, same := mention.Rewrites(strings.TrimSpace(line), strings.TrimSpace(candidate))
			return same
		})
		if found < 0 {
			return fmt.Errorf("%s/%s would lose the line %q: an umbrella keeps all its text", c.Into, skillmd.FileName, text.Cut(line, 60))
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
				lines = appendNew(lines, fmt.Sprintf("in the copy of %s: %s is now %s", file.Path, rewrite.Old, rewrite.New))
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
