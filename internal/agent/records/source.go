package records

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/regular"
)

// Agent names a program that loads skills.
type Agent string

// The agents whose records can be read.
const (
	Hermes Agent = "hermes"
	Claude Agent = "claude"
	Codex  Agent = "codex"
	Gemini Agent = "gemini"
)

// Source is where one agent, or one profile of Hermes, keeps its records.
type Source struct {
	Agent Agent
	// Dir is the agent's own folder, such as ~/.claude.
	Dir string
	// Home is the user's home folder.
	Home string
}

// Sources lists where records may be: for each agent, and for every profile beside hermesHome, which may be "".
// With an [UnreadableError] it still returns the sources that it found.
func Sources(hermesHome string, getenv func(string) string) ([]Source, error) {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	var sources []Source
	add := func(agent Agent, dir string) {
		if dir != "" {
			sources = append(sources, Source{Agent: agent, Dir: filepath.Clean(dir), Home: home})
		}
	}
	add(Claude, cmp.Or(getenv("CLAUDE_CONFIG_DIR"), within(home, ".claude")))
	add(Codex, cmp.Or(getenv("CODEX_HOME"), within(home, ".codex")))
	add(Gemini, within(cmp.Or(getenv("GEMINI_CLI_HOME"), home), ".gemini"))
	if hermesHome == "" {
		return sources, nil
	}
	root := hermesHome
	if hermes.Profile(root) != "" {
		root = filepath.Dir(filepath.Dir(root))
	}
	add(Hermes, root)
	profiles := filepath.Join(root, "profiles")
	entries, err := os.ReadDir(profiles)
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			add(Hermes, filepath.Join(profiles, entry.Name()))
		}
	}
	if err != nil && !regular.IsAbsent(err) {
		return sources, &UnreadableError{Agent: Hermes, Path: profiles, Err: err}
	}
	return sources, nil
}

// within joins name to dir, or gives "" if dir is unknown.
func within(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}

// UnreadableError reports records that exist and could not be read, so that use may have been missed.
type UnreadableError struct {
	Agent Agent
	Path  string
	Err   error
}

func (e *UnreadableError) Error() string {
	cause := e.Err
	if inner, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = inner.Err
	}
	return fmt.Sprintf("cannot read %s's records of use in %s: %v", e.Agent, e.Path, cause)
}

func (e *UnreadableError) Unwrap() error { return e.Err }

// Hint gives the next step.
func (e *UnreadableError) Hint() hint.Hint {
	return hint.Say("make " + e.Path + " readable, or move it away")
}

// ListsProject reports whether dir is named as the agent's skills folder in a project.
func (s Source) ListsProject(dir string) bool {
	parent := filepath.Base(filepath.Dir(dir))
	isShared := parent == ".agents" && (s.Agent == Codex || s.Agent == Gemini)
	return s.Agent != Hermes && filepath.Base(dir) == "skills" && (parent == "."+string(s.Agent) || isShared)
}
