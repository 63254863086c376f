package stores

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// CronRun is one run of a cron job.
type CronRun struct {
	// Time is when it ended. Started is zero before Hermes 0.19.
	Time    time.Time `json:"time"`
	Started time.Time `json:"started,omitzero"`
	Failed  bool      `json:"failed"`
	// Output is the response or the error, without the prompt.
	Output string `json:"output"`
	// Error says why a run failed, if its output does not.
	Error string `json:"error,omitempty"`
	// Verbatim is set for what a script or an error printed, which is not Markdown.
	Verbatim bool `json:"-"`
	// Loaded are the skills that were put into the prompt, and Missing those that Hermes could not find.
	Loaded  []string `json:"loaded_skills"`
	Missing []string `json:"missing_skills"`
	// Job is the job as it was then.
	Job PastJob `json:"-"`

	// named is the time in the output's name, which has no zone.
	named, until time.Time
}

// PastJob is all that is left of a job that Hermes has removed.
type PastJob struct{ Name, Schedule, Prompt string }

// Held reports whether a session of the same job is this run's.
func (r CronRun) Held(s Session) bool {
	if r.Started.IsZero() {
		// The output is saved as soon as the session has ended.
		return !s.Ended.IsZero() && r.Time.Sub(s.Ended).Abs() < 30*time.Second
	}
	return !s.Started.Before(r.Started) && !s.Started.After(r.until)
}

// CronRuns returns the latest runs of every job that has left a record, newest first, by the job's id.
// With an error, it still returns those that it could read.
func CronRuns(ctx context.Context, home string, limit int) (map[string][]CronRun, error) {
	root, byJob := filepath.Join(home, "cron", "output"), map[string][]CronRun{}
	entries, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		runs, readErr := readOutputs(filepath.Join(root, entry.Name()), limit)
		if err = errors.Join(err, readErr); len(runs) > 0 {
			byJob[entry.Name()] = runs
		}
	}
	ledger, ledgerErr := readExecutions(ctx, home)
	for id, attempts := range ledger {
		runs := byJob[id]
		for _, attempt := range attempts {
			i := slices.IndexFunc(runs, func(r CronRun) bool { return r.Started.IsZero() && attempt.wrote(r.named) })
			if i < 0 {
				i, runs = len(runs), append(runs, CronRun{})
			}
			attempt.describe(&runs[i])
		}
		slices.SortStableFunc(runs, func(a, b CronRun) int { return b.Time.Compare(a.Time) })
		byJob[id] = runs[:min(limit, len(runs))]
	}
	return byJob, errors.Join(err, ledgerErr)
}

func readOutputs(dir string, limit int) ([]CronRun, error) {
	entries, err := os.ReadDir(dir)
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
			run.Time, run.named = runTime(named, doc.Modified), named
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
	return inZone(named, time.Local)
}

// These enclose the instructions that Hermes puts after a job's skills and before its prompt.
const (
	cronHintStart = "[IMPORTANT: You are running as a scheduled cron job."
	cronHintEnd   = "]\n\n"
)

// parseCronRun reads a title, lines such as "**Schedule:** daily", and then a model's prompt and response,
// or whatever a script printed.
func parseCronRun(output string) CronRun {
	title, rest, _ := strings.Cut(output, "\n")
	title, failed := strings.CutSuffix(strings.TrimSpace(title), " (FAILED)")
	fields, body := map[string]string{}, strings.TrimLeft(rest, "\n")
	for strings.HasPrefix(body, "**") {
		var line string
		line, body, _ = strings.Cut(body, "\n")
		name, value, _ := strings.Cut(strings.TrimPrefix(line, "**"), ":** ")
		fields[name] = value
	}
	run := CronRun{
		Failed: failed || fields["Status"] == "script failed" || fields["Status"] == "BLOCKED",
		Job:    PastJob{Name: strings.TrimPrefix(title, "# Cron Job: "), Schedule: fields["Schedule"]},
	}
	if strings.HasPrefix(fields["Mode"], "no_agent") {
		printed := strings.Trim(strings.TrimPrefix(body, "\n---\n"), "\n")
		run.Output, run.Verbatim = cmp.Or(printed, fields["Status"]), true
		return run
	}
	heading := "\n## Response\n"
	if failed {
		heading = "\n## Error\n"
	}
	// The prompt quotes skills and earlier runs, which can have the same heading.
	if at := strings.LastIndex(rest, heading); at >= 0 {
		run.readPrompt(rest[:at])
		body = rest[at+len(heading):]
	}
	run.Output, run.Verbatim = strings.TrimSpace(body), failed
	if fenced, ok := strings.CutPrefix(run.Output, "```\n"); ok && failed {
		run.Output = strings.TrimSuffix(fenced, "\n```")
	}
	if run.Output == "(No response generated)" {
		run.Failed, run.Error = true, "The model gave an empty response."
	}
	return run
}

func (r *CronRun) readPrompt(prompt string) {
	skills, hint, _ := strings.Cut(prompt, cronHintStart)
	_, own, _ := strings.Cut(hint, cronHintEnd)
	r.Loaded, r.Job.Prompt = LoadedSkills(skills), strings.TrimSpace(own)
	if _, missing, ok := strings.Cut(skills, " for this job but could not be found and were skipped: "); ok {
		missing, _, _ = strings.Cut(missing, ". Start your response")
		r.Missing = strings.Split(missing, ", ")
	}
}

// SchedulerSeen returns when Hermes's scheduler last showed that it runs, or the zero time.
func SchedulerSeen(home string) time.Time {
	info, err := os.Stat(filepath.Join(home, "cron", "ticker_heartbeat"))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
