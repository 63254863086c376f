package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/repo"
)

// commitLog is the live branch's history. Its lists are newest first.
type commitLog struct {
	head         gitstore.ID
	commits      []*entry
	commitEvents []event
	// byID has each commit under its id and under the short hash in its URL.
	byID                      map[string]*entry
	bySkill, bySession, byRun map[string][]*entry
	// undoneBy gives the latest commit that reverts a commit.
	undoneBy map[gitstore.ID]*entry
	points   []point
	counts   skillCounter
}

// readCommitLog reads only the commits that last lacks.
func readCommitLog(ctx context.Context, v *repo.View, last *commitLog) (*commitLog, error) {
	if v.Head == last.head {
		return last, nil
	}
	fresh, older, err := logSince(ctx, v, last)
	if err != nil {
		return &commitLog{}, err
	}
	l := &commitLog{
		head: v.Head, byID: map[string]*entry{}, undoneBy: map[gitstore.ID]*entry{}, counts: skillCounter{},
		bySkill: map[string][]*entry{}, bySession: map[string][]*entry{}, byRun: map[string][]*entry{},
	}
	for i, logged := range fresh {
		l.commits = append(l.commits, landedEntry(v.Store, logged, len(older)+len(fresh)-i))
	}
	l.commits = append(l.commits, older...)
	for _, e := range l.commits {
		l.index(e)
	}
	prepare(l.commitEvents)
	maps.Copy(l.counts, last.counts)
	l.measure(v.Store)
	if err = v.Store.Err(); err != nil {
		// The next reading starts afresh.
		return &commitLog{}, err
	}
	return l, nil
}

func logSince(ctx context.Context, v *repo.View, last *commitLog) (fresh []history.Entry, older []*entry, err error) {
	if !last.head.IsZero() {
		out, countErr := v.Store.Git(ctx, "rev-list", "--count", last.head.String()+".."+v.Head.String())
		added, numberErr := strconv.Atoi(strings.TrimSpace(string(out)))
		fresh, err = history.Log(ctx, v, history.Query{Limit: added + 1})
		if errors.Join(countErr, numberErr, err) == nil && len(fresh) == added+1 && fresh[added].Commit == last.head {
			return fresh[:added], last.commits, nil
		}
	}
	fresh, err = history.Log(ctx, v, history.Query{})
	return fresh, nil, err
}

func landedEntry(store *gitstore.Store, logged history.Entry, number int) *entry {
	e := newEntry(logged)
	e.number, e.touched = number, e.subjects()
	// These can change skills that their trailers do not name.
	if len(e.Skills) == 0 || e.Into != "" || e.Action == change.Revert {
		landed := change.Load(store, e.Commit)
		e.reverts, e.touched = landed.Reverts, slices.Concat(e.touched, change.Touched(landed.Before, landed.After))
	}
	e.touched = slices.Compact(slices.Sorted(slices.Values(e.touched)))
	return e
}

func (l *commitLog) index(e *entry) {
	l.commitEvents = append(l.commitEvents, e.event("change"))
	l.byID[e.shortHash()], l.byID[e.ID] = e, cmp.Or(l.byID[e.ID], e)
	l.bySession[e.Session], l.byRun[e.Run] = append(l.bySession[e.Session], e), append(l.byRun[e.Run], e)
	for _, skill := range e.touched {
		l.bySkill[skill] = append(l.bySkill[skill], e)
	}
	if !e.reverts.IsZero() && l.undoneBy[e.reverts] == nil {
		l.undoneBy[e.reverts] = e
	}
}

// commit finds a commit by its id, or by at least seven digits of its hash.
func (l *commitLog) commit(id string) *entry {
	if e := l.byID[id]; e != nil || len(id) < 7 {
		return e
	}
	i := slices.IndexFunc(l.commits, func(e *entry) bool { return strings.HasPrefix(e.Commit.String(), id) })
	if i >= 0 {
		return l.commits[i]
	}
	return nil
}

// isUndone reports whether a commit was reverted, and the revert stands.
func (l *commitLog) isUndone(e *entry) bool {
	revert := l.undoneBy[e.Commit]
	return revert != nil && !l.isUndone(revert)
}

// revisions are the commits that changed a skill, at its live path or in the archive.
func (l *commitLog) revisions(c *card) []*entry {
	if c.livePath == c.Path {
		return l.bySkill[c.Path]
	}
	both := slices.Concat(l.bySkill[c.Path], l.bySkill[c.livePath])
	slices.SortFunc(both, func(a, b *entry) int { return b.number - a.number })
	return slices.Compact(both)
}

// measure counts the skills at up to 128 commits.
// A stride that doubles keeps most of them from one reading to the next.
func (l *commitLog) measure(store *gitstore.Store) {
	stride := 1
	for len(l.commits) > 128*stride {
		stride *= 2
	}
	for i, e := range slices.Backward(l.commits) {
		if i == 0 || (len(l.commits)-1-i)%stride == 0 {
			l.points = append(l.points, point{e.Time, l.counts.count(store.TreeOf(e.Commit), true)})
		}
	}
	slices.SortStableFunc(l.points, func(a, b point) int { return a.Time.Compare(b.Time) })
}

// skillCounter remembers how many skills each folder holds, so that a commit costs only what it changed.
type skillCounter map[gitstore.ID]int

func (known skillCounter) count(tree gitstore.Tree, isTop bool) int {
	n, ok := known[tree.ID()]
	if ok {
		return n
	}
	isSkill := tree.File(skillmd.FileName).Exists() && !isTop
	if isSkill {
		n++
	}
	_, dirs := tree.Children()
	for _, dir := range dirs {
		if !layout.Hidden(dir, isSkill) {
			n += known.count(tree.Dir(dir), false)
		}
	}
	known[tree.ID()] = n
	return n
}
