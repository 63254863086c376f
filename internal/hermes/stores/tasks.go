package stores

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"curator/internal/hermes"
)

// Task is a card on a kanban board.
type Task struct {
	ID        string    `json:"id"`
	Board     string    `json:"board"`
	Title     string    `json:"title"`
	Body      string    `json:"body"`
	Assignee  string    `json:"assignee"`
	Status    string    `json:"status"`
	Result    string    `json:"result"`
	Failures  int       `json:"failures"`
	LastError string    `json:"last_error"`
	Skills    []string  `json:"skills"`
	Session   string    `json:"session"`
	Created   time.Time `json:"created,omitzero"`
	Completed time.Time `json:"completed,omitzero"`
	// Runs are newest first, and Comments oldest first.
	Runs     []TaskRun `json:"runs"`
	Comments []Comment `json:"comments"`
}

// TaskRun is one attempt at a task.
type TaskRun struct {
	// Outcome is "running", "completed", "crashed" or any other word.
	Outcome string    `json:"outcome"`
	Profile string    `json:"profile"`
	Summary string    `json:"summary"`
	Error   string    `json:"error"`
	Session string    `json:"session"`
	Started time.Time `json:"started,omitzero"`
	Ended   time.Time `json:"ended,omitzero"`
}

// Failed reports whether the attempt went wrong.
func (r TaskRun) Failed() bool {
	failures := []string{"crashed", "timed_out", "spawn_failed", "gave_up", "failed"}
	return r.Error != "" || slices.Contains(failures, r.Outcome)
}

// Comment is a note on a task.
type Comment struct {
	Author string    `json:"author"`
	Body   string    `json:"body"`
	Time   time.Time `json:"time,omitzero"`
}

// Board is a kanban database.
type Board struct{ Name, Path string }

// Boards lists the default board, which need not exist, and then the others.
func Boards(home string, getenv func(string) string) []Board {
	root := cmp.Or(getenv("HERMES_KANBAN_HOME"), hermes.SharedRoot(home))
	boards := []Board{{"default", cmp.Or(getenv("HERMES_KANBAN_DB"), filepath.Join(root, "kanban.db"))}}
	dir := filepath.Join(root, "kanban", "boards")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name(), "kanban.db"); entry.IsDir() && path != boards[0].Path {
			boards = append(boards, Board{entry.Name(), path})
		}
	}
	return boards
}

// Tasks returns the tasks of some boards, newest first. With an error, it still returns those of the other boards.
func Tasks(ctx context.Context, boards []Board) ([]Task, error) {
	var all []Task
	var failures []error
	for _, board := range boards {
		tasks, err := readDB(ctx, board.Path, board.tasks)
		all, failures = append(all, tasks...), append(failures, err)
	}
	slices.SortStableFunc(all, func(a, b Task) int { return b.Created.Compare(a.Created) })
	return all, errors.Join(failures...)
}

func (b Board) tasks(db database) ([]Task, error) {
	runs, comments := map[string][]TaskRun{}, map[string][]Comment{}
	runColumns := "task_id profile status outcome started_at ended_at summary error metadata"
	err := db.table("task_runs", runColumns, "ORDER BY rowid DESC", func(r row) {
		runs[r.text("task_id")] = append(runs[r.text("task_id")], runOf(r))
	})
	if err != nil {
		return nil, err
	}
	err = db.table("task_comments", "task_id author body created_at", "ORDER BY rowid", func(r row) {
		comment := Comment{r.text("author"), r.text("body"), r.time("created_at")}
		comments[r.text("task_id")] = append(comments[r.text("task_id")], comment)
	})
	if err != nil {
		return nil, err
	}
	var tasks []Task
	err = db.table("tasks", `id title body assignee status result consecutive_failures last_failure_error skills
		session_id created_at completed_at`, "", func(r row) {
		t := Task{
			ID: r.text("id"), Board: b.Name, Title: r.text("title"), Body: r.text("body"), Assignee: r.text("assignee"),
			Status: r.text("status"), Result: r.text("result"), Failures: r.int("consecutive_failures"),
			LastError: r.text("last_failure_error"), Session: r.text("session_id"),
			Created: r.time("created_at"), Completed: r.time("completed_at"),
			Runs: runs[r.text("id")], Comments: comments[r.text("id")],
		}
		_ = json.Unmarshal([]byte(r.text("skills")), &t.Skills) // NULL or malformed: the task names none
		tasks = append(tasks, t)
	})
	return tasks, err
}

func runOf(r row) TaskRun {
	return TaskRun{
		Outcome: cmp.Or(r.text("outcome"), r.text("status"), "running"),
		Session: gjson.Get(r.text("metadata"), "worker_session_id").Str,
		Profile: r.text("profile"), Summary: r.text("summary"), Error: r.text("error"),
		Started: r.time("started_at"), Ended: r.time("ended_at"),
	}
}
