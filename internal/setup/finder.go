package setup

import (
	_ "embed"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/library/layout"
	"curator/internal/links"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

//go:embed finder.md
var finderText string

// planFinders plans the skill that tells an agent about curator find, with a command for each library that the agent
// will read. Agents that load one folder share the one in it, so that none lists it twice.
func (m Machine) planFinders(served map[*agent.Agent]Served, program string) (*Plan, error) {
	p := &Plan{}
	commands := map[string][]string{}
	var all []string
	for _, who := range m.possible() {
		place := regular.Resolve(who.SkillsFolder(m.Hermes.Home, m.Getenv))
		for _, folder := range links.NewShare(who, m.folders(who)).Folders {
			all = append(all, folder)
			if commands[folder] != nil {
				place = folder
			}
		}
		for _, dir := range served[who].Read {
			commands[place] = append(commands[place], findCommand(who, program, dir))
		}
	}
	slices.Sort(all)
	for _, folder := range slices.Compact(all) {
		p.finder(folder, slices.Compact(slices.Sorted(slices.Values(commands[folder]))))
	}
	return p, p.err
}

func findCommand(who *agent.Agent, program, dir string) string {
	program = runnable(text.ShellWord(filepath.ToSlash(program)), who, runtime.GOOS)
	return "    " + program + " find --dir " + text.ShellWord(filepath.ToSlash(dir)) + " WORDS\n"
}

// finder plans the finder in one skills folder. With no command, it plans its removal.
func (p *Plan) finder(skills string, commands []string) {
	dir := filepath.Join(skills, layout.Finder)
	var content, ignore []byte
	if len(commands) > 0 {
		fill := strings.NewReplacer("{{name}}", layout.Finder, "{{commands}}", strings.Join(commands, ""))
		// It names this machine's paths, so it also stays out of a repository that is not curator's.
		content, ignore = []byte(fill.Replace(finderText)), []byte("*\n")
	} else if regular.Exists(dir) {
		p.emptied = append(p.emptied, dir, skills)
	}
	p.own(filepath.Join(dir, ".gitignore"), ignore)
	p.own(filepath.Join(dir, skillmd.FileName), content)
}
