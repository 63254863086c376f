package setup

import (
	"os"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/hint"
	"curator/internal/regular"
)

// scope lists the agents and the libraries that a request is about.
func (m Machine) scope(req Request) (agents []*agent.Agent, dirs []string, err error) {
	switch {
	case req.Agent != nil && req.Agent.OwnsHome && !m.hasHermes():
		return nil, nil, hint.Errorf("set HERMES_HOME", "there is no Hermes home at %s", m.Hermes.Home)
	case req.Agent != nil:
		agents = []*agent.Agent{req.Agent}
	case req.Remove:
		agents = m.possible()
	default:
		agents = m.Agents()
	}
	if len(agents) == 0 && !req.Remove {
		return nil, nil, hint.Run("install one, or name it:", "setup", "AGENT").
			Errorf("found no agent: curator knows %s", strings.Join(agent.Names(), ", "))
	}
	if req.Dir != "" {
		return agents, []string{req.Dir}, nil
	}
	if req.Agent != nil && !req.Remove {
		dir, err := m.libraryOf(req.Agent)
		return agents, []string{dir}, err
	}
	for _, f := range m.Libraries() {
		dirs = append(dirs, f.Dir)
	}
	if len(dirs) == 0 && !req.Remove {
		dirs = []string{m.mostRead(agents)}
	}
	return agents, dirs, nil
}

// libraryOf returns the agent's own library, or else the one that other commands would use.
func (m Machine) libraryOf(who *agent.Agent) (string, error) {
	own := who.SkillsFolder(m.Hermes.Home, m.Getenv)
	if who.OwnsHome || isLibrary(own) {
		return own, nil
	}
	if served := m.target(who).Served(); len(served.Read) > 0 && regular.Exists(served.Read[0]) {
		return served.Read[0], nil
	}
	entries, err := os.ReadDir(own)
	if err == nil && len(entries) == 0 || len(m.Libraries()) == 0 {
		return own, nil
	}
	return m.Choose("")
}

// mostRead returns the folder for a first library: the one that needs the fewest links.
func (m Machine) mostRead(agents []*agent.Agent) (best string) {
	most := 0
	for _, who := range agents {
		folder := who.SkillsFolder(m.Hermes.Home, m.Getenv)
		readers := slices.DeleteFunc(slices.Clone(agents), func(other *agent.Agent) bool { return !m.owns(other, folder) })
		if len(readers) > most {
			best, most = folder, len(readers)
		}
	}
	return best
}

// owns reports whether a folder is one that the agent reads by itself.
func (m Machine) owns(who *agent.Agent, dir string) bool {
	return slices.ContainsFunc(m.folders(who), sameAs(dir))
}

func (m Machine) isAnAgents(dir string) bool {
	return slices.ContainsFunc(m.possible(), func(who *agent.Agent) bool { return m.owns(who, dir) })
}
