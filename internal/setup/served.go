package setup

import (
	"path/filepath"
	"slices"

	"curator/internal/agent"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/setup/splice"
)

// Served lists the libraries of one hook entry. The entry names them itself, so the hook depends on no variable, and
// on no file but the one that it already protects.
type Served struct {
	// Read are those that the agent loads skills from.
	Read []string
	// Guarded are the others. Their locks hold too, but a skill's name does not refer to them.
	Guarded []string
}

// ParseHook reads curator's arguments, if they are an agent's hook as any setup has spelled it.
func ParseHook(args []string) (s Served, ok bool) {
	if len(args) < 2 || len(args)%2 != 0 || args[0] != "hook" || args[1] != "agent" {
		return s, false
	}
	for pair := range slices.Chunk(args[2:], 2) {
		switch dir := filepath.FromSlash(pair[1]); pair[0] {
		case "--dir":
			s.Read = append(s.Read, dir)
		case "--guard":
			s.Guarded = append(s.Guarded, dir)
		default:
			return Served{}, false
		}
	}
	return s, true
}

func (s Served) args() []string {
	args := []string{"hook", "agent"}
	for _, dir := range s.Read {
		args = append(args, "--dir", dir)
	}
	for _, dir := range s.Guarded {
		args = append(args, "--guard", dir)
	}
	return args
}

// All lists the libraries.
func (s Served) All() []string { return slices.Concat(s.Read, s.Guarded) }

// Has reports whether a library is served.
func (s Served) Has(dir string) bool { return slices.ContainsFunc(s.All(), sameAs(dir)) }

// Reads reports whether a library is among those that the agent reads.
func (s Served) Reads(dir string) bool { return slices.ContainsFunc(s.Read, sameAs(dir)) }

// With adds a library. One that is read stays so.
func (s Served) With(dir string, isRead bool) Served {
	switch {
	case s.Reads(dir), s.Has(dir) && !isRead:
	case isRead:
		s = s.Without(dir)
		s.Read = append(s.Read, dir)
	default:
		s.Guarded = append(slices.Clone(s.Guarded), dir)
	}
	return s
}

// Without takes a library out.
func (s Served) Without(dir string) Served {
	drop := func(dirs []string) []string { return slices.DeleteFunc(slices.Clone(dirs), sameAs(dir)) }
	return Served{drop(s.Read), drop(s.Guarded)}
}

func sameAs(dir string) func(string) bool {
	return func(other string) bool {
		return other == dir || library.SamePath(regular.Resolve(other), regular.Resolve(dir))
	}
}

// Served joins the libraries of all the entries that the agent has now. Earlier setups wrote one for each library.
func (t Target) Served() (all Served) {
	config, _ := read(t.Files()[0])
	var commands []string
	if t.Agent.Hooks.Format == agent.YAMLWithPlugin {
		var hooks []shellHook
		splice.NewYAML(config, nil).Get("hooks."+t.events()[0], &hooks)
		for _, h := range hooks {
			commands = append(commands, h.Command)
		}
	} else {
		var groups []group
		splice.NewJSON(config).Get("hooks."+t.events()[0], &groups)
		for _, g := range groups {
			for _, h := range g.Hooks {
				commands = append(commands, h.Command)
			}
		}
	}
	for _, command := range commands {
		served := t.servedBy(command)
		for _, dir := range served.All() {
			all = all.With(dir, slices.Contains(served.Read, dir))
		}
	}
	return all
}

// servedBy lists the libraries of a configured command. A hook that names none serves Hermes's.
func (t Target) servedBy(command string) Served {
	if !isHook(command) {
		return Served{}
	}
	served, _ := ParseHook(words(command)[1:])
	if len(served.All()) == 0 {
		served.Read = []string{filepath.Join(t.Home, "skills")}
	}
	return served
}

// serves reports whether a configured command is meant as the hook for the target's library.
// A cloned profile starts with its original's hook, which is then a hook that fails. Any hook finds a project.
func (t Target) serves(command string) bool {
	return t.servedBy(command).Has(t.Dir) || (t.Project != nil || t.Agent.OwnsHome && t.InHome) && isHook(command)
}
