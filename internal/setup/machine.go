package setup

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/links"
	"curator/internal/regular"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// Machine is one user's agents and libraries.
type Machine struct {
	// Hermes is the library of the Hermes home in use. Neither need exist.
	Hermes library.Location
	Getenv func(string) string
}

// NewMachine looks at the machine from a library, which decides the Hermes profile.
func NewMachine(at library.Location, getenv func(string) string) Machine {
	if !at.InHome {
		at, _ = library.Locate("", "", getenv) // A home that cannot be found is one that does not exist.
	}
	return Machine{at, getenv}
}

func (m Machine) hasHermes() bool { return m.Hermes.Home != "" && regular.Exists(m.Hermes.Home) }

func (m Machine) target(who *agent.Agent) Target {
	return Target{Agent: who, Location: m.Hermes, Getenv: m.Getenv}
}

func (m Machine) folders(who *agent.Agent) []string {
	return who.SkillsFolders(m.Hermes.Home, m.Getenv)
}

// possible lists the agents that could have a configuration here.
func (m Machine) possible() []*agent.Agent {
	return slices.DeleteFunc(slices.Clone(agent.All()), func(who *agent.Agent) bool {
		return who.OwnsHome && !m.hasHermes() || !filepath.IsAbs(who.Folder(m.Hermes.Home, m.Getenv))
	})
}

// Agents lists the agents that are installed: those that have a folder, or are on the PATH.
func (m Machine) Agents() []*agent.Agent {
	return slices.DeleteFunc(m.possible(), func(who *agent.Agent) bool {
		_, err := exec.LookPath(who.Name)
		return err != nil && !regular.Exists(who.Folder(m.Hermes.Home, m.Getenv))
	})
}

// Hooked lists the agents whose hook serves a library.
func (m Machine) Hooked(dir string) []*agent.Agent {
	isProjects := library.KnownProject(dir) != nil
	return slices.DeleteFunc(m.possible(), func(who *agent.Agent) bool {
		served := m.target(who).Served()
		return !served.Has(dir) && (!isProjects || len(served.All()) == 0)
	})
}

// Found is a library.
type Found struct {
	Dir string `json:"dir"`
	// SetUp is set if an agent's hook serves it.
	SetUp bool `json:"set_up"`
}

// Libraries lists Hermes's library, the agents' folders that hold skills of their own, and whatever was set up.
func (m Machine) Libraries() []Found {
	var hooked Served
	var dirs []string
	if m.hasHermes() {
		dirs = append(dirs, m.Hermes.Dir)
	}
	for _, who := range m.possible() {
		dirs = append(dirs, slices.DeleteFunc(m.folders(who), func(dir string) bool { return !isLibrary(dir) })...)
		for _, dir := range m.target(who).Served().All() {
			hooked = hooked.With(dir, true)
		}
	}
	dirs = append(dirs, slices.DeleteFunc(hooked.All(), func(dir string) bool { return !regular.Exists(dir) })...)
	found := []Found{}
	for _, dir := range dirs {
		i := slices.IndexFunc(found, func(f Found) bool { return sameAs(dir)(f.Dir) })
		if i < 0 {
			found = append(found, Found{dir, hooked.Has(dir)})
		} else if _, err := os.Readlink(found[i].Dir); err == nil && found[i].Dir != m.Hermes.Dir {
			found[i].Dir = dir
		}
	}
	return found
}

// Others is [Machine.Libraries] less one.
func (m Machine) Others(dir string) []Found {
	return slices.DeleteFunc(m.Libraries(), func(f Found) bool { return sameAs(dir)(f.Dir) })
}

// isLibrary reports whether a folder has a history, or a skill that is no link.
func isLibrary(dir string) bool {
	dir = regular.RealPath(dir)
	if r := repo.Above(dir); r != nil {
		return r.Dir == dir
	}
	hasSkill := false
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case entry == nil || file == dir:
		case entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || layout.Hidden(entry.Name(), false)):
			return fs.SkipDir
		case entry.Name() == skillmd.FileName:
			hasSkill = true
			return fs.SkipAll
		}
		return nil
	})
	return hasSkill
}

// Choose returns the library for a command that names none: the one that the working directory is in, else Hermes's,
// else the one that was set up or the only one. With none at all it returns Hermes's, which does not exist.
func (m Machine) Choose(workDir string) (string, error) {
	if dir := m.around(workDir); dir != "" {
		return dir, nil
	}
	// A HERMES_HOME that is mistyped must not turn the command on another library.
	named := m.Getenv("HERMES_HOME")
	if m.hasHermes() || named != "" && named != filepath.Join(agent.UserHome(m.Getenv), ".hermes") {
		return m.Hermes.Dir, nil
	}
	all := m.Libraries()
	choices := narrow(narrow(all, func(f Found) bool { return f.SetUp }), isDefault)
	switch len(choices) {
	case 0:
		return m.Hermes.Dir, nil
	case 1:
		return choices[0].Dir, nil
	}
	var flags []string
	for _, f := range all {
		flags = append(flags, "--dir "+text.ShellWord(f.Dir))
	}
	return "", hint.Errorf("run this inside one, or name it with: "+strings.Join(flags, ", or "),
		"there are %d libraries", len(all))
}

// narrow returns the choices that pass a test, or all if none does.
func narrow(choices []Found, passes func(Found) bool) []Found {
	if !slices.ContainsFunc(choices, passes) {
		return choices
	}
	return slices.DeleteFunc(slices.Clone(choices), func(f Found) bool { return !passes(f) })
}

func isDefault(f Found) bool { return recordOf(f.Dir).Default }

// recordOf returns an empty record for a library that has none, or none that can be read.
func recordOf(dir string) *links.Record {
	if r := repo.Above(regular.RealPath(dir)); r != nil && sameAs(dir)(r.Dir) {
		record, _ := r.Links()
		return record
	}
	return &links.Record{}
}

// around returns the library that a folder is in, or "". It spells the library as the agents do.
func (m Machine) around(workDir string) string {
	if workDir == "" {
		return ""
	}
	workDir = regular.RealPath(workDir)
	inner := ""
	if r := repo.Above(workDir); r != nil {
		inner = r.Dir
	}
	for _, who := range m.possible() {
		for _, folder := range m.folders(who) {
			resolved := regular.RealPath(folder)
			holdsIt := layout.Within(filepath.ToSlash(workDir), filepath.ToSlash(resolved))
			if resolved == inner || inner == "" && holdsIt && (who.OwnsHome || isLibrary(folder)) {
				return folder
			}
		}
	}
	return inner
}
