package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"curator/internal/hermes"
	"curator/internal/hermes/stores"
	"curator/internal/secrets"
)

const (
	// keptRuns is how many outputs of a job Hermes keeps by default.
	keptRuns    = 50
	runsPerPage = 10
)

// schedule holds the cron jobs with their runs.
type schedule struct {
	jobs []job
	// removed are the jobs of which only runs are left, the latest first. Hermes removes a one-time job once it has run.
	removed []job
	events  []event
}

type job struct {
	ID        string    `json:"id"`
	Name      string    `json:"name"`
	URL       string    `json:"url"`
	Prompt    string    `json:"prompt"`
	Script    string    `json:"script,omitempty"`
	Schedule  string    `json:"schedule"`
	State     string    `json:"state"`
	Next      time.Time `json:"next_run,omitzero"`
	Overdue   bool      `json:"overdue"`
	Last      time.Time `json:"last_run,omitzero"`
	LastError string    `json:"last_error,omitempty"`
	// DeliveryError is about the last run. Hermes keeps none for the others.
	DeliveryError string `json:"last_delivery_error,omitempty"`
	Skills        []link `json:"skills"`
	// Recent says of the latest runs, oldest first, whether each failed.
	Recent []bool `json:"recent_failures"`

	stored hermes.Job
	runs   []cronRun
}

type cronRun struct {
	stores.CronRun
	URL           string `json:"url"`
	DeliveryError string `json:"delivery_error,omitempty"`
	// Skills and Session are filled in for the runs on a page.
	Skills  []link `json:"skills"`
	Session link   `json:"session,omitzero"`
}

// reason says why the run failed, or is "".
func (run cronRun) reason() string {
	if !run.Failed {
		return ""
	}
	return cmp.Or(run.Error, run.Output, "Hermes gave no reason.")
}

func (s *Server) loadSchedule(ctx context.Context, _ *schedule) (*schedule, error) {
	jobs, jobsErr := hermes.ReadJobs(s.Home)
	runs, runsErr := stores.CronRuns(ctx, s.Home, keptRuns)
	loaded := &schedule{}
	for _, stored := range jobs {
		loaded.jobs = append(loaded.jobs, newJob(stored, runs[stored.ID]))
		delete(runs, stored.ID)
	}
	for id, left := range runs {
		// With an unreadable list, nobody knows what was removed. A person who removes a job removes its output too.
		if jobsErr == nil && (left[0].Failed || left[0].Job.Name != "") {
			loaded.removed = append(loaded.removed, newJob(removedJob(id, left), left))
		}
	}
	slices.SortFunc(loaded.removed, func(a, b job) int { return cmp.Or(b.Last.Compare(a.Last), cmp.Compare(a.ID, b.ID)) })
	for _, j := range slices.Concat(loaded.jobs, loaded.removed) {
		loaded.events = append(loaded.events, convert(j.runs, j.event)...)
	}
	prepare(loaded.events)
	return loaded, errors.Join(jobsErr, runsErr)
}

// removedJob is what a job's latest output says of it.
func removedJob(id string, runs []stores.CronRun) hermes.Job {
	told := runs[max(slices.IndexFunc(runs, func(run stores.CronRun) bool { return run.Job.Name != "" }), 0)]
	return hermes.Job{
		ID: id, Name: told.Job.Name, Prompt: told.Job.Prompt, State: "removed", Skills: told.Loaded,
		Schedule: hermes.Schedule{Display: told.Job.Schedule},
	}
}

func newJob(stored hermes.Job, runs []stores.CronRun) job {
	j := job{
		ID: stored.ID, Name: cmp.Or(stored.Name, stored.ID), URL: "/cron/" + url.PathEscape(stored.ID),
		Prompt: stored.Prompt, Script: stored.Script,
		Schedule: describeSchedule(stored.Schedule), State: cmp.Or(stored.State, "scheduled"), Last: stored.LastRun,
		LastError: stored.LastError, DeliveryError: stored.DeliveryError, stored: stored,
	}
	if !stored.Enabled && j.State == "scheduled" {
		j.State = "paused"
	}
	for i, run := range runs {
		at := fmt.Sprintf("%s#r%d", j.URL, run.Time.Unix())
		if i >= runsPerPage {
			at = fmt.Sprintf("%s?page=%d#r%d", j.URL, i/runsPerPage+1, run.Time.Unix())
		}
		j.runs = append(j.runs, cronRun{CronRun: run, URL: at})
	}
	// The job's record is written moments after its run, and not at all if the scheduler dies.
	recorded := slices.IndexFunc(runs, func(run stores.CronRun) bool {
		return run.Time.Before(stored.LastRun.Add(5 * time.Second))
	})
	if recorded >= 0 {
		j.runs[recorded].DeliveryError = stored.DeliveryError
	}
	if recorded != 0 && len(runs) > 0 && (!runs[0].Started.IsZero() || stored.State == "removed") {
		j.Last, j.LastError, j.DeliveryError = runs[0].Time, j.runs[0].reason(), ""
	}
	j.Recent = convert(first(j.runs, 20), func(run cronRun) bool { return run.Failed })
	slices.Reverse(j.Recent)
	return j
}

func (j job) event(run cronRun) event {
	e := event{
		Time: run.Time, Source: "cron", Title: j.Name, URL: run.URL, skills: run.Loaded,
		Detail: excerpt(run.Output, 160), Failed: run.Failed || run.DeliveryError != "",
	}
	if run.Job.Prompt == "" && !run.Verbatim {
		// There is no prompt to say what was loaded.
		e.skills = j.stored.Skills
	}
	e.findSession = func(a *activity) string { return a.sessionOf(j, run) }
	if run.Failed {
		e.Tag, e.Detail = "failed", gist(run.reason())
	} else if run.DeliveryError != "" {
		e.Tag, e.Detail = "undelivered", gist(run.DeliveryError)
	}
	return e
}

// gist shortens an error. A traceback ends with what went wrong.
func gist(failure string) string {
	failure = strings.TrimSpace(secrets.Mask(failure))
	if strings.Contains(failure, tracebackStart) {
		failure = failure[strings.LastIndexByte(failure, '\n')+1:]
	}
	return excerpt(failure, 500)
}

func describeSchedule(s hermes.Schedule) string {
	if s.Minutes > 0 {
		return cmp.Or(s.Display, s.Expr, fmt.Sprintf("every %g minutes", s.Minutes))
	}
	return cmp.Or(s.Display, s.Expr, s.Kind)
}

func (s *schedule) job(id string) *job {
	for _, jobs := range [][]job{s.jobs, s.removed} {
		if i := slices.IndexFunc(jobs, func(j job) bool { return j.ID == id }); i >= 0 {
			return &jobs[i]
		}
	}
	return nil
}

// cronJobOf gives the id of the job that ran a session, or "".
func cronJobOf(session string) string {
	rest, isCron := strings.CutPrefix(session, "cron_")
	if end := len(rest) - len("_20060102_150405"); isCron && end > 0 {
		return rest[:end]
	}
	return ""
}

// nextRun trusts Hermes's own figure, and works one out only for a job that lacks it.
func nextRun(j hermes.Job, now time.Time) time.Time {
	switch {
	case !j.Enabled || j.State == "paused" || j.State == "completed":
		return time.Time{}
	case !j.NextRun.IsZero():
		return j.NextRun
	case j.Schedule.Minutes > 0:
		return cmp.Or(j.LastRun, now).Add(time.Duration(j.Schedule.Minutes * float64(time.Minute)))
	}
	// The parser panics on a zone prefix that nothing follows.
	if strings.Contains(j.Schedule.Expr, " ") {
		if parsed, err := cron.ParseStandard(j.Schedule.Expr); err == nil {
			return parsed.Next(now)
		}
	}
	return j.Schedule.RunAt
}

func (r *request) showJob(j job) job {
	j.Next, j.Skills = nextRun(j.stored, r.Now()), readQuietly(r, &r.lib).links(j.stored.Skills)
	j.Overdue = !j.Next.IsZero() && r.Now().Sub(j.Next) > 10*time.Minute
	return j
}

type cronPage struct {
	Jobs          []job     `json:"jobs"`
	Removed       []job     `json:"removed"`
	Pager         pager     `json:"pager"`
	SchedulerSeen time.Time `json:"scheduler_seen,omitzero"`
}

func cronView(r *request) (any, error) {
	s := read(r, &r.schedule)
	removed, pager := paginate(r, s.removed, rowsPerPage)
	return cronPage{convert(s.jobs, r.showJob), convert(removed, r.showJob), pager, stores.SchedulerSeen(r.Home)}, nil
}

type jobPage struct {
	Job      job       `json:"job"`
	Runs     []cronRun `json:"runs"`
	Sessions []session `json:"sessions"`
	Pager    pager     `json:"pager"`
}

func jobView(r *request) (any, error) {
	j := read(r, &r.schedule).job(r.http.PathValue("id"))
	if j == nil {
		return nil, notFound("There is no such job, and no run of it has been kept.")
	}
	a, lib := readQuietly(r, &r.activity), readQuietly(r, &r.lib)
	sessions := a.byJob[j.ID]
	p := jobPage{Job: r.showJob(*j), Sessions: convert(first(sessions, 10), func(s *session) session { return *s })}
	runs, pager := paginate(r, j.runs, runsPerPage)
	p.Pager, p.Runs = pager, convert(runs, func(run cronRun) cronRun {
		run.Skills, run.Session = lib.links(run.Loaded), a.link(a.sessionOf(*j, run))
		return run
	})
	return p, nil
}

// sessionOf gives the id of a run's session, or "".
func (a *activity) sessionOf(j job, run cronRun) string {
	for _, s := range a.byJob[j.ID] {
		if run.Held(s.Session) && j.runOf(s).URL == run.URL {
			return s.ID
		}
	}
	return ""
}

// runOf finds the run that a session of the job belongs to.
func (j job) runOf(s *session) *cronRun {
	if i := slices.IndexFunc(j.runs, func(run cronRun) bool { return run.Held(s.Session) }); i >= 0 {
		return &j.runs[i]
	}
	return nil
}
