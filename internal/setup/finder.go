package setup

import (
	_ "embed"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/library/layout"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
)

//go:embed finder.md
var finderText string

// commandIndent starts each command in the finder skill, and no other line.
const commandIndent = "    "

// planFinder plans the skill that tells the agent about curator find. It goes in the agent's folder for the user's
// skills, wherever the library is, and has a command for each library that the agent was set up for.
func (t Target) planFinder(p *Plan, install bool) {
	skills := t.Agent.SkillsFolder(t.Home, t.Getenv)
	if !install && t.sharesFinder(skills) {
		return
	}
	dir := filepath.Join(skills, layout.Finder)
	file := filepath.Join(dir, skillmd.FileName)
	old, _ := read(file) // Planning the file reports a failure.
	arguments := " find --dir " + text.ShellWord(filepath.ToSlash(t.Dir)) + " WORDS\n"
	var commands []string
	for line := range strings.Lines(text.Decode(old)) {
		// A home has one library, and a cloned profile starts with its original's finder.
		if strings.HasPrefix(line, commandIndent) && !strings.HasSuffix(line, arguments) && !t.Agent.OwnsHome {
			commands = append(commands, line)
		}
	}
	if install {
		program := text.ShellWord(filepath.ToSlash(t.Program))
		if runtime.GOOS == "windows" && t.Agent.Hooks.PowerShell && strings.HasPrefix(program, "'") {
			program = "& " + program
		}
		commands = append(commands, commandIndent+program+arguments)
	}
	slices.Sort(commands)

	var content, ignore []byte
	if len(commands) > 0 {
		fill := strings.NewReplacer("{{name}}", layout.Finder, "{{commands}}", strings.Join(commands, ""))
		// It names this machine's paths, so it also stays out of a repository that is not curator's.
		content, ignore = []byte(fill.Replace(finderText)), []byte("*\n")
	} else if old != nil {
		p.emptied = append(p.emptied, dir)
		if HoldsOnlyFinder(skills) {
			p.emptied = append(p.emptied, skills)
		}
	}
	p.own(filepath.Join(dir, ".gitignore"), ignore)
	p.own(file, content)
}

// sharesFinder reports whether another agent loads the same folder, and still calls the hook for this library.
func (t Target) sharesFinder(skills string) bool {
	return slices.ContainsFunc(agent.All(), func(a *agent.Agent) bool {
		if a == t.Agent || regular.RealPath(a.SkillsFolder(t.Home, t.Getenv)) != regular.RealPath(skills) {
			return false
		}
		other := t
		other.Agent = a
		return other.MentionsHook()
	})
}

// HoldsOnlyFinder reports whether a skills folder exists only for the finder skill, and so is no library.
func HoldsOnlyFinder(dir string) bool {
	entries, _ := os.ReadDir(dir)
	return len(entries) == 1 && entries[0].Name() == layout.Finder
}
