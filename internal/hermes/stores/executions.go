package stores

import (
	"context"
	"path/filepath"
	"time"
)

// execution is an attempt at a cron job that has ended, from the ledger that Hermes keeps since 0.19.
// Its times are in Hermes's zone.
type execution struct {
	claimed, finished time.Time
	// status is completed, failed, or unknown if the scheduler died meanwhile.
	status, err string
}

// readExecutions returns each job's attempts, newest first.
func readExecutions(ctx context.Context, home string) (map[string][]execution, error) {
	return readDB(ctx, filepath.Join(home, "cron", "executions.db"), func(db database) (map[string][]execution, error) {
		byJob := map[string][]execution{}
		err := db.table("executions", "job_id status claimed_at finished_at error", "ORDER BY rowid DESC", func(r row) {
			e := execution{r.time("claimed_at"), r.time("finished_at"), r.text("status"), r.text("error")}
			if !e.finished.IsZero() {
				byJob[r.text("job_id")] = append(byJob[r.text("job_id")], e)
			}
		})
		return byJob, err
	})
}

// wrote reports whether a file with this time in its name can be the attempt's output.
func (e execution) wrote(named time.Time) bool {
	at := inZone(named, e.claimed.Location())
	return !at.Before(e.claimed.Truncate(time.Second)) && !at.After(e.finished)
}

// describe adds to a run what only the ledger knows. A run that was interrupted has an output that looks fine.
func (e execution) describe(run *CronRun) {
	run.Started, run.Time = e.claimed, e.finished
	if e.status == "unknown" {
		// Its end is when the next scheduler noticed, which can be days later.
		run.Time = e.claimed
	}
	run.until = e.finished
	if e.status != "completed" && !run.Failed {
		run.Failed, run.Error = true, e.err
	}
}

func inZone(t time.Time, zone *time.Location) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), t.Hour(), t.Minute(), t.Second(), 0, zone)
}
