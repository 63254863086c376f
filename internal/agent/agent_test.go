package agent_test

import (
	"encoding/json"
	"path/filepath"
	"testing"

	"curator/internal/agent"
)

func env(pairs ...string) func(string) string {
	values := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		values[pairs[i]] = pairs[i+1]
	}
	return func(name string) string { return values[name] }
}

func TestEachAgentIsComplete(t *testing.T) {
	for _, a := range agent.All() {
		h := a.Hooks
		if agent.Named(a.Name) != a || len(a.Markers) == 0 || a.ToolTimeoutUnit == 0 {
			t.Errorf("%q needs a name of its own, a marker and a unit for timeouts", a.Name)
		}
		if len(h.Files) == 0 || h.TimeoutUnit == 0 || h.Restart == "" || h.Notice == nil {
			t.Errorf("%s: incomplete hooks: %+v", a.Name, h)
		}
		if len(h.Events) < 2 || h.Events[0].Moment != agent.BeforeTool {
			t.Errorf("%s needs an event before a tool, and then one after it", a.Name)
		}
	}
}

// A payload does not name its sender, so a name must mean the same to all who use it.
func TestAgentsAgreeOnSharedNames(t *testing.T) {
	for _, a := range agent.All() {
		for kind, tools := range a.Tools {
			for _, tool := range tools {
				if got := (agent.Call{Tool: tool}).Kind(); got != kind {
					t.Errorf("%s lists %s as kind %d, but it reads as %d", a.Name, tool, kind, got)
				}
			}
		}
		for _, event := range a.Hooks.Events {
			call := agent.Call{Event: event.Name}
			b := call.Agent()
			ours, _ := json.Marshal(a.Hooks.Notice(event.Name, "x"))
			theirs, _ := json.Marshal(b.Hooks.Notice(event.Name, "x"))
			alike := a.ToolTimeoutUnit == b.ToolTimeoutUnit && a.OmitsShellDir == b.OmitsShellDir && a.CountsUse == b.CountsUse
			if !alike || string(ours) != string(theirs) || call.Moment() != event.Moment {
				t.Errorf("%s and %s both send %s, but differ", a.Name, b.Name, event.Name)
			}
		}
	}
}

func TestSkillsFolders(t *testing.T) {
	getenv := env("HOME", "/me", "CLAUDE_CONFIG_DIR", "/moved", "CODEX_HOME", "/codex")
	for a, want := range map[*agent.Agent]string{
		agent.Hermes: "/profile/skills", agent.Claude: "/moved/skills",
		agent.Codex: "/me/.agents/skills", agent.Gemini: "/me/.gemini/skills",
	} {
		if got := filepath.ToSlash(a.SkillsFolder("/profile", getenv)); got != want {
			t.Errorf("%s: got %s, want %s", a.Name, got, want)
		}
	}
}

func TestDetectCaller(t *testing.T) {
	for _, tt := range []struct {
		env  []string
		want agent.Caller
	}{
		{nil, agent.Caller{}},
		{[]string{"CLAUDE_CODE_SESSION_ID", "s"}, agent.Caller{}},
		{[]string{"CLAUDECODE", "1", "CLAUDE_CODE_SESSION_ID", "s"}, agent.Caller{Agent: true, Session: "s", Sign: "CLAUDECODE is set"}},
		{[]string{"GEMINI_CLI", "1", "CURATOR_ACTOR", "user"}, agent.Caller{Agent: true, Sign: "GEMINI_CLI is set"}},
		{[]string{"CURATOR_ACTOR", "Agent"}, agent.Caller{Agent: true, Sign: "CURATOR_ACTOR is agent"}},
	} {
		if got := agent.DetectCaller(env(tt.env...), false, false); got != tt.want {
			t.Errorf("%v: got %+v", tt.env, got)
		}
	}
}

func TestParseCall(t *testing.T) {
	for _, tt := range []struct {
		fields        string
		after, failed bool
	}{
		{`"hook_event_name":"BeforeTool","session_id":7`, false, false},
		{`"hook_event_name":"AfterTool"`, true, false},
		{`"hook_event_name":"PostToolUseFailure"`, true, true},
		{`"hook_event_name":"post_tool_call","extra":{"status":"blocked"}`, true, true},
		{`"hook_event_name":"SomethingNew"`, false, false},
	} {
		call, err := agent.ParseCall([]byte(`{` + tt.fields + `,"tool_name":"x"}`))
		if err != nil || call.After() != tt.after || call.Failed != tt.failed {
			t.Errorf("%s: got %+v, %v", tt.fields, call, err)
		}
	}
}
