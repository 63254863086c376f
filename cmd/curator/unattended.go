package main

import (
	"path/filepath"

	"curator/internal/run"
	"curator/internal/schedule"
	"curator/internal/text"
)

// noteUnattended keeps the outcome of `run --if-due` for status. The report is nil if no run finished.
func (a *app) noteUnattended(report *run.Report, failure error) {
	job, err := a.job()
	if err != nil {
		return
	}
	outcome := schedule.Outcome{At: a.clock()}
	if report != nil {
		outcome.Summary, outcome.Report = runTotals(report), filepath.Join(report.Dir, "REPORT.md")
		if report.Counts.Waiting > 0 {
			outcome.Summary += "; " + text.Count(report.Counts.Waiting, "proposal") + " left for review"
		}
	}
	a.warn(job.Note(outcome, failure, a.libraryFlags()...))
}

func (a *app) unattended() schedule.Record {
	job, err := a.job()
	if err != nil {
		return schedule.Record{}
	}
	return job.Current()
}

func (a *app) printOutcome(last *schedule.Outcome) {
	if last == nil {
		return
	}
	title := "Unattended run, " + text.Ago(last.At, a.clock())
	if last.Error != "" {
		a.printf("%s %s\n", a.style(red, title+", failed:"), last.Error)
	} else {
		a.printf("%s %s\n", a.style(bold, title+":"), last.Summary)
	}
	for _, line := range []string{last.Next, last.Report} {
		if line != "" {
			a.printf("  %s\n", line)
		}
	}
	a.printf("\n")
}
