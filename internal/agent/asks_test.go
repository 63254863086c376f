package agent_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/agent"
)

func TestAsks(t *testing.T) {
	chat := func(rows ...string) string {
		file := filepath.Join(t.TempDir(), "chat.jsonl")
		if err := os.WriteFile(file, []byte(strings.Join(rows, "\r\n")), 0o600); err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf(`"BeforeModel","transcript_path":%q`, file)
	}
	const failed = `{"type":"gemini","toolCalls":[{"name":"activate_skill","args":{"name":"tea"},"status":"error"},` +
		`{"name":"activate_skill","args":{"name":"jam"},"status":"success"}]}`
	for _, tt := range [][2]string{
		{`"UserPromptSubmit","prompt":" /tea for two"`, "tea"},
		{`"UserPromptSubmit","prompt":"Use $tea, then ($泡茶). Not /jam or $HOME or $ alone."`, "tea 泡茶"},
		{`"BeforeAgent","prompt":"/tmp/a is full"`, ""},
		{`"PostToolBatch","tool_calls":[
			{"tool_name":"Skill","tool_input":{"skill":"/tea"},"tool_response":"Unknown skill: tea"},
			{"tool_name":"Skill","tool_input":{"skill":"jam"},"tool_response":"Launching skill: jam"},
			{"tool_name":"Bash","tool_input":{"name":"eggs"},"tool_response":"Unknown skill: eggs"}]`, "tea"},
		{`"PostToolBatch","tool_calls":7`, ""},
		{chat(failed, `{"type":"user"}`, `{"$set":{}}`, `{"ty`), "tea"},
		{chat(failed, `{"type":"gemini","content":"Done."}`), ""},
		{`"BeforeModel","transcript_path":""`, ""},
	} {
		call, err := agent.ParseCall([]byte(`{"hook_event_name":` + tt[0] + `}`))
		if got := strings.Join(call.Asks(), " "); err != nil || got != tt[1] || call.AtTool() {
			t.Errorf("%s: got %q, %v", tt[0], got, err)
		}
	}
}

func TestANoticeBeforeTheModelKeepsTheMessages(t *testing.T) {
	call, err := agent.ParseCall([]byte(`{"hook_event_name":"BeforeModel","llm_request":{"messages":[{"content":"a"}]}}`))
	reply, _ := json.Marshal(call.Notice("b"))
	if want := `"messages":[{"content":"a"},{"content":"b","role":"user"}]`; !strings.Contains(string(reply), want) {
		t.Errorf("got %s, %v", reply, err)
	}
}
