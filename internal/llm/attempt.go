package llm

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/sashabaranov/go-openai"

	"curator/internal/hint"
)

// attempt sends the request once.
func (c *Client) attempt(ctx context.Context, a account, req Request) (Reply, *failure) {
	if err := a.key.Renew(ctx); err != nil {
		return Reply{}, &failure{error: err, fix: hint.Of(err), next: otherKey}
	}
	ctx, cancel := context.WithTimeout(ctx, c.channel.Timeout)
	defer cancel()
	x := &exchange{client: c, to: a.endpoint, request: req}
	config := openai.DefaultConfig(a.key.Secret())
	config.BaseURL, _, _ = strings.Cut(a.BaseURL, "?")
	config.HTTPClient = x
	resp, err := openai.NewClientWithConfig(config).CreateChatCompletion(ctx, c.wire(a.Model, req))
	if x.status == 0 {
		return Reply{}, c.explainNoResponse(a, err)
	}
	// With a message in hand, only the token counts can have failed to decode.
	if x.status >= 300 || !x.message.Exists() || len(resp.Choices) == 0 || resp.Choices[0].FinishReason == "error" {
		return Reply{}, c.explainResponse(a, x)
	}
	choice := resp.Choices[0]
	reply := Reply{Model: a.Model, Usage: usageOf(resp.Usage, req, x.message)}
	if failed := explainCutPrompt(a, x, resp.Usage.PromptTokens); failed != nil {
		return reply, failed
	}
	if failed := c.explainEnding(a, x, string(choice.FinishReason), reply.Usage); failed != nil {
		return reply, failed
	}
	reply.Text = withoutThinking(choice.Message.Content)
	for _, call := range choice.Message.ToolCalls {
		reply.ToolCalls = append(reply.ToolCalls, ToolCall{call.ID, call.Function.Name, call.Function.Arguments})
	}
	content := choice.Message.Content
	if len(reply.ToolCalls) == 0 {
		reply.Text, reply.ToolCalls = callsInText(reply.Text, req.Tools)
		if len(reply.ToolCalls) > 0 {
			content = reply.Text
		}
	}
	// Some models have nothing to add after their tools have run. Anywhere else, silence is a fault.
	mayBeSilent := choice.FinishReason != "" && len(req.Messages) > 0 && req.Messages[len(req.Messages)-1].answers != ""
	if strings.TrimSpace(reply.Text) == "" && len(reply.ToolCalls) == 0 && !mayBeSilent {
		return reply, noAnswer(a, "its reply was empty")
	}
	completeCalls(reply.ToolCalls)
	reply.Message = Message{
		Role: openai.ChatMessageRoleAssistant, Content: content,
		calls: slices.Clone(reply.ToolCalls), raw: x.message, author: a.endpoint,
	}
	return reply, nil
}

func (c *Client) wire(model string, req Request) openai.ChatCompletionRequest {
	out := openai.ChatCompletionRequest{Model: model}
	for _, m := range req.Messages {
		out.Messages = append(out.Messages, m.wire(c.mask))
	}
	for _, tool := range req.Tools {
		function := &openai.FunctionDefinition{
			Name: tool.Name, Description: c.mask(tool.Description), Parameters: tool.Parameters,
		}
		if len(tool.Parameters) == 0 {
			function.Parameters = json.RawMessage(`{"properties":{},"type":"object"}`)
		}
		out.Tools = append(out.Tools, openai.Tool{Type: openai.ToolTypeFunction, Function: function})
	}
	return out
}

// completeCalls supplies the arguments and distinct ids that some servers leave out.
func completeCalls(calls []ToolCall) {
	seen := map[string]bool{"": true}
	for i := range calls {
		call := &calls[i]
		call.Arguments = cmp.Or(strings.TrimSpace(call.Arguments), "{}")
		if seen[call.ID] {
			call.ID = fmt.Sprintf("%.9s", rand.Text()) // Mistral's templates take exactly nine letters or digits.
		}
		seen[call.ID] = true
	}
}

// usageOf estimates what the server did not count, so that a limit on tokens always holds.
func usageOf(counted openai.Usage, req Request, message rawMessage) Usage {
	usage := Usage{Prompt: counted.PromptTokens, Completion: counted.CompletionTokens}
	if details := counted.PromptTokensDetails; details != nil {
		usage.Cached = details.CachedTokens
	}
	if usage.Prompt <= 0 {
		usage.Prompt = estimateRequest(req)
	} else {
		// Gemini counts thinking only in the total.
		usage.Completion = max(usage.Completion, counted.TotalTokens-usage.Prompt)
	}
	if usage.Completion <= 0 {
		usage.Completion = EstimateTokens(message.Get("@ugly").Raw)
	}
	return usage
}

func estimateRequest(req Request) int {
	total := 0
	for _, m := range req.Messages {
		total += EstimateTokens(m.Role + m.Content)
		for _, call := range m.calls {
			total += EstimateTokens(call.Name + call.Arguments)
		}
	}
	for _, tool := range req.Tools {
		total += EstimateTokens(tool.Name + tool.Description + string(tool.Parameters))
	}
	return total
}
