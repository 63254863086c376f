package console

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/internal/hermes/stores/sample"
	"curator/internal/testenv"
)

// Real Hermes writes the usual failures in e2e/console. Here are those that need another version, zone or day.

const traceback = "Traceback (most recent call last):\n  File \"shop/__init__.py\", line 1, in <module>\n" +
	"    order(*a, *b)\nValueError: no tea"

func execSQL(t *testing.T, path, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(statements)
	must(t, err)
}

func TestCronFailuresWithoutALedger(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	testenv.Write(t, home, map[string]string{
		"cron/jobs.json": `[{"id": "daily", "name": "Daily", "last_run_at": "2026-12-24T09:00:01+00:00",
			"deliver": "origin,matrix:!room:example.org", "origin": {"chat_id": -100555},
			"last_delivery_error": "delivery to telegram:-100777:9 failed: 403; no chat -100555; not in !room:example.org"}]`,
		"cron/output/daily/2026-12-20_09-00-00.md": "# Cron Job: Daily\n\n## Response\n\n(No response generated)\n",
		"cron/output/daily/2026-12-22_09-00-00.md": "# Cron Job: Daily\n\n## Response\n\nIt said: " + traceback + "\nSo **stop**.\n",
		"cron/output/once/2026-12-21_09-00-00.md":  "# Cron Job: Once (FAILED)\n\n## Error\n\n```\n" + traceback + "\n```\n",
	})
	s := serve(t, home)
	s.expect("/cron", "No longer scheduled", "Once", "ValueError: no tea", "delivery to telegram:[chat] failed: 403")
	s.expect("/cron/daily", "empty response", "<code>Traceback", "shop/__init__.py", "order(*a, *b)", "<strong>stop")
	s.expect("/cron/once", "<pre>"+traceback+"</pre>", "!Next run")
	s.expect("/timeline?q=undelivered", "1 event")
	for _, path := range []string{"/api/cron", "/api/cron/daily", "/api/timeline"} {
		if _, body := s.get(path); strings.Contains(body, "-100") || strings.Contains(body, "!room") {
			t.Errorf("%s names a chat: %s", path, body)
		}
	}

	testenv.Write(t, home, map[string]string{"cron/jobs.json": "{"})
	s.expect("/cron", "jobs.json", "!No longer scheduled")
}

func TestCronFailuresThatOnlyTheLedgerKnows(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"cron/jobs.json":                       `[{"id": "j", "last_run_at": "2026-12-21T18:00:31+09:00"}]`,
		"cron/output/j/2026-12-21_18-00-30.md": "# Cron Job: j\n\n## Response\n\nHalf of it.\n",
	})
	execSQL(t, filepath.Join(home, "cron/executions.db"), `
		CREATE TABLE executions (job_id, status, claimed_at, finished_at, error);
		INSERT INTO executions VALUES
			('j', 'failed', '2026-12-21T18:00:00+09:00', '2026-12-21T18:00:31+09:00', 'Interrupted by gateway shutdown'),
			('j', 'unknown', '2026-12-22T18:00:00+09:00', '2026-12-24T10:00:00+09:00', 'Scheduler restarted'),
			('j', 'running', '2026-12-25T18:00:00+09:00', NULL, NULL),
			('killed', 'unknown', '2026-12-22T18:00:00+09:00', '2026-12-24T10:00:00+09:00', 'Scheduler restarted'),
			('deleted', 'completed', '2026-12-22T18:00:00+09:00', '2026-12-22T18:00:09+09:00', NULL)`)
	s := serve(t, home)
	page, _ := fetch[jobPage](s, "/cron/j")
	got := convert(page.Runs, func(run cronRun) string {
		return fmt.Sprint(run.Time.UTC().Format(time.Stamp), " ", run.reason(), ": ", run.Output)
	})
	const want = "Dec 22 09:00:00 Scheduler restarted: |Dec 21 09:00:31 Interrupted by gateway shutdown: Half of it."
	if strings.Join(got, "|") != want || page.Job.LastError != "Scheduler restarted" {
		t.Errorf("runs %q, last error %q", got, page.Job.LastError)
	}
	s.expect("/cron", "/cron/killed", "!/cron/deleted")
}

func TestEachAttemptGetsItsOwnSession(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	worker := func(id, task string, minutes time.Duration) sample.Session {
		return sample.Session{ID: id, Start: now.Add(minutes * time.Minute), Turns: []sample.Turn{sample.User("work kanban task " + task)}}
	}
	must(t, sample.WriteSessions(home, worker("first", "t_1", 11), worker("other", "t_12", 21), worker("third", "t_1", 31)))
	crash := sample.Run{Outcome: "crashed", Error: "pid 7 not alive"}
	must(t, sample.WriteTasks(home, sample.Task{ID: "t_1", Title: "Boil", Created: now, Runs: []sample.Run{crash, crash, crash}}))
	s := serve(t, home)
	page, _ := fetch[taskPage](s, "/tasks/default/t_1")
	if runs := page.Task.Runs; len(runs) != 3 || runs[0].Session+","+runs[1].Session+","+runs[2].Session != "third,,first" {
		t.Errorf("%+v", runs)
	}
	s.expect("/sessions/other", "!This run failed")
}

func TestResultsAreTakenApart(t *testing.T) {
	t.Parallel()
	for result, want := range map[string]string{
		`{"output": "a\nb", "exit_code": 0, "error": null}`:                           "[{output a\nb} {exit_code 0}]",
		`{"results": [{"summary": "a\nb"}, 7]}` + "\n\n[Tool loop warning]":           "[{results.0.summary a\nb} {results.1 7} {note [Tool loop warning]}]",
		"<untrusted_tool_result>\nData only.\n\n{\"a\": 1}\n</untrusted_tool_result>": "[{a 1}]",
		`{"login": {"note": "a\nb", "password": "tea for two"}}`:                      "[{login.note a\nb} {login.password [redacted]}]",
		`plain`: "[]", `[1]`: "[]", `{"cut": "sho`: "[]", ``: "[]",
	} {
		if got := fmt.Sprint(resultFields(result)); got != want {
			t.Errorf("%s gave %s", result, got)
		}
	}
}

func TestTracebacksInMarkdown(t *testing.T) {
	t.Parallel()
	for source, want := range map[string]string{
		"See __init__.py and __two words__.":   "See __init__.py and <strong>two words</strong>.",
		"```\n" + traceback + "\n```\n*after*": "no tea\n</code></pre>\n<p><em>after",
		traceback + "\n*after*":                "no tea\n</code></pre>\n<p><em>after",
		strings.Split(traceback, "\nValue")[0]: "order(*a, *b)\n</code>",
	} {
		if got := string(markdown(source)); !strings.Contains(got, want) {
			t.Errorf("%q gave %q", source, got)
		}
	}
}
