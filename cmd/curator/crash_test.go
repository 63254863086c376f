//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"curator/internal/hermes"
	"curator/internal/testenv"
)

// crashWorld has work of every kind for a run: an import, a pin to mirror, a nested skill, an ignored file,
// and two skills that plainly overlap.
func crashWorld(t *testing.T, home string) *world {
	w := worldAt(t, home)
	shared := strings.Repeat("Rotate the nginx access logs with logrotate, compress them and reload nginx.\n", 3)
	twin := func(name string) string {
		return "---\nname: " + name + "\ndescription: Rotate and compress nginx access logs.\n---\n" + shared
	}
	w.write(map[string]string{
		"git/SKILL.md": skillText("git"), "git/.env": "TOKEN=1", "git/references/tips.md": "Tips.",
		"git/rebase/SKILL.md":         skillText("rebase"),
		"ops/nginx-logs/SKILL.md":     twin("nginx-logs"),
		"ops/nginx-rotation/SKILL.md": twin("nginx-rotation"),
	})
	w.writeUsage(map[string]int{"git": 100, "rebase": 40, "nginx-logs": 1, "nginx-rotation": 1})
	return w
}

var crashRun = []string{"run", "--consolidate", "--yes"}

func uninterruptedResult(t *testing.T) map[string]string {
	w := crashWorld(t, t.TempDir())
	w.curator(crashRun...)
	files := w.files()
	if files[".archive/git/.env"] == "" || !strings.Contains(w.git("log", "--format=%s"), "merge: ") {
		t.Fatalf("the run should archive and merge, but left %v", files)
	}
	return files
}

func (w *world) requireRecovery(want map[string]string, when string) {
	w.t.Helper()
	w.curator(crashRun...)
	w.requireFiles(want, when)
	w.requireClean(when)
	if usage, err := hermes.ReadUsage(w.lib()); err != nil || usage["git"].State != hermes.Archived || usage["rebase"].State != hermes.Stale {
		w.t.Fatalf("%s: the records are %+v, %v", when, usage, err)
	}
}

func TestKilledAtEveryWriteStep(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	want := uninterruptedResult(t)
	const lanes = 4
	for lane := 1; lane <= lanes; lane++ {
		t.Run(fmt.Sprint("lane ", lane), func(t *testing.T) {
			t.Parallel()
			for step := lane; ; step += lanes {
				w := crashWorld(t, t.TempDir())
				cmd := w.command(crashRun...)
				cmd.Env = append(cmd.Env, fmt.Sprint("TEST_KILL_AT=", step))
				out, err := cmd.CombinedOutput()
				if err == nil && step > 40 {
					t.Logf("the run has fewer than %d write steps", step)
					return
				} else if !strings.Contains(string(out), "killed before") {
					t.Fatalf("step %d: not killed: %v\n%s", step, err, out)
				}
				if _, err := os.Stat(w.lib(".git")); err == nil {
					w.git("fsck", "--strict", "--no-dangling")
				}
				w.requireRecovery(want, string(out))
			}
		})
	}
}

// Git can be killed with us, and then leaves its lock files.
func TestKilledWhileGitHoldsItsLocks(t *testing.T) {
	t.Parallel()
	want := uninterruptedResult(t)
	realGit, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	for command, lock := range map[string]string{"update-ref": "refs/heads/main.lock", "update-index": "index.lock"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w := crashWorld(t, t.TempDir())
			w.curator("init")
			bin := t.TempDir()
			script := fmt.Sprintf("#!/bin/sh\ncase \" $* \" in *' %s '*) : > \"$GIT_DIR/%s\"; kill -9 $PPID $$;; esac\nexec %s \"$@\"\n", command, lock, realGit)
			if err := os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o755); err != nil {
				t.Fatal(err)
			}
			cmd := w.command(crashRun...)
			cmd.Env = append(cmd.Env, "PATH="+bin+":"+os.Getenv("PATH"))
			if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
				t.Fatalf("not killed: %v", err)
			}
			w.requireRecovery(want, "after git died in "+command)
		})
	}
}

// The disk is a small tmpfs, filled so that it runs out at each point of the run in turn.
func TestFullDisk(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	want := uninterruptedResult(t)
	disk := t.TempDir()
	if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=2m", "tmpfs", disk).CombinedOutput(); err != nil {
		t.Skipf("needs the right to mount a tmpfs: %s", out)
	}
	t.Cleanup(func() { _ = exec.Command("umount", disk).Run() })
	failures := 0
	for freePages := 0; ; freePages += 2 {
		home, filler := filepath.Join(disk, "home"), filepath.Join(disk, "filler")
		w := crashWorld(t, home)
		var space syscall.Statfs_t
		if err := syscall.Statfs(disk, &space); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filler, make([]byte, (int(space.Bavail)-freePages)*int(space.Bsize)), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := w.try(crashRun...)
		if err == nil {
			break
		}
		if failures++; !strings.Contains(err.Error(), "exit status 1") {
			t.Fatal(err)
		}
		_ = os.Remove(filler)
		w.requireRecovery(want, err.Error())
		_ = os.RemoveAll(home)
	}
	if t.Logf("recovered from %d full disks", failures); failures < 10 {
		t.Error("the disk hardly ever filled")
	}
}

func TestEightProcessesAndHermesLoseNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	const rivals = 8
	for i := range rivals {
		w.write(map[string]string{fmt.Sprintf("s%d/SKILL.md", i): skillText(fmt.Sprint("s", i)), fmt.Sprintf("p%d/SKILL.md", i): skillText(fmt.Sprint("p", i))})
	}
	var curators, agent sync.WaitGroup
	stop, views := make(chan struct{}), 0
	agent.Go(func() {
		for ; ; views++ {
			select {
			case <-stop:
				return
			case <-time.After(2 * time.Millisecond):
				viewAsHermes(t, w.lib(hermes.UsageFile), "busy")
			}
		}
	})
	for i := range rivals {
		curators.Go(func() {
			skill := fmt.Sprint("s", i)
			w.write(map[string]string{skill + "/note.md": "An edit to " + skill})
			for _, args := range [][]string{{"archive", skill}, {"pin", fmt.Sprint("p", i)}, {"status"}, {"run"}, {"restore", skill}} {
				if _, err := w.try(args...); err != nil {
					t.Error(err)
				}
			}
		})
	}
	curators.Wait()
	close(stop)
	agent.Wait()

	w.requireClean("after the race")
	usage, err := hermes.ReadUsage(w.lib())
	if err != nil || usage["busy"].Views != views {
		t.Errorf("%d of Hermes's %d updates survive (%v)", usage["busy"].Views, views, err)
	}
	if state, err := hermes.ReadRunState(w.lib()); err != nil || state.RunCount != rivals {
		t.Errorf("%d of %d runs were counted (%v)", state.RunCount, rivals, err)
	}
	files := w.files()
	for i := range rivals {
		skill := fmt.Sprint("s", i)
		if files[skill+"/note.md"] != "An edit to "+skill || usage[skill].State != hermes.Active || !usage[fmt.Sprint("p", i)].Pinned {
			t.Errorf("rival %d lost something: %q, %+v", i, files[skill+"/note.md"], usage)
		}
	}
}

// viewAsHermes counts a view as Hermes does: flock, read, write beside it, rename.
func viewAsHermes(t *testing.T, file, skill string) {
	lock, err := os.OpenFile(file+".lock", os.O_CREATE|os.O_RDWR, 0o600)
	if err != nil || syscall.Flock(int(lock.Fd()), syscall.LOCK_EX) != nil {
		t.Error("cannot lock", err)
		return
	}
	defer lock.Close()
	records := map[string]map[string]any{skill: {"view_count": 0.0}}
	if data, err := os.ReadFile(file); err == nil && json.Unmarshal(data, &records) != nil {
		t.Errorf("Hermes would read this as empty: %s", data)
	}
	records[skill]["view_count"] = records[skill]["view_count"].(float64) + 1
	data, _ := json.Marshal(records)
	temp := filepath.Join(filepath.Dir(file), ".usage_1.tmp")
	if os.WriteFile(temp, data, 0o600) != nil || os.Rename(temp, file) != nil {
		t.Error("cannot replace", file)
	}
}
