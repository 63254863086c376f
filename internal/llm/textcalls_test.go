package llm

import (
	"strings"
	"testing"
)

func TestCallsInText(t *testing.T) {
	const call, one = `{"name": "look", "arguments": {"at":"}"}}`, `look{"at":"}"}`
	for _, tt := range []struct{ content, prose, calls string }{
		{call, "", one},
		{"First [see] {this}:\n```json\n" + call + "\n```", "First [see] {this}:", one},
		{"<tool_call>" + call + "</tool_call>\n<tool_call>" + call + "</tool_call>", "", one + one},
		{"[TOOL_CALLS][" + call + "," + call + "]", "", one + one},
		{`{"tool_calls": [{"type": "function", "function": {"name": "look", "arguments": "{\"at\":\"}\"}"}}]}`, "", one},
		{`<|python_tag|>{"name": "look", "parameters": {"at":"}"}}`, "", one},
		{`{"tool": "look", "args": {"at":"}"}}`, "", one},
		{`<function=look>{"at":"}"}</function>`, "", one},
		{`[TOOL_CALLS]look[ARGS]{"at":"}"}`, "", one},
		{`{"name": "look"}`, "", "look"},
		{"<think>Perhaps " + call + "</think>No.", "No.", ""},
		{"Perhaps " + call + "\n</think>\nNo.", "No.", ""},
		{"<think>Perhaps " + call, "", ""},
		{`{"name": "shell", "arguments": {}}`, "same", ""},
		{`{"name": "look", "description": "Looks.", "parameters": {}}`, "same", ""},
		{`{"name": "look", "arguments": {"at":`, "same", ""},
		{`It strips <think> and </think> tags.`, "same", ""},
	} {
		prose, calls := callsInText(withoutThinking(tt.content), []Tool{{Name: "look"}})
		got := ""
		for _, call := range calls {
			got += call.Name + call.Arguments
		}
		if want := strings.Replace(tt.prose, "same", tt.content, 1); prose != want || got != tt.calls {
			t.Errorf("%s: got %q and %q", tt.content, prose, got)
		}
	}
}

func FuzzResponse(f *testing.F) {
	for _, seed := range []string{`{"choices":[{"message":{"content":"x","tool_calls":[null,1]}}]}`, `[{"error":{"message":[1]}}]`, `[[{"name":"look"}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		x := exchange{body: []byte(body)}
		if x.normalized(); x.message.Exists() {
			x.message.restore(object{"tool_calls": []byte("[{},{}]")}, strings.TrimSpace)
		}
		readErrorResponse(400, x.body).window()
		_, calls := callsInText(withoutThinking(body), []Tool{{Name: "look"}})
		for _, call := range calls {
			if call.Name != "look" {
				t.Errorf("found a call to %q, which is not on offer", call.Name)
			}
		}
	})
}
