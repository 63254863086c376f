//go:build bench

package bench

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"curator/internal/install/hub/hubtest"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/scan"
	"curator/internal/testenv"
)

const packSize = 20

var hermesGate = regexp.MustCompile(`(requires|fallback_for)_tool|environments:`)

// servePack serves, over git's HTTP protocol, the first of the corpus's optional skills that need no --force
// and have no gate that only Hermes honours.
func servePack(b *testing.B) string {
	server, taken := hubtest.New(b), 0
	corpus := library.Location{Dir: filepath.Join(testenv.Corpus(b), "hermes-optional")}
	for _, skill := range library.Load(library.Input{Location: corpus}).Skills {
		report, err := scan.Path(skill.Dir)
		content, _ := os.ReadFile(filepath.Join(skill.Dir, "SKILL.md"))
		if err != nil || report.Verdict != scan.Safe || hermesGate.Match(content) || taken == packSize {
			continue
		}
		taken++
		if err := os.CopyFS(filepath.Join(server.Dir("pack.git"), "skills", skill.Name), os.DirFS(skill.Dir)); err != nil {
			b.Fatal(err)
		}
	}
	server.Commit("pack.git", nil)
	return server.URL + "/git/pack.git"
}

// BenchmarkInstallPack gives three agents a pack in a new home. It starts the peer's script with node, so the time
// that npx takes to find it is not counted.
func BenchmarkInstallPack(b *testing.B) {
	agents := os.Getenv("AGENTS_DIR")
	if agents == "" {
		b.Skip("needs the agents from npm: run make bench, or set AGENTS_DIR")
	}
	pack := servePack(b)
	var homes []*home
	newUser := func() func(string, ...string) *exec.Cmd {
		h := &home{b: b, dir: b.TempDir()}
		homes = append(homes, h)
		testenv.Write(b, h.dir, map[string]string{
			".claude/settings.json": "{}", ".codex/config.toml": "", ".gemini/settings.json": "{}",
		})
		return func(program string, args ...string) *exec.Cmd {
			cmd := h.command(program, args...)
			cmd.Dir, cmd.Env = h.dir, append(cmd.Env, "HERMES_HOME=", "DO_NOT_TRACK=1")
			return cmd
		}
	}
	timings := sideBySide(b, 7,
		func() *exec.Cmd {
			return newUser()(filepath.Join(agents, "node/bin/node"), filepath.Join(agents, "node_modules/.bin/skills"),
				"add", pack, "--global", "--yes", "--agent", "claude-code", "codex", "gemini-cli")
		},
		func() *exec.Cmd {
			command := newUser()
			homes[0].must(command(testenv.Binary(b), "setup", "--yes"))
			return command(testenv.Binary(b), "install", pack, "--all")
		},
	)
	for _, h := range homes {
		found, _ := filepath.Glob(filepath.Join(h.dir, ".claude/skills/*/SKILL.md"))
		found = slices.DeleteFunc(found, func(file string) bool { return strings.Contains(file, layout.Finder) })
		if len(found) != packSize {
			b.Fatalf("%s has %d skills for Claude Code", h.dir, len(found))
		}
	}
	reportRatio(b, "x-faster-than-npx-skills", timings[0].median, timings[1].median)
	reportRatio(b, "x-less-cpu-than-npx-skills", timings[0].cpu, timings[1].cpu)
}
