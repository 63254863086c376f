package gitstore

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"curator/internal/hint"
)

// Git's lock files do not say whose they are. So while a git of ours may hold some, a note says since when it has
// been running, and is touched to say until when. A note that outlives its git dates the locks that it left.

const (
	touchEvery = 100 * time.Millisecond
	// deadAfter is how long a note or a lock must lie untouched before its owner may be thought dead.
	deadAfter = time.Second
	// clockSlack allows for coarse file times, and for a late touch on a busy machine.
	clockSlack = 2 * time.Second
)

// lockFree are the git commands that hold no lock for longer than an instant.
var lockFree = []string{
	"blame", "cat-file", "check-ignore", "credential-cache--daemon", "diff", "for-each-ref", "fsck",
	"fsmonitor--daemon",
	"grep", "log", "ls-files", "ls-remote", "merge-base", "rev-list", "rev-parse", "show", "status",
}

// subcommand returns what git is asked to do, given the arguments after "git".
func subcommand(args []string) string {
	for i := 0; i < len(args); i++ {
		switch {
		case slices.Contains([]string{"-c", "-C", "--git-dir", "--work-tree"}, args[i]):
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args[i]
		}
	}
	return ""
}

func (s *Store) notesDir() string { return filepath.Join(s.gitDir, "curator", "running") }

// shortCommands are the git commands that change the repository, end soon, and start nothing that outlives them.
var shortCommands = []string{"config", "index-pack", "init", "read-tree", "remote", "update-index", "update-ref"}

// Output is [Output] for a command that works on this repository. It runs even if there is no room for its note.
func (s *Store) Output(cmd *exec.Cmd) ([]byte, error) {
	command := subcommand(cmd.Args[1:])
	if slices.Contains(lockFree, command) || slices.Contains(cmd.Args, "--get-regexp") {
		return Output(cmd)
	}
	_ = os.Mkdir(s.notesDir(), 0o700)
	note, err := os.CreateTemp(s.notesDir(), fmt.Sprintf("%d.%s.", time.Now().UnixMilli(), command))
	if err != nil {
		return Output(cmd)
	}
	if slices.Contains(shortCommands, command) {
		shareLock(note, cmd)
	}
	ended := make(chan struct{})
	go keepTouching(note.Name(), ended)
	out, err := Output(cmd)
	close(ended)
	_ = note.Close()
	if wasKilled := cmd.ProcessState != nil && !cmd.ProcessState.Exited(); !wasKilled {
		_ = os.Remove(note.Name())
	}
	return out, err
}

func keepTouching(file string, ended <-chan struct{}) {
	for {
		select {
		case <-ended:
			return
		case now := <-time.After(touchEvery):
			_ = os.Chtimes(file, now, now)
		}
	}
}

// AwaitGits waits for any git that has outlived a killed curator. It could still move a ref under the next one.
func (s *Store) AwaitGits(ctx context.Context, patience time.Duration) error {
	deadline := time.Now().Add(patience)
	for _, r := range s.runs() {
		for isLockShared(r.note) {
			if time.Now().After(deadline) {
				return hint.Errorf("let it finish or end it, then try again",
					"a git %s that curator started is still running in %s", r.command, s.gitDir)
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			time.Sleep(5 * time.Millisecond)
		}
	}
	return nil
}

// run is a git of ours that is running, or was killed.
type run struct {
	note, command string
	from, until   time.Time
}

func (r run) covers(instant time.Time) bool {
	return instant.After(r.from.Add(-clockSlack)) && instant.Before(r.until.Add(clockSlack))
}

func (r run) isDead() bool { return time.Since(r.until) >= deadAfter }

func (s *Store) runs() []run {
	entries, _ := os.ReadDir(s.notesDir())
	var runs []run
	for _, entry := range entries {
		digits, rest, _ := strings.Cut(entry.Name(), ".")
		command, _, _ := strings.Cut(rest, ".")
		started, _ := strconv.ParseInt(digits, 10, 64)
		if info, err := entry.Info(); err == nil && started > 0 {
			note := filepath.Join(s.notesDir(), entry.Name())
			runs = append(runs, run{note, command, time.UnixMilli(started), info.ModTime()})
		}
	}
	return runs
}
