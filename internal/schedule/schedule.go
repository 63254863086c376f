// Package schedule has the system's own scheduler call `curator run --if-due` every hour, and remembers how that went.
package schedule

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"

	"curator/internal/hermes"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/text"
)

// Kind names a scheduler.
type Kind string

// The schedulers.
const (
	Systemd Kind = "systemd"
	Launchd Kind = "launchd"
	Cron    Kind = "cron"
	// TaskScheduler is Windows's. Curator only spells its commands: see [Job.TaskCommands].
	TaskScheduler Kind = "schtasks"
)

// Kinds lists the schedulers.
func Kinds() []Kind { return []Kind{Systemd, Launchd, Cron, TaskScheduler} }

// Job is the hourly call for one library.
type Job struct {
	library.Location
	// Program is curator's path. Only installing needs it.
	Program string
	Getenv  func(string) string
}

// scheduler is one way to install a job. Each method can be repeated.
type scheduler interface {
	install(context.Context) error
	remove(context.Context) error
	isActive(context.Context) bool
	// place says where the job is defined.
	place() string
}

func (j Job) scheduler(kind Kind) scheduler {
	switch kind {
	case Systemd:
		return systemd{j}
	case Launchd:
		return launchd{j}
	}
	return cron{j}
}

func (j Job) digest() [sha256.Size]byte { return sha256.Sum256([]byte(j.Dir)) }

// name is the job's own among all of the user's libraries.
func (j Job) name() string {
	digest := j.digest()
	label := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return r
	}, filepath.Base(filepath.Dir(j.Dir)))
	return "curator-" + cmp.Or(label, "skills") + "-" + hex.EncodeToString(digest[:3])
}

// command names the profile too, so that a later `hermes profile use` changes nothing.
func (j Job) command() []string {
	command := []string{j.Program, "run", "--if-due", "--dir", j.Dir}
	if j.InHome {
		command = append(command, "-p", cmp.Or(hermes.Profile(j.Home), "default"))
	}
	return command
}

// environment holds no more than the job needs, since job files are no place for keys.
func (j Job) environment() [][2]string {
	path := []string{"/usr/local/bin", "/usr/bin", "/bin"}
	if git, err := exec.LookPath("git"); err == nil && !slices.Contains(path, filepath.Dir(git)) {
		path = slices.Insert(path, 0, filepath.Dir(git))
	}
	return [][2]string{{"PATH", strings.Join(path, ":")}, {"HERMES_HOME", j.Home}}
}

// Detect returns the scheduler that this system has.
func Detect(ctx context.Context) (Kind, error) {
	switch runtime.GOOS {
	case "darwin":
		return Launchd, nil
	case "windows":
		return TaskScheduler, nil
	}
	if _, err := call(ctx, "", "systemctl", "--user", "show-environment"); err == nil {
		return Systemd, nil
	}
	if _, err := exec.LookPath("crontab"); err == nil {
		return Cron, nil
	}
	return "", hint.Run("install cron, or have your own scheduler call this every hour:", "run", "--if-due").Errorf(
		"found neither a systemd user session nor crontab")
}

// Install adds the job to a scheduler, or brings it up to date, and takes it out of the one that had it before.
func (j Job) Install(ctx context.Context, kind Kind, now time.Time) error {
	if all := j.Program + j.Dir + j.Home; strings.ContainsFunc(all, unicode.IsControl) {
		return hint.Errorf("rename the folder",
			"a path in %q has a control character, which no scheduler can hold", j.command())
	}
	if err := j.scheduler(kind).install(ctx); err != nil {
		return err
	}
	var err error
	if before := j.Read().Scheduler; before != "" && before != kind {
		err = j.scheduler(before).remove(ctx)
	}
	return errors.Join(err, j.edit(func(r *Record) { r.Scheduler, r.Installed = kind, now }))
}

// Remove takes the job out of its scheduler, and reports whether it was there.
func (j Job) Remove(ctx context.Context) (bool, error) {
	kind := j.Inspect(ctx).Scheduler
	if kind == "" {
		return false, nil
	}
	if err := j.scheduler(kind).remove(ctx); err != nil {
		return true, err
	}
	return true, j.edit(func(r *Record) { *r = Record{Last: r.Last} })
}

// Status is the record, and what the scheduler itself says.
type Status struct {
	Record
	Active bool   `json:"active"`
	Place  string `json:"place,omitempty"`
}

// Inspect asks the scheduler about the job. It also finds a job whose record was deleted with the logs.
func (j Job) Inspect(ctx context.Context) Status {
	status := Status{Record: j.Read()}
	if status.Scheduler != "" {
		status.Active = j.scheduler(status.Scheduler).isActive(ctx)
	} else if kind, err := Detect(ctx); err == nil && kind != TaskScheduler && j.scheduler(kind).isActive(ctx) {
		status.Scheduler, status.Active = kind, true
	}
	if status.Scheduler != "" {
		status.Place = j.scheduler(status.Scheduler).place()
	}
	return status
}

// TaskCommands returns the lines for cmd.exe that add the job to Windows's Task Scheduler, and take it out.
func (j Job) TaskCommands() (install, remove string) {
	words := j.command()
	for _, i := range []int{0, slices.Index(words, "--dir") + 1} {
		words[i] = `\"` + words[i] + `\"`
	}
	install = fmt.Sprintf(`schtasks /Create /F /SC HOURLY /TN %s /TR "%s"`, j.name(), strings.Join(words, " "))
	return install, "schtasks /Delete /F /TN " + j.name()
}

// call runs a scheduler's program. Its error holds what the program said.
func call(ctx context.Context, input, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(input), &stderr, append(cmd.Environ(), "LC_ALL=C")
	out, err := cmd.Output()
	if err != nil {
		return "", hint.Errorf("fix that, or choose another scheduler with --with",
			"%s: %s", strings.Join(cmd.Args, " "), cmp.Or(text.Line(stderr.String()), err.Error()))
	}
	return string(out), nil
}
