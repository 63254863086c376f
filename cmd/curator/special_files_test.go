//go:build unix

package main

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"curator/internal/testenv"
)

// patientCommand is killed, and so has the exit code -1, if it hangs.
func patientCommand(t *testing.T, home string, args ...string) *exec.Cmd {
	t.Helper()
	binary := testenv.Binary(t)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, binary, args...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = home, testenv.Environ(home), time.Second
	return cmd
}

func TestNoCommandWaitsOnAPipe(t *testing.T) {
	t.Parallel()
	for name, pipes := range map[string][]string{
		"in skills":   {"skills/odd/SKILL.md", "skills/.archive/old/SKILL.md", "skills/notes/references/x.md"},
		"for git":     {"skills/notes/.gitignore"},
		"in records":  {"skills/.usage.json", "skills/.bundled_manifest", "skills/.hub/lock.json", "cron/jobs.json"},
		"in the home": {"state.db", "skills/.curator_state", "plugins/curator/receipt.json"},
		"in settings": {"settings.toml", "config.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := t.TempDir()
			testenv.LockHome(t, home)
			for _, pipe := range pipes {
				pipe = filepath.Join(home, ".hermes", pipe)
				if err := os.MkdirAll(filepath.Dir(pipe), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := syscall.Mkfifo(pipe, 0o644); err != nil {
					t.Skipf("no named pipes: %v", err)
				}
			}
			for _, line := range []string{
				"lint", "overlaps", "status", "list", "init", "scan", "drift", "doctor", "log notes", "run --dry-run",
				"merge notes --into tax", "list-archived", "usage",
			} {
				cmd := patientCommand(t, home, strings.Fields(line)...)
				out, _ := cmd.CombinedOutput()
				if cmd.ProcessState.ExitCode() < 0 {
					t.Fatalf("curator %s hung:\n%s", line, out)
				}
				if name == "in skills" && line == "lint" && !strings.Contains(string(out), "not a regular file") {
					t.Errorf("lint does not name the cause:\n%s", out)
				}
			}
		})
	}
}

func TestOneInterruptEndsAStuckCommand(t *testing.T) {
	t.Parallel()
	// With a flag before it, the hook is run as any other command is, and waits for the rest of its input.
	cmd := patientCommand(t, t.TempDir(), "--json", "hook", "agent")
	input, err := cmd.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	cmd.Stderr = &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	// More than a pipe holds: once it is written, the command is reading.
	if _, err := io.WriteString(input, strings.Repeat(" ", 2<<20)); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	_ = cmd.Wait()
	if code := cmd.ProcessState.ExitCode(); code != 1 || !strings.Contains(out.String(), "interrupted") {
		t.Errorf("exit %d: %s", code, out.String())
	}
}
