package console

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"curator/internal/hermes/stores"
)

// board holds the tasks of every kanban board, newest first.
type board struct {
	tasks     []*task
	bySession map[string]*task
	byID      map[string][]*task
	events    []event
}

type task struct {
	stores.Task
	URL        string `json:"url"`
	searchable string
}

func (s *Server) boardStamp() string {
	return stores.Stamp(convert(stores.Boards(s.Home, s.Getenv), func(b stores.Board) string { return b.Path })...)
}

func (s *Server) loadBoard(ctx context.Context, _ *board) (*board, error) {
	tasks, err := stores.Tasks(ctx, stores.Boards(s.Home, s.Getenv))
	b := &board{bySession: map[string]*task{}, byID: map[string][]*task{}}
	for _, stored := range tasks {
		t := &task{
			stored, "/tasks/" + url.PathEscape(stored.Board) + "/" + url.PathEscape(stored.ID),
			searchable(stored.Title, stored.ID, stored.Assignee, stored.Board),
		}
		b.tasks, b.byID[t.ID] = append(b.tasks, t), append(b.byID[t.ID], t)
		for _, run := range t.Runs {
			b.bySession[run.Session] = t
			b.events = append(b.events, event{
				Time: cmp.Or(run.Ended, run.Started), Source: "task", Title: t.Title, URL: t.URL, Tag: run.Outcome,
				Failed: run.Failed(),
				Detail: cmp.Or(gist(run.Error), excerpt(run.Summary, 160)), skills: t.Skills,
				findSession: func(a *activity) string { return a.workerOf(t, run) },
			})
		}
		b.events = append(b.events, event{
			Time: t.Created, Source: "task", Title: t.Title, URL: t.URL, Tag: "created",
			skills: t.Skills, session: t.Session,
		})
	}
	prepare(b.events)
	return b, err
}

// workerOf gives the id of an attempt's session. Only a worker that ends its task records it,
// so that of one that crashed, or is at work, is known by its prompt and its time.
func (a *activity) workerOf(t *task, run stores.TaskRun) string {
	if run.Session != "" {
		return run.Session
	}
	for _, s := range slices.Backward(a.workers[t.ID]) {
		// The board's times are whole seconds.
		began := s.Started.Truncate(time.Second)
		if !began.Before(run.Started) && (run.Ended.IsZero() || !began.After(run.Ended)) {
			return s.ID
		}
	}
	return ""
}

// attemptOf finds the task that a session worked on, and the attempt that it was.
func (b *board) attemptOf(a *activity, s *session) (*task, stores.TaskRun) {
	tasks := b.byID[s.trace.Task]
	if t := b.bySession[s.ID]; t != nil {
		tasks = []*task{t}
	}
	for _, t := range tasks {
		for _, run := range t.Runs {
			if a.workerOf(t, run) == s.ID {
				return t, run
			}
		}
	}
	return nil, stores.TaskRun{}
}

type taskList struct {
	Tasks    []taskRow `json:"tasks"`
	Statuses []facet   `json:"statuses"`
	Pager    pager     `json:"pager"`
}

type taskRow struct {
	task
	SkillLinks []link `json:"skill_links"`
}

func tasksView(r *request) (any, error) {
	words, status, counts := r.search(), r.query.Get("status"), map[string]int{}
	tasks := keep(read(r, &r.board).tasks, func(t *task) bool {
		if !words.finds(t.searchable) {
			return false
		}
		counts[t.Status]++
		return allows(status, t.Status)
	})
	lib, list := readQuietly(r, &r.lib), taskList{Statuses: r.facets("status", counts)}
	tasks, list.Pager = paginate(r, tasks, rowsPerPage)
	list.Tasks = convert(tasks, func(t *task) taskRow { return taskRow{*t, lib.links(t.Skills)} })
	return list, nil
}

type taskPage struct {
	Task taskRow `json:"task"`
	// Sessions names the sessions of the task and its runs, by id.
	Sessions map[string]link `json:"sessions"`
}

func taskView(r *request) (any, error) {
	tasks := read(r, &r.board).tasks
	i := slices.IndexFunc(tasks, func(t *task) bool {
		return t.ID == r.http.PathValue("id") && t.Board == r.http.PathValue("board")
	})
	if i < 0 {
		return nil, notFound("There is no such task.")
	}
	t, a := tasks[i], readQuietly(r, &r.activity)
	p := taskPage{taskRow{*t, readQuietly(r, &r.lib).links(t.Skills)}, map[string]link{}}
	p.Task.Runs = convert(t.Runs, func(run stores.TaskRun) stores.TaskRun {
		run.Session = a.workerOf(t, run)
		return run
	})
	for _, id := range append(convert(p.Task.Runs, func(run stores.TaskRun) string { return run.Session }), t.Session) {
		if id != "" {
			p.Sessions[id] = a.link(id)
		}
	}
	return p, nil
}
