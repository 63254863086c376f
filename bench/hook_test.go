//go:build bench

package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/library"
)

// BenchmarkHook times the hooks around a shell command that changes nothing, with 20 skills locked.
func BenchmarkHook(b *testing.B) {
	for _, size := range []int{small, large} {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			h := newHome(b, size)
			h.writeUsage(func(int) int { return 1 }, false)
			skills := library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills
			lock := []string{"lock"}
			for i := range 20 {
				lock = append(lock, skills[i*len(skills)/20].Path)
			}
			h.must(h.curator(lock...))
			hook := func(event string) func() *exec.Cmd {
				return func() *exec.Cmd {
					cmd := h.curator("hook", "agent", "--dir", h.library())
					cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "tool_name": "terminal", "session_id": "s", "cwd": %q,
						"tool_input": {"command": "make test 2>&1 | tee build.log"}, "extra": {"task_id": "t", "tool_call_id": "c"}}`, event, h.dir))
					return cmd
				}
			}
			git := func(arg string) func() *exec.Cmd { return func() *exec.Cmd { return h.command("git", arg) } }
			t := sideBySide(b, 101, hook("pre_tool_call"), git("--version"), hook("post_tool_call"), git("status"))
			reportRatio(b, "before/git-version", t[0].median, t[1].median)
			reportRatio(b, "after/git-status", t[2].median, t[3].median)
		})
	}
}

// BenchmarkHookAfterEdit times the hook that commits an agent's edit, against git add and git commit of such a file.
// Git runs without curator's git hooks.
func BenchmarkHookAfterEdit(b *testing.B) {
	h := newHome(b, 10_000)
	h.writeUsage(func(int) int { return 1 }, false)
	h.must(h.curator("init"))
	skills := library.Load(library.Input{Location: library.Location{Dir: h.library()}}).Skills
	edits := 0
	edit := func(skill *library.Skill) string {
		edits++
		file := filepath.Join(skill.Dir, "SKILL.md")
		data, _ := os.ReadFile(file)
		if err := os.WriteFile(file, fmt.Appendf(data, "\nNote %d.\n", edits), 0o644); err != nil {
			b.Fatal(err)
		}
		return file
	}
	hook := func(event, tool, input string) *exec.Cmd {
		cmd := h.curator("hook", "agent", "--dir", h.library())
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name": %q, "tool_name": %q, "session_id": "s",
			"tool_input": %s, "extra": {"tool_call_id": "c%d"}}`, event, tool, input, edits))
		return cmd
	}
	after := func(skill *library.Skill, tool, input string) func() *exec.Cmd {
		return func() *exec.Cmd {
			post := hook("post_tool_call", tool, input)
			h.must(hook("pre_tool_call", tool, input))
			edit(skill)
			return post
		}
	}
	const rounds = 7
	a, c := skills[100], skills[5000]
	t := sideBySide(b, rounds,
		after(a, "write_file", fmt.Sprintf(`{"path": %q}`, filepath.Join(a.Dir, "SKILL.md"))),
		after(c, "skill_manage", fmt.Sprintf(`{"action": "patch", "name": %q}`, c.Folder())),
		func() *exec.Cmd {
			const script = `git add "$0" && git -c core.hooksPath=/dev/null -c gc.auto=0 commit -qm edit`
			return h.command("sh", "-c", script, edit(skills[9000]))
		},
		func() *exec.Cmd {
			input := fmt.Sprintf(`{"name": %q}`, a.Name)
			h.must(hook("pre_tool_call", "skill_view", input)) // The first hook after a commit reads its tree.
			return hook("pre_tool_call", "skill_view", input)
		},
		func() *exec.Cmd { return hook("pre_tool_call", "web_search", "{}") },
		after(skills[7000], "terminal", `{"command": "./edit.sh"}`))
	commits := h.must(h.command("git", "rev-list", "--count", "--grep=^Curator-Actor: agent", "HEAD"))
	if commits != fmt.Sprintln(3*rounds) {
		b.Fatalf("the hook made %s commits", commits)
	}
	reportRatio(b, "after-write/git-commit", t[0].median, t[2].median)
	reportRatio(b, "after-skill-manage/git-commit", t[1].median, t[2].median)
	reportRatio(b, "before-load/before-other", t[3].median, t[4].median)
	reportRatio(b, "after-shell/git-commit", t[5].median, t[2].median)
}
