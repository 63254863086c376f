package setup

import (
	"bytes"
	"slices"

	"curator/internal/setup/splice"
)

// A group is an entry of an event's list, in the format that Claude Code, Codex and Gemini CLI share.
type group struct {
	Matcher string    `json:"matcher"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int64  `json:"timeout"`
}

// events lists the moments at which the agent calls the hook. The first is before a call.
func (a Agent) events() []string {
	switch a {
	case Hermes:
		return []string{"pre_tool_call", "post_tool_call"}
	case Claude:
		return []string{"PreToolUse", "PostToolUse", "PostToolUseFailure"}
	case Codex:
		return []string{"PreToolUse", "PostToolUse"}
	}
	return []string{"BeforeTool", "AfterTool"}
}

// Sends reports whether the agent calls hooks with an event of this name.
func (a Agent) Sends(event string) bool { return slices.Contains(a.events(), event) }

// MentionsHook reports, without parsing it, whether the agent's configuration calls curator for any library.
func (t Target) MentionsHook() bool {
	config, _ := read(t.Files()[0])
	return bytes.Contains(config, []byte("hook agent"))
}

func (t Target) editSettings(old []byte, install bool) ([]byte, error) {
	doc := splice.NewJSON(old)
	want := handler{"command", t.command(), int64(timeout.Seconds())}
	if t.Agent == Gemini {
		want.Timeout = timeout.Milliseconds()
	}
	for _, event := range t.Agent.events() {
		var groups []group
		doc.Get("hooks."+event, &groups)
		present := false
		for i, g := range slices.Backward(groups) {
			if install && slices.ContainsFunc(g.Hooks, func(h handler) bool { return h.Command == want.Command }) {
				present = true
			} else if len(g.Hooks) == 1 && t.owns(g.Hooks[0].Command) {
				doc.Remove("hooks."+event, i)
			}
		}
		if install && !present {
			doc.Append("hooks."+event, group{".*", []handler{want}})
		}
	}
	return doc.Bytes()
}
