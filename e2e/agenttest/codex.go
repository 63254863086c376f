//go:build e2e || bench

package agenttest

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/syntax"

	"curator/internal/testenv"
)

type codex struct{}

// codexConfig names no model, so that Codex picks the one that a new user gets.
const codexConfig = `model_provider = "scripted"
approval_policy = "never"
sandbox_mode = "danger-full-access"
check_for_update_on_startup = false

[analytics]
enabled = false

[feedback]
enabled = false

[features]
plugins = false

[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
wire_api = "responses"
`

func (c codex) install(u *User) {
	u.useNPM()
	u.Skills = filepath.Join(u.Home, ".agents", "skills")
	url := u.serve("/v1/responses", func(w http.ResponseWriter, _ *http.Request, body []byte) {
		offered := gjson.GetBytes(body, "tools.0").Exists() || gjson.GetBytes(body, "input.0.tools").Exists()
		call := u.answer(Request{Body: body, Turn: offered})
		if call.name != "" && !gjson.GetBytes(body, `tools.#(name=="exec_command")`).Exists() {
			call = c.asCode(call)
		}
		c.reply(w, call)
	})
	testenv.Write(u.t, u.Home, map[string]string{".codex/config.toml": fmt.Sprintf(codexConfig, url)})
}

func (codex) arguments(prompt string) []string {
	return []string{"exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust", prompt}
}

func (c codex) call(u *User, step Step) toolCall {
	switch step.action {
	case load:
		return c.call(u, Read(u.SkillFile(step.target)))
	case read:
		quoted, err := syntax.Quote(step.target, syntax.LangBash)
		if err != nil {
			u.t.Error(err)
		}
		return c.call(u, Shell("cat "+quoted))
	case write:
		lines := strings.ReplaceAll(strings.TrimSuffix(step.content, "\n"), "\n", "\n+")
		patch := "*** Begin Patch\n*** Add File: " + step.target + "\n+" + lines + "\n*** End Patch\n"
		return toolCall{name: "apply_patch", args: patch}
	}
	return toolCall{name: "exec_command", args: Args{"cmd": step.target}}
}

// asCode wraps a call for Codex's newer models, which reach every tool through JavaScript.
func (codex) asCode(call toolCall) toolCall {
	result := fmt.Sprintf("await tools.%s(%s)", call.name, toJSON(call.args))
	return toolCall{id: call.id, name: "exec", args: "text(" + result + ");"}
}

// reply speaks OpenAI's Responses API.
func (codex) reply(w http.ResponseWriter, call toolCall) {
	item := Args{"type": "function_call", "call_id": call.id, "name": call.name, "arguments": toJSON(call.args)}
	if input, ok := call.args.(string); ok {
		item = Args{"type": "custom_tool_call", "call_id": call.id, "name": call.name, "input": input}
	} else if call.name == "" {
		item = Args{"type": "message", "role": "assistant", "content": []Args{{"type": "output_text", "text": done}}}
	}
	response := Args{"id": "resp_" + rand.Text()}
	stream(w,
		Args{"type": "response.created", "response": response},
		Args{"type": "response.output_item.done", "item": item},
		Args{"type": "response.completed", "response": response})
}
