package main

import (
	"bytes"
	"io"
	"slices"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/history"
	"curator/internal/run"
	"curator/internal/secrets"
	"curator/internal/text"
)

// dryRun holds a dry run's diffs back until its summary is known.
// It prints no ids, since they would name nothing afterwards.
type dryRun struct {
	*app
	diffs bytes.Buffer
}

// add skips a change that only moves files: its line in the list says all.
func (d *dryRun) add(c change.Landed) error {
	files := history.Files(c)
	if !slices.ContainsFunc(diff.Fold(files), func(group diff.Group) bool { return !group.Folded() }) {
		return nil
	}
	fprintf(&d.diffs, "\n")
	d.writeHeader(&d.diffs, c)
	return diff.Write(&d.diffs, files, diff.Options{Color: d.hasColor(d.stdout), Terminal: true})
}

// print pages the summary with the changes, which would otherwise push it off the screen.
func (d *dryRun) print(report *run.Report) error {
	return d.page(func(w io.Writer) error {
		d.paged = w
		defer func() { d.paged = nil }()
		d.printTotals(report)
		if report.Counts.Waiting > 0 {
			d.printf("%s would wait for review. Accepting all would leave %s.\n",
				text.Count(report.Counts.Waiting, "change"), text.Count(report.Counts.IfAccepted, "skill"))
		}
		d.printRemarks(report)
		if report.Model != "" {
			d.printf("This was a dry run, and the model's answers are not kept. To keep them as proposals: %s\n",
				d.command("run", "--consolidate", "--review"))
		} else {
			d.printf("This was a dry run: nothing was written.\n")
		}
		d.printChanges("Would land", report.Commits)
		for _, group := range byWait(report.Proposals) {
			d.printChanges("Would wait because "+group.why, group.entries)
		}
		_, err := d.diffs.WriteTo(w)
		return err
	})
}

func (d *dryRun) printChanges(title string, entries []history.Entry) {
	if len(entries) > 0 {
		d.printf("\n%s (%d):\n", d.style(bold, text.Line(title)), len(entries))
	}
	for _, e := range entries {
		what := e.Subject
		// Names can repeat, and here is no id to tell them apart.
		if e.Action == change.Archive && len(e.Skills) == 1 {
			what = string(e.Action) + ": " + e.Skills[0]
		}
		d.printf("  %s  %s\n", text.Line(what), d.style(dim, text.Line(secrets.Mask(e.Reason))))
	}
}
