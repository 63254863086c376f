package history

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes/stores"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/repo"
)

// Lineage lists what has happened to a live, archived or deleted skill, newest first: under its earlier paths too,
// and to the skills that were merged into it. The agent's calls that no commit holds are entries with no commit.
func Lineage(ctx context.Context, v *repo.View, calls []stores.SkillCall, name string) ([]Entry, error) {
	now, err := v.Present(ctx)
	if err != nil {
		return nil, err
	}
	index := indexCalls(calls)
	skill, err := locate(ctx, v, now, index, name)
	if err != nil {
		return nil, err
	}
	t, err := traceSkills(ctx, v, now, []string{skill}, nil, true)
	if err != nil {
		return nil, err
	}
	l := lineage{byCommit: map[gitstore.ID]Entry{}}
	for _, followed := range t.traces {
		paths := followed.paths()
		hasNamesake := slices.ContainsFunc(v.Library.Skills, func(other *library.Skill) bool {
			return other.Folder() == path.Base(paths[len(paths)-1]) && !slices.Contains(paths, other.Path)
		})
		l.add(followed, index.of(hasNamesake, paths...))
	}
	entries, err := l.inOrder(ctx, v, t)
	for _, entry := range l.loose {
		// A call goes below the first commit that can hold it.
		i := slices.IndexFunc(entries, func(other Entry) bool {
			return other.Time.Before(entry.Time) || other.Commit.IsZero() && other.Time.Equal(entry.Time)
		})
		if i < 0 {
			i = len(entries)
		}
		entries = slices.Insert(entries, i, entry)
	}
	return entries, err
}

type lineage struct {
	byCommit map[gitstore.ID]Entry
	loose    []Entry
}

func (l *lineage) add(t *trace, calls []stores.SkillCall) {
	var after time.Time
	for _, s := range t.steps {
		if s.Commit.IsZero() {
			continue
		}
		entry, isListed := l.byCommit[s.Commit]
		if !isListed {
			entry = NewEntry(s.Landed, s.time)
		}
		if !s.Action.Kind().Begins {
			e := s.causes(between(calls, after, s.time))
			entry.credit(e)
			calls = slices.DeleteFunc(calls, func(call stores.SkillCall) bool { return slices.Contains(e.calls, call) })
		}
		l.byCommit[s.Commit], after = entry, s.time
	}
	for _, call := range calls {
		l.loose = append(l.loose, callEntry(call, change.LivePaths([]string{t.at})))
	}
}

// credit names the sessions behind a commit, and the agent as its actor if their calls made all of it.
func (e *Entry) credit(by explanation) {
	for _, call := range by.calls {
		e.Session = call.Session
		if !slices.Contains(e.Sessions, call.Session) {
			e.Sessions = append(e.Sessions, call.Session)
		}
	}
	if len(by.calls) > 0 && len(by.strays) == 0 && e.Actor == change.Unknown {
		e.Actor, e.Tool = change.Agent, stores.SkillManage
	}
}

func callEntry(call stores.SkillCall, skills []string) Entry {
	subject := call.Action + ": " + path.Base(call.Name)
	if file := fileOf(call); file != "" && file != skillmd.FileName {
		subject += "/" + file
	}
	header := change.Header{
		Action: change.Action(call.Action), Actor: change.Agent, Session: call.Session, Tool: call.Tool,
		Skills: skills, Into: call.AbsorbedInto, Subject: subject, Reason: "From state.db.",
	}
	return NewEntry(change.Landed{Header: header}, call.Time)
}

// inOrder returns the commits of the traces as git orders them, with those that set the skills' marks.
func (l *lineage) inOrder(ctx context.Context, v *repo.View, t *tracer) ([]Entry, error) {
	marks := t.markFiles()
	paths := slices.Clone(marks)
	for skill := range t.paths {
		paths = append(paths, skill)
	}
	all, err := Log(ctx, v, Query{Paths: paths})
	entries := []Entry{}
	for _, entry := range all {
		commit := v.Store.Commit(entry.Commit)
		before, after := v.Store.TreeOf(commit.Parent()), v.Store.Tree(commit.Tree)
		if traced, ok := l.byCommit[entry.Commit]; ok {
			entries = append(entries, traced)
			continue
		}
		isEdit, err := t.editsBesideAMove(ctx, v.Store, commit)
		if err != nil {
			return nil, err
		}
		// A git merge that only passes a mark on is listed by the commit that set it.
		setsMark := slices.ContainsFunc(marks, func(file string) bool {
			hasIt := func(parent gitstore.ID) bool { return v.Store.TreeOf(parent).File(file) == after.File(file) }
			return before.File(file) != after.File(file) && !slices.ContainsFunc(commit.Parents, hasIt)
		})
		if isEdit || setsMark {
			entries = append(entries, entry)
		}
	}
	return entries, err
}

// locate returns the last folder of the skill that name stands for, even if it has gone or has another name now.
func locate(ctx context.Context, v *repo.View, now gitstore.Tree, calls callIndex, name string) (string, error) {
	live, liveErr := v.Library.Find(name)
	switch {
	case liveErr == nil && !gitstore.ValidPath(live.Path):
		return "", untracked(live)
	case liveErr == nil:
		return live.Path, nil
	case !errors.As(liveErr, new(*library.UnknownError)):
		return "", liveErr
	}
	if archive := v.State.Removed[v.Relative(name)].Archive; change.HasSkill(now, archive) {
		return archive, nil
	}
	matches := v.Match(v.Library.Archived(), name)
	if len(matches) == 0 {
		former, err := formerSkills(ctx, v, now)
		if err != nil {
			return "", err
		}
		matches = v.Match(former, name)
	}
	// Dir is a library path in the former skills.
	place := func(skill *library.Skill) string { return v.Relative(cmp.Or(skill.Dir, skill.Path)) }
	isAnother := func(skill *library.Skill) bool {
		return v.State.LivePath(place(skill)) != v.State.LivePath(place(matches[0]))
	}
	switch {
	case len(matches) == 0 && len(calls[name]) > 0 && gitstore.ValidPath(name):
		return name, nil
	case len(matches) == 0:
		return "", liveErr
	case slices.ContainsFunc(matches, isAnother):
		return "", &library.AmbiguousError{Name: name, Paths: library.Paths(matches)}
	}
	return place(matches[len(matches)-1]), nil
}

// formerSkills lists the deleted skills, and the paths that skills have moved from, each with its last folder as Dir.
func formerSkills(ctx context.Context, v *repo.View, now gitstore.Tree) ([]*library.Skill, error) {
	gone, err := GoneSkills(ctx, v, now)
	if err != nil {
		return nil, err
	}
	var former []*library.Skill
	for _, skill := range gone {
		former = append(former, &library.Skill{Path: skill.Path, Name: skill.Name, Dir: skill.Dir})
	}
	live := change.Skills(now)
	t, err := traceSkills(ctx, v, now, live, nil, false)
	if err != nil {
		return nil, err
	}
	for i, skill := range live {
		for _, earlier := range change.LivePaths(t.traces[i].paths()) {
			if earlier != skill {
				former = append(former, &library.Skill{Path: earlier, Name: path.Base(earlier), Dir: skill})
			}
		}
	}
	slices.SortStableFunc(former, func(a, b *library.Skill) int { return strings.Compare(a.Path, b.Path) })
	return former, nil
}
