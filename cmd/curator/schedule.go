package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/hooks"
	"curator/internal/hint"
	"curator/internal/schedule"
	"curator/internal/text"
	"curator/repo"
)

func (a *app) scheduleCommand() *cli.Command {
	with := &cli.StringFlag{Name: "with", Usage: "use this `SCHEDULER`: systemd, launchd, cron or schtasks"}
	return &cli.Command{
		Name:  "schedule",
		Usage: "have the system run curator when it is due",
		Description: "The system's scheduler calls \"curator run --if-due\" every hour, " +
			"with one job for each library. " +
			"On Windows, this prints the Task Scheduler command.",
		Subcommands: []*cli.Command{
			{
				Name: "install", Usage: "add the job, or bring it up to date", Flags: []cli.Flag{with},
				Action: a.scheduleInstall,
			},
			{Name: "remove", Usage: "take the job away", Action: a.scheduleRemove},
			{
				Name: "status", Usage: "ask the scheduler about the job, and show the last unattended run",
				Action: a.scheduleStatus,
			},
		},
	}
}

// job needs no settings, so it works when they are what is broken.
func (a *app) job() (schedule.Job, error) {
	location, err := a.locate()
	return schedule.Job{Location: location, Getenv: a.getenv}, err
}

func (a *app) scheduleInstall(c *cli.Context) error {
	kind := schedule.Kind(c.String("with"))
	if kind != "" && !slices.Contains(schedule.Kinds(), kind) {
		return wrongCallf(c, "unknown scheduler %q: choose systemd, launchd, cron or schtasks", kind)
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	return a.installJob(c.Context, r, kind)
}

func (a *app) installJob(ctx context.Context, r *repo.Repo, kind schedule.Kind) (err error) {
	job := schedule.Job{Location: r.Location, Getenv: a.getenv}
	job.Program, err = hooks.Program()
	err = errors.Join(err, r.CheckFolder())
	if err == nil && kind == "" {
		kind, err = schedule.Detect(ctx)
	}
	if err != nil {
		return err
	}
	if kind == schedule.TaskScheduler {
		install, _ := job.TaskCommands()
		return a.printTaskCommand(install)
	}
	if err := job.Install(ctx, kind, a.clock()); err != nil {
		return err
	}
	a.warnOfShellSettings()
	status := job.Inspect(ctx)
	a.printf("Scheduled with %s: %s\nIt checks every hour, and curates %s every %s, once the agent is idle.\n",
		kind, status.Place, r.Dir, interval(r.Settings.IntervalHours))
	if kind == schedule.Systemd {
		a.printf("To run while you are logged out too: loginctl enable-linger\n")
	}
	a.printf("Undo with: %s\n", a.command("schedule", "remove"))
	return a.printJSON(status)
}

func (a *app) warnOfShellSettings() {
	var names []string
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, "CURATOR_") && name != "CURATOR_ACTOR" {
			names = append(names, name)
		}
	}
	if len(names) > 0 {
		a.warn(hint.Errorf("put those settings in settings.toml", "a scheduled run does not see %s",
			text.List(names, 5)))
	}
}

func (a *app) printTaskCommand(command string) error {
	if a.json {
		return a.printJSON(map[string]string{"command": command})
	}
	a.note("Run this in a Command Prompt:")
	a.printf("%s\n", command)
	return nil
}

func (a *app) scheduleRemove(c *cli.Context) error {
	job, err := a.job()
	if err != nil {
		return err
	}
	if runtime.GOOS == "windows" {
		_, remove := job.TaskCommands()
		return a.printTaskCommand(remove)
	}
	removed, err := job.Remove(c.Context)
	switch {
	case err != nil:
		return err
	case removed:
		a.printf("%s is no longer scheduled. Undo with: %s\n", job.Dir, a.command("schedule", "install"))
	default:
		a.printf("Nothing is scheduled for %s.\n", job.Dir)
	}
	return a.printJSON(map[string]bool{"removed": removed})
}

func (a *app) scheduleStatus(c *cli.Context) error {
	job, err := a.job()
	if err != nil {
		return err
	}
	status := job.Inspect(c.Context)
	a.printOutcome(status.Last)
	switch install := a.command("schedule", "install"); {
	case status.Active:
		a.printf("Scheduled with %s: %s\n", status.Scheduler, status.Place)
	case status.Scheduler != "":
		a.printf("The job is no longer active in %s. Put it back with: %s\n", status.Scheduler, install)
	default:
		a.printf("Nothing is scheduled by curator for %s. Start with: %s\n", job.Dir, install)
	}
	a.printf("Last called: %s\n", text.Ago(status.Called, a.clock()))
	return a.printJSON(status)
}

// offerSchedule ends a setup: with Hermes's own curator off, nothing else would ever start a run.
func (a *app) offerSchedule(ctx context.Context, r *repo.Repo) error {
	switch {
	case schedule.Job{Location: r.Location}.Read().IsScheduled(a.clock()):
	case !a.canAsk():
		a.printf("Nothing is scheduled yet. To curate unattended: %s\n", a.command("schedule", "install"))
	case a.ask(fmt.Sprintf("Curate unattended, every %s? [y/N]", interval(r.Settings.IntervalHours)), "yes",
		"no") == "yes":
		return a.installJob(ctx, r, "")
	}
	return nil
}
