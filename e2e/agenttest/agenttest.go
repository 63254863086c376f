//go:build e2e || bench

// Package agenttest runs real Hermes, Claude Code, Codex and Gemini CLI against one script, with no network but
// loopback.
package agenttest

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/e2e/hermestest"
	"curator/internal/testenv"
)

// Agent is an agent's program, which is also its name in `curator setup`.
type Agent string

// The agents.
const (
	Hermes Agent = "hermes"
	Claude Agent = "claude"
	Codex  Agent = "codex"
	Gemini Agent = "gemini"
)

// A driver holds what differs between the agents.
type driver interface {
	// install configures the agent in the user's home, and starts its model.
	install(u *User)
	// arguments run one session, with no questions asked.
	arguments(prompt string) []string
	// call turns a step into one of the agent's tools.
	call(u *User, step Step) toolCall
}

var drivers = map[Agent]driver{Hermes: hermes{}, Claude: claude{}, Codex: codex{}, Gemini: gemini{}}

// Main is a TestMain. It moves the tests into a network namespace.
func Main(m *testing.M) int { return hermestest.Main(m) }

// Each runs a test once for each agent, in parallel, with a new user.
func Each(t *testing.T, test func(t *testing.T, u *User)) {
	for _, agent := range []Agent{Hermes, Claude, Codex, Gemini} {
		t.Run(string(agent), func(t *testing.T) {
			t.Parallel()
			test(t, New(t, agent))
		})
	}
}

// User is a person with one agent installed, and no skills yet.
type User struct {
	Agent Agent
	// Home is HOME, Skills is the agent's skills folder in it, and Project is where programs run.
	Home, Skills, Project string
	// Env is added to the environment of each program, and Flags to the arguments of each session.
	Env, Flags []string

	t      *testing.T
	path   []string
	script script
}

// New returns a user. It skips the test if the agent is not installed, or could reach a network.
func New(t *testing.T, agent Agent) *User {
	t.Helper()
	requireOffline(t)
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	u := &User{Agent: agent, Home: home, t: t}
	drivers[agent].install(u)
	u.Project = filepath.Join(u.Home, "project")
	for _, dir := range []string{u.Skills, u.Project, filepath.Join(u.Home, "tmp")} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return u
}

func requireOffline(t *testing.T) {
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 && each.Flags&net.FlagLoopback == 0 {
			t.Skip("needs a network namespace: install bubblewrap, and call agenttest.Main from TestMain")
		}
	}
}

// useNPM puts what `make agents` installed on the user's PATH.
func (u *User) useNPM() {
	dir := os.Getenv("AGENTS_DIR")
	if dir == "" {
		u.t.Skip("needs the agents from npm: run make e2e, or set AGENTS_DIR")
	}
	u.path = append(u.path, filepath.Join(dir, "node_modules", ".bin"), filepath.Join(dir, "node", "bin"))
}

// Command prepares a program to run as the user: the agent, "skills" or "curator".
func (u *User) Command(program string, args ...string) *exec.Cmd {
	u.t.Helper()
	switch program {
	case "curator":
		u.path = append(u.path, filepath.Dir(testenv.Binary(u.t)))
	case "skills":
		u.useNPM()
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), 3*time.Minute)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, u.find(program), args...)
	cmd.Dir, cmd.WaitDelay = u.Project, time.Second
	path := strings.Join(append(u.path, os.Getenv("PATH")), string(filepath.ListSeparator))
	cmd.Env = append(testenv.Environ(u.Home), "PATH="+path, "TMPDIR="+filepath.Join(u.Home, "tmp"), "DO_NOT_TRACK=1")
	cmd.Env = append(cmd.Env, u.Env...)
	return cmd
}

// find does not search the tester's own PATH, which may hold another version.
func (u *User) find(program string) string {
	for _, dir := range u.path {
		if found, err := exec.LookPath(filepath.Join(dir, program)); err == nil {
			return found
		}
	}
	u.t.Fatalf("%s is not in %v: run make agents hermes", program, u.path)
	return ""
}

// Run runs a Command, which must succeed, and returns its standard output.
func (u *User) Run(program string, args ...string) string {
	u.t.Helper()
	return testenv.Output(u.t, u.Command(program, args...))
}

// SkillFile returns the path of the SKILL.md in a folder of the user's skills.
func (u *User) SkillFile(folder string) string { return filepath.Join(u.Skills, folder, "SKILL.md") }

// AddSkill writes a skill at the top of the user's skills.
func (u *User) AddSkill(name, description, body string) {
	u.t.Helper()
	content := "---\nname: " + name + "\ndescription: " + toJSON(description) + "\n---\n\n" + body + "\n"
	testenv.Write(u.t, u.Skills, map[string]string{name + "/SKILL.md": content})
}
