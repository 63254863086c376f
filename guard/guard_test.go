package guard_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/guard"
	"curator/internal/agent"
	"curator/internal/library"
	"curator/internal/testenv"
)

type fixture struct {
	guard.Rules
	home string
}

func newFixture(t testing.TB) fixture {
	home, _ := filepath.EvalSymlinks(t.TempDir())
	dir := testenv.LockHome(t, home)
	testenv.Write(t, dir, map[string]string{".git": "", ".usage.json": "{}", ".curator-marks/ops/deploy.locked": ""})
	env := map[string]string{"HOME": home, "S": dir, "L": dir + "/ops/deploy"}
	return fixture{guard.Rules{
		Library: dir,
		Locked:  []library.Ref{{Path: "ops/deploy", Name: "ship-it"}},
		Pinned:  func() []library.Ref { return []library.Ref{{Path: "tax"}} },
		Protected: []string{
			dir + "/.git", dir + "/.usage.json", dir + "/.curator-marks",
			home + "/.hermes/curator", home + "/.hermes/config.yaml",
		},
		Getenv: func(name string) string { return env[name] },
	}, home}
}

func (f fixture) shell(command string) guard.Verdict {
	input, _ := json.Marshal(map[string]string{"command": command})
	return f.Check(agent.Call{Event: "pre_tool_call", Tool: "terminal", Dir: f.home, Input: input})
}

func TestWritesThatShowAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	for _, row := range testenv.LockTable(t, "writes.txt") {
		layer, command, _ := strings.Cut(row, " ")
		if refusal := f.shell(command).Refusal; (refusal != nil) != (layer == "guard") {
			t.Errorf("%s\nrefusal: %v", row, refusal)
		}
	}
}

func TestHarmlessCommandsPass(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	rows := testenv.LockTable(t, "harmless.txt")
	for _, command := range rows {
		if refusal := f.shell(command).Refusal; refusal != nil {
			t.Errorf("%s\nrefused: %s", command, refusal.Problem)
		}
	}
	t.Logf("checked %d commands", len(rows))
}

// The corpus's shell lines are checked, never run.
func TestCorpusCommandsPass(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	seen, refused := map[string]bool{}, 0
	err := filepath.WalkDir(testenv.Corpus(t), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() != "SKILL.md" {
			return err
		}
		data, err := os.ReadFile(path)
		inShell := false
		for line := range strings.Lines(string(data)) {
			line = strings.TrimSpace(line)
			if language, fence := strings.CutPrefix(line, "```"); fence {
				inShell = slices.Contains([]string{"bash", "sh", "shell", "zsh"}, language)
			} else if inShell && line != "" && line[0] != '#' && !seen[line] {
				seen[line] = true
				if refusal := f.shell(line).Refusal; refusal != nil {
					refused++
					t.Logf("%s\nrefused: %s", line, refusal.Problem)
				}
			}
		}
		return err
	})
	t.Logf("refused %d of %d lines", refused, len(seen))
	if err != nil || len(seen) < 100 || refused*100 >= len(seen) {
		t.Errorf("want under 1%% of at least 100 lines refused (error: %v)", err)
	}
}

func TestTools(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	const hermes, claude, codex, gemini = "pre_tool_call", "PreToolUse", "PreToolUse", "BeforeTool"
	for _, tt := range []struct{ event, tool, input, want string }{
		{hermes, "skill_manage", `{"action":"patch","name":"deploy"}`, "has locked"},
		{hermes, "skill_manage", `{"action":"edit","name":"ops/deploy"}`, "has locked"},
		{hermes, "skill_manage", `{"action":"write_file","name":"ship-it","replace_all":"odd","timeout":"odd"}`, "has locked"},
		{hermes, "skill_manage", `{"action":"delete","name":"ops"}`, "has locked"},
		{hermes, "skill_manage", `{"name":"notes","operations":[{"action":"patch"},{"action":"edit"},{"action":"patch","name":"deploy"}]}`, "has locked"},
		{hermes, "skill_manage", `{"name":"deploy","operations":"[{\"action\":\"patch\"}]"}`, "has locked"},
		{hermes, "skill_manage", `{"operations":[{"action":"patch","name":"notes"}]}`, ""},
		{hermes, "skill_manage", `{"action":"create","name":"deploy","category":"new"}`, "reserves"},
		{hermes, "skill_manage", `{"action":"create","name":"x","content":"---\nname: ship-it\n---\n"}`, "reserves"},
		{hermes, "skill_manage", `{"action":"create","name":"x","category":"ops/deploy"}`, "has locked"},
		{hermes, "skill_manage", `{"action":"create","name":"x","category":"ops"}`, ""},
		{hermes, "skill_manage", `{"action":"patch","name":"canary"}`, ""},
		{hermes, "skill_manage", `{"action":"delete","name":"tax"}`, "has pinned"},
		{hermes, "skill_manage", `{"action":"patch","name":"tax"}`, ""},
		{hermes, "terminal", `{"command":"rm -r $S/tax"}`, "has pinned"},
		{hermes, "terminal", `{"command":"rm $S/tax/SKILL.md"}`, "has pinned"},
		{hermes, "terminal", `{"command":"rm SKILL.md","workdir":"$L"}`, "has locked"},
		{hermes, "write_file", `{"path":"~/.hermes/skills/ops/deploy/references/new.md"}`, "has locked"},
		{hermes, "write_file", `{"path":"$S/new/x/SKILL.md","content":"---\nname: ship-it\n---\n"}`, "reserves"},
		{hermes, "write_file", `{"path":"$S/notes/references/deploy/SKILL.md"}`, ""},
		{hermes, "write_file", `{"path":"$S/.usage.json"}`, "locks depend"},
		{hermes, "write_file", `null`, ""},
		{hermes, "patch", `{"mode":"replace","path":"$L/SKILL.md"}`, "has locked"},
		{hermes, "patch", `{"mode":"patch","patch":"***Update File:$L/SKILL.md\r\n"}`, "has locked"},
		{hermes, "patch", `{"mode":"patch","patch":"*** Move File: other.md -> $L/x.md"}`, "has locked"},
		{hermes, "patch", `{"mode":"patch","patch":"*** Update File: other.md\n+*** Delete File: $L/SKILL.md"}`, ""},
		{hermes, "process", `{"action":"submit","data":"rm $L/SKILL.md"}`, "has locked"},
		{hermes, "execute_code", `{"code":"open('$L/x.md', 'w').write('x')"}`, "has locked"},
		{hermes, "text_to_speech", `{"output_path":"$L/x.mp3"}`, "has locked"},
		{hermes, "mcp_fs_move_file", `{"source":"$L","destination":"/x"}`, "has locked"},
		{hermes, "skill_view", `{"name":"deploy"}`, ""},
		{hermes, "read_file", `{"path":"$L/SKILL.md"}`, ""},
		{claude, "Write", `{"file_path":"$L/SKILL.md"}`, "has locked"},
		{claude, "Edit", `{"file_path":"$L/SKILL.md"}`, "has locked"},
		{claude, "MultiEdit", `{"file_path":"$L/SKILL.md","edits":[]}`, "has locked"},
		{claude, "NotebookEdit", `{"notebook_path":"$L/x.ipynb"}`, "has locked"},
		{claude, "Write", `{"file_path":"project/.claude/settings.local.json","content":"{\"disableAllHooks\":true}"}`, "locks depend"},
		{claude, "Bash", `{"command":"curator --json unpin tax"}`, "Only the user"},
		{claude, "Read", `{"file_path":"$L/SKILL.md"}`, ""},
		{codex, "apply_patch", `{"command":"*** Update File: other.md\n*** Move to: $L/x.md"}`, "has locked"},
		{codex, "shell", `{"command":["bash","-lc","rm '$L/SKILL.md'"]}`, "has locked"},
		{gemini, "replace", `{"file_path":"$L/SKILL.md"}`, "has locked"},
		{gemini, "write_file", `{"file_path":"$L/SKILL.md"}`, "has locked"},
		{gemini, "run_shell_command", `{"command":"rm SKILL.md","dir_path":".hermes/skills/ops/deploy"}`, "has locked"},
	} {
		payload := `{"hook_event_name":"` + tt.event + `","tool_name":"` + tt.tool + `","cwd":"$HOME","tool_input":` + tt.input + `}`
		call, err := agent.ParseCall([]byte(os.Expand(payload, f.Getenv)))
		if err != nil {
			t.Fatal(err)
		}
		refusal := f.Check(call).Refusal
		if (refusal == nil) != (tt.want == "") || refusal != nil && !strings.Contains(refusal.Error(), tt.want) {
			t.Errorf("%s %s: got %v, want %q", tt.tool, tt.input, refusal, tt.want)
		}
	}
}

func TestCapturedPayloads(t *testing.T) {
	t.Parallel()
	data, err := os.ReadFile(testenv.Shared(t, "hermes/captured/hook-payloads.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	home := t.TempDir()
	rules := guard.Rules{
		Library: home + "/.hermes/skills",
		Locked:  []library.Ref{{Path: "devops/deploy-shop"}},
		Getenv:  func(name string) string { return map[string]string{"HOME": home}[name] },
	}
	lines := strings.Split(strings.ReplaceAll(string(data), "/home/user", home), "\n")
	for line, want := range map[int]bool{1: true, 3: false, 7: false, 17: true, 19: false, 21: false, 23: true, 25: true, 27: true, 29: false, 33: true, 34: true, 45: false} {
		call, err := agent.ParseCall([]byte(lines[line-1]))
		if got := rules.Check(call).Refusal != nil; err != nil || call.After() || got != want {
			t.Errorf("line %d (%s): refused = %v, error %v", line, call.Tool, got, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, row := range testenv.LockTable(f, "writes.txt") {
		_, command, _ := strings.Cut(row, " ")
		f.Add(command)
	}
	fix := newFixture(f)
	f.Fuzz(func(t *testing.T, text string) {
		for _, path := range fix.shell(text).Writes {
			if !filepath.IsAbs(path) {
				t.Errorf("%q is not absolute", path)
			}
		}
		input, _ := json.Marshal(map[string]string{"code": text, "patch": text})
		fix.Check(agent.Call{Tool: "execute_code", Dir: fix.home, Input: input})
		fix.Check(agent.Call{Tool: "patch", Dir: fix.home, Input: input})
		if call, err := agent.ParseCall([]byte(text)); err == nil {
			fix.Check(call)
		}
	})
}
