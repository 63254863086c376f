// Package sample writes made-up sessions and tasks in Hermes's formats, for the demo, tests and benchmarks.
package sample

import (
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the driver

	"curator/internal/text"
)

// The columns that curator reads, with the indexes that Hermes has on them.
const (
	stateSchema = `
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, source TEXT, title TEXT, model TEXT, model_config TEXT,
	parent_session_id TEXT, started_at REAL, ended_at REAL, end_reason TEXT,
	message_count INTEGER, tool_call_count INTEGER,
	input_tokens INTEGER, output_tokens INTEGER);
CREATE TABLE IF NOT EXISTS messages (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT, role TEXT, content TEXT,
	tool_call_id TEXT, tool_calls TEXT, tool_name TEXT, timestamp REAL,
	active INTEGER DEFAULT 1, compacted INTEGER DEFAULT 0);
CREATE INDEX IF NOT EXISTS idx_sessions_started ON sessions(started_at DESC);
CREATE INDEX IF NOT EXISTS idx_messages_session ON messages(session_id, timestamp);`

	// fullTextSchema takes the name of a table and its tokenizer.
	fullTextSchema = `
CREATE VIRTUAL TABLE IF NOT EXISTS %[1]s USING fts5(content, tokenize='%[2]s');
CREATE TRIGGER IF NOT EXISTS %[1]s_insert AFTER INSERT ON messages BEGIN
	INSERT INTO %[1]s (rowid, content) VALUES (new.id,
		coalesce(new.content, '') || ' ' || coalesce(new.tool_name, '') || ' ' || coalesce(new.tool_calls, ''));
END;`

	kanbanSchema = `
CREATE TABLE IF NOT EXISTS tasks (id TEXT PRIMARY KEY, title TEXT, body TEXT, assignee TEXT, status TEXT, skills TEXT,
	created_at INTEGER, consecutive_failures INTEGER, last_failure_error TEXT);
CREATE TABLE IF NOT EXISTS task_runs (id INTEGER PRIMARY KEY AUTOINCREMENT, task_id TEXT, status TEXT, outcome TEXT,
	started_at INTEGER, ended_at INTEGER, summary TEXT, error TEXT, metadata TEXT);`
)

// Session is a conversation whose messages are a second apart.
type Session struct {
	ID, Source, Title string
	Start             time.Time
	Turns             []Turn
}

// Turn is a message, or a tool call with its result.
type Turn struct{ role, text, tool, arguments string }

// User is a message from the user.
func User(text string) Turn { return Turn{role: "user", text: text} }

// Agent is a reply.
func Agent(text string) Turn { return Turn{role: "assistant", text: text} }

// Call is a tool call and its result. The arguments are pairs of a name and a value.
func Call(tool, result string, arguments ...string) Turn {
	named := map[string]string{}
	for i := 0; i+1 < len(arguments); i += 2 {
		named[arguments[i]] = arguments[i+1]
	}
	return Turn{role: "tool", text: result, tool: tool, arguments: encode(named)}
}

// OK is the result of a call that worked.
const OK = `{"success": true}`

// Task is a kanban card with its attempts, oldest first.
type Task struct {
	ID, Title, Body, Status string
	Skills                  []string
	Created                 time.Time
	Runs                    []Run
}

// Run is an attempt at a task.
type Run struct{ Outcome, Summary, Error, Session string }

// WriteSessions adds sessions to a home's state.db.
func WriteSessions(home string, sessions ...Session) error {
	schema := stateSchema + fmt.Sprintf(fullTextSchema, "messages_fts", "unicode61") +
		fmt.Sprintf(fullTextSchema, "messages_fts_trigram", "trigram")
	return write(filepath.Join(home, "state.db"), schema, func(exec execFunc) {
		for _, s := range sessions {
			s.write(exec)
		}
	})
}

func (s Session) write(exec execFunc) {
	var messages, calls, length, input, output int
	add := func(role, content, callID, toolCalls, tool string) {
		exec(`INSERT INTO messages (session_id, role, content, tool_call_id, tool_calls, tool_name, timestamp)
			VALUES (?, ?, ?, nullif(?, ''), nullif(?, ''), nullif(?, ''), ?)`,
			s.ID, role, content, callID, toolCalls, tool, s.Start.Unix()+int64(messages))
		messages, length = messages+1, length+len(content)+len(toolCalls)
		if role == "assistant" {
			input, output = input+1500+length/4, output+200+(len(content)+len(toolCalls))/4
		}
	}
	for _, turn := range s.Turns {
		id := ""
		if turn.tool != "" {
			calls++
			id = fmt.Sprintf("call_%d", calls)
			add("assistant", "", "", fmt.Sprintf(
				`[{"id": %q, "type": "function", "function": {"name": %s, "arguments": %s}}]`,
				id, encode(turn.tool), encode(turn.arguments)), "")
		}
		add(turn.role, turn.text, id, "", turn.tool)
	}
	exec(`INSERT INTO sessions (id, source, title, model, started_at, ended_at,
		message_count, tool_call_count, input_tokens, output_tokens)
		VALUES (?, ?, nullif(?, ''), 'sample-model', ?, ?, ?, ?, ?, ?)`,
		s.ID, s.Source, s.Title, s.Start.Unix(), s.Start.Unix()+int64(messages), messages, calls, input, output)
}

// WriteTasks adds tasks to a home's kanban.db.
func WriteTasks(home string, tasks ...Task) error {
	return write(filepath.Join(home, "kanban.db"), kanbanSchema, func(exec execFunc) {
		for _, t := range tasks {
			failures, lastError := 0, ""
			for i, run := range t.Runs {
				start := t.Created.Unix() + int64(i+1)*600
				exec(`INSERT INTO task_runs (task_id, status, outcome, started_at, ended_at, summary, error, metadata)
		VALUES (?, 'done', ?, ?, ?, ?, ?, ?)`,
					t.ID, run.Outcome, start, start+95, run.Summary, run.Error,
					encode(map[string]string{"worker_session_id": run.Session}))
				failures, lastError = failures+1, run.Error
				if run.Error == "" {
					failures = 0
				}
			}
			exec(`INSERT INTO tasks (id, title, body, assignee, status, skills, created_at,
		consecutive_failures, last_failure_error)
				VALUES (?, ?, ?, 'default', ?, ?, ?, ?, ?)`,
				t.ID, t.Title, t.Body, t.Status, encode(t.Skills), t.Created.Unix(), failures, lastError)
		}
	})
}

type execFunc func(query string, args ...any)

// write runs fill in one transaction, which the first failure ends.
func write(path, schema string, fill func(execFunc)) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1)
	exec := func(query string, args ...any) {
		if err == nil {
			_, err = db.Exec(query, args...)
		}
	}
	exec("PRAGMA busy_timeout=5000; PRAGMA journal_mode=WAL; PRAGMA synchronous=OFF; BEGIN;" + schema)
	fill(exec)
	exec("COMMIT")
	return err
}

func encode(value any) string { return text.JSON(value, "") }
