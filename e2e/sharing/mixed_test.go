//go:build e2e

package sharing_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/e2e/agenttest"
	"curator/internal/install/hub/hubtest"
	"curator/internal/library/layout"
	"curator/internal/testenv"
)

// mix is a home in which two tools manage one folder.
type mix struct {
	*testing.T
	random  *rand.Rand
	users   []*agenttest.User
	person  *agenttest.User
	server  *hubtest.Server
	library string
	step    int
	// worked counts the steps of each kind that changed something.
	worked map[string]int
}

var packed = []string{"brew", "grind", "roast"}

// TestSkillsProgramAndCuratorShareAHome takes the steps in a random order. Set SEEDS to try more orders.
func TestSkillsProgramAndCuratorShareAHome(t *testing.T) {
	seeds := 1
	_, _ = fmt.Sscan(os.Getenv("SEEDS"), &seeds)
	for seed := range uint64(seeds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			m := newMix(t, seed)
			steps := []func(){m.add, m.update, m.remove, m.archive, m.merge, m.restore, m.revert}
			steps = slices.Repeat(steps, 3)
			m.random.Shuffle(len(steps), func(i, j int) { steps[i], steps[j] = steps[j], steps[i] })
			for i, step := range steps {
				m.step = i
				step()
			}
			t.Log(m.worked)
			for _, kind := range strings.Fields("add update remove archive merge restore revert") {
				if seed == 0 && m.worked[kind] == 0 {
					t.Errorf("no %s changed anything, so it was not tested", kind)
				}
			}
			m.curator("snapshot")
			// One agent a seed: a session costs more than many steps.
			u := m.users[seed%uint64(len(m.users))]
			wantListed(t, u, u.Session("go"), 1, slices.Collect(maps.Keys(m.live()))...)
		})
	}
}

func newMix(t *testing.T, seed uint64) *mix {
	users := newHome(t)
	person := users[0]
	m := &mix{
		T: t, random: rand.New(rand.NewPCG(seed, 0)), users: users, person: person, server: hubtest.New(t),
		library: filepath.Join(person.Home, ".agents", "skills"), worked: map[string]int{},
	}
	m.publish()
	for _, name := range []string{"jam", "tea", "toast", "eggs", "oats"} {
		testenv.Write(t, m.library, map[string]string{name + "/SKILL.md": skillText(name, "The steps of "+name+".")})
	}
	// Curator knows nothing of Windsurf, so the links in its folder are all the other tool's.
	person.Run("skills", m.addArguments("*")...)
	if linked := read(filepath.Join(person.Home, ".codeium", "windsurf", "skills")); len(linked) != len(packed) {
		t.Fatalf("the tool gave Windsurf %q", linked)
	}
	m.curator("setup", "--yes")
	return m
}

func (m *mix) publish() {
	files := map[string]string{}
	for _, name := range packed {
		files["skills/"+name+"/SKILL.md"] = skillText(name, fmt.Sprintf("The steps of %s, version %d.", name, m.step))
	}
	m.server.Commit("acme/pack.git", files)
}

func (m *mix) addArguments(skill string) []string {
	return []string{
		"add", m.server.URL + "/git/acme/pack.git", "--global", "--yes", "--skill", skill,
		"--agent", "claude-code", "codex", "gemini-cli", "windsurf",
	}
}

// read returns the text of each skill at the top of a folder.
func read(dir string) map[string]string {
	skills := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if data, err := os.ReadFile(filepath.Join(dir, entry.Name(), "SKILL.md")); err == nil {
			skills[entry.Name()] = string(data)
		}
	}
	delete(skills, layout.Finder)
	return skills
}

func (m *mix) live() map[string]string { return read(m.library) }

// pick returns up to n of the skills, at random.
func (m *mix) pick(skills map[string]string, n int) []string {
	names := slices.Sorted(maps.Keys(skills))
	m.random.Shuffle(len(names), func(i, j int) { names[i], names[j] = names[j], names[i] })
	return names[:min(n, len(names))]
}

// curator runs a command, which may refuse, and checks the agents' folders either way.
func (m *mix) curator(args ...string) (worked bool) {
	m.Helper()
	cmd := m.person.Command("curator", args...)
	out, _ := cmd.CombinedOutput()
	m.Logf("curator %s\n%s", strings.Join(args, " "), out)
	if code := cmd.ProcessState.ExitCode(); code != 0 && code != 1 {
		m.Fatalf("exit %d", code)
	}
	_ = filepath.WalkDir(m.person.Home, func(file string, entry fs.DirEntry, _ error) error {
		if _, err := os.Stat(file); err != nil && entry.Type()&fs.ModeSymlink != 0 {
			m.Fatalf("%s dangles", file)
		}
		return nil
	})
	// Codex and Gemini CLI read the library itself, and would list twice what their own folders held too.
	if got := read(filepath.Join(m.person.Home, ".claude", "skills")); !maps.Equal(got, m.live()) {
		m.Fatalf("Claude Code has\n%q\nand the library\n%q", got, m.live())
	}
	for _, folder := range []string{".codex", ".gemini"} {
		if extra := read(filepath.Join(m.person.Home, folder, "skills")); len(extra) > 0 {
			m.Fatalf("%s also holds %q", folder, extra)
		}
	}
	return cmd.ProcessState.Success()
}

func (m *mix) try(args ...string) (worked bool) {
	before := m.live()
	worked = m.curator(args...) && !maps.Equal(before, m.live())
	if worked {
		m.worked[args[0]]++
	}
	return worked
}

// skills runs the other tool, and then restores whatever it destroyed. Half of the time, that is undone again.
func (m *mix) skills(args ...string) {
	// A local edit gives the tool something to destroy that it could not fetch again.
	for _, name := range packed {
		if text, isLive := m.live()[name]; isLive && m.random.IntN(2) == 0 {
			testenv.Write(m, m.library, map[string]string{name + "/SKILL.md": fmt.Sprintf("%sMy note %d.\n", text, m.step)})
		}
	}
	m.curator("snapshot")
	before, commit := m.live(), testenv.Git(m, m.library, "rev-parse", "HEAD")
	m.Logf("skills %s", strings.Join(args, " "))
	m.person.Run("skills", args...)
	after := m.live()
	if !maps.Equal(before, after) {
		m.worked[args[0]]++
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		restore := []string{"restore", name}
		if text, isLive := after[name]; text == before[name] {
			continue
		} else if isLive {
			restore = append(restore, "--at", commit)
		}
		if !m.curator(restore...) || m.live()[name] != before[name] {
			m.Fatalf("%s came back as %q, and was %q", name, m.live()[name], before[name])
		}
		if m.random.IntN(2) == 0 {
			m.curator("revert", "HEAD")
		}
	}
}

func (m *mix) add() { m.skills(m.addArguments(packed[m.random.IntN(len(packed))])...) }

func (m *mix) update() {
	m.step += 100
	m.publish()
	m.skills("update", "--global", "--yes")
}

func (m *mix) remove() {
	for _, name := range m.pick(m.live(), 1) {
		m.skills("remove", name, "--global", "--yes")
	}
}

// archive refuses a skill that has a source, which uninstall archives.
func (m *mix) archive() {
	for _, name := range m.pick(m.live(), 1) {
		if !m.try("archive", name) && m.try("uninstall", name) {
			m.worked["archive"]++
		}
	}
}

func (m *mix) merge() {
	if sources := m.pick(m.live(), 2); len(sources) == 2 {
		m.try("merge", sources[0], sources[1], "--into", fmt.Sprint("menu-", m.step), "--description", "Serve a menu.")
	}
}

func (m *mix) restore() {
	for _, name := range m.pick(read(filepath.Join(m.library, layout.ArchiveDir)), 1) {
		m.try("restore", name)
	}
}

// revert undoes one of the last changes, which need not be the very last.
func (m *mix) revert() {
	last := strings.Fields(testenv.Git(m, m.library, "rev-list", "-3", "--min-parents=1", "HEAD"))
	if len(last) > 0 {
		m.try("revert", last[m.random.IntN(len(last))])
	}
}
