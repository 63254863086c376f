//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

// onTerminal runs curator on a terminal, types the answers, and returns all that it showed.
func (w *world) onTerminal(answers string, args ...string) string {
	w.t.Helper()
	cmd := w.command(args...)
	cmd.Env = append(cmd.Env, "TERM=xterm", "PAGER=cat")
	terminal, err := pty.Start(cmd)
	if err != nil {
		w.t.Skip("needs a pseudo-terminal:", err)
	}
	defer terminal.Close()
	_, _ = terminal.WriteString(answers)
	shown, _ := io.ReadAll(terminal)
	if err := cmd.Wait(); err != nil {
		w.t.Fatalf("%v\n%s", err, shown)
	}
	return string(shown)
}

func TestARunOnATerminalAsksOnce(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(map[string]string{"a/SKILL.md": skillText("a"), "b/SKILL.md": skillText("b"), "c/SKILL.md": skillText("c"), "d/SKILL.md": skillText("d")})
	w.writeUsage(map[string]int{"a": 100, "b": 100, "c": 100})

	shown := w.onTerminal("r\n\n", "run", "--review")
	if strings.Count(shown, "4 → 1 skills. Accept all, view them, or quit") != 2 || len(w.livePaths()) != 4 {
		t.Fatalf("r should mean nothing here, and Enter leave everything waiting:\n%s", shown)
	}
	s := w.openScreen("run", "--review")
	s.await("[a/v/Q]").press("v\n").await("3 undecided").press("jjd").await("moved b/").press("arqy").close()
	if live := w.livePaths(); !slices.Equal(live, []string{"a", "c", "d"}) {
		t.Fatalf("skipped a, accepted b and rejected c, but %v are live", live)
	}
	shown = w.onTerminal("a\n", "run", "--review")
	if live := w.livePaths(); !slices.Equal(live, []string{"c", "d"}) || !strings.Contains(shown, "Undo with: curator revert ") {
		t.Fatalf("applied what was left, but %v are live:\n%s", live, shown)
	}
}

func TestSkillTextCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	const escape = "\x1b]0;owned\x07"
	w := newWorld(t)
	w.curator("init")
	w.write(map[string]string{"a" + escape + "/SKILL.md": skillText("n" + escape)})
	for _, args := range [][]string{{"diff"}, {"list"}, {"usage"}, {"status"}, {"snapshot", "-m", escape}, {"log"}, {"show", "HEAD"}} {
		if shown := w.onTerminal("", args...); strings.Contains(shown, escape) || !strings.Contains(shown, "owned") {
			t.Errorf("%v showed %q", args, shown)
		}
	}
}

func TestPermissionsStopOnlyTheirOwnSkill(t *testing.T) {
	t.Parallel()
	home, err := os.MkdirTemp("", "curator-user-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = exec.Command("chmod", "-R", "u+rwx", home).Run()
		_ = os.RemoveAll(home)
	})
	w := worldAt(t, home)
	w.write(map[string]string{"fine/SKILL.md": skillText("fine"), "hidden/SKILL.md": skillText("hidden"), "fixed/a/SKILL.md": skillText("a")})
	w.writeUsage(map[string]int{"fine": 100, "hidden": 100, "a": 100})
	run := w.command("run")
	prepare := `chmod 000 "$1/hidden/SKILL.md" && chmod 555 "$1/fixed"`
	// Root reads everything, so it hands the home and a copy of the program to another user.
	if os.Geteuid() == 0 {
		prepare += ` && cp "$3" "$2/curator" && chown -R 65534 "$2"`
		run.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 65534, Gid: 65534}}
	}
	if out, err := exec.Command("sh", "-c", prepare, "sh", w.lib(), home, run.Path).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	if os.Geteuid() == 0 {
		run.Path = filepath.Join(home, "curator")
	}
	out, _ := run.CombinedOutput()
	for _, want := range []string{"archive: fine", "fixed is read-only", "error: read " + w.lib("hidden", "SKILL.md"), "make it a readable file"} {
		if !strings.Contains(string(out), want) || run.ProcessState.ExitCode() != 1 {
			t.Errorf("want exit 1 and %q, got %v:\n%s", want, run.ProcessState, out)
		}
	}
}
