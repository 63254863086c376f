package change

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library/layout"
)

// ErrUndone reports that there is nothing left of a change to undo.
var ErrUndone = errors.New("it is already undone")

// Landed is a change in history.
type Landed struct {
	Header
	Commit        gitstore.ID
	Before, After gitstore.Tree
	// IsPrivate says that the commit is in the private history, which plain git in the library does not see.
	IsPrivate bool
}

// ShownID is what text calls the change: its commit's hash, which plain git takes too.
// A private change has no commit in the library, and goes by its id.
func (l Landed) ShownID() string {
	if l.IsPrivate || l.Commit.IsZero() {
		return l.ID
	}
	return l.Commit.Short()
}

// Load reads a commit as a change from its first parent. It infers the moves of one that curator did not make.
func Load(store *gitstore.Store, id gitstore.ID) Landed {
	commit := store.Commit(id)
	l := Landed{
		Header: ParseHeader(commit), Commit: id, Before: store.TreeOf(commit.Parent()), After: store.Tree(commit.Tree),
	}
	if l.IsForeign() {
		l.Moves, l.Skills = InferMoves(l.Before, l.After), LivePaths(Touched(l.Before, l.After))
	}
	return l
}

// IsForeign reports whether the commit was made with plain git, so that its message names no skills.
func (h Header) IsForeign() bool {
	return h.Actor == Unknown && (h.Action == Commit || h.Action == Revert)
}

// LivePaths names each skill once, and an archived one by where it lived.
func LivePaths(skills []string) []string {
	paths := make([]string, len(skills))
	for i, skill := range skills {
		paths[i] = layout.Unarchived(skill)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// MergesAway reports whether the change puts skills into an umbrella: a merge, or the undoing of its undo.
func (h Header) MergesAway() bool {
	return h.Into != "" && len(h.Copies) > 0 && len(h.Moves) > 0 && layout.IsArchived(h.Moves[0].To)
}

// Follow says where the folder of a skill that was archived or merged is now. It returns any other path unchanged.
type Follow func(skill string) string

// Revert undoes a change on a later tree. It goes by paths, so later edits come back with the skill that they were made
// in.
func (b *Builder) Revert(ctx context.Context, tree gitstore.Tree, target Landed, follow Follow) (Change, error) {
	c := Change{Header{
		Action: Revert, Subject: "revert: " + target.Subject, Reason: "Undoes " + target.ShownID() + ".",
		Skills: target.Skills, Into: target.Into, Copies: target.Copies, Reverts: target.Commit,
	}, tree}
	var err error
	if target.MergesAway() {
		err = b.unmerge(ctx, &c, target, target.Skills, follow)
	} else {
		err = revertPaths(ctx, &c, target)
	}
	if err == nil && c.Tree.ID() == tree.ID() {
		err = ErrUndone
	}
	// Merging again takes every source: one that has gone elsewhere since would be in two places.
	gone := slices.IndexFunc(target.Moves, func(move Move) bool { return !HasSkill(tree, move.To) })
	if err == nil && gone >= 0 && len(target.Copies) > 0 && !target.MergesAway() {
		err = conflict(tree, target.After, target.Moves[gone].To)
	}
	if err == nil {
		err = checkNames(target.Before, tree, c.Tree)
	}
	if err == nil && c.MergesAway() && isLoss(CheckLoss(tree, c, b.Library)) {
		err = hint.Run("merge them afresh:",
			slices.Concat([]string{"merge"}, c.Skills, []string{"--into", c.Into})...).Errorf(
			"the skills have changed since they were in %s", c.Into)
	}
	return c, err
}

func revertPaths(ctx context.Context, c *Change, target Landed) error {
	after := target.After
	for _, move := range slices.Backward(target.Moves) {
		after = moveSkill(after, move.Reversed())
		if err := moveBack(c, target, move); err != nil {
			return err
		}
	}
	// Each file is undone where its skill is now. then maps those paths back.
	deltas, homes, then := after.Diff(target.Before), map[string]string{}, map[string]string{}
	for i, delta := range deltas {
		owner := Owner(after, delta.Old.Path)
		if _, known := homes[owner]; !known {
			homes[owner] = cmp.Or(liveAt(after, c.Tree, owner), owner)
		}
		file := layout.Rebase(delta.Old.Path, owner, homes[owner])
		deltas[i], then[file] = gitstore.Delta{Old: delta.Old.At(file), New: delta.New.At(file)}, delta.Old.Path
	}
	merge := func(ctx context.Context, base, ours, theirs gitstore.File) (gitstore.File, bool, error) {
		merged, clean, err := c.Tree.Store().MergeFile(ctx, base, ours, theirs)
		owner := Owner(after, then[ours.Path])
		isOrphan := merged.Exists() && owner != "" && !HasSkill(c.Tree, homes[owner])
		return merged, clean && !isOrphan, err
	}
	tree, conflicts, err := ThreeWay{merge, func(string) gitstore.Side { return "" }}.Apply(ctx, c.Tree, deltas)
	if len(conflicts) > 0 {
		return conflict(c.Tree, after, cmp.Or(then[conflicts[0]], conflicts[0]))
	}
	c.Tree = tree
	return err
}

// moveBack reverses one move, from wherever the skill is now. If the archive was emptied, the files come from history.
func moveBack(c *Change, target Landed, move Move) error {
	to := movedTo(target.After, c.Tree, move.To)
	if to != "" && to != move.From && (layout.IsArchived(move.To) || !layout.IsArchived(to)) {
		move.To = to
	}
	source := c.Tree
	switch isThere, isBack := HasSkill(c.Tree, move.To), HasSkill(c.Tree, move.From); {
	case isBack && !isThere:
		return nil
	case isBack:
		return hint.Errorf("archive or rename that one first",
			"%s cannot come back: another skill is there now", move.From)
	case !isThere && !layout.IsArchived(move.To):
		return conflict(c.Tree, target.After, move.To)
	case !isThere:
		source = target.After
	}
	files := OwnFiles(source, move.To)
	back := rebased(files, move.Reversed())
	c.Tree = c.Tree.With(removals(files)...)
	if blocked := obstacle(c.Tree, back); blocked != "" {
		return hint.Errorf("move it away first", "%s cannot come back: %s is in the way", move.From, blocked)
	}
	c.Tree, c.Moves = c.Tree.With(back...), append(c.Moves, move.Reversed())
	return nil
}

func conflict(now, then gitstore.Tree, file string) error {
	skill := Owner(then, file)
	if skill != "" && !HasSkill(now, skill) {
		return hint.Run("bring it back first:", "restore", layout.Unarchived(skill)).Errorf("%s is no longer there",
			skill)
	}
	next := hint.Say("revert the later change first, or edit the file by hand")
	if skill != "" {
		skill = layout.Unarchived(skill)
		next = hint.Run("revert the later change first (see:", "log", skill).
			Run("), or take an older version whole:", "restore", skill, "--at", "COMMIT")
	}
	return next.Errorf("a later change to %s conflicts with the undo", file)
}
