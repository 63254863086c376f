// Package agent describes the programs that load skills. Each has one value, in a file of its own.
//
// Other packages range over [All] and read the fields. They name no agent, hook event or tool.
package agent

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Agent is a program that loads skills, and calls curator's hook around its tools.
type Agent struct {
	// Name is its name on curator's command line.
	Name string

	// OwnsHome is set if its folder is the home that also holds curator's settings and the default library.
	OwnsHome bool
	// FolderVariable names the variable that moves its folder from ~/.NAME, or is "".
	FolderVariable string
	// UserSkills is its skills folder, relative to the user's home. With "", that is "skills" in its own folder.
	UserSkills string
	// AlsoReads lists the skills folders that it shares with other agents, relative to the user's home.
	AlsoReads []string
	// Flat is set if it loads only the skills at the top of a folder.
	Flat bool
	// Gates are the keys by which it limits when, or by whom, a skill is loaded.
	Gates []string

	// Markers are variables that it sets in the shells that it starts, and SessionVariable holds its session there.
	Markers         []string
	SessionVariable string
	// ProjectVariable tells its hooks where it was started, if its payloads follow its shell out of there.
	ProjectVariable string

	Hooks Hooks
	// Tools lists its tools by kind. One that is left out is judged by its name and arguments.
	Tools map[ToolKind][]string
	// ToolTimeoutUnit is the unit of a tool's "timeout" argument.
	ToolTimeoutUnit time.Duration
	// OmitsShellDir is set if the directory in its payloads does not follow its shell.
	OmitsShellDir bool
	// CountsUse is set if it keeps a record of use that curator reads, so that the hook need keep none.
	CountsUse bool
	// HooksUnknownSkills is set if the hook before a tool fires even for a skill that it does not have.
	HooksUnknownSkills bool
	// FencesFileTools is set if only its shell can read a skill that it has not loaded.
	FencesFileTools bool
	// ReadCommand says what a shell command does, if that runs the agent's own program. It may be nil.
	ReadCommand func(program string, words []string) Command
}

// Hooks says how an agent is made to call curator, and how it is answered.
type Hooks struct {
	Format Format
	// Files, in the agent's folder, decide whether it calls the hook. The first holds the entries.
	Files []string
	// Events lists when it calls the hook. The first comes before a tool.
	Events []Event
	// TimeoutUnit is the unit of an entry's timeout.
	TimeoutUnit time.Duration
	// PowerShell is set if it runs hooks in PowerShell on Windows.
	PowerShell bool
	// OffSwitch names a setting that turns every hook off, or is "".
	OffSwitch string
	// Restart says what the user must do before a new hook fires.
	Restart string
	// Notice builds the reply that shows a text to the model after a tool or a prompt.
	Notice func(event, text string) any
}

// Format is a way to store hook entries. Package setup reads and writes each.
type Format int

const (
	// JSONGroups is {"hooks": {EVENT: [{"matcher": …, "hooks": [ENTRY]}]}}.
	JSONGroups Format = iota
	// YAMLWithPlugin is a list for each event in YAML, a file of consents, and a Python plugin.
	YAMLWithPlugin
)

// An Event is an agent's name for a moment at which it calls hooks.
type Event struct {
	Name   string
	Moment Moment
}

// Moment says when an event fires.
type Moment int

// The moments.
const (
	BeforeTool Moment = iota
	AfterTool
	AfterFailedTool
	// AfterBatch follows all the calls of one turn, even those that the agent refused before any other hook.
	AfterBatch
	// OnPrompt follows what the person typed.
	OnPrompt
	// BeforeModel comes before each request to the model.
	BeforeModel
)

var all []*Agent

// register adds an agent to [All].
func register(a *Agent) *Agent {
	if a.OwnsHome {
		all = slices.Insert(all, 0, a)
	} else {
		all = append(all, a)
	}
	return a
}

// All lists the agents: the one that owns the home, then the others in the order of their files.
func All() []*Agent { return all }

// Names lists the names of [All].
func Names() (names []string) {
	for _, a := range all {
		names = append(names, a.Name)
	}
	return names
}

// Named returns the agent with this name, or nil.
func Named(name string) *Agent {
	if i := slices.Index(Names(), name); i >= 0 {
		return all[i]
	}
	return nil
}

// UserHome returns the user's home folder.
func UserHome(getenv func(string) string) string {
	return cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
}

// Folder returns where the agent keeps its configuration. home is the library's home.
func (a *Agent) Folder(home string, getenv func(string) string) string {
	if a.OwnsHome {
		return home
	}
	return cmp.Or(getenv(a.FolderVariable), filepath.Join(UserHome(getenv), "."+a.Name))
}

// SkillsFolder returns where the agent loads the user's skills from.
func (a *Agent) SkillsFolder(home string, getenv func(string) string) string {
	if a.UserSkills != "" {
		return filepath.Join(UserHome(getenv), a.UserSkills)
	}
	return filepath.Join(a.Folder(home, getenv), "skills")
}

// SkillsFolders lists all the folders that the agent loads the user's skills from. No other agent reads the first.
func (a *Agent) SkillsFolders(home string, getenv func(string) string) []string {
	folders := []string{filepath.Join(a.Folder(home, getenv), "skills"), a.SkillsFolder(home, getenv)}
	for _, folder := range a.AlsoReads {
		folders = append(folders, filepath.Join(UserHome(getenv), folder))
	}
	return slices.Compact(folders)
}

// TurnsHooksOff reports whether content, written to a file, could set an agent's [Hooks.OffSwitch].
// The file may be a project's, in any folder named as the agent's own.
func TurnsHooksOff(file, content string) bool {
	dir, name := filepath.Split(file)
	return strings.HasPrefix(name, "settings") && slices.ContainsFunc(all, func(a *Agent) bool {
		off := a.Hooks.OffSwitch
		return off != "" && filepath.Base(dir) == "."+a.Name && strings.Contains(content, off)
	})
}
