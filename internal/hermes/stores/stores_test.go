package stores

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"curator/internal/hermes/stores/sample"
	"curator/internal/testenv"
)

func noEnv(string) string { return "" }

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestCapturedHome(t *testing.T) {
	t.Parallel()
	home := testenv.CapturedHome(t)
	sessions, err := Sessions(t.Context(), home)
	must(t, err)
	equal(t, "sessions", len(sessions), 5)
	equal(t, "opening", sessions[4].Opening, "Save what we learned about deploys and taxes.")
	equal(t, "tokens", sessions[4].Tokens, Tokens{Input: 7000, Output: 350})
	last, err := LastActivity(t.Context(), home)
	must(t, err)
	equal(t, "last activity", last.Format("2006-01-02 15:04"), "2026-12-25 10:26")

	calls, err := SkillCalls(t.Context(), home)
	must(t, err)
	var refused []string
	for _, call := range calls {
		if call.Outcome != Succeeded {
			refused = append(refused, call.Name+" "+string(call.Outcome))
		}
	}
	equal(t, "first call", calls[0].Action+" "+calls[0].Category+"/"+calls[0].Name, "create devops/deploy-shop")
	equal(t, "refused calls", refused, []string{"tax-notes failed", "tax-notes failed"})

	tasks, err := Tasks(t.Context(), Boards(home, noEnv))
	must(t, err)
	equal(t, "task", fmt.Sprint(tasks[0].Skills, tasks[0].Runs[0].Session), "[deploy-shop]20261225_102636_169983")
	runs, err := CronRuns(t.Context(), home, 5)
	must(t, err)
	equal(t, "cron output", runs["4d6e32c76563"][0].Output, "Sales were flat.")
	memories, err := Memories(home)
	must(t, err)
	equal(t, "characters, as Hermes counted them", []int{memories[0].Used, memories[1].Used}, []int{114, 22})
}

const insertMessage = "INSERT INTO messages (session_id, role, content, tool_calls, tool_name, timestamp) VALUES ('s1', ?, ?, ?, ?, 1772360000)"

func TestSkillCallsInEveryShape(t *testing.T) {
	t.Parallel()
	home := newHome(t,
		sample.Call(SkillView, `{"success": true, "content": "`+strings.Repeat("long ", 1000)+`"}`, "name", "a"),
		sample.Call(SkillManage, `{"error": "locked"}`, "name", "b", "action", "delete"),
		sample.Call(SkillManage, `{"success": true, "staged": true}`, "name", "c", "action", "edit"),
		sample.Call("terminal", sample.OK, "command", "ls"))
	db := StateDB(home)
	execSQL(t, db, `INSERT INTO messages (session_id, role, content, tool_calls, tool_call_id, tool_name, timestamp)
		SELECT session_id, role, iif(role = 'tool', '[pruned]', content), tool_calls, tool_call_id, tool_name, timestamp FROM messages`)
	execSQL(t, db, insertMessage, "assistant", "",
		`[{"name": "skill_manage", "arguments": {"name": "d", "operations": [{"action": "create"}, {"action": "patch", "name": "e"}]}}]`, nil)
	execSQL(t, db, insertMessage, "tool", "<untrusted_tool_result source=\"x\">\n"+sample.OK, nil, SkillManage)
	execSQL(t, db, insertMessage, "assistant", "", `[{"name": "skill_view", "arguments": "{\"name\": \"f\"}"}, {"name": "skill_view", "arguments": "{cut"}]`, nil)
	calls, err := SkillCalls(t.Context(), home)
	must(t, err)
	var got []string
	for _, c := range calls {
		got = append(got, strings.TrimSpace(fmt.Sprintln(c.Action, c.Name, c.Outcome, c.Error)))
	}
	equal(t, "calls", got, []string{"view a ok", "delete b failed locked", "edit c staged", "create d ok", "patch e ok", "view f"})
}

func TestCallLogFollowsAdditionsAndDeletions(t *testing.T) {
	t.Parallel()
	home := newHome(t, sample.Call(SkillView, sample.OK, "name", "a"))
	execSQL(t, StateDB(home), insertMessage, "assistant", "", `[{"name": "skill_view", "arguments": {"name": "b"}}]`, nil)
	first, err := NewCallLog(SkillView).Update(t.Context(), home)
	must(t, err)
	execSQL(t, StateDB(home), insertMessage, "tool", sample.OK, nil, SkillView)
	second, err := first.Update(t.Context(), home)
	must(t, err)
	equal(t, "outcomes before and after", []Outcome{first.Calls[1].Outcome, second.Calls[1].Outcome}, []Outcome{Unknown, Succeeded})
	execSQL(t, StateDB(home), "DELETE FROM messages WHERE id <= 2")
	third, err := second.Update(t.Context(), home)
	must(t, err)
	equal(t, "calls after pruning", len(third.Calls), 1)
}

func TestTranscriptPages(t *testing.T) {
	t.Parallel()
	home := newHome(t, sample.User("\x00json:"+`[{"type": "text", "text": "see"}, {"type": "image_url"}]`), sample.Call("x", "done"), sample.Agent("bye"))
	execSQL(t, StateDB(home), "UPDATE messages SET active = 0, compacted = id < 4")
	first, err := ReadTranscript(t.Context(), home, "s1", 1, 2, 0)
	must(t, err)
	equal(t, "a result stays with its call", len(first.Messages), 3)
	equal(t, "structured content", first.Messages[0].Text+" "+first.Messages[0].State, "see\n\n[image_url] compacted")
	second, err := ReadTranscript(t.Context(), home, "s1", 1, 2, 4)
	must(t, err)
	equal(t, "the page of a message", fmt.Sprint(second.Page, second.Pages, second.Messages[0].State), "2 2undone")
}

func TestRelations(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	execSQL(t, StateDB(home), `INSERT INTO sessions (id, parent_session_id, end_reason, model_config) VALUES
		('a', 's1', 'compression', NULL), ('b', 'a', NULL, NULL), ('c', 'a', NULL, '{"_branched_from": "a"}')`)
	sessions, err := Sessions(t.Context(), home)
	must(t, err)
	got := map[string]string{}
	for _, s := range sessions {
		got[s.ID] = s.Relation
	}
	equal(t, "relations", got, map[string]string{"s1": "", "a": "subagent", "b": "continuation", "c": "branch"})
}

func TestOneDamagedBoardLeavesTheOthers(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	must(t, sample.WriteTasks(filepath.Join(root, "kanban", "boards", "shop"), sample.Task{ID: "t1", Created: start}))
	testenv.Write(t, root, map[string]string{"kanban.db": strings.Repeat("junk", 200)})
	tasks, err := Tasks(t.Context(), Boards(filepath.Join(root, "profiles", "work"), noEnv))
	if err == nil || len(tasks) != 1 || tasks[0].Board != "shop" {
		t.Errorf("got %v, %v", tasks, err)
	}
}

func TestPlugins(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"config.yaml":                           "plugins:\n  enabled: [shop, web/off]\n  disabled: [web/off]\n",
		".env":                                  "\ufeffexport A=1\r\nB=\"\" # later\r\n# C=1\r\n",
		"plugins/shop/plugin.yaml":              "\ufeffversion: 1.10\r\nhooks: [pre]\r\nprovides_tools: look\r\nrequires_env: [A, {name: B}]\r\noptional_env: [C]\r\n",
		"plugins/web/off/plugin.yml":            "name: off\n",
		"plugins/broken/plugin.yaml":            "name: [",
		"hermes-agent/plugins/shop/plugin.yaml": "version: 0\n",
		"hermes-agent/plugins/tg/plugin.yaml":   "kind: platform\n",
	})
	plugins, err := Plugins(home, noEnv)
	must(t, err)
	equal(t, "shop", plugins[1], Plugin{
		Key: "shop", Name: "shop", Version: "1.10", Kind: "standalone", Enabled: true, Tools: []string{"look"}, Hooks: []string{"pre"},
		Variables: []Variable{{"A", true, true}, {"B", true, false}, {"C", false, false}},
	})
	equal(t, "broken, bundled, disabled", []bool{plugins[0].Problem != "", plugins[2].Enabled, plugins[3].Enabled}, []bool{true, true, false})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"memories/MEMORY.md": "\ufeff一\r\ntwo § lines\r\n§\r\nthree\r\n§", ".env": "A=1", "config.yaml": "memory: {memory_char_limit: 50}",
		"cron/output/j/2026-03-01_18-00-00.md": "# Cron Job: x (FAILED)\r\n\r\n## Prompt\r\n\r\n## Error\r\nquoted\r\n\r\n## Error\r\n\r\ntimeout\r\n",
	})
	memories, err := Memories(home)
	must(t, err)
	equal(t, "entries", memories[0].Entries, []string{"一\ntwo § lines", "three"})
	equal(t, "limit", memories[0].Limit, 50)

	must(t, os.Chtimes(filepath.Join(home, "cron/output/j/2026-03-01_18-00-00.md"), start, start))
	byJob, err := CronRuns(t.Context(), home, 5)
	must(t, err)
	runs := byJob["j"]
	equal(t, "a run in Tokyo", fmt.Sprint(runs[0].Time.UTC().Format(time.TimeOnly), runs[0].Failed, runs[0].Output), "09:00:00truetimeout")

	must(t, os.Symlink(".env", filepath.Join(home, "SOUL.md")))
	if soul, err := Soul(home); err == nil || soul.Text != "" {
		t.Errorf("a link to .env gave %q, %v", soul.Text, err)
	}
}

func FuzzParsers(f *testing.F) {
	f.Add(`[{"id": "1", "function": {"name": "skill_manage", "arguments": "{\"name\": \"a\", \"operations\": \"[{}]\"}"}}, 7]`)
	f.Add(`{"success": false, "error": {"code": 1}, "cut`)
	f.Add("# Cron Job (FAILED)\n## Error\n")
	f.Fuzz(func(t *testing.T, s string) {
		for _, call := range callsOf(row{"tool_calls": s}, "") {
			call.MemoryOps()
			for _, op := range call.SkillOps() {
				if op.Name == "" {
					t.Error("an operation names no skill")
				}
			}
		}
		if outcome, reason := ReadResult(s); reason != "" && outcome != Failed {
			t.Errorf("%q has the reason %q", outcome, reason)
		}
		contentText("\x00json:" + s)
		if run := parseCronRun(s); !strings.Contains(s, run.Output) {
			t.Errorf("made-up output %q", run.Output)
		}
	})
}
