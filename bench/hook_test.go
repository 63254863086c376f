//go:build bench

package bench

import (
	"fmt"
	"os/exec"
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
