package gitstore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Lock is one of git's lock files.
type Lock struct {
	Path  string
	Since time.Time
	// dirs are where a git that holds it would be at work.
	dirs []string
}

// Locks lists git's lock files. It gives a new one a moment to go.
func (s *Store) Locks() []Lock {
	return slices.DeleteFunc(s.lockFiles(), func(lock Lock) bool { return !lock.persists() })
}

// MayBeHeld reports whether a git that could hold the lock is seen to be running.
func (l Lock) MayBeHeld() bool { return gitIn(l.dirs) == running }

// ClearLocks removes the lock files that a killed git of ours left, and returns their paths. It removes anyone
// else's once they are older than patience, where it can see that no git is at work. Only one caller may run at a time.
func (s *Store) ClearLocks(ctx context.Context, patience time.Duration) (cleared []string) {
	locks, runs := s.lockFiles(), s.runs()
	if slices.ContainsFunc(runs, func(r run) bool { return r.command == "push" }) {
		locks = append(locks, s.lockFilesOfRemotes(ctx)...)
	}
	var left []Lock
	for _, lock := range locks {
		if s.isAbandoned(lock, patience) && os.Remove(lock.Path) == nil {
			cleared = append(cleared, lock.Path)
		} else {
			left = append(left, lock)
		}
	}
	for _, r := range runs {
		isNeeded := slices.ContainsFunc(left, func(lock Lock) bool { return r.covers(lock.Since) })
		if r.isDead() && !isNeeded {
			_ = os.Remove(r.note)
		}
	}
	return cleared
}

func (s *Store) isAbandoned(lock Lock, patience time.Duration) bool {
	coveringRuns := func() []run {
		return slices.DeleteFunc(s.runs(), func(r run) bool { return !r.covers(lock.Since) })
	}
	runs := coveringRuns()
	if len(runs) == 0 {
		return time.Since(lock.Since) > patience && gitIn(lock.dirs) == absent
	}
	for _, r := range runs {
		time.Sleep(min(deadAfter, time.Until(r.until.Add(deadAfter))))
	}
	return lock.persists() && slices.ContainsFunc(coveringRuns(), run.isDead) && !lock.MayBeHeld()
}

// persists waits until a lock is too old to be an editor's or a prompt's, and reports whether it is still there.
func (l Lock) persists() bool {
	time.Sleep(min(deadAfter, time.Until(l.Since.Add(deadAfter))))
	info, err := os.Lstat(l.Path)
	return err == nil && info.ModTime().Equal(l.Since)
}

func (s *Store) lockFiles() []Lock {
	dirs := []string{s.workTree, s.gitDir}
	locks := lockFilesIn(s.commonDir, dirs)
	if s.gitDir != s.commonDir {
		locks = append(locks, lockFilesIn(s.gitDir, dirs)...)
	}
	return locks
}

// lockFilesOfRemotes looks in the remotes that are folders: the git that takes a push there dies with ours.
func (s *Store) lockFilesOfRemotes(ctx context.Context) []Lock {
	out, _ := s.Git(ctx, "config", "-z", "--local", "--get-regexp", `^remote\..*\.(push)?url$`)
	var locks []Lock
	for pair := range strings.SplitSeq(string(out), "\x00") {
		if _, url, found := strings.Cut(pair, "\n"); found {
			dir := absoluteFrom(s.workTree, strings.TrimPrefix(url, "file://"))
			locks = append(locks, lockFilesIn(dir, []string{dir})...)
		}
	}
	return locks
}

func lockFilesIn(gitDir string, dirs []string) []Lock {
	names := []string{
		"index.lock", "HEAD.lock", "config.lock", "packed-refs.lock", "packed-refs.new", "gc.pid.lock",
		"objects/info/commit-graph.lock",
	}
	_ = fs.WalkDir(os.DirFS(gitDir), "refs", func(name string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(name, ".lock") {
			names = append(names, name)
		}
		return nil
	})
	var locks []Lock
	for _, name := range names {
		file := filepath.Join(gitDir, filepath.FromSlash(name))
		if info, err := os.Lstat(file); err == nil {
			locks = append(locks, Lock{file, info.ModTime(), dirs})
		}
	}
	return locks
}
