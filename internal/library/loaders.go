package library

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/hermes"
	"curator/internal/regular"
	"curator/internal/text"
)

// loaders are what loads skills by name or path, outside the library.
type loaders struct {
	jobs     []job
	bindings []hermes.Binding
	// ownJobs counts the jobs of the library's own home, and damage says why those cannot be read.
	ownJobs int
	damage  error
	// unreadable is any other file that could name a skill, and could not be read.
	unreadable error
}

// job is a cron job, with all the text in which it may name a skill.
type job struct {
	name, prose string
	skills      []string
}

func readLoaders(in Input) loaders {
	var found loaders
	homes, err := hermes.Homes(in.Home)
	found.fail(err)
	for _, home := range homes {
		jobs, err := hermes.ReadJobs(home)
		if home == in.Home {
			found.ownJobs, found.damage = len(jobs), err
		} else {
			found.fail(err)
		}
		for _, each := range jobs {
			found.addJob(home, each)
		}
		bindings, err := hermes.ReadBindings(home)
		found.fail(err)
		found.bindings = append(found.bindings, bindings...)
	}
	for _, folder := range in.SubagentFolders {
		subagents, err := agent.ReadSubagents(folder)
		found.fail(err)
		for _, each := range subagents {
			binding := hermes.Binding{What: "a subagent", File: each.File, Skills: each.Skills}
			found.bindings = append(found.bindings, binding)
		}
	}
	return found
}

func (found *loaders) fail(err error) { found.unreadable = cmp.Or(found.unreadable, err) }

func (found *loaders) addJob(home string, j hermes.Job) {
	texts := append([]string{j.Prompt, j.Script, j.Workdir}, j.Skills...)
	if script := filepath.FromSlash(j.Script); script != "" {
		// Hermes runs only what is in the home's scripts folder.
		if _, inner, ok := strings.Cut(script, filepath.FromSlash("/scripts/")); ok && script[0] == '~' {
			script = inner
		}
		if !filepath.IsAbs(script) {
			script = filepath.Join(home, "scripts", script)
		}
		code, err := regular.ReadStart(script, maxSearched)
		if errors.Is(err, fs.ErrPermission) {
			found.fail(err)
		}
		texts = append(texts, regular.RealPath(script), joinQuotedParts(text.Decode(code)))
	}
	prose := strings.ReplaceAll(strings.Join(texts, "\n"), `\`, "/")
	found.jobs = append(found.jobs, job{cmp.Or(j.Name, j.ID, "with no name"), prose, j.Skills})
}

// attachLoaders notes the skills that are loaded by name. A job counts whether or not it is paused.
func (l *Library) attachLoaders(found loaders) {
	if found.unreadable != nil {
		cause, _, _ := strings.Cut(found.unreadable.Error(), "\n")
		for _, skill := range l.Skills {
			skill.Binding = "perhaps loaded by name (" + cause + ")"
		}
	}
	if len(found.jobs)+len(found.bindings) == 0 {
		return
	}
	spellings := map[string][]*Skill{}
	for _, skill := range l.Skills {
		inCategory := path.Join(skill.Category(), skill.Name)
		for _, spelling := range []string{skill.Name, skill.Folder(), skill.Path, inCategory} {
			key := spellingKey(spelling)
			spellings[key] = append(spellings[key], skill)
		}
	}
	// The library's own home comes first, and is the one to name.
	for _, j := range slices.Backward(found.jobs) {
		used := l.pathsIn(j.prose)
		for _, name := range append(namesIn(j.prose), j.skills...) {
			used = append(used, spellings[spellingKey(name)]...)
		}
		for _, skill := range used {
			skill.CronJob = j.name
		}
	}
	for _, binding := range slices.Backward(found.bindings) {
		for _, name := range binding.Skills {
			used := spellings[spellingKey(name)]
			if strings.Contains(name, "/") {
				used = slices.Concat(used, l.pathsIn(name))
			}
			for _, skill := range used {
				skill.Binding = "loaded by " + binding.What + " in " + binding.File
			}
		}
	}
}

// Hermes makes a command of a name by putting hyphens for its spaces and underscores.
var spellingMarks = strings.NewReplacer(`\`, "/", ":", "/", " ", "-", "_", "-")

// spellingKey is equal for the ways to write one skill's name or path.
func spellingKey(name string) string {
	name = strings.TrimSuffix(spellingMarks.Replace(text.Fold(strings.TrimSpace(name))), "/skill.md")
	return strings.Trim(path.Clean(name), "/")
}
