package compare

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/llm"
	"curator/internal/secrets"
	"curator/internal/skillmd"
	"curator/internal/text"
)

const (
	// maxTurns leaves room to read several files before answering.
	maxTurns       = 8
	maxListedFiles = 200

	answerPrompt = "You are an assistant. Do what the user asks, in one complete answer. " +
		"You cannot run anything here: where the task needs commands or files, write them out."
)

var errNoAnswer = errors.New("the model gave no answer")

// answer has the model do an eval's task with one version of the skill, which is all that differs
// between the two sides.
func (t *tester) answer(ctx context.Context, v Version, e eval) (answer string, used llm.Usage, err error) {
	req := llm.Request{Messages: []llm.Message{llm.System(skillPrompt(v)), llm.User(e.prompt)}}
	if len(v.supportFiles()) > 0 {
		req.Tools = []llm.Tool{{
			Name: "skill_view", Description: "Read one of the skill's files.",
			Parameters: json.RawMessage(`{"type":"object","properties":{"file_path":{"type":"string"}},"required":["file_path"]}`),
		}}
	}
	for range maxTurns {
		reply, err := t.chat(ctx, req)
		used = used.Add(reply.Usage)
		switch {
		case errors.Is(err, llm.ErrCutOff), errors.Is(err, llm.ErrContextOverflow):
			return "", used, fmt.Errorf("%w: %w", errNoAnswer, err)
		case err != nil:
			return "", used, err
		case len(reply.ToolCalls) == 0 && reply.Text == "":
			return "", used, errNoAnswer
		case len(reply.ToolCalls) == 0:
			return reply.Text, used, nil
		}
		req.Messages = append(req.Messages, reply.Message)
		for _, call := range reply.ToolCalls {
			req.Messages = append(req.Messages, llm.ToolResult(call, view(v, call, t.client.ContextTokens())))
		}
	}
	return "", used, errNoAnswer
}

func skillPrompt(v Version) string {
	if v.Skill == "" {
		return answerPrompt
	}
	prompt := answerPrompt + "\n\nFollow this skill.\n\n" + text.Decode(v.read(skillmd.FileName))
	if files := v.supportFiles(); len(files) > 0 {
		prompt += "\n\nRead the skill's other files with skill_view when you need them: " +
			text.List(files, maxListedFiles)
	}
	return prompt
}

func view(v Version, call llm.ToolCall, contextTokens int) string {
	file := path.Clean(strings.TrimSpace(gjson.Get(call.Arguments, "file_path").Str))
	if call.Name != "skill_view" || !slices.Contains(v.supportFiles(), file) {
		return "There is no such file. The only tool is skill_view, and file_path must be one of the listed files."
	}
	if data := v.read(file); isText(data) {
		// The cut is in characters, so under a third of the window.
		return text.Cut(secrets.MaskIn(file, text.Decode(data)), contextTokens)
	}
	return "That file is not text."
}
