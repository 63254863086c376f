//go:build e2e

// Package sharing_test gives one library to real agents, beside the real skills program.
package sharing_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"curator/e2e/agenttest"
	"curator/internal/install/hub/hubtest"
	"curator/internal/library/layout"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

func skillText(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: How to do %s.\n---\n\n%s\n", name, name, body)
}

// newHome has Claude Code, Codex and Gemini CLI, no Hermes, and no skills folder.
func newHome(t *testing.T) []*agenttest.User {
	claude := agenttest.New(t, agenttest.Claude)
	if err := os.RemoveAll(filepath.Join(claude.Home, ".claude")); err != nil {
		t.Fatal(err)
	}
	return []*agenttest.User{claude, claude.Beside(agenttest.Codex), claude.Beside(agenttest.Gemini)}
}

// wantListed checks how often the index of a session names each skill.
func wantListed(t *testing.T, u *agenttest.User, s agenttest.Session, times int, names ...string) {
	t.Helper()
	for _, name := range names {
		entry := regexp.MustCompile(`(?m)^\s*- ` + name + `(:|$)|<name>` + name + `</name>`)
		if got := len(entry.FindAllString(s.Opening, -1)); got != times {
			t.Errorf("%s lists %s %d times, want %d", u.Agent, name, got, times)
		}
	}
}

func TestOneSetupAndOneInstallReachThreeAgents(t *testing.T) {
	t.Parallel()
	users, server := newHome(t), hubtest.New(t)
	person, pack, names := users[0], map[string]string{}, []string{layout.Finder}
	for i := range 20 {
		name := fmt.Sprintf("chore-%02d", i)
		pack["skills/"+name+"/SKILL.md"], names = skillText(name, "The steps of "+name+"."), append(names, name)
	}
	server.Commit("acme/pack", pack)
	person.Env = append(person.Env, server.Env()...)

	person.Run("curator", "setup", "--yes")
	person.Run("curator", "install", "acme/pack", "--all")
	person.Run("curator", "lock", "chore-07")
	for _, u := range users {
		edit := agenttest.Shell("echo Changed. >> " + u.Home + "/.claude/skills/chore-07/SKILL.md")
		s := u.Session("go", agenttest.Load("chore-07"), edit)
		wantListed(t, u, s, 1, names...)
		if !strings.Contains(s.Results[0], "The steps of chore-07.") || !strings.Contains(s.Results[1], "has locked") {
			t.Errorf("%s should load the skill, and not change it through a link: %q", u.Agent, s.Results)
		}
	}
	person.Run("curator", "doctor")
}

// The library that all three read is the easy case. Hermes's needs a link in each one's own folder.
func TestLibrariesOfOthersReachEveryAgentByLinks(t *testing.T) {
	t.Parallel()
	hermes := agenttest.New(t, agenttest.Hermes)
	users := []*agenttest.User{
		hermes.Beside(agenttest.Claude), hermes.Beside(agenttest.Codex), hermes.Beside(agenttest.Gemini),
	}
	testenv.Write(t, hermes.Skills, map[string]string{
		"ops/rotate-keys/SKILL.md": skillText("rotate-keys", "The steps of rotate-keys."),
		"ops/old-vpn/SKILL.md":     skillText("old-vpn", "Gone."),
	})
	testenv.Write(t, hermes.Home, map[string]string{"team/standup/SKILL.md": skillText("standup", "The steps of standup.")})
	users[0].Run("curator", "setup", "--yes")
	users[0].Run("curator", "setup", "--yes", "--dir", filepath.Join(hermes.Home, "team"))
	users[0].Run("curator", "archive", "old-vpn")
	for _, u := range append(users, hermes) {
		load := agenttest.Load("standup")
		if u.Agent == agenttest.Codex {
			load = agenttest.Read(filepath.Join(u.Home, ".codex", "skills", "standup", "SKILL.md"))
		}
		s := u.Session("go", load)
		wantListed(t, u, s, 1, "rotate-keys", "standup", layout.Finder)
		wantListed(t, u, s, 0, "old-vpn")
		if !strings.Contains(s.Results[0], "The steps of standup.") {
			t.Errorf("%s loaded: %s", u.Agent, s.Results[0])
		}
	}
}
