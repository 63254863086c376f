//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"curator/internal/testenv"
)

func (w *world) gitDir(path ...string) string {
	return filepath.Join(append([]string{w.home, ".hermes", "curator", "skills.git"}, path...)...)
}

func (w *world) check(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) writeSkills(prefix string, count int) {
	for i := range count {
		name := fmt.Sprint(prefix, i)
		w.write(map[string]string{name + "/SKILL.md": skillText(name)})
	}
}

func (w *world) killBefore(step string, args ...string) {
	w.t.Helper()
	cmd := w.command(args...)
	cmd.Env = append(cmd.Env, "TEST_KILL_AT="+step)
	if out, _ := cmd.CombinedOutput(); !strings.Contains(string(out), "killed before") {
		w.t.Fatalf("not killed before %s:\n%s", step, out)
	}
}

// killInGit kills curator and its git, as soon as that git has taken a lock.
func (w *world) killInGit(gitCommand, lock string, args ...string) {
	w.t.Helper()
	w.killFromGit(gitCommand, fmt.Sprintf("mkdir -p %q; : > %q; kill -9 $PPID $$", filepath.Dir(lock), lock), args...)
}

// killFromGit runs curator with a git that runs a shell line before one of its commands.
func (w *world) killFromGit(gitCommand, line string, args ...string) {
	w.t.Helper()
	realGit, err := exec.LookPath("git")
	w.check(err)
	bin := w.t.TempDir()
	script := fmt.Sprintf("#!/bin/sh\ncase \" $* \" in *' %s '*) %s;; esac\nexec %s \"$@\"\n", gitCommand, line, realGit)
	w.check(os.WriteFile(filepath.Join(bin, "git"), []byte(script), 0o755))
	cmd := w.command(args...)
	cmd.Env = append(cmd.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	cmd.Stdin = strings.NewReader(afterToolCall)
	if err := cmd.Run(); err == nil || !strings.Contains(err.Error(), "killed") {
		w.t.Fatalf("not killed: %v", err)
	}
}

const (
	beforeToolCall = `{"hook_event_name":"pre_tool_call",` + toolCall
	afterToolCall  = `{"hook_event_name":"post_tool_call",` + toolCall
	toolCall       = `"tool_name":"terminal","tool_input":{"command":"make"},"session_id":"s"}`
)

func (w *world) hook(payload string) {
	w.t.Helper()
	cmd := w.command("hook", "agent")
	cmd.Stdin = strings.NewReader(payload)
	if out, err := cmd.CombinedOutput(); err != nil {
		w.t.Fatalf("the hook failed: %v\n%s", err, out)
	}
}

func (w *world) requireHealthy(when string) {
	w.t.Helper()
	w.requireClean(when)
	if out, err := w.try("doctor"); err != nil {
		w.t.Fatalf("%s: %v%s", when, err, out)
	}
}

func (w *world) removePackIndexes() {
	indexes, _ := filepath.Glob(w.gitDir("objects", "pack", "*.idx"))
	if len(indexes) == 0 {
		w.t.Fatal("there is no pack")
	}
	for _, index := range indexes {
		w.check(os.Remove(index))
	}
}

func TestAPackWithNoIndex(t *testing.T) {
	t.Parallel()
	t.Run("from a killed first command", func(t *testing.T) {
		w := newWorld(t)
		w.writeSkills("s", 30)
		want := w.files()
		w.killBefore("update refs", "init")
		w.removePackIndexes()
		w.check(os.Remove(w.gitDir("curator", "journal.json")))
		w.writeSkills("later", 1)
		want["later0/SKILL.md"] = skillText("later0")
		w.curator("init")
		w.requireFiles(want, "after a second init")
		w.requireHealthy("after a second init")
	})
	t.Run("that is cut short", func(t *testing.T) {
		w := newWorld(t)
		w.writeSkills("s", 30)
		w.curator("init")
		testenv.Write(t, w.gitDir(), map[string]string{"objects/pack/pack-" + strings.Repeat("1", 40) + ".pack": "PACK"})
		if live := w.livePaths(); len(live) != 30 {
			t.Errorf("%d skills are listed", len(live))
		}
		w.curator("archive", "s1")
		w.requireHealthy("after a write")
	})
	t.Run("that holds the history", func(t *testing.T) {
		w := newWorld(t)
		w.writeSkills("s", 30)
		w.curator("init")
		w.removePackIndexes()
		w.curator("archive", "s1")
		w.requireHealthy("after a write")
	})
}

func TestALandingRemovesNothingOnTheWordOfAnUnreadableTree(t *testing.T) {
	t.Parallel()
	for _, object := range []string{"HEAD", "HEAD^{tree}", "HEAD:.archive", "HEAD:.archive/s1"} {
		w := newWorld(t)
		w.writeSkills("s", 2)
		w.curator("init")
		w.killBefore("move s1", "archive", "s1")
		id := w.git("rev-parse", object)
		file := w.gitDir("objects", id[:2], id[2:])
		w.check(os.Rename(file, file+".away"))
		if _, err := w.try("snapshot"); err == nil {
			t.Errorf("without %s, snapshot succeeds", object)
		}
		if files := w.files(); len(files) != 2 {
			t.Fatalf("without %s, the files are %v", object, files)
		}
		if _, err := w.try("doctor", "--fix"); err == nil {
			t.Errorf("without %s, doctor --fix succeeds", object)
		}
		w.check(os.Rename(file+".away", file))
		w.curator("snapshot")
		want := map[string]string{"s0/SKILL.md": skillText("s0"), ".archive/s1/SKILL.md": skillText("s1")}
		w.requireFiles(want, "with "+object+" back")
		w.requireHealthy("with " + object + " back")
	}
}

func TestAnObjectWithTheWrongBytesIsNotUsed(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeSkills("s", 2)
	w.curator("init")
	w.check(os.RemoveAll(w.lib("s1")))
	w.curator("snapshot")
	wanted, other := w.git("rev-parse", "HEAD~:s1/SKILL.md"), w.git("rev-parse", "HEAD:s0/SKILL.md")
	data, err := os.ReadFile(w.gitDir("objects", other[:2], other[2:]))
	w.check(err)
	w.check(os.WriteFile(w.gitDir("objects", wanted[:2], wanted[2:]), data, 0o644))
	if _, err := w.try("restore", "s1"); err == nil {
		t.Errorf("restored %q", w.files()["s1/SKILL.md"])
	}
}

func TestAnUnreadableBranchIsNotAnEmptyHistory(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeSkills("s", 2)
	w.curator("init")
	for _, content := range []string{"", "\x00\x00\x00\x00"} {
		w.check(os.WriteFile(w.gitDir("refs", "heads", "main"), []byte(content), 0o644))
		for _, command := range []string{"log", "list", "snapshot", "doctor"} {
			if out, err := w.try(command); err == nil {
				t.Errorf("with %q as the branch, %s succeeds: %s", content, command, out)
			}
		}
		w.curator("doctor", "--fix")
		w.requireHealthy("after the repair")
	}
}

func TestALandingThatNeverBeganLeavesNoLostCommits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeSkills("s", 3)
	w.curator("init")
	w.killBefore("update refs", "archive", "s1")
	w.curator("archive", "s2")
	w.requireHealthy("after a dropped landing")
}

func TestACommandWithNothingLeftToDoFinishesTheLanding(t *testing.T) {
	t.Parallel()
	w := crashWorld(t, t.TempDir())
	w.curator("init")
	w.killBefore("update index", "prune", "--yes")
	w.curator("prune", "--yes")
	w.requireHealthy("after a second prune")
}

func TestAGitThatOutlivesCuratorIsWaitedFor(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.writeSkills("s", 2)
	w.curator("init")
	const slowly = `cat > "$HOME/input"; kill -9 $PPID; sleep 1; exec < "$HOME/input" > /dev/null`
	w.killFromGit("update-ref", slowly, "archive", "s1")
	w.curator("snapshot")
	w.requireFiles(map[string]string{"s0/SKILL.md": skillText("s0"), ".archive/s1/SKILL.md": skillText("s1")}, "afterwards")
	w.requireHealthy("afterwards")
}

func TestTheLocksOfAKilledGitAreCleared(t *testing.T) {
	t.Parallel()
	t.Run("a hook", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.writeSkills("s", 2)
		w.curator("lock", "s0")
		w.hook(beforeToolCall)
		w.write(map[string]string{"s0/SKILL.md": "Overwritten."})
		w.git("add", "s0")
		w.killInGit("update-index", w.gitDir("index.lock"), "hook", "agent")
		w.curator("archive", "s1")
		w.git("reset", "--quiet")
		w.requireHealthy("after the next command")
	})
	t.Run("init", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.writeSkills("s", 2)
		w.killInGit("--replace-all", w.gitDir("config.lock"), "init")
		w.curator("init")
		w.requireHealthy("after the next command")
	})
	for command, lock := range map[string]string{
		"fetch": ".hermes/curator/skills.git/refs/curator/incoming/heads/main.lock",
		"push":  "remote.git/refs/heads/main.lock",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.writeSkills("s", 2)
			testenv.Git(t, w.home, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
			w.curator("sync", "./remote.git")
			w.writeSkills("new", 1)
			w.killInGit(command, filepath.Join(w.home, lock), "sync")
			w.curator("sync")
			w.requireHealthy("after the next sync")
			if pushed := testenv.Git(t, w.home, "-C", "remote.git", "rev-parse", "main"); pushed != w.git("rev-parse", "HEAD") {
				t.Error("the remote is behind")
			}
		})
	}
}

// The person's git takes its lock in the very second in which curator's was killed.
func TestTheLockOfALiveGitStays(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows where a git is at work")
	}
	t.Parallel()
	w := newWorld(t)
	w.writeSkills("s", 2)
	w.curator("init")
	w.killInGit("update-ref", w.gitDir("HEAD.lock"), "pin", "s0")
	w.write(map[string]string{"s1/SKILL.md": skillText("edited")})
	commit := exec.Command("git", "commit", "--all", "--no-verify")
	commit.Dir, commit.Env = w.lib(), slices.Concat(w.env, []string{"GIT_EDITOR=sleep 60; :"})
	commit.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	w.check(commit.Start())
	t.Cleanup(func() {
		_ = syscall.Kill(-commit.Process.Pid, syscall.SIGKILL)
		_ = commit.Wait()
	})
	for range 1000 {
		if _, err := os.Stat(w.gitDir("COMMIT_EDITMSG")); err == nil {
			break
		}
		time.Sleep(10 * time.Millisecond)
	}
	lock := w.gitDir("index.lock")
	for _, age := range []time.Duration{0, time.Hour} {
		if age > 0 {
			w.check(os.Chtimes(lock, time.Time{}, time.Now().Add(-age)))
		}
		_, _ = w.try("doctor", "--fix")
		if _, err := os.Stat(lock); err != nil {
			t.Fatalf("at an age of %s: %v", age, err)
		}
	}
}

func TestDoctorSeesEveryLockThatWedges(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux shows where a git is at work")
	}
	t.Parallel()
	w := newWorld(t)
	w.writeSkills("s", 2)
	w.curator("init")
	for _, lock := range []string{"index.lock", "refs/heads/main.lock", "refs/curator/incoming/heads/main.lock"} {
		testenv.Write(t, w.gitDir(), map[string]string{lock: ""})
		if out, err := w.try("doctor"); err == nil || !strings.Contains(out, lock) {
			t.Errorf("doctor overlooks %s: %s", lock, out)
		}
		w.check(os.Chtimes(w.gitDir(lock), time.Time{}, time.Now().Add(-2*time.Minute)))
		w.curator("doctor", "--fix")
		if _, err := os.Stat(w.gitDir(lock)); err == nil {
			t.Errorf("doctor --fix exits 0, and leaves %s", lock)
		}
	}
}
