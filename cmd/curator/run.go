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
	"curator/internal/review"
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
			&cli.BoolFlag{Name: "dry-run", Usage: "print the summary and the changes, and write nothing"},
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
	dry := &dryRun{app: a}
	if !a.json {
		options.Show = dry.add
	}
	answer := ""
	if a.canAsk() && !options.Scheduled && !r.Caller.Agent {
		options.Ask = func(sofar *run.Report, after int, waiting []change.Proposal) bool {
			answer = a.askToApply(sofar, after, waiting)
			return answer == "accept"
		}
	}
	report, err = run.Run(c.Context, r, options)
	if report == nil {
		return err
	}
	if report.DryRun && !a.json {
		return errors.Join(err, dry.print(report))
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

// askToApply comes after the changes that need no review have landed, and says so.
func (a *app) askToApply(report *run.Report, after int, waiting []change.Proposal) string {
	if len(report.Commits) > 0 {
		a.note("Landed %s that needed no review.", text.Count(len(report.Commits), "change"))
	}
	entries := make([]history.Entry, len(waiting))
	for i, p := range waiting {
		entries[i] = history.ProposalEntry(p)
	}
	a.note("Waiting for you (%d):", len(waiting))
	for _, line := range waitingLines(entries) {
		a.note("  %s", text.Line(line))
	}
	// No choice starts with r, which rejects in review.
	question := fmt.Sprintf("%d → %d skills. Accept all, view them, or quit and decide later? [a/v/Q]",
		report.Counts.After, after)
	return a.ask(question, "accept", "view", "quit")
}

// waitGroup is the proposals that wait for one reason.
type waitGroup struct {
	why     string
	entries []history.Entry
}

func byWait(proposals []history.Entry) (groups []waitGroup) {
	for _, e := range proposals {
		why := review.SharedReason(e.Waits, append(slices.Clone(e.Skills), e.Into))
		i := slices.IndexFunc(groups, func(group waitGroup) bool { return group.why == why })
		if i < 0 {
			i, groups = len(groups), append(groups, waitGroup{why: why})
		}
		groups[i].entries = append(groups[i].entries, e)
	}
	return groups
}

// waitingLines gives each of a few proposals a line, and sums up many by their reason.
func waitingLines(proposals []history.Entry) (lines []string) {
	for _, group := range byWait(proposals) {
		if len(proposals) <= maxListed || len(group.entries) == 1 {
			for _, e := range group.entries {
				lines = append(lines, e.ShownID+" "+e.Subject+" ("+e.Waits+")")
			}
			continue
		}
		lines = append(lines, fmt.Sprintf("%d because %s, such as %s",
			len(group.entries), group.why, group.entries[0].Subject))
	}
	if len(lines) > maxListed {
		return append(lines[:maxListed], "and more")
	}
	return lines
}

func (a *app) printRun(report *run.Report) {
	a.printTotals(report)
	printSome(a, "Landed", report.Commits, func(e history.Entry) string { return e.ShownID + " " + e.Subject })
	if len(report.Proposals) > 0 {
		a.printf("%s (%d):\n", a.style(bold, "Waiting for review"), len(report.Proposals))
	}
	for _, line := range waitingLines(report.Proposals) {
		a.printf("  %s\n", text.Line(line))
	}
	a.printRemarks(report)
	a.printf("Report: %s\n", filepath.Join(report.Dir, "REPORT.md"))
	if counts := report.Counts; counts.Waiting > 0 {
		a.printf("Accepting all that waits would leave %s. Next: %s\n",
			text.Count(counts.IfAccepted, "skill"), a.command("review"))
	}
	if undo := undoRun(report); len(report.Commits) > 0 {
		a.printf("Undo with: %s\n", a.command(undo...))
	}
}

func (a *app) printTotals(report *run.Report) {
	for _, line := range report.Index.Lines() {
		a.printf("%s\n", line)
	}
	size, details, _ := strings.Cut(runTotals(report), ":")
	a.printf("%s:%s.\n", a.style(bold, size), details)
	if skipped := report.SkippedLine(); skipped != "" {
		a.printf("%s\n", skipped)
	}
}

// printRemarks says what there is to know of a run besides its changes.
func (a *app) printRemarks(report *run.Report) {
	printSome(a, "Left alone", report.Skipped, func(skip run.Skip) string { return skip.Reason })
	printSome(a, "The model claimed, with no change behind it", report.UnbackedClaims, func(claim string) string {
		return claim
	})
	for _, line := range report.ConsolidationLines() {
		a.printf("%s\n", text.Line(line))
	}
	if seeded := report.AutoTransitions.Seeded; seeded > 0 {
		a.printf("The idle clock starts now for %s with no usage record.\n", text.Count(seeded, "skill"))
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
