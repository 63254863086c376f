// Package guard answers one question before an agent's tool call: may this write happen?
//
// It is handed the locks, and refuses only writes that it can see. It changes no file and starts no process.
// What it cannot see is left to the repair after the call.
package guard

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/guard/shell"
	"curator/internal/agent"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Rules say what an agent must leave alone.
type Rules struct {
	// Library is the absolute path of the skills folder.
	Library string
	Locked  []library.Ref
	// MoreLocked is asked for further locks, only when a call shows a change. It may be nil.
	MoreLocked func() []library.Ref
	// Pinned is asked only when a call deletes something in the library. It may be nil.
	Pinned func() []library.Ref
	// LinksTo lists the links by which agents load a locked skill. It is asked only of a deletion, and may be nil.
	LinksTo func(skill string) []string
	// Protected lists the files and folders that locks depend on, by absolute path.
	Protected []string
	// Project is nil unless the library holds a project's skills.
	Project *Project
	// Getenv gives the agent's environment. Nil means this process's.
	Getenv func(string) string
}

// Project is a repository that holds the library among other things.
type Project struct {
	Top string
	// Changes reports whether a git command that reaches a locked skill would change it.
	Changes func(shell.Sweep, library.Ref) bool
}

// Verdict is the guard's answer, with what it learned of the call.
type Verdict struct {
	// Refusal is nil if the call may go ahead.
	Refusal *Refusal
	// Writes lists the paths that the call names as targets, with symlinks resolved.
	Writes []string
	// Reads lists the files that it shows to the model.
	Reads []string
	// Loads names the skill that it loads through a tool made for that, or is "".
	Loads string
	// Skills lists the skills that it changes by name.
	Skills []string
	Wants  Wants
	// Opaque is set if the call can write more than it names.
	Opaque bool
	// Background is set if it starts a job that outlives it.
	Background bool
	// Timeout is how long it asks to run, or zero.
	Timeout time.Duration
	// Dir is the shell's directory afterwards, or "".
	Dir string
}

// Refusal says why a call must not happen.
type Refusal struct {
	// Skill is the path of the skill concerned, or "".
	Skill string
	// Problem is one sentence.
	Problem string
}

// Error gives the text for the agent.
func (r *Refusal) Error() string {
	return r.Problem + " Do not try another way." +
		" Describe the change that you wanted to the user, who can make it or allow it."
}

func locked(skill library.Ref) *Refusal {
	const problem = "The user has locked the skill %q: you can read and use it, but not change it."
	return &Refusal{skill.Path, fmt.Sprintf(problem, skill.Path)}
}

func pinned(skill library.Ref) *Refusal {
	const problem = "The user has pinned the skill %q: you can edit it, but not delete it."
	return &Refusal{skill.Path, fmt.Sprintf(problem, skill.Path)}
}

func protected(what string) *Refusal {
	return &Refusal{Problem: fmt.Sprintf("Skill locks depend on %s, so only the user may change it.", what)}
}

// Check judges a call.
func (r Rules) Check(call agent.Call) Verdict {
	if r.Getenv == nil {
		r.Getenv = os.Getenv
	}
	in := readIntent(call, r.Getenv)
	showsChange := len(in.Effects)+len(in.operations) > 0 || slices.ContainsFunc(in.Commands, runsAgent)
	if showsChange && r.MoreLocked != nil {
		r.Locked = slices.Concat(r.Locked, r.MoreLocked())
	}
	j := judge{Rules: r, real: resolver{}}
	j.root = j.real.resolve(r.Library)
	v := Verdict{Reads: in.Reads, Loads: in.loads, Opaque: in.opaque, Background: in.Background, Dir: in.Dir}
	v.Wants = j.wants(in)
	unit := call.Agent().ToolTimeoutUnit
	v.Timeout = time.Duration(min(max(in.args.Timeout, 0), float64(24*time.Hour/unit))) * unit
	for _, e := range in.Effects {
		for _, e.Path = range j.real.spellings(e.Path, e.Remove) {
			v.Writes = append(v.Writes, e.Path)
			v.Opaque = v.Opaque || hardLinked(e.Path)
			v.Refusal = cmp.Or(v.Refusal, j.effect(e), j.content(e, in.content))
		}
	}
	for _, op := range in.operations {
		v.Skills = append(v.Skills, op.Name)
		v.Refusal = cmp.Or(v.Refusal, j.operation(op))
	}
	for _, command := range in.Commands {
		v.Refusal = cmp.Or(v.Refusal, j.command(command, in.Vars))
	}
	return v
}

// reserved refuses a new skill that has one of these names, if a lock reserves it.
func (j judge) reserved(names ...string) *Refusal {
	taken := library.Reserved(j.Locked, names...)
	if taken == nil {
		return nil
	}
	const problem = "The name %q belongs to the locked skill %q, and a lock reserves its name."
	return &Refusal{taken.Holder, fmt.Sprintf(problem, taken.Name, taken.Holder)}
}

type judge struct {
	Rules
	real resolver
	// root is the library, with links resolved.
	root string
}

func (j judge) folders(skill library.Ref) []string {
	dir := filepath.FromSlash(skill.Path)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(j.root, dir)
	}
	return j.real.spellings(dir, false)
}

func (j judge) effect(e shell.Effect) *Refusal {
	for _, skill := range j.Locked {
		changes := func(dir string) bool { return j.changes(e, skill, dir) }
		if slices.ContainsFunc(j.folders(skill), changes) || j.removesLink(e, skill) {
			return locked(skill)
		}
	}
	for _, file := range j.Protected {
		for _, file := range j.real.spellings(file, false) {
			_, inside := under(file, e.Path)
			if inside || e.Reaches == nil && reaches(e, file) && regular.HasEntry(file) {
				return protected(file)
			}
		}
	}
	_, inside := under(j.root, e.Path)
	_, above := under(e.Path, j.root)
	if !e.Remove || j.Pinned == nil || !inside && !above {
		return nil
	}
	for _, skill := range j.Pinned() {
		for _, dir := range j.folders(skill) {
			if library.SamePath(e.Path, dir) && e.Reaches == nil || reaches(e, filepath.Join(dir, skillmd.FileName)) {
				return pinned(skill)
			}
		}
	}
	return nil
}

// changes reports whether an effect changes the locked skill at dir.
func (j judge) changes(e shell.Effect, skill library.Ref, dir string) bool {
	rel, inside := under(dir, e.Path)
	if e.Sweep == nil || j.Project == nil || inside {
		return inside && e.Reaches == nil && !isExempt(e, dir, rel) || reachesSkill(e, dir)
	}
	_, isAbove := under(e.Path, dir)
	_, inProject := under(j.Project.Top, e.Path)
	return isAbove && inProject && j.Project.Changes(*e.Sweep, skill)
}

func (j judge) removesLink(e shell.Effect, skill library.Ref) bool {
	return e.Remove && j.LinksTo != nil && slices.ContainsFunc(j.LinksTo(skill.Path), func(link string) bool {
		return reaches(e, link) && isLink(link)
	})
}

// reaches reports whether e changes target, which is its path or lies below it.
func reaches(e shell.Effect, target string) bool {
	rel, ok := under(e.Path, target)
	if e.Reaches != nil {
		return ok && e.Reaches(rel)
	}
	return ok && (e.Deep || rel == "" || e.Remove && isLink(e.Path))
}

// reachesSkill is reaches for a skill's folder. An effect that picks its files must pick one of the skill's.
func reachesSkill(e shell.Effect, target string) bool {
	if e.Reaches == nil {
		return reaches(e, target)
	}
	if _, above := under(e.Path, target); !above {
		rel, inside := under(target, e.Path)
		if !inside || isExempt(e, target, rel) {
			return false
		}
		target = e.Path
	}
	reached := false
	_ = filepath.WalkDir(target, func(file string, entry fs.DirEntry, _ error) error {
		if entry == nil {
			return nil
		}
		if e.Remove && layout.IsDisposable(entry.Name()) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		if rel, _ := under(e.Path, file); (e.Remove || !entry.IsDir()) && e.Reaches(rel) {
			reached = true
			return fs.SkipAll
		}
		return nil
	})
	return reached
}

// content judges what only the text of a write shows.
func (j judge) content(e shell.Effect, content string) *Refusal {
	dir, file := filepath.Split(e.Path)
	if agent.TurnsHooksOff(e.Path, content) {
		return protected("the hooks that " + e.Path + " would turn off")
	}
	rel, inside := under(j.root, e.Path)
	if !inside || e.Remove || file != skillmd.FileName || !discovered(j.root, filepath.Dir(rel)) {
		return nil
	}
	name := skillmd.RecordName([]byte(content))
	old, err := regular.ReadFile(e.Path)
	switch {
	case err != nil:
		return j.reserved(filepath.Base(dir), name)
	case skillmd.RecordName(old) != name:
		return j.reserved(name)
	}
	return nil
}

// operation judges one action of a tool that manages skills by name.
func (j judge) operation(op operation) *Refusal {
	if op.Action == "create" {
		if refusal := j.reserved(op.Name, skillmd.RecordName([]byte(op.Content))); refusal != nil {
			return refusal
		}
		dir := filepath.Join(j.root, op.Category, op.Name)
		return j.effect(shell.Effect{Path: j.real.resolve(filepath.Join(dir, skillmd.FileName))})
	}
	for _, skill := range j.Locked {
		// Deleting a skill takes the skills nested in it.
		holdsIt := slices.Contains(strings.Split(skill.Path, "/"), op.Name)
		if skill.IsCalled(op.Name) || op.Action == "delete" && holdsIt {
			return locked(skill)
		}
	}
	deletes := op.Action == "delete" || op.Action == "remove_file" && op.FilePath == skillmd.FileName
	if deletes && j.Pinned != nil {
		for _, skill := range j.Pinned() {
			if skill.IsCalled(op.Name) {
				return pinned(skill)
			}
		}
	}
	return nil
}
