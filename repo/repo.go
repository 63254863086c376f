// Package repo is the only door for writes to a library.
//
// [Repo.Write] takes the write lock, saves outside edits, lets its caller build changes in memory,
// checks the invariants on each, and lands them all at once through a journal.
// [Repo.View] reads the same things and writes nothing.
package repo

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"curator/internal/agent"
	"curator/internal/gitstore"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/settings"
)

// formatVersion is the version of everything that curator stores in a repository: see docs/storage.md.
const formatVersion = 1

// ReviewBranch is the live branch plus a commit for each proposal.
const ReviewBranch = "refs/heads/curator"

// Options say which library to open, and on whose behalf.
type Options struct {
	library.Location
	Settings settings.Settings
	Caller   agent.Caller
	// Getenv finds the agents' own records of use, and their subagents. With nil they are not read, which is quicker.
	Getenv func(string) string
	// Clock may be nil, for the real one.
	Clock func() time.Time
	// Warn, if set, is told of anything that was skipped or repaired along the way.
	Warn func(error)
	// OnFirstUse, if set, is told when a write is about to set the repository up.
	OnFirstUse func(gitDir string)
	// Prepare, if set, runs under the write lock before each write, once the repository exists. It installs the git
	// hooks.
	Prepare func(context.Context, *Repo) error
}

// Repo is a library and its repository, which need not exist yet.
type Repo struct {
	Options
	gitDir string
}

// Open finds a library's repository. It reads almost nothing and writes nothing.
func Open(options Options) (*Repo, error) {
	if options.Clock == nil {
		options.Clock = time.Now
	}
	if options.Warn == nil {
		options.Warn = func(error) {}
	}
	gitDir, err := findGitDir(options.Location)
	return &Repo{options, gitDir}, err
}

// GitDir returns where the git directory is, or will be.
func (r *Repo) GitDir() string { return r.gitDir }

// Exists reports whether curator has ever written to the library.
func (r *Repo) Exists() bool { return exists(r.PrivateDir()) }

// PrivateDir returns the folder, inside the git directory, for what only this machine keeps.
func (r *Repo) PrivateDir() string { return filepath.Join(r.gitDir, "curator") }

// ReportsDir returns the folder that holds a folder for each run.
func (r *Repo) ReportsDir() string {
	if r.InHome {
		return filepath.Join(r.Home, "logs", "curator")
	}
	return filepath.Join(r.PrivateDir(), "reports")
}

// HomeGitDir is beside the library, because Hermes's rollback and profile updates destroy what is inside it.
func HomeGitDir(home string) string { return filepath.Join(home, "curator", "skills.git") }

func findGitDir(at library.Location) (string, error) {
	if at.Project != nil {
		return at.Project.HistoryDir(), nil
	}
	inside := filepath.Join(at.Dir, ".git")
	info, err := os.Stat(inside)
	target := gitstore.Pointer(at.Dir)
	// A cloned profile can still point at the history of its original.
	isAHomes := strings.HasSuffix(target, HomeGitDir(""))
	switch {
	case err == nil && info.IsDir():
		return inside, nil
	case target != "" && IsGitDir(target) && (!at.InHome || !isAHomes):
		return target, nil
	case at.InHome:
		return HomeGitDir(at.Home), nil
	case err == nil:
		return "", hint.Errorf("correct it, or delete it to start a new history",
			"%s does not point to a git directory", inside)
	}
	return inside, nil
}

// IsGitDir reports whether a folder looks like a git directory.
func IsGitDir(dir string) bool { return exists(filepath.Join(dir, "HEAD")) }

// exists is also true of what cannot be looked for.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return !isAbsence(err)
}

// ErrDeleted reports that the skills folder is gone and its history is not.
var ErrDeleted = errors.New("the skills folder is gone, but its history is safe")

func (r *Repo) deleted() error {
	return hint.Run("rebuild it with:", "doctor", "--fix").Errorf("%s: %w", r.Dir, ErrDeleted)
}

// CheckFolder fails if there is no library to work on. It accepts a home that has no skills folder yet.
func (r *Repo) CheckFolder() error {
	info, err := os.Stat(r.Dir)
	switch {
	case err == nil && info.IsDir():
		return nil
	case err == nil:
		return hint.Errorf("name the folder that holds the skills", "%s is not a folder", r.Dir)
	case !errors.Is(err, fs.ErrNotExist):
		return hint.Wrap(err, "check the path and its permissions")
	case r.Project != nil && exists(r.Project.SharedDir()):
		// Git takes the folder away on a branch with no skills, and does not see an empty one.
		return os.MkdirAll(r.Dir, 0o755)
	case !r.InHome:
		return hint.Errorf("check the path given to --dir", "%s does not exist", r.Dir)
	case IsGitDir(r.gitDir):
		return r.deleted()
	case !exists(r.Home):
		return hint.Run("set HERMES_HOME, name a skills folder with --dir, or start one for your agents with:",
			"setup").Errorf("there is no Hermes home at %s", r.Home)
	}
	return nil
}

// readConfig returns the repository's own settings, which are empty if there is no repository.
func readConfig(store *gitstore.Store) (gitstore.Config, error) {
	config, err := store.LocalConfig()
	if errors.Is(err, fs.ErrNotExist) {
		return gitstore.Config{}, nil
	} else if err != nil {
		return nil, hint.Wrap(err, "repair that file; git cannot read it either")
	}
	const reclone = "curator needs a repository with sha1 objects and file refs: see docs/storage.md"
	if format := config["extensions.objectformat"]; format != "" && format != "sha1" {
		return nil, hint.Errorf(reclone, "%s has %s objects", store.Dir(), format)
	}
	if storage := config["extensions.refstorage"]; storage != "" && storage != "files" {
		return nil, hint.Errorf("convert it with: git refs migrate --ref-format=files",
			"%s keeps its refs in a %s", store.Dir(), storage)
	}
	version, _ := strconv.Atoi(config[formatKey])
	return config, checkFormat(store, version)
}

func checkFormat(store *gitstore.Store, version int) error {
	if version > formatVersion {
		return hint.Errorf("upgrade curator",
			"%s was written by a newer curator: its format is %d, and this one knows %d", store.Dir(), version, formatVersion)
	}
	return nil
}

// RequirePerson refuses an agent something that only a person may do, such as "unlock a skill".
func (o *Options) RequirePerson(action string) error {
	if !o.Caller.Agent {
		return nil
	}
	return hint.Errorf("describe what you want to the user, who can do it in their own terminal",
		"an agent may not %s (%s)", action, o.Caller.Sign)
}
