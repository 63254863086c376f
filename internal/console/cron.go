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
)

// keptRuns is how many outputs of a job Hermes keeps by default.
const keptRuns = 50

// schedule holds the cron jobs with their runs.
type schedule struct {
	jobs   []job
	events []event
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
	Skills    []link    `json:"skills"`
	// Recent says of the latest runs, oldest first, whether each failed.
	Recent []bool `json:"recent_failures"`

	stored hermes.Job
	runs   []stores.CronRun
}

func (s *Server) loadSchedule(context.Context, *schedule) (*schedule, error) {
	jobs, err := hermes.ReadJobs(s.Home)
	loaded := &schedule{}
	for _, stored := range jobs {
		j := job{
			ID: stored.ID, Name: cmp.Or(stored.Name, stored.ID), URL: "/cron/" + url.PathEscape(stored.ID),
			Prompt: stored.Prompt, Script: stored.Script,
			Schedule: describeSchedule(stored.Schedule), State: cmp.Or(stored.State, "scheduled"), Last: stored.LastRun,
			LastError: stored.LastError, stored: stored,
		}
		if !stored.Enabled && j.State == "scheduled" {
			j.State = "paused"
		}
		var runsErr error
		j.runs, runsErr = stores.CronRuns(s.Home, j.ID, keptRuns)
		err = errors.Join(err, runsErr)
		for _, run := range j.runs {
			e := event{
				Time: run.Time, Source: "cron", Title: j.Name, URL: j.URL, Detail: excerpt(run.Output, 160),
				Failed: run.Failed, skills: stored.Skills,
			}
			if run.Failed {
				e.Tag = "failed"
			}
			loaded.events = append(loaded.events, e)
		}
		j.Recent = convert(first(j.runs, 20), func(run stores.CronRun) bool { return run.Failed })
		slices.Reverse(j.Recent)
		loaded.jobs = append(loaded.jobs, j)
	}
	prepare(loaded.events)
	return loaded, err
}

func describeSchedule(s hermes.Schedule) string {
	if s.Minutes > 0 {
		return cmp.Or(s.Display, s.Expr, fmt.Sprintf("every %g minutes", s.Minutes))
	}
	return cmp.Or(s.Display, s.Expr, s.Kind)
}

func (s *schedule) job(id string) *job {
	if i := slices.IndexFunc(s.jobs, func(j job) bool { return j.ID == id }); i >= 0 {
		return &s.jobs[i]
	}
	return nil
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
	SchedulerSeen time.Time `json:"scheduler_seen,omitzero"`
}

func cronView(r *request) (any, error) {
	return cronPage{convert(read(r, &r.schedule).jobs, r.showJob), stores.SchedulerSeen(r.Home)}, nil
}

type jobPage struct {
	Job      job              `json:"job"`
	Runs     []stores.CronRun `json:"runs"`
	Sessions []session        `json:"sessions"`
	Pager    pager            `json:"pager"`
}

func jobView(r *request) (any, error) {
	j := read(r, &r.schedule).job(r.http.PathValue("id"))
	if j == nil {
		return nil, notFound("There is no such job. Hermes removes a job that has run as often as it was asked to.")
	}
	p, prefix := jobPage{Job: r.showJob(*j)}, "cron_"+j.ID+"_"
	p.Runs, p.Pager = paginate(r, j.runs, 10)
	for _, s := range readQuietly(r, &r.activity).sessions {
		if strings.HasPrefix(s.ID, prefix) && len(p.Sessions) < 10 {
			p.Sessions = append(p.Sessions, *s)
		}
	}
	return p, nil
}
