package gitstore

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Git's lock files do not say whose they are. So while a git of ours may hold some, a note says since when it has
// been running, and is touched to say until when. A note that outlives its git dates the locks that it left.

const (
	touchEvery = 100 * time.Millisecond
	// silenceOfTheDead is how long a note or a lock must lie untouched before its owner may be thought dead.
	silenceOfTheDead = time.Second
	// clockSlack allows for coarse file times, and for a late touch on a busy machine.
	clockSlack = 2 * time.Second
)

// lockFree are the git commands that hold no lock for longer than an instant.
var lockFree = []string{
	"blame", "cat-file", "check-ignore", "credential-cache--daemon", "diff", "for-each-ref", "fsck", "fsmonitor--daemon",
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

// noteRunning keeps a note until end is told how git ended. Git runs even if there is no room for one.
func (s *Store) noteRunning(args []string) (end func(wasKilled bool)) {
	command := subcommand(args)
	if slices.Contains(lockFree, command) || slices.Contains(args, "--get-regexp") {
		return func(bool) {}
	}
	_ = os.Mkdir(s.notesDir(), 0o700)
	note, err := os.CreateTemp(s.notesDir(), fmt.Sprintf("%d.%s.", time.Now().UnixMilli(), command))
	if err != nil {
		return func(bool) {}
	}
	_ = note.Close()
	ended := make(chan struct{})
	go func() {
		for {
			select {
			case <-ended:
				return
			case now := <-time.After(touchEvery):
				_ = os.Chtimes(note.Name(), now, now)
			}
		}
	}()
	return func(wasKilled bool) {
		close(ended)
		if !wasKilled {
			_ = os.Remove(note.Name())
		}
	}
}

// run is a git of ours that is running, or was killed.
type run struct {
	note, command string
	from, until   time.Time
}

func (r run) covers(instant time.Time) bool {
	return instant.After(r.from.Add(-clockSlack)) && instant.Before(r.until.Add(clockSlack))
}

func (r run) isDead() bool { return time.Since(r.until) >= silenceOfTheDead }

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
