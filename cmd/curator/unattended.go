package main

import (
	"path/filepath"
	"time"

	"curator/internal/hermes"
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
	a.warn(job.Note(outcome, failure))
}

// unattended returns the record of scheduled runs, less an outcome that a run by hand has overtaken.
func (a *app) unattended() schedule.Record {
	job, err := a.job()
	if err != nil {
		return schedule.Record{}
	}
	record := job.Read()
	if state, _ := hermes.ReadRunState(job.Dir); record.Last != nil && state.LastRun.Truncate(time.Second).After(record.Last.At) {
		record.Last = nil
	}
	return record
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
			a.printf("  %s\n", a.forThisLibrary(line))
		}
	}
	a.printf("\n")
}

func (a *app) scheduleNotices(record schedule.Record) []notice {
	switch {
	case record.IsSilent(a.clock()):
		message := string(record.Scheduler) + " has stopped calling curator (last call: " + text.Ago(record.Called, a.clock()) + ")"
		return []notice{{message, "put the job back with: " + a.command("schedule", "install")}}
	case !record.IsScheduled(a.clock()):
		return []notice{{"nothing is scheduled, so curator runs only when you call it", "to curate unattended: " + a.command("schedule", "install")}}
	}
	return nil
}
