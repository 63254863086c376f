package repo

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"curator/internal/change"
	"curator/internal/durable"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
)

// move takes everything in a folder along, tracked or not, except the skills nested in it.
type move struct {
	change.Move
	Stay []string `json:"stay,omitempty"`
	// Copies are the skill's folders in umbrellas: filled as it goes to the archive, and emptied as it comes back.
	Copies []string `json:"copies,omitempty"`
	// Umbrella is the skill that it is merged into, if it goes to the archive.
	Umbrella string `json:"umbrella,omitempty"`
	// Before is the tree that the change started from.
	Before gitstore.ID `json:"before,omitzero"`
	// After is the tree that it led to, which says where in the umbrella each file is.
	After gitstore.ID `json:"after,omitzero"`
}

func (m move) goesToArchive() bool { return layout.IsArchived(m.To) }

// follow returns the paths that a file has after the move.
func (m move) follow(file string) []string {
	var paths []string
	isMoved := layout.Within(file, m.From) && !slices.ContainsFunc(m.Stay, func(skill string) bool {
		return layout.Within(file, skill)
	})
	for _, dir := range m.Copies {
		if m.goesToArchive() && isMoved {
			paths = append(paths, layout.Rebase(file, m.From, dir))
		} else if !m.goesToArchive() && layout.Within(file, dir) {
			return []string{layout.Rebase(file, dir, m.To)}
		}
	}
	if isMoved {
		file = layout.Rebase(file, m.From, m.To)
	}
	return append(paths, file)
}

// folders lists those that files may leave.
func (m move) folders() []string { return append([]string{m.From}, m.Copies...) }

// isLost reports whether a later tree has the skill at neither end of a move that landed.
func (m move) isLost(landed, later gitstore.Tree) bool {
	return change.HasSkill(landed, m.To) && !change.HasSkill(later, m.To) && !change.HasSkill(later, m.From)
}

func (tx *Tx) planMove(before gitstore.Tree, moved change.Move) move {
	m := move{Move: moved, Stay: change.Nested(before, moved.From), Before: before.ID(), After: tx.Tree.ID()}
	tx.planCopies(&m)
	// Skills that git does not track stay too.
	first, _ := slices.BinarySearchFunc(tx.Library.Skills, moved.From+"/",
		func(skill *library.Skill, prefix string) int {
			return strings.Compare(skill.Path, prefix)
		})
	for _, skill := range tx.Library.Skills[first:] {
		if !layout.Within(skill.Path, moved.From) {
			break
		}
		if !change.HasSkill(tx.disk.tree, skill.Path) {
			m.Stay = append(m.Stay, skill.Path)
		}
	}
	return m
}

// keepIgnored has git ignore, at their new paths, the files that a rule tied to their old paths ignores.
// Otherwise the next snapshot would commit what a person had kept out of history.
func (tx *Tx) keepIgnored(ctx context.Context) error {
	if !slices.ContainsFunc(tx.moves,
		func(m move) bool { return slices.ContainsFunc(m.folders(), tx.disk.hasUntracked) }) {
		return nil
	}
	listing, err := tx.Store.List(ctx)
	if err != nil {
		return err
	}
	var moved []string
	for _, was := range listing.Ignored {
		isAffected, paths := false, []string{was}
		for _, m := range tx.moves {
			// A skill that stays can lose the .gitignore of the parent that goes.
			isAffected = isAffected || slices.ContainsFunc(m.folders(), func(dir string) bool {
				return layout.Within(was, dir)
			})
			var next []string
			for _, file := range paths {
				next = append(next, m.follow(file)...)
			}
			paths = next
		}
		if isAffected && !isAlwaysIgnored(was) {
			moved = append(moved, paths...)
		}
	}
	slices.Sort(moved)
	moved = slices.Compact(moved)
	return tx.Private.hide(moved)
}

// moveAll makes the moves in order. It takes the tree that the tracked files hold.
func (r *Repo) moveAll(moves []move, onDisk gitstore.Tree) error {
	for _, m := range moves {
		if err := r.moveFiles(m, onDisk); err != nil {
			return err
		}
		// A later move must not take these for untracked files.
		files := change.OwnFiles(onDisk, m.From)
		for i, file := range files {
			files[i] = file.At(layout.Rebase(file.Path, m.From, m.To))
		}
		onDisk = onDisk.With(files...)
	}
	return onDisk.Store().Err()
}

func (r *Repo) moveFiles(m move, onDisk gitstore.Tree) error {
	c := copier{Repo: r, move: m, before: onDisk.Store().Tree(m.Before), onDisk: onDisk}
	if m.Umbrella != "" {
		c.dir = m.Copies[0]
		if err := c.fill(); err != nil {
			return err
		}
	}
	if err := r.moveEntry(m.From, m.To, m.Stay); err != nil {
		return err
	}
	r.pruneFolders(m.From)
	if m.goesToArchive() {
		return nil
	}
	for _, c.dir = range m.Copies {
		if err := c.takeBack(); err != nil {
			return err
		}
	}
	return nil
}

// moveEntry renames a file or folder whole if it can, and else goes through the folder. It never overwrites.
func (r *Repo) moveEntry(from, to string, stay []string) error {
	source, err := os.Lstat(r.Abs(from))
	if isAbsence(err) || slices.Contains(stay, from) {
		return nil // It has moved already, before a crash.
	} else if err != nil {
		return err
	}
	target, err := os.Lstat(r.Abs(to))
	if err != nil && !isAbsence(err) {
		return err
	}
	isFree := target == nil
	if isFree && !layout.Within(to, from) &&
		!slices.ContainsFunc(stay, func(skill string) bool { return layout.Within(skill, from) }) {
		return r.rename(from, to)
	}
	if !source.IsDir() || !isFree && !target.IsDir() {
		r.Warn(hint.Errorf("compare the two, and keep the one you want",
			"%s stays where it is, because %s exists", from, to))
		return nil
	}
	entries, err := os.ReadDir(r.Abs(from))
	for _, entry := range entries {
		if child := path.Join(from, entry.Name()); err == nil && child != to {
			err = r.moveEntry(child, path.Join(to, entry.Name()), stay)
		}
	}
	_ = os.Remove(r.Abs(from))
	return err
}

func (r *Repo) rename(from, to string) error {
	durable.Step("move " + from)
	if err := os.MkdirAll(filepath.Dir(r.Abs(to)), 0o755); err != nil {
		return err
	}
	err := os.Rename(r.Abs(from), r.Abs(to))
	if errors.Is(err, syscall.EXDEV) || errors.Is(err, syscall.EBUSY) {
		// The tracked files still arrive, from git.
		r.Warn(hint.Errorf("move any files that git ignores by hand", "cannot rename %s: %w", from, err))
		return nil
	}
	return err
}
