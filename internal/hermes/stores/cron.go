package stores

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// CronRun is the output of one run of a cron job.
type CronRun struct {
	Time   time.Time `json:"time"`
	Failed bool      `json:"failed"`
	// Output is the response or the error, without the prompt.
	Output string `json:"output"`
}

// CronRuns returns the latest runs of a job, newest first. With an error, it still returns those that it could read.
func CronRuns(home, jobID string, limit int) ([]CronRun, error) {
	if !filepath.IsLocal(jobID) || filepath.Base(jobID) != jobID {
		return nil, nil
	}
	dir := filepath.Join(home, "cron", "output", jobID)
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var runs []CronRun
	for _, entry := range slices.Backward(entries) {
		named, nameErr := time.Parse("2006-01-02_15-04-05.md", entry.Name())
		if nameErr != nil || !entry.Type().IsRegular() || len(runs) == limit {
			continue
		}
		doc, readErr := readDocument(filepath.Join(dir, entry.Name()))
		err = errors.Join(err, readErr)
		if readErr == nil {
			run := parseCronRun(doc.Text)
			run.Time = runTime(named, doc.Modified)
			runs = append(runs, run)
		}
	}
	return runs, err
}

// runTime settles a file name that is in an unknown zone. The file's own time is right if it differs
// from the name by just a zone's offset; otherwise the file was copied, and the name is taken as local.
func runTime(named, modified time.Time) time.Time {
	offset := named.Sub(modified)
	if offset.Abs() <= 14*time.Hour && (offset-offset.Round(15*time.Minute)).Abs() < 5*time.Second {
		return modified
	}
	return time.Date(named.Year(), named.Month(), named.Day(),
		named.Hour(), named.Minute(), named.Second(), 0, time.Local)
}

func parseCronRun(output string) CronRun {
	title, rest, _ := strings.Cut(output, "\n")
	head, _, _ := strings.Cut(rest, "\n## ")
	run := CronRun{Failed: strings.HasSuffix(strings.TrimSpace(title), "(FAILED)") ||
		strings.Contains(head, "**Status:** script failed") || strings.Contains(head, "**Status:** BLOCKED")}
	heading := "\n## Response\n"
	if run.Failed {
		heading = "\n## Error\n"
	}
	// The prompt quotes skills and earlier runs, which can have the same heading.
	if at := strings.LastIndex(rest, heading); at >= 0 {
		rest = rest[at+len(heading):]
	}
	run.Output = strings.TrimSpace(rest)
	return run
}

// SchedulerSeen returns when Hermes's scheduler last showed that it runs, or the zero time.
func SchedulerSeen(home string) time.Time {
	info, err := os.Stat(filepath.Join(home, "cron", "ticker_heartbeat"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
