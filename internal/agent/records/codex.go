package records

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Codex keeps sessions/YEAR/MONTH/DAY/rollout-*.jsonl. It moves those that a person archives, and compresses old ones.
var codexFormat = &format{
	folders: []string{"sessions", "archived_sessions"},
	enters:  func(string, int) bool { return true },
	isTranscript: func(file string, _ int) bool {
		return strings.HasSuffix(file, ".jsonl") || strings.HasSuffix(file, ".jsonl.zst")
	},
	watchDepth: 2,
	row:        codexRow,
}

// codexField finds an argument of a command in the JavaScript through which newer models call their tools.
var codexField = regexp.MustCompile(
	`\b(cmd|command|workdir)["']?\s*:\s*("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`)")

// codexTool finds where that JavaScript runs a command.
var codexTool = regexp.MustCompile(`tools\.(exec_command|shell\w*)\(`)

func codexRow(t *transcript, line []byte) {
	// The types of the row and of its payload come first.
	start := line[:min(len(line), 160)]
	if bytes.Contains(start, []byte(`_output"`)) {
		return
	}
	setsDir := bytes.Contains(start, []byte(`session_meta"`)) || bytes.Contains(start, []byte(`turn_context"`))
	if setsDir {
		if dir := gjson.GetBytes(line, "payload.cwd").Str; dir != "" {
			t.WorkDir = dir
		}
		return
	}
	if !isSkillPath(t.WorkDir) && !mentionsSkill(line) || gjson.GetBytes(line, "type").Str != "response_item" {
		return
	}
	row := parse(line)
	item := row.Get("payload")
	c := newCall(firstOf(item, "call_id", "id").Str, timeOf(row.Get("timestamp")), t.WorkDir)
	switch item.Get("type").Str {
	case "function_call":
		t.tool(c, item.Get("name").Str, gjson.Parse(item.Get("arguments").Str))
	case "local_shell_call":
		t.tool(c, "shell", item.Get("action"))
	case "custom_tool_call":
		if item.Get("name").Str == "exec" {
			codexProgram(t, c, item.Get("input").Str)
		}
	case "message":
		for _, message := range stringsOf(item.Get("content.#.text")) {
			if item.Get("role").Str == "user" && strings.HasPrefix(message, "<skill>") {
				t.named(c, between(message, "<name>", "</name>"))
				t.located(c, between(message, "<path>", "</path>"))
			}
		}
	}
}

func codexProgram(t *transcript, c call, program string) {
	var opened []string
	for _, toolCall := range codexTool.Split(program, -1)[1:] {
		var command, dir string
		for _, field := range codexField.FindAllStringSubmatch(toolCall, -1) {
			value := field[2][1 : len(field[2])-1]
			if field[2][0] == '"' {
				value = gjson.Parse(field[2]).Str
			}
			if field[1] == "workdir" {
				dir = value
			} else {
				command = value
			}
		}
		sh := t.newShell(c.workDir, dir)
		sh.script(command)
		opened = append(opened, sh.opened...)
	}
	t.opened(c, opened...)
}
