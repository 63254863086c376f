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
	"curator/internal/layout"
	"curator/internal/library"
)

// move takes everything in a folder along, tracked or not, except the skills nested in it.
type move struct {
	change.Move
	Stay []string `json:"stay,omitempty"`
}

// isLost reports whether a later tree has the skill at neither end of a move that landed.
func (m move) isLost(landed, later gitstore.Tree) bool {
	return change.HasSkill(landed, m.To) && !change.HasSkill(later, m.To) && !change.HasSkill(later, m.From)
}

func (tx *Tx) planMove(before gitstore.Tree, moved change.Move) move {
	m := move{moved, change.Nested(before, moved.From)}
	// Skills that git does not track stay too.
	first, _ := slices.BinarySearchFunc(tx.Library.Skills, moved.From+"/", func(skill *library.Skill, prefix string) int {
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
	if !slices.ContainsFunc(tx.moves, func(m move) bool { return tx.disk.hasUntracked(m.From) }) {
		return nil
	}
	ignored, err := tx.Store.Ignored(ctx)
	if err != nil {
		return err
	}
	var moved []string
	for _, was := range ignored {
		is := was
		for _, m := range tx.moves {
			if layout.Within(is, m.From) && !slices.ContainsFunc(m.Stay, func(skill string) bool { return layout.Within(is, skill) }) {
				is = layout.Rebase(is, m.From, m.To)
			}
		}
		// A skill that stays can lose the .gitignore of the parent that goes.
		if slices.ContainsFunc(tx.moves, func(m move) bool { return layout.Within(was, m.From) }) && !isAlwaysIgnored(was) {
			moved = append(moved, is)
		}
	}
	return leaveOut(tx.Store, ignoredMoved, moved, func(file string) bool { return exists(tx.Abs(file)) && !slices.Contains(moved, file) })
}

func (r *Repo) moveFiles(m move) error {
	if err := r.moveEntry(m.From, m.To, m.Stay); err != nil {
		return err
	}
	r.pruneFolders(m.From)
	return nil
}

// moveEntry renames a file or folder whole if it can, and else goes through the folder. It never overwrites.
func (r *Repo) moveEntry(from, to string, stay []string) error {
	source, err := os.Lstat(r.Abs(from))
	if err != nil || slices.Contains(stay, from) {
		return nil //nolint:nilerr // It has moved already, before a crash.
	}
	target, _ := os.Lstat(r.Abs(to))
	isFree := target == nil
	if isFree && !layout.Within(to, from) && !slices.ContainsFunc(stay, func(skill string) bool { return layout.Within(skill, from) }) {
		return r.rename(from, to)
	}
	if !source.IsDir() || !isFree && !target.IsDir() {
		r.Warn(hint.Errorf("compare the two, and keep the one you want", "%s stays where it is, because %s exists", from, to))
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

// warnOfSettingsLeftBehind names each .env that a merge takes to the archive: the umbrella's copy of a script will not find it.
func (tx *Tx) warnOfSettingsLeftBehind(c change.Landed) {
	for _, copied := range c.Copies {
		for _, env := range []string{"/.env", "/scripts/.env"} {
			if exists(tx.Abs(copied.From+env)) && !c.Before.File(copied.From+env).Exists() {
				tx.Warn(hint.Errorf("if its scripts need it, copy it from the archive to "+copied.To+env,
					"%s is not tracked, so it goes to the archive and not to the umbrella", copied.From+env))
			}
		}
	}
}
