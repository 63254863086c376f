package transitions

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/text"
	"curator/repo"
)

// RestoreRequest names the skills to bring back.
type RestoreRequest struct {
	Skills []string
	// At, if set, asks for the version of a change, a commit or a date.
	At string
	// Missing adds every skill that was deleted outside curator.
	Missing bool
}

// Restore brings skills back to their original paths, from the archive or else from history, one commit each.
// A merged skill is taken out of its umbrella. If some missing skills cannot come back, the rest do, and it returns
// their changes with an error.
func Restore(ctx context.Context, r *repo.Repo, req RestoreRequest) ([]change.Landed, error) {
	var stuck []string
	landed, err := write(ctx, r, func(tx *repo.Tx) error {
		for _, name := range req.Skills {
			if err := restoreNamed(ctx, tx, name, req.At); err != nil {
				return err
			}
		}
		if !req.Missing {
			return nil
		}
		var err error
		stuck, err = restoreMissing(ctx, tx)
		return err
	})
	isUntracked := func(c change.Landed) bool { return len(c.Moves) > 0 && c.Before.ID() == c.After.ID() }
	if err == nil && slices.ContainsFunc(landed, isUntracked) {
		// A skill from an archive that git ignores is committed, as far as no rule hides it in its new place.
		_, err = write(ctx, r, func(*repo.Tx) error { return nil })
	}
	if err == nil && len(stuck) > 0 {
		err = hint.Errorf("clear the way as the warnings say, then run it again", "not restored: %s", text.List(stuck, 5))
	}
	return landed, err
}

// restoreMissing returns the skills that could not come back, having warned of each.
func restoreMissing(ctx context.Context, tx *repo.Tx) (stuck []string, err error) {
	for _, skill := range missingLocked(tx) {
		if err := restoreLocked(tx, skill.Path); err != nil {
			return nil, err
		}
	}
	var private []string
	for _, skill := range tx.Private.Gone() {
		if layout.IsArchived(skill.Path) {
			continue
		}
		private = append(private, skill.Path)
		if _, err := tx.Private.RestoreGone(skill); err != nil {
			tx.Warn(err)
			stuck = append(stuck, skill.Path)
		}
	}
	gone, err := history.GoneSkills(ctx, tx.View, tx.Tree)
	for _, skill := range gone {
		if !skill.Missing || slices.Contains(private, skill.Path) {
			continue
		}
		if err := restoreGone(ctx, tx, skill); err != nil {
			tx.Warn(err)
			stuck = append(stuck, skill.Path)
		}
	}
	return stuck, err
}

func restoreNamed(ctx context.Context, tx *repo.Tx, name, at string) error {
	live, liveErr := tx.Library.Find(name)
	if at != "" && liveErr == nil {
		return restoreVersion(ctx, tx, live.Path, at)
	}
	path, err := bringBack(ctx, tx, name)
	var unknown *library.UnknownError
	switch {
	case errors.As(err, &unknown) && liveErr == nil:
		return hint.Run("for an older version, run:", "restore", live.Path, "--at", "COMMIT").
			Errorf("%s is not archived", live.Path)
	case errors.As(err, &unknown) && !errors.As(liveErr, new(*library.UnknownError)):
		return liveErr
	case errors.As(err, &unknown) && at != "":
		// No commit of its own deleted a skill that a rejection took, so only its path and a version find it.
		return restoreVersion(ctx, tx, tx.Relative(name), at)
	case err != nil || at == "":
		return err
	}
	return restoreVersion(ctx, tx, path, at)
}

// bringBack restores the archived or deleted skill that name stands for, and returns its path.
func bringBack(ctx context.Context, tx *repo.Tx, name string) (string, error) {
	if locked := tx.Match(missingLocked(tx), name); len(locked) == 1 {
		return locked[0].Path, restoreLocked(tx, locked[0].Path)
	}
	archived := tx.Library.Archived()
	// The path that it lived at comes first: Hermes's own archives drop the category.
	lastArchive := tx.State.Removed[tx.Relative(name)].Archive
	matches := slices.DeleteFunc(slices.Clone(archived), func(s *library.Skill) bool { return s.Path != lastArchive })
	if len(matches) == 0 {
		matches = tx.Match(archived, name)
	}
	if len(matches) > 0 {
		return restoreArchived(ctx, tx, name, matches)
	}
	matches = tx.Match(tx.Private.Gone(), name)
	if len(matches) == 1 {
		return tx.Private.RestoreGone(matches[0])
	} else if len(matches) > 1 {
		return "", &library.AmbiguousError{Name: name, Paths: library.Paths(matches)}
	}
	gone, err := history.GoneSkills(ctx, tx.View, tx.Tree)
	if err != nil {
		return "", err
	}
	known := make([]*library.Skill, len(gone))
	for i, skill := range gone {
		known[i] = &library.Skill{Path: skill.Path, Name: skill.Name}
	}
	switch matches = tx.Match(known, name); len(matches) {
	case 0:
		return "", &library.UnknownError{
			Name: name, Kind: "archived or deleted skill",
			Near: library.Near(slices.Concat(archived, known), name),
		}
	case 1:
		return matches[0].Path, restoreGone(ctx, tx, gone[slices.Index(known, matches[0])])
	}
	return "", &library.AmbiguousError{Name: name, Paths: library.Paths(matches)}
}

// restoreArchived takes the newest of several archives of one skill.
func restoreArchived(ctx context.Context, tx *repo.Tx, name string, matches []*library.Skill) (string, error) {
	live := tx.State.LivePath(matches[0].Path)
	if slices.ContainsFunc(matches, func(s *library.Skill) bool { return tx.State.LivePath(s.Path) != live }) {
		return "", &library.AmbiguousError{Name: name, Paths: library.Paths(matches)}
	}
	gone, err := history.GoneSkills(ctx, tx.View, tx.Tree, live)
	if err != nil {
		return "", err
	}
	// It came back and was deleted, since it was archived. A path in the archive still asks for that copy.
	i := slices.IndexFunc(gone, func(skill history.Gone) bool { return skill.Path == live })
	if i >= 0 && change.HasSkill(tx.Tree, tx.State.Removed[live].Archive) && !layout.IsArchived(tx.Relative(name)) {
		return live, restoreGone(ctx, tx, gone[i])
	}
	paths := library.Paths(matches)
	archive := paths[len(paths)-1]
	if slices.Contains(paths, tx.State.Removed[live].Archive) {
		archive = tx.State.Removed[live].Archive
	}
	if !change.HasSkill(tx.Tree, archive) {
		return live, tx.Private.Restore(archive, live)
	}
	if tx.State.Removed[live].Archive == archive && isMerged(tx, live) {
		return live, unmerge(ctx, tx, live)
	}
	c, err := change.FromArchive(tx.Tree, archive, live)
	return live, applyRestore(tx, c, err)
}

func restoreGone(ctx context.Context, tx *repo.Tx, skill history.Gone) error {
	if layout.IsArchived(skill.Dir) && isMerged(tx, skill.Path) {
		return unmerge(ctx, tx, skill.Path)
	}
	if err := fromHistory(tx, skill.Tree, skill.Dir, skill.Path); err != nil {
		return err
	}
	tx.EditRecord(hermes.RecordEdit{Key: skill.Name, State: hermes.Active})
	return nil
}

// fromHistory brings back what an older tree has in the folder from. It replaces a link that "npx skills" has put
// there: history keeps the link, and the tool keeps the copy that it leads to.
func fromHistory(tx *repo.Tx, older gitstore.Tree, from, live string) error {
	tree, permit := tx.Tree, library.ByLock
	if tx.Library.At(live).IsNpxLink() && tree.File(live).Mode == gitstore.Symlink {
		tree, permit = tree.With(gitstore.File{Path: live}), permit|library.AsExternal
	}
	c, err := change.FromHistory(tree, older, from, live)
	if err == nil && c.Tree.ID() != tx.Tree.ID() {
		c.Reason = "From history."
		_, err = tx.Apply(c, permit)
	}
	return err
}

func isMerged(tx *repo.Tx, live string) bool {
	removal := tx.State.Removed[live]
	return removal.Into != "" && removal.Seen != hermes.Active && tx.Store.Has(removal.Commit)
}

func unmerge(ctx context.Context, tx *repo.Tx, live string) error {
	c, err := tx.BuildUnmerge(ctx, change.Load(tx.Store, tx.State.Removed[live].Commit), live)
	return applyRestore(tx, c, err)
}

func applyRestore(tx *repo.Tx, c change.Change, err error) error {
	if err == nil && c.Tree.ID() != tx.Tree.ID() {
		_, err = tx.Apply(c, library.ByLock)
	}
	return err
}

func restoreVersion(ctx context.Context, tx *repo.Tx, live, at string) error {
	commit, err := history.At(ctx, tx.View, at)
	if backup, backupErr := history.FindBackup(ctx, tx.View, at); backupErr == nil {
		commit, err = backup.Commit, nil
	}
	if err != nil {
		return err
	}
	if err := recordLocked(tx, live); err != nil {
		return err
	}
	older := tx.Store.TreeOf(commit)
	from := live
	if !change.HasSkill(older, live) {
		moves := change.InferMoves(older, tx.Tree)
		if i := slices.IndexFunc(moves, func(moved change.Move) bool { return moved.To == live }); i >= 0 {
			from = moves[i].From
		}
	}
	if !change.HasSkill(older, from) || !change.HasSkill(tx.Tree, live) {
		wasPrivate, err := restorePrivateVersion(ctx, tx, live, at, "")
		if err != nil || wasPrivate {
			return err
		}
	}
	if !change.HasSkill(older, from) {
		return hint.Run("see its versions with:", "log", live).Errorf("%s did not exist at %s", live, at)
	}
	c, err := change.FromHistory(tx.Tree, older, from, live)
	c.Reason = fmt.Sprintf("As it was at %s.", commit.Short())
	if c.Tree.ID() != tx.Tree.ID() {
		c.ID = change.NewID()
	}
	if err := applyRestore(tx, c, cmp.Or(err, tx.Store.Err())); err != nil {
		return err
	}
	_, err = restorePrivateVersion(ctx, tx, live, at, c.ID)
	return err
}
