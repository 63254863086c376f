// Package llm talks to a model over the OpenAI chat-completions API.
//
// Key-like strings are masked in everything that it sends, no error holds a key,
// and no redirect is followed, so a key reaches only the host that it was set for.
package llm

import (
	"encoding/json"
	"errors"
	"unicode/utf8"
)

var (
	// ErrContextOverflow means that the request does not fit the model's window. A smaller one may.
	ErrContextOverflow = errors.New("the request is larger than the model's context")
	// ErrCutOff means that the model ran out of room for its reply. None of its tool calls is returned.
	ErrCutOff = errors.New("the reply was cut off")
	// ErrFiltered means that the provider or the model declined the text. A request with other text may pass.
	ErrFiltered = errors.New("a content filter stopped the call")
	// ErrNoAnswer means that every attempt came back empty, or ended in a fault.
	ErrNoAnswer = errors.New("the model gave no answer")
)

// Request is a conversation so far, and the tools that the model may call.
type Request struct {
	Messages []Message
	Tools    []Tool

	// replyTokens, if set, lowers the limit on the reply.
	replyTokens int
}

// Tool describes a function to the model. Parameters is a JSON Schema.
type Tool struct {
	Name, Description string
	Parameters        json.RawMessage
}

// ToolCall is a model's request to run a tool. Arguments should be a JSON object, but is the model's own text.
type ToolCall struct{ ID, Name, Arguments string }

// Reply is one answer. To go on, append Message and a [ToolResult] for each call to the request.
type Reply struct {
	Message Message
	// Text is what the model said, without its thinking and without calls that it wrote as text.
	Text      string
	ToolCalls []ToolCall
	// Usage covers every attempt, and is set with an error too. It is an estimate if the server counts nothing.
	Usage Usage
	Model string
}

// Usage counts tokens. Cached is the part of Prompt that the provider had in its cache.
type Usage struct{ Prompt, Completion, Cached int }

// Total is what counts against a limit.
func (u Usage) Total() int { return u.Prompt + u.Completion }

// Add returns the sum.
func (u Usage) Add(v Usage) Usage {
	return Usage{u.Prompt + v.Prompt, u.Completion + v.Completion, u.Cached + v.Cached}
}

// EstimateTokens errs on the high side for English and code, and takes a token for any other character.
func EstimateTokens(text string) int {
	ascii, other := 0, 0
	for _, r := range text {
		if r < utf8.RuneSelf {
			ascii++
		} else {
			other++
		}
	}
	return (2*ascii+6)/7 + other
}
