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
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"curator/guard/shell"
	"curator/internal/agent"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
)

// Skill names a protected skill.
type Skill struct {
	// Path is the skill's folder, with slashes: relative to the library, or absolute if it lives outside.
	Path string
	// Name is the name in its frontmatter, if known.
	Name string
}

// Rules say what an agent must leave alone.
type Rules struct {
	// Library is the absolute path of the skills folder.
	Library string
	Locked  []Skill
	// MoreLocked is asked for further locks, only when a call shows a change. It may be nil.
	MoreLocked func() []Skill
	// Pinned is asked only when a call deletes something in the library. It may be nil.
	Pinned func() []Skill
	// Protected lists the files and folders that locks depend on, by absolute path.
	Protected []string
	// Getenv gives the agent's environment. Nil means this process's.
	Getenv func(string) string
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
	return r.Problem + " Do not try another way. Describe the change that you wanted to the user, who can make it or allow it."
}

func locked(skill Skill) *Refusal {
	return &Refusal{skill.Path, fmt.Sprintf("The user has locked the skill %q: you can read and use it, but not change it.", skill.Path)}
}

func pinned(skill Skill) *Refusal {
	return &Refusal{skill.Path, fmt.Sprintf("The user has pinned the skill %q: you can edit it, but not delete it.", skill.Path)}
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
	j.library = j.real.resolve(r.Library)
	v := Verdict{Reads: in.Reads, Loads: in.loads, Opaque: in.opaque, Background: in.Background, Dir: in.Dir}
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

// Reserved refuses a new skill that has one of these names, if a locked skill has it too.
// Hermes loads neither of two skills with one name, so a twin would disable the locked one.
func (r Rules) Reserved(names ...string) *Refusal {
	for _, skill := range r.Locked {
		if i := slices.IndexFunc(names, skill.called); i >= 0 {
			return &Refusal{skill.Path, fmt.Sprintf("The name %q belongs to the locked skill %q, and a lock reserves its name.", names[i], skill.Path)}
		}
	}
	return nil
}

func (s Skill) called(name string) bool {
	name = strings.Trim(filepath.ToSlash(strings.TrimSpace(name)), "/")
	return name != "" && slices.ContainsFunc([]string{s.Path, path.Base(s.Path), s.Name}, func(own string) bool { return samePath(own, name) })
}

type judge struct {
	Rules
	real    resolver
	library string
}

func (j judge) folders(skill Skill) []string {
	dir := filepath.FromSlash(skill.Path)
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(j.library, dir)
	}
	return j.real.spellings(dir, false)
}

func (j judge) effect(e shell.Effect) *Refusal {
	for _, skill := range j.Locked {
		for _, dir := range j.folders(skill) {
			if rel, ok := under(dir, e.Path); ok && e.Reaches == nil && !isExempt(e, dir, rel) || sweeps(e, dir, true) {
				return locked(skill)
			}
		}
	}
	for _, file := range j.Protected {
		for _, file := range j.real.spellings(file, false) {
			if _, ok := under(file, e.Path); ok || e.Reaches == nil && sweeps(e, file, false) && exists(file) {
				return protected(file)
			}
		}
	}
	_, inside := under(j.library, e.Path)
	_, above := under(e.Path, j.library)
	if !e.Remove || j.Pinned == nil || !inside && !above {
		return nil
	}
	for _, skill := range j.Pinned() {
		for _, dir := range j.folders(skill) {
			if samePath(e.Path, dir) && e.Reaches == nil || sweeps(e, filepath.Join(dir, skillmd.FileName), false) {
				return pinned(skill)
			}
		}
	}
	return nil
}

// sweeps reports whether e reaches target, or with walk a file of the skill there.
func sweeps(e shell.Effect, target string, walk bool) bool {
	rel, ok := under(e.Path, target)
	switch {
	case e.Reaches == nil:
		return ok && (e.Deep || rel == "" || e.Remove && isLink(e.Path))
	case !walk:
		return ok && e.Reaches(rel)
	case !ok:
		rel, ok = under(target, e.Path)
		if !ok || isExempt(e, target, rel) {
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
	rel, inside := under(j.library, e.Path)
	if !inside || e.Remove || file != skillmd.FileName || !discovered(j.library, filepath.Dir(rel)) {
		return nil
	}
	name := skillmd.RecordName([]byte(content))
	old, err := regular.ReadFile(e.Path)
	switch {
	case err != nil:
		return j.Reserved(filepath.Base(dir), name)
	case skillmd.RecordName(old) != name:
		return j.Reserved(name)
	}
	return nil
}

// operation judges one action of a tool that manages skills by name.
func (j judge) operation(op operation) *Refusal {
	if op.Action == "create" {
		if refusal := j.Reserved(op.Name, skillmd.RecordName([]byte(op.Content))); refusal != nil {
			return refusal
		}
		dir := filepath.Join(j.library, op.Category, op.Name)
		return j.effect(shell.Effect{Path: j.real.resolve(filepath.Join(dir, skillmd.FileName))})
	}
	for _, skill := range j.Locked {
		// Deleting a skill takes the skills nested in it.
		if skill.called(op.Name) || op.Action == "delete" && slices.Contains(strings.Split(skill.Path, "/"), op.Name) {
			return locked(skill)
		}
	}
	deletes := op.Action == "delete" || op.Action == "remove_file" && op.FilePath == skillmd.FileName
	if deletes && j.Pinned != nil {
		for _, skill := range j.Pinned() {
			if skill.called(op.Name) {
				return pinned(skill)
			}
		}
	}
	return nil
}
