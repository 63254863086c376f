package gitstore

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/text"
)

// Git runs the git program on this repository, with hooks off, and returns its output.
// It refuses after a failed read.
func (s *Store) Git(ctx context.Context, args ...string) ([]byte, error) {
	return s.gitWithInput(ctx, nil, args...)
}

func (s *Store) gitWithInput(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	if err := s.Err(); err != nil {
		return nil, err
	}
	cmd := Command(ctx, args...)
	cmd.Env = append(cmd.Env, "GIT_DIR="+s.gitDir)
	if _, err := os.Stat(s.workTree); err == nil {
		defer unblockGit(ctx, s.workTree)()
		cmd.Dir = s.workTree
		cmd.Env = append(cmd.Env, "GIT_WORK_TREE="+s.workTree)
	}
	if input != nil {
		cmd.Stdin = bytes.NewReader(input)
	}
	return s.Output(cmd)
}

// ownOptions go before every git command. Hooks are skipped because repo has checked the change already.
var ownOptions = []string{
	"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.fsync=all",
	"-c", "gc.auto=0", "-c", "maintenance.auto=false",
}

var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE",
	"GIT_OBJECT_DIRECTORY", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS",
}

// Command prepares a git command that is tied to no repository, even when curator itself runs in a git hook.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(ownOptions, args)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains(repositoryVariables, name)
	})
	// Without optional locks, a reading command leaves the index alone.
	cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0", "LC_ALL=C")
	return cmd
}

// Output runs a [Command]. Its error holds what git said, and wraps [exec.ExitError].
func Output(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	switch {
	case err == nil:
		return out, nil
	case errors.Is(err, exec.ErrNotFound):
		return nil, hint.Errorf(installGit, "git was not found on PATH")
	}
	args := cmd.Args[1:]
	for len(args) > 2 && args[0] == "-c" {
		args = args[2:]
	}
	return out, fmt.Errorf("git %s: %s (%w)", args[0], text.Line(stderr.String()), err)
}

// ExitCode returns the status that git exited with, or -1 if err is not such a failure.
func ExitCode(err error) int {
	var exit *exec.ExitError
	if errors.As(err, &exit) {
		return exit.ExitCode()
	}
	return -1
}

const installGit = "install git 2.34 or later"

// CheckVersion fails if git is missing or too old.
func CheckVersion(ctx context.Context) error {
	out, err := Output(Command(ctx, "version"))
	if err != nil {
		return err
	}
	var major, minor int
	if _, err := fmt.Sscanf(string(out), "git version %d.%d", &major, &minor); err == nil && major*1000+minor < 2034 {
		return hint.Errorf(installGit, "%s is too old", strings.TrimSpace(string(out)))
	}
	return nil
}
