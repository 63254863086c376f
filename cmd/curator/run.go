package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"curator/internal/change"
	"curator/internal/hint"
	"curator/internal/history"
	"curator/internal/run"
	"curator/internal/text"
)

// maxListed is how many changes a summary names. The report has them all.
const maxListed = 15

func (a *app) runCommand() *cli.Command {
	return &cli.Command{
		Name:  "run",
		Usage: "archive idle skills and merge overlapping ones",
		Description: "Changes to the agent's and adopted skills land. Changes to your own wait as proposals: " +
			"a run on a terminal asks once, and --yes applies them.",
		Flags: []cli.Flag{
			&cli.BoolFlag{Name: "dry-run", Usage: "print the diffs, and write nothing"},
			&cli.BoolFlag{Name: "review", Usage: "make every change a proposal"},
			yesFlag("apply the proposals too, except those that failed a check"),
			&cli.BoolFlag{Name: "consolidate", Usage: "merge overlapping skills, even if the settings do not say to"},
			&cli.BoolFlag{
				Name:  "if-due",
				Usage: "run only if enabled, not paused, the interval has passed and the agent is idle",
			},
			// Hermes's flags. A run is always in the foreground.
			&cli.BoolFlag{Name: "sync", Aliases: []string{"synchronous", "background"}, Hidden: true},
		},
		Action: a.run,
	}
}

func (a *app) run(c *cli.Context) (err error) {
	var report *run.Report
	if c.Bool("if-due") && !c.Bool("dry-run") {
		defer func() { a.noteUnattended(report, err) }()
	}
	r, err := a.open()
	if err != nil {
		return err
	}
	options := run.Options{
		DryRun: c.Bool("dry-run"), Review: c.Bool("review"), Yes: c.Bool("yes"), Scheduled: c.Bool("if-due"),
		Consolidate: r.Settings.Consolidate, Progress: a.progress,
	}
	if c.IsSet("consolidate") {
		options.Consolidate = c.Bool("consolidate")
	}
	if options.Scheduled {
		if why, err := run.NotDue(c.Context, r, options.DryRun); err != nil || why != "" {
			return errors.Join(err, a.printNotDue(why))
		}
	} else if !r.Settings.Enabled {
		return hint.Errorf("set enabled = true under [curator] in "+filepath.Join(r.Home, "settings.toml"),
			"curator is disabled")
	}
	if !a.json {
		options.Show = func(c change.Landed) error {
			a.clearProgress()
			defer a.printf("\n")
			return a.writeChange(a.stdout, c)
		}
	}
	answer := ""
	if a.canAsk() && !options.Scheduled && !r.Caller.Agent {
		options.Ask = func(before, after int, waiting []change.Proposal) bool {
			answer = a.askToApply(before, after, waiting)
			return answer == "accept"
		}
	}
	report, err = run.Run(c.Context, r, options)
	if report == nil {
		return err
	}
	a.printRun(report)
	switch {
	case answer == "view" && err == nil && a.hasScreen():
		return a.reviewOnScreen(c.Context)
	case answer == "view" && err == nil:
		return a.listProposals(c.Context)
	}
	return errors.Join(err, a.printJSON(report))
}

func (a *app) printNotDue(why string) error {
	if why == "" {
		return nil
	}
	a.printf("Not due: %s.\n", why)
	return a.printJSON(struct {
		Due    bool   `json:"due"`
		Reason string `json:"reason"`
	}{Reason: why})
}

func (a *app) askToApply(before, after int, waiting []change.Proposal) string {
	for _, p := range waiting[:min(len(waiting), maxListed)] {
		a.note("  %s", history.ProposalEntry(p).Subject)
	}
	if len(waiting) > maxListed {
		a.note("  and %d more", len(waiting)-maxListed)
	}
	// No choice starts with r, which rejects in review.
	question := fmt.Sprintf("%d → %d skills. Accept, view or quit? [a/v/Q]", before, after)
	return a.ask(question, "accept", "view", "quit")
}

func (a *app) printRun(report *run.Report) {
	for _, line := range report.Index.Lines() {
		a.printf("%s\n", line)
	}
	landed, waiting := "Landed", "Waiting for review"
	if report.DryRun {
		landed, waiting = "Would land", "Would wait for review"
	}
	printSome(a, landed, report.Commits, func(e history.Entry) string { return e.ID + "  " + e.Subject })
	printSome(a, waiting, report.Proposals, func(e history.Entry) string {
		return e.ID + "  " + e.Subject + " (" + e.Waits + ")"
	})
	printSome(a, "Left alone", report.Skipped, func(skip run.Skip) string { return skip.Reason })
	printSome(a, "The model claimed, with no change behind it", report.UnbackedClaims, func(claim string) string {
		return claim
	})
	for _, line := range report.ConsolidationLines() {
		a.printf("%s\n", text.Line(line))
	}

	counts, auto := report.Counts, report.AutoTransitions
	size, details, _ := strings.Cut(runTotals(report), ":")
	a.printf("%s:%s.\n", a.style(bold, size), details)
	if auto.Seeded > 0 {
		a.printf("The idle clock starts now for %s with no usage record.\n", text.Count(auto.Seeded, "skill"))
	}
	switch {
	case report.DryRun && report.Model != "":
		a.printf("This was a dry run, and the model's answers are not kept. To keep them as proposals: %s\n",
			a.command("run", "--consolidate", "--review"))
		return
	case report.DryRun:
		a.printf("This was a dry run: nothing was written.\n")
		return
	}
	a.printf("Report: %s\n", filepath.Join(report.Dir, "REPORT.md"))
	if counts.Waiting > 0 {
		a.printf("Accepting all that waits would leave %s. Next: %s, or %s\n",
			text.Count(counts.IfAccepted, "skill"), a.command("review"), a.command("accept", "--all"))
	}
	if undo := undoRun(report); len(report.Commits) > 0 {
		a.printf("Undo with: %s\n", a.command(undo...))
	}
}

func runTotals(report *run.Report) string {
	counts, auto := report.Counts, report.AutoTransitions
	return fmt.Sprintf("%d → %d skills: %d archived, %d merged, %d marked stale, %d reactivated",
		counts.Before, counts.After, counts.Pruned, counts.Consolidated, auto.MarkedStale, auto.Reactivated)
}

// undoRun cannot go by the run's name if some changes were proposed by an earlier run, whose name they keep.
func undoRun(report *run.Report) []string {
	if slices.ContainsFunc(report.Commits, func(c history.Entry) bool { return c.Run != report.Run }) {
		return undoArgs(report.Commits)
	}
	return []string{"revert", "--run", report.Run}
}

func printSome[T any](a *app, title string, items []T, line func(T) string) {
	if len(items) == 0 {
		return
	}
	a.printf("%s (%d):\n", a.style(bold, title), len(items))
	for _, item := range items[:min(len(items), maxListed)] {
		a.printf("  %s\n", text.Line(line(item)))
	}
	if len(items) > maxListed {
		a.printf("  and %d more\n", len(items)-maxListed)
	}
}
