package records

import (
	"database/sql"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
)

func TestClaude(t *testing.T) {
	h := newHome(t)
	session := []string{
		`{"type":"call-started","timestamp":"2026-03-01T12:00:01Z","name":"Skill","input":{"skill":"called"}}` + "\n",
		claudeLoad(0, "called"),
		claudeUser(0, `[{"type":"text","text":"Base directory for this skill: @/skills/called\n\nBody"}]`),
		claudeUser(1, `"<command-message>typed</command-message>\n<command-name>/typed</command-name>"`),
		claudeUser(1, `"What does <command-name>/unused</command-name> mean?"`),
		claudeUser(1, `[{"type":"tool_result","content":"<command-name>/unused</command-name>"}]`),
		strings.Replace(claudeLoad(2, "unused"), `project"}`, `proj`, 1),
		"\x00\x00 not JSON\n\n",
		claudeCall(2, "a", "Read", `{"file_path":"@/skills/read/references/a.md"}`),
		claudeCall(2, "b", "Bash", `{"command":"cd ~/skills/run && cat SKILL.md && ./scripts/go"}`),
		claudeCall(5, "c", "Write", `{"file_path":"@/skills/unused/SKILL.md"}`),
	}
	h.write(".claude/projects/p/s.jsonl", session...)
	h.write(".claude/projects/p/fork.jsonl", session...)
	h.write(".claude/projects/p/s/subagents/agent-1.jsonl", claudeLoad(7, "called"))
	h.write(".claude.json", `{"skillUsage":{"called":{"usageCount":2,"lastUsedAt":1772366400000},`,
		`"old":{"usageCount":95,"lastUsedAt":1700000000000}}}`)
	h.wantCounts(map[string]int{"called": 2, "typed": 1, "read": 1, "run": 1, "old": 95, "unused": 0})
	h.wantDays(0, 1, 2, 5, 7)
	if last := h.usage(h.read(), "called")[Claude].Last; !last.Equal(onDay(7)) {
		t.Errorf("last used %v", last)
	}
}

func TestCodex(t *testing.T) {
	h := newHome(t)
	read := `{"type":"function_call","name":"exec_command","call_id":"call_0123456789abcdefghijklmn","arguments":` +
		quote(`{"cmd":"sed -n 1,200p read/SKILL.md"}`) + `}`
	context := `{"type":"turn_context","payload":{"cwd":"@/skills"}}` + "\n"
	const rollout = ".codex/sessions/2026/03/01/rollout-a.jsonl"
	h.write(rollout, context,
		codexItem(0, `{"type":"message","role":"user","content":[{"text":`+
			`"<skill>\n<name>typed</name>\n<path>@/skills/typed/SKILL.md</path>"}]}`),
		codexItem(0, `{"type":"message","role":"developer","content":[{"text":"<skill><name>unused</name>"}]}`),
		codexItem(0, `{"type":"function_call_output","output":"@/skills/unused/SKILL.md"}`),
		codexItem(0, `{"type":"local_shell_call","action":{"command":["bash","-lc","cat ~/skills/old/SKILL.md"]}}`),
		codexItem(0, `{"type":"custom_tool_call","name":"exec","input":`+
			quote(`await tools.exec_command({cmd: "python3 tools.py", workdir: '@/skills/run'})`)+`}`))
	h.read()
	h.append(rollout, codexItem(1, read))
	want := map[string]int{"typed": 1, "read": 1, "run": 1, "old": 1, "unused": 0}
	h.wantCounts(want)

	h.write(".codex/archived_sessions/rollout-fork.jsonl", context, codexItem(9, read))
	check(t, os.Rename(h.path(rollout), h.path(".codex/archived_sessions/rollout-a.jsonl")))
	h.wantCounts(want)
	h.wantDays(0, 1, 9)
}

func TestACompressedRolloutCountsOnce(t *testing.T) {
	h := newHome(t)
	typed := `{"type":"message","role":"user","content":[{"text":"<skill><name>typed</name>"}]}`
	h.write(".codex/sessions/rollout-a.jsonl", codexItem(0, typed))
	h.wantCounts(map[string]int{"typed": 1})
	packed := must(zstd.NewWriter(nil)).EncodeAll([]byte(codexItem(0, typed)+codexItem(3, typed)), nil)
	check(t, os.WriteFile(h.path(".codex/sessions/rollout-a.jsonl.zst"), packed, 0o644))
	h.wantCounts(map[string]int{"typed": 2})
	h.wantDays(0, 3)
}

func TestGemini(t *testing.T) {
	h := newHome(t)
	message := func(day int, tool, args, status string) string {
		return fmt.Sprintf(`{"id":"m%d","timestamp":%s,"toolCalls":[{"id":"c","name":%q,"args":%s,"status":%q}]}`+"\n",
			day, quote(onDay(day)), tool, args, status)
	}
	h.write(".gemini/tmp/p/.project_root", "@/project")
	h.write(".gemini/tmp/p/chats/session-a.jsonl",
		message(0, "activate_skill", `{"name":"called"}`, "scheduled"),
		message(0, "activate_skill", `{"name":"called"}`, "success"),
		message(1, "read_file", `{"file_path":"../skills/read/SKILL.md"}`, "success"))
	h.write(".gemini/tmp/p/chats/a/sub.jsonl",
		message(2, "run_shell_command", `{"command":"sh ~/skills/run/a.sh"}`, ""))
	h.write(".gemini/tmp/p/chats/session-b.json", "{\n\"messages\": [\n",
		message(-3, "activate_skill", `{"name":"called"}`, "success"), "]}")
	h.write(".gemini/tmp/p/logs/other.jsonl", message(4, "activate_skill", `{"name":"unused"}`, ""))
	h.wantCounts(map[string]int{"called": 2, "read": 1, "run": 1, "unused": 0})
	h.wantDays(-3, 0, 1, 2)
}

type hermesDB struct {
	*home
	db *sql.DB
}

func (h *home) hermesDB(dir string) hermesDB {
	check(h.T, os.MkdirAll(h.path(dir), 0o755))
	db := must(sql.Open("sqlite", h.path(dir+"/state.db")))
	h.Cleanup(func() { db.Close() })
	must(db.Exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
		CREATE TABLE sessions (id TEXT, source TEXT, started_at REAL);
		CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, timestamp REAL)`))
	for _, source := range []string{"cli", "cron", "webhook", "subagent", "curator"} {
		must(db.Exec("INSERT INTO sessions VALUES (?1, ?1, ?2)", source, start.Unix()))
	}
	return hermesDB{h, db}
}

func (h hermesDB) add(session string, day int, role, content, calls string) {
	must(h.db.Exec("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?)", session, role,
		strings.ReplaceAll(content, "@", h.dir), calls, onDay(day).Unix()))
}

func (h hermesDB) call(session string, day int, tool, args string) {
	h.add(session, day, "assistant", "", fmt.Sprintf(`[{"id":"c","function":{"name":%q,"arguments":%q}}]`, tool, args))
}

func TestHermes(t *testing.T) {
	h := newHome(t)
	db := h.hermesDB(".hermes")
	db.call("cli", 0, "skill_view", `{"name":"ops:pager"}`)
	db.call("cli", 0, "skill_view", `{"name":"ops:pager"}`) // As compaction repeats it.
	db.add("cli", 0, "user", "[IMPORTANT: The user has invoked the \"typed\" skill, indicating]\n\n"+
		"[Skill directory: @/skills/typed]\n", "")
	db.add("cli", 1, "user", "[IMPORTANT: The user has invoked the \"unused\" skill bundle, loading]\n\n"+
		"Skills loaded: typed, bundled\n", "")
	db.add("cli", 1, "tool", "[IMPORTANT: The user has invoked the \"unused\" skill, indicating]", "{damaged")
	db.call("curator", 2, "skill_view", `{"name":"unused"}`)
	db.call("cron", 3, "terminal", `{"command":"python3 ~/skills/run/a.py"}`)
	db.call("subagent", 3, "web_search", "{}")
	db.call("webhook", 3, "web_search", "{}")
	h.hermesDB(".hermes/profiles/work").call("cli", 4, "skill_view", `{"name":"ops/pager"}`)
	h.wantCounts(map[string]int{"ops/pager": 2, "typed": 2, "bundled": 1, "run": 1, "unused": 0})
	h.wantDays(0, 1, 4)

	db.call("cli", 5, "read_file", `{"path":"~/skills/run/SKILL.md"}`)
	h.wantCounts(map[string]int{"run": 2})
	must(db.db.Exec("DELETE FROM messages"))
	db.call("cli", 6, "skill_view", `{"name":"run"}`)
	h.wantCounts(map[string]int{"ops/pager": 2, "run": 3})
}

func TestUseThroughALink(t *testing.T) {
	h := newHome(t)
	h.write("elsewhere/skill-b/SKILL.md", "")
	h.write("skills/a/SKILL.md", "")
	h.write(".claude/projects/p/s.jsonl", claudeLoad(0, "alias"),
		claudeCall(1, "", "Read", `{"file_path":"~/.claude/skills/alias/SKILL.md"}`),
		claudeCall(2, "", "Read", `{"file_path":"~/elsewhere/skill-b/SKILL.md"}`),
		claudeCall(3, "", "Read", `{"file_path":"~/.claude/skills/gone/SKILL.md"}`),
		claudeCall(4, "", "Read", `{"file_path":"~/.claude/skills/loop/SKILL.md"}`))
	check(t, os.Mkdir(h.path(".claude/skills"), 0o755))
	for link, target := range map[string]string{
		".claude/skills/alias": "../../skills/a", "skills/b": h.path("elsewhere/skill-b"),
		".claude/skills/gone": "../../skills/archived", ".claude/skills/loop": "loop/loop",
	} {
		check(t, os.Symlink(target, h.path(link)))
	}
	h.wantCounts(map[string]int{"a": 2, "b": 1, "archived": 1})
}

func TestAFileCountsForTheInnermostSkill(t *testing.T) {
	read := Total{Target{Kind: Opened, Paths: []string{"/skills/a/b/SKILL.md"}}, Tally{Count: 1}}
	skills := []Skill{{Name: "a", Path: "a", Dir: "/skills/a"}, {Name: "b", Path: "a/b", Dir: "/skills/a/b"}}
	usage := Summary{"/c": {Totals: []Total{read}}}.UsageIn(Library{Skills: skills}, []Source{{Agent: Codex, Dir: "/c"}})
	if usage[0].Total().Count != 0 || usage[1][Codex].Count != 1 {
		t.Errorf("got %v", usage)
	}
}

func TestCommands(t *testing.T) {
	for command, want := range map[string]string{
		`cat "$HOME/skills/a b/SKILL.md" | head -5`:                        "/h/skills/a b/SKILL.md",
		`D="${X:-$CODEX_HOME}/skills/a"; timeout 9 python3 -u "$D/x.py"`:   "/h/.codex/skills/a/x.py",
		`KEY=secret uv run --with x /skills/a/x.py --token a.b`:            "/skills/a/x.py",
		`out=$(/skills/a/bin/tool 'some text.md')`:                         "/skills/a/bin/tool",
		`bash -c "cd /skills/a && node x.js $UNSET"`:                       "/skills/a/x.js",
		`cd /skills/a; curl https://u:secret@host.io; sed 's/a/b.c/' y.md`: "/skills/a/y.md",
		`cd /skills/a; python3 -c 'import os.path'`:                        "",
		`ls /skills/a; rm /skills/a/x.py; git add /skills/a/SKILL.md`:      "",
		`sed -i s/a/b/ /skills/a/SKILL.md; cat > /skills/a/SKILL.md`:       "",
		`head /skills/*/SKILL.md; cat /skills/$name/SKILL.md`:              "",
		`cat /skills/a/SKILL.md "unclosed`:                                 "",
	} {
		sh := Source{Agent: Codex, Dir: "/h/.codex", Home: "/h"}.newShell("/project", "")
		sh.script(command)
		opened := slices.DeleteFunc(sh.opened, func(path string) bool { return path == "" })
		if got := strings.Join(opened, ","); got != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestNoTextIsKept(t *testing.T) {
	h := newHome(t)
	h.write(".claude/projects/p/s.jsonl",
		claudeUser(0, `"<command-name>/a</command-name><command-args>PRIVATE</command-args>"`),
		claudeUser(0, `"Base directory for this skill: @/skills/a\nPRIVATE"`),
		claudeCall(0, "PRIVATE", "Skill", `{"skill":"a","args":"PRIVATE"}`),
		claudeCall(0, "", "Bash", `{"command":"cd @/skills/a; K=PRIVATE sh x.sh PRIVATE.txt; cat @/PRIVATE.md"}`))
	h.wantCounts(map[string]int{"a": 3})
	if strings.Contains(string(h.cache)+quote(h.read()), "PRIVATE") {
		t.Errorf("kept text: %s", quote(h.read()))
	}
}
