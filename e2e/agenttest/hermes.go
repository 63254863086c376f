//go:build e2e || bench

package agenttest

import (
	"path/filepath"

	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

type hermes struct{}

func (hermes) install(u *User) {
	user := hermestest.New(u.t)
	u.Home, u.Skills = user.Home, filepath.Join(user.Home, ".hermes", "skills")
	u.path = append(u.path, filepath.Join(testenv.HermesVenv(u.t), "bin"))
	user.Configure(func(r llmtest.Request) llmtest.Reply {
		call := u.answer(Request{Body: r.Body, Turn: len(r.Tools) > 0})
		if call.name == "" {
			return llmtest.Say(done)
		}
		return llmtest.Call(call.name, call.args)
	}, false)
}

func (hermes) arguments(prompt string) []string {
	return []string{"chat", "--yolo", "--accept-hooks", "-Q", "-q", prompt}
}

func (hermes) call(_ *User, step Step) toolCall {
	switch step.action {
	case load:
		return toolCall{name: "skill_view", args: Args{"name": step.target}}
	case read:
		return toolCall{name: "read_file", args: Args{"path": step.target}}
	case write:
		return toolCall{name: "write_file", args: Args{"path": step.target, "content": step.content}}
	}
	return toolCall{name: "terminal", args: Args{"command": step.target}}
}
