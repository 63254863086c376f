package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/repo"
)

// Gone is a skill that history has, and that the library does not. The archive may hold an earlier version.
type Gone struct {
	// Path is where it lived.
	Path, Name string
	// Tree is the last tree that had it, in the folder Dir.
	Tree gitstore.Tree
	Dir  string
	// Missing reports that it was deleted outside curator while it was live, and that nobody has acknowledged that.
	Missing bool

	deletion change.Header
}

// GoneSkills lists the skills that are gone from a tree, which may be ahead of the view's head.
// If paths are given, history is searched only for those.
func GoneSkills(ctx context.Context, v *repo.View, now gitstore.Tree, paths ...string) ([]Gone, error) {
	if v.Head.IsZero() {
		return nil, nil
	}
	out, err := v.Store.Git(ctx, append([]string{
		"log", "-z", "--topo-order", "--diff-filter=D", "--no-renames", "--name-only",
		"--format=%x01%H", v.Head.String(), "--",
	}, paths...)...)
	if err != nil {
		return nil, err
	}
	acknowledged, err := readAcknowledgements(ctx, v)
	if err != nil {
		return nil, err
	}
	s := newGoneSearch(v, now, acknowledged)
	var commit gitstore.ID
	for field := range strings.SplitSeq(string(out), "\x00") {
		field = strings.TrimPrefix(field, "\n")
		if id, isCommit := strings.CutPrefix(field, "\x01"); isCommit {
			commit, _ = gitstore.ParseID(id)
		} else if skill, isSkill := strings.CutSuffix(field, "/"+skillmd.FileName); isSkill {
			s.consider(skill, func() change.Landed { return change.Load(v.Store, commit) })
		}
	}
	return excuseCheckouts(ctx, v, now, s.sorted())
}

// gone is [GoneSkills] from a history that has been read.
func (d *drifter) gone() []Gone {
	s := newGoneSearch(d.view, d.now, d.acknowledged)
	for i := range d.past {
		c := &d.past[i]
		for _, skill := range c.Touched {
			// A git merge only passes on what a commit of one side deleted.
			if skill.Is.ID.IsZero() && len(c.Parents) == 1 {
				s.consider(skill.Path, func() change.Landed { return c.landed(d.view.Store) })
			}
		}
	}
	return s.sorted()
}

type goneSearch struct {
	view    *repo.View
	now     gitstore.Tree
	settled map[string]bool
	gone    []Gone

	acknowledged acknowledgements
}

// newGoneSearch starts with what has gone since the view's head.
func newGoneSearch(v *repo.View, now gitstore.Tree, acknowledged acknowledgements) *goneSearch {
	s := &goneSearch{view: v, now: now, settled: map[string]bool{}, acknowledged: acknowledged}
	latest := uncommitted(v, now)
	for _, skill := range change.Touched(latest.Before, now) {
		s.consider(skill, func() change.Landed { return latest })
	}
	return s
}

func (s *goneSearch) sorted() []Gone {
	slices.SortFunc(s.gone, func(a, b Gone) int { return cmp.Compare(a.Path, b.Path) })
	return s.gone
}

// consider looks at one deletion of a skill's folder. They come newest first, and the newest decides.
func (s *goneSearch) consider(dir string, deletion func() change.Landed) {
	live := s.view.State.LivePath(dir)
	archive := s.view.State.Removed[live].Archive
	isArchived := change.HasSkill(s.now, archive)
	if s.settled[live] || layout.InHostFolder(dir) || change.HasSkill(s.now, dir) || change.HasSkill(s.now, live) ||
		isArchived && dir != live {
		return
	}
	c := deletion()
	if change.Owner(c.Before, dir) != dir {
		return
	}
	s.settled[live] = true
	// Older snapshots record a sweep into an agent's wastebasket as a move.
	isMove := func(moved change.Move) bool { return moved.From == dir && !layout.InHostFolder(moved.To) }
	if slices.ContainsFunc(c.Moves, isMove) {
		return
	}
	outside := c.Action.Kind().RecordsEdits
	// Another tool can revive an archived skill, and later delete it. The archive does not hold that version.
	if isArchived && (!outside || !change.HasSkill(c.Before, archive)) {
		return
	}
	isKnown := !c.Commit.IsZero() && s.acknowledged.covers(live, s.view.Store.Commit(c.Commit).Time)
	s.gone = append(s.gone, Gone{
		Path: live, Name: change.Name(c.Before, dir), Tree: c.Before, Dir: dir, Missing: outside &&
			!layout.IsArchived(dir) && !isKnown, deletion: c.Header,
	})
}
