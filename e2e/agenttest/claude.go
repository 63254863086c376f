//go:build e2e || bench

package agenttest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"

	"github.com/tidwall/gjson"
)

type claude struct{}

func (c claude) install(u *User) {
	u.useNPM()
	u.Skills = filepath.Join(u.Home, ".claude", "skills")
	url := u.serve("/v1/messages", func(w http.ResponseWriter, _ *http.Request, body []byte) {
		c.reply(w, body, u.answer(Request{Body: body, Turn: gjson.GetBytes(body, "tools.0").Exists()}))
	})
	u.Env = []string{
		"ANTHROPIC_BASE_URL=" + url, "ANTHROPIC_API_KEY=none",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1",
	}
}

func (claude) arguments(prompt string) []string {
	return []string{"--permission-mode", "acceptEdits", "--allowedTools", "Bash Edit Write Read Skill", "-p", prompt}
}

func (claude) call(_ *User, step Step) toolCall {
	switch step.action {
	case load:
		return toolCall{name: "Skill", args: Args{"skill": step.target}}
	case read:
		return toolCall{name: "Read", args: Args{"file_path": step.target}}
	case write:
		return toolCall{name: "Write", args: Args{"file_path": step.target, "content": step.content}}
	}
	return toolCall{name: "Bash", args: Args{"command": step.target}}
}

// reply speaks Anthropic's Messages API.
func (claude) reply(w http.ResponseWriter, request []byte, call toolCall) {
	block, delta, stop := Args{"type": "text", "text": done}, Args{"type": "text_delta", "text": done}, "end_turn"
	empty := Args{"type": "text", "text": ""}
	if call.name != "" {
		block, stop = Args{"type": "tool_use", "id": call.id, "name": call.name, "input": call.args}, "tool_use"
		empty = Args{"type": "tool_use", "id": call.id, "name": call.name, "input": Args{}}
		delta = Args{"type": "input_json_delta", "partial_json": toJSON(call.args)}
	}
	usage := Args{"input_tokens": 1, "output_tokens": 1}
	message := Args{
		"id": "msg_" + rand.Text(), "type": "message", "role": "assistant", "content": []Args{}, "usage": usage,
		"model": gjson.GetBytes(request, "model").Str,
	}
	if !gjson.GetBytes(request, "stream").Bool() {
		message["content"], message["stop_reason"] = []Args{block}, stop
		fmt.Fprint(w, toJSON(message))
		return
	}
	stream(w,
		Args{"type": "message_start", "message": message},
		Args{"type": "content_block_start", "index": 0, "content_block": empty},
		Args{"type": "content_block_delta", "index": 0, "delta": delta},
		Args{"type": "content_block_stop", "index": 0},
		Args{"type": "message_delta", "delta": Args{"stop_reason": stop}, "usage": usage},
		Args{"type": "message_stop"})
}
