//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"curator/internal/testenv"
)

// These tests try a seeded sample of their faults, and FAULT_SEED picks another. Their long forms need -timeout 1h:
//
//	KILLS=11        -run 'RandomInstants$'      kills for each command; one in three spares git
//	CORPUS_KILLS=8  -run InstantsOnTheCorpus    the same for init and run, on the public skills
//	READ_STRIDE=1   -run EachRead               fails each read of an object or a ref
//	PAGE_STRIDE=1   -run EveryWriteOnAFullDisk  each number of free pages on a tmpfs
//	SEEDS=50        -run RandomUse              random sequences of commands

func dial(name string, usual int) int {
	if value, err := strconv.Atoi(os.Getenv(name)); err == nil {
		return value
	}
	return usual
}

// eachWriter runs a test for each command, with random numbers of its own.
func eachWriter(t *testing.T, commands []writer, test func(*testing.T, writer, *rand.Rand)) {
	testenv.Slow(t)
	t.Parallel()
	for i, command := range commands {
		t.Run(command.name, func(t *testing.T) {
			t.Parallel()
			test(t, command, rand.New(rand.NewPCG(uint64(dial("FAULT_SEED", 1)), uint64(i))))
		})
	}
}

func TestKilledAtRandomInstants(t *testing.T) {
	eachWriter(t, writers(), func(t *testing.T, command writer, random *rand.Rand) {
		newTrial(t, filepath.Join(t.TempDir(), "home"), command).killAtRandom(random, dial("KILLS", 2))
	})
}

func TestKilledAtRandomInstantsOnTheCorpus(t *testing.T) {
	kills := dial("CORPUS_KILLS", 0)
	if kills == 0 {
		t.Skip("set CORPUS_KILLS")
	}
	corpus := func(w *world) { w.check(os.CopyFS(w.lib("public"), os.DirFS(testenv.Corpus(w.t)))) }
	idle := func(w *world) {
		corpus(w)
		var skills []listedSkill
		w.decode(&skills, "list")
		idleDays := map[string]int{}
		for i, skill := range skills {
			idleDays[skill.Name] = []int{0, 0, 0, 400}[i%4]
		}
		w.writeUsage(idleDays)
		w.curator("init")
	}
	commands := []writer{{name: "init", line: "init", prepare: corpus}, {name: "run", line: "run", prepare: idle}}
	eachWriter(t, commands, func(t *testing.T, command writer, random *rand.Rand) {
		newTrial(t, filepath.Join(t.TempDir(), "home"), command).killAtRandom(random, kills)
	})
}

// killAtRandom takes git down with curator, but for one time in three. A command that ends in time does not count.
func (tr *trial) killAtRandom(random *rand.Rand, kills int) {
	for killed := 0; killed < kills; tr.reset() {
		delay, isAlone := time.Duration(random.Float64()*float64(tr.took)), random.IntN(3) == 0
		cmd := tr.cmd()
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		tr.check(cmd.Start())
		target := -cmd.Process.Pid
		if isAlone {
			target = cmd.Process.Pid
		}
		time.Sleep(delay)
		_ = syscall.Kill(target, syscall.SIGKILL)
		if err := cmd.Wait(); err == nil {
			tr.took = tr.took * 9 / 10
			continue
		} else if cmd.ProcessState.Exited() {
			tr.t.Fatalf("failed by itself: %v", err)
		}
		killed++
		tr.requireRecovery(fmt.Sprintf("killed after %s of %s (git spared: %t)", delay, tr.took, isAlone))
	}
	tr.t.Logf("recovered from %d kills", kills)
}

// withFailedRead runs a command whose nth read fails, and reports whether it got that far.
func (w *world) withFailedRead(cmd *exec.Cmd, n int) (stdout, when string, didFail bool) {
	var out, errs bytes.Buffer
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, fmt.Sprint("TEST_FAIL_READ=", n)), &out, &errs
	w.check(cmd.Start())
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	err := cmd.Wait()
	when = fmt.Sprintf("%v with read %d failing: %v\n%s", cmd.Args, n, err, &errs)
	code, said := cmd.ProcessState.ExitCode(), errs.String()+out.String()
	if code != exitOK && (code != exitFailure || !strings.Contains(said, "input/output error")) {
		w.t.Fatalf("%s%s: the failure is not reported as what it is", when, &out)
	}
	return out.String(), when, strings.Contains(errs.String(), "failing the read")
}

// everything reads the whole home, but for the journals and objects of landings that never began.
func (w *world) everything() map[string]string {
	all := map[string]string{}
	w.check(filepath.WalkDir(w.home, func(file string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "objects" || entry.Name() == "unlanded") {
			return fs.SkipDir
		}
		if data, err := os.ReadFile(file); err == nil {
			all[file] = string(data)
		}
		return err
	}))
	return all
}

func TestEachReadOfAWriteFailsInTurn(t *testing.T) {
	stride := dial("READ_STRIDE", 12)
	eachWriter(t, writers(), func(t *testing.T, command writer, random *rand.Rand) {
		tr := newTrial(t, filepath.Join(t.TempDir(), "home"), command)
		untouched, failures := tr.everything(), 0
		for n := 1 + random.IntN(stride); ; n += stride {
			cmd := tr.cmd()
			_, when, didFail := tr.withFailedRead(cmd, n)
			if !didFail {
				break
			}
			failures++
			// A hook lets the agent go on whatever happens.
			if cmd.ProcessState.Success() && tr.name != "hook" {
				tr.requireFiles(tr.want.files, when)
			}
			if !maps.Equal(tr.everything(), untouched) {
				tr.requireRecovery(when)
				tr.reset()
			}
		}
		if t.Logf("recovered from %d failed reads", failures); failures == 0 {
			t.Error("no read failed")
		}
	})
}

func TestEachReadOfAReportFailsInTurn(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	w := crashWorld(t, t.TempDir())
	w.env = append(w.env, "TEST_NOW="+time.Now().UTC().Format(time.RFC3339))
	w.writeSkills("mine", 1)
	after("backup", mergeTwins, "lock rebase", "archive mine0")(w)
	w.write(map[string]string{"git/references/more.md": "More."})
	stride := dial("READ_STRIDE", 3)
	for _, line := range []string{
		"status", "list", "list-archived", "usage", "log", "log nginx", "log --json", "show HEAD~2", "diff", "drift",
		"review", "rollback --list", "prune --dry-run",
	} {
		want := w.curator(strings.Fields(line)...)
		for n := 1; ; n += stride {
			cmd := w.command(strings.Fields(line)...)
			got, when, didFail := w.withFailedRead(cmd, n)
			if !strings.HasPrefix(want, got) || cmd.ProcessState.Success() && got != want {
				t.Errorf("%s printed:\n%s\nwant nothing, or:\n%s", when, got, want)
				break
			}
			if !didFail {
				break
			}
		}
	}
}

// The disk is a small tmpfs, with one more free page at each try, until the command has room enough.
func TestEveryWriteOnAFullDisk(t *testing.T) {
	stride := dial("PAGE_STRIDE", 12)
	eachWriter(t, writers(), func(t *testing.T, command writer, random *rand.Rand) {
		disk := t.TempDir()
		if out, err := exec.Command("mount", "-t", "tmpfs", "-o", "size=3m", "tmpfs", disk).CombinedOutput(); err != nil {
			t.Skipf("needs the right to mount a tmpfs: %s", out)
		}
		t.Cleanup(func() { _ = exec.Command("umount", disk).Run() })
		tr, filler := newTrial(t, filepath.Join(disk, "home"), command), filepath.Join(disk, "filler")
		failures := 0
		for freePages := random.IntN(stride); ; freePages += stride {
			var space syscall.Statfs_t
			tr.check(syscall.Statfs(disk, &space))
			tr.check(os.WriteFile(filler, make([]byte, (int(space.Bavail)-freePages)*int(space.Bsize)), 0o600))
			cmd := tr.cmd()
			out, err := cmd.CombinedOutput()
			tr.check(os.Remove(filler))
			when := fmt.Sprintf("with %d pages free: %v\n%s", freePages, err, out)
			if err != nil && cmd.ProcessState.ExitCode() != exitFailure {
				t.Fatal(when)
			}
			tr.requireRecovery(when)
			if err == nil && !strings.Contains(strings.ToLower(string(out)), "no space") {
				break
			}
			failures++
			tr.reset()
		}
		t.Logf("recovered from %d full disks", failures)
	})
}
