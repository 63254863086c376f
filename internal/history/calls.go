package history

import (
	"path"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/skillmd"
	"curator/repo"
)

// The actions of skill_manage.
const (
	opCreate     = "create"
	opPatch      = "patch"
	opEdit       = "edit"
	opDelete     = "delete"
	opWriteFile  = "write_file"
	opRemoveFile = "remove_file"
)

// Hermes stores a call at some point in its turn, so its time only narrows the search. The content decides.
const (
	earlySlack = 10 * time.Minute
	lateSlack  = time.Hour
)

// callIndex holds the successful writes by the last part of the name that they gave.
type callIndex map[string][]stores.SkillCall

func indexCalls(calls []stores.SkillCall) callIndex {
	index := callIndex{}
	for _, call := range calls {
		if call.Tool == stores.SkillManage && call.Outcome == stores.Succeeded {
			index[path.Base(call.Name)] = append(index[path.Base(call.Name)], call)
		}
	}
	return index
}

// of returns the calls on a skill that has been at these paths, oldest first.
// Hermes finds a skill by its folder's name.
// With hasNamesake, a call that names another category is the namesake's.
func (index callIndex) of(hasNamesake bool, paths ...string) []stores.SkillCall {
	var calls []stores.SkillCall
	seen := map[string]bool{}
	for _, skill := range change.LivePaths(paths) {
		if folder := path.Base(skill); !seen[folder] {
			seen[folder], calls = true, append(calls, index[folder]...)
		}
	}
	slices.SortStableFunc(calls, func(a, b stores.SkillCall) int { return int(a.Message - b.Message) })
	return slices.DeleteFunc(calls, func(call stores.SkillCall) bool {
		named := path.Join(call.Category, call.Name)
		isPath := call.Action == opCreate || strings.Contains(call.Name, "/")
		return hasNamesake && isPath && !slices.ContainsFunc(paths, func(skill string) bool {
			return layout.Unarchived(skill) == named
		})
	})
}

func (t *trace) paths() []string {
	paths := []string{t.at}
	for _, s := range t.steps {
		paths = append(paths, s.path)
	}
	return paths
}

func timeOf(call stores.SkillCall) time.Time { return hermes.Latest(call.Time, call.Finished) }

// between returns the calls that can have been made after one instant and by another.
func between(calls []stores.SkillCall, after, by time.Time) []stores.SkillCall {
	return slices.DeleteFunc(slices.Clone(calls), func(call stores.SkillCall) bool {
		return timeOf(call).Before(after.Add(-earlySlack)) || call.Time.After(by.Add(lateSlack))
	})
}

// fileOf returns the file that a call wrote, or "" if it wrote no one file.
func fileOf(call stores.SkillCall) string {
	switch {
	case call.Action == opCreate || call.Action == opEdit || call.Action == opPatch && call.FilePath == "":
		return skillmd.FileName
	case call.Action == opPatch || call.Action == opWriteFile || call.Action == opRemoveFile:
		if file := path.Clean(strings.ReplaceAll(call.FilePath, `\`, "/")); gitstore.ValidPath(file) {
			return file
		}
	}
	return ""
}

// Causes returns the calls that made a commit's change to a skill, oldest first. at is the commit's time.
// calls are those of skill_manage, and fileCalls those of Hermes's file tools.
func Causes(v *repo.View, c change.Landed, at time.Time, skill string, calls, fileCalls []stores.SkillCall,
) []stores.SkillCall {
	t := &trace{at: skill}
	t.stepBack(step{Landed: c, time: at}, nil)
	calls = t.writes(v, calls, fileCalls)
	if c.Action.Kind().Begins {
		// There is no earlier version to play them on.
		return until(calls, at)
	}
	return t.steps[0].causes(between(calls, time.Time{}, at)).calls
}

// writes returns the successful calls that changed the traced skill, oldest first.
func (t *trace) writes(v *repo.View, calls, fileCalls []stores.SkillCall) []stores.SkillCall {
	paths := t.paths()
	calls = slices.Concat(indexCalls(calls).of(hasNamesake(v, paths), paths...), onSkill(fileCalls, v.Dir, paths))
	slices.SortStableFunc(calls, func(a, b stores.SkillCall) int { return int(a.Message - b.Message) })
	return calls
}

// hasNamesake reports whether another live skill has the folder name of the one that has been at these paths.
func hasNamesake(v *repo.View, paths []string) bool {
	return slices.ContainsFunc(v.Library.Skills, func(other *library.Skill) bool {
		return other.Folder() == path.Base(paths[len(paths)-1]) && !slices.Contains(paths, other.Path)
	})
}

// until returns the calls that were stored by an instant, which git gives in whole seconds.
func until(calls []stores.SkillCall, by time.Time) []stores.SkillCall {
	return slices.DeleteFunc(slices.Clone(calls), func(call stores.SkillCall) bool {
		return call.Time.After(by.Add(time.Second))
	})
}

func (s step) causes(calls []stores.SkillCall) explanation {
	return explain(s.was, s.is, s.mayHold(calls))
}

// mayHold returns the calls that can explain a step. A commit that names its session is explained only by that one's.
func (s step) mayHold(calls []stores.SkillCall) []stores.SkillCall {
	return slices.DeleteFunc(slices.Clone(calls), func(call stores.SkillCall) bool {
		return s.isRecorded() && (s.Actor != change.Agent || call.Session != s.Session)
	})
}
