//go:build e2e

// Package npxlock tests curator on what the real "npx skills" installs.
package npxlock

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"curator/e2e/agenttest"
	"curator/internal/install/hub/hubtest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

type world struct {
	*agenttest.User
	t      *testing.T
	server *hubtest.Server
	// dir is the library that curator is pointed at.
	dir string
}

func newWorld(t *testing.T, library string) *world {
	t.Parallel()
	w := &world{User: agenttest.New(t, agenttest.Claude), t: t, server: hubtest.New(t)}
	w.dir = filepath.Join(w.Home, library)
	w.publish("1")
	return w
}

// publish commits an edition. The tool's hash sorts these names unlike bytes, and it does not install metadata.json.
func (w *world) publish(edition string) {
	w.server.Commit("kit.git", map[string]string{
		"skills/tides/SKILL.md": hubtest.Skill("tides", "Edition "+edition+".\n\nHigh.\n\nLow."),
		"skills/tides/a_b.md":   "1", "skills/tides/a-b.md": "2", "skills/tides/a/b.md": "3", "skills/tides/Zed.md": "4",
		"skills/moon/SKILL.md":      hubtest.Skill("moon", "Edition "+edition+"."),
		"skills/moon/metadata.json": edition,
	})
}

func (w *world) add(flags ...string) {
	args := []string{"add", w.server.URL + "/git/kit.git", "--yes", "--agent", "claude-code", "codex"}
	w.Run("skills", append(args, flags...)...)
}

// curator runs a command, and checks its exit code and that its output matches each pattern.
func (w *world) curator(code int, command string, patterns ...string) string {
	w.t.Helper()
	cmd := w.Command("curator", append(strings.Fields(command), "--dir", w.dir)...)
	out, _ := cmd.CombinedOutput()
	isRight := cmd.ProcessState.ExitCode() == code
	for _, pattern := range patterns {
		isRight = isRight && regexp.MustCompile(pattern).Match(out)
	}
	if !isRight {
		w.t.Fatalf("curator %s: want exit %d and %q, got %v:\n%s", command, code, patterns, cmd.ProcessState, out)
	}
	return string(out)
}

func (w *world) read(skill string) string {
	data, _ := os.ReadFile(filepath.Join(w.dir, skill, "SKILL.md"))
	return string(data)
}

func (w *world) edit(skill string) {
	testenv.Write(w.t, w.dir, map[string]string{skill + "/SKILL.md": w.read(skill) + "\nMy note.\n"})
}

func (w *world) wantText(skill string, parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if !strings.Contains(w.read(skill), part) {
			w.t.Fatalf("%s lacks %q:\n%s", skill, part, w.read(skill))
		}
	}
}

// undo runs the command that drift offers.
func (w *world) undo(note string) {
	w.t.Helper()
	w.curator(1, "doctor", note)
	offer := regexp.MustCompile(`Undo what .* with: curator (.*) --dir`)
	w.curator(0, offer.FindStringSubmatch(w.curator(1, "drift --check", note, offer.String()))[1])
	w.curator(0, "drift --check")
}

func TestAnUpdateKeepsEditsMadeBeforeCuratorCame(t *testing.T) {
	for name, tt := range map[string]struct {
		library string
		flags   []string
	}{
		"user":    {".agents/skills", []string{"--global"}},
		"links":   {".claude/skills", []string{"--global"}},
		"project": {"project/.agents/skills", nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tt.library)
			w.add(tt.flags...)
			w.edit("tides")
			w.curator(0, "list", `moon +hub`, `tides +hub`)
			w.curator(0, "update", "moon is up to date", "tides is up to date")
			for _, edition := range []string{"2", "3"} {
				w.publish(edition)
				w.curator(0, "update", "Updated moon", "Updated tides")
				w.wantText("tides", "Edition "+edition, "My note")
				w.wantText("moon", "Edition "+edition)
			}
		})
	}
}

func TestWhatTheToolOverwritesIsReportedAndComesBack(t *testing.T) {
	w := newWorld(t, ".agents/skills")
	w.add("--global")
	w.curator(0, "init")
	w.publish("2")
	w.add("--global")
	w.curator(0, "drift --check", "2 clean")
	w.curator(0, "snapshot")

	w.edit("tides")
	w.curator(0, "snapshot")
	w.publish("3")
	w.add("--global")
	w.curator(1, "restore tides")
	w.undo("npx skills overwrote work")
	w.wantText("tides", "My note")

	w.curator(0, "lock moon")
	w.publish("4")
	w.add("--global", "--skill", "moon")
	w.undo("though it is locked")
	w.wantText("moon", "Edition 3")

	w.curator(0, "uninstall tides", "npx skills remove tides --global")
	w.add("--global", "--skill", "tides")
	w.undo("brought it back")
}

func TestAFolderThatTheToolReplacesWithALinkComesBack(t *testing.T) {
	w := newWorld(t, ".claude/skills")
	w.AddSkill("tides", "My own tides", "My note.")
	w.AddSkill("moon", "My own moon", "My note.")
	w.curator(0, "lock moon")
	w.add("--global")
	w.curator(1, "drift --check", "moon +npx skills replaced it", "tides +npx skills replaced it")
	w.curator(0, "restore moon")
	w.undo("replaced it with a link")
	w.wantText("tides", "My note")
	w.wantText("moon", "My note")
	w.curator(0, "list", `tides +user`)
	w.dir = filepath.Join(w.Home, ".agents/skills")
	w.wantText("tides", "Edition 1")
}
