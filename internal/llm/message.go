package llm

import (
	"cmp"
	"encoding/json"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"

	"curator/internal/text"
)

// Message is one turn of a conversation.
type Message struct {
	Role, Content string

	answers string // the call that a tool's result is for
	calls   []ToolCall
	// raw is an assistant's message as author sent it. It holds signatures and reasoning that author wants back.
	raw    rawMessage
	author *endpoint
}

// System returns the instructions that open a conversation.
func System(text string) Message { return Message{Role: openai.ChatMessageRoleSystem, Content: text} }

// User returns a turn of the caller's.
func User(text string) Message { return Message{Role: openai.ChatMessageRoleUser, Content: text} }

// ToolResult returns the answer to a call.
func ToolResult(call ToolCall, text string) Message {
	return Message{Role: openai.ChatMessageRoleTool, Content: text, answers: call.ID}
}

// object is a JSON object whose unknown fields pass through.
type object map[string]json.RawMessage

func (o object) set(key string, value any) { o[key] = encode(value) }

// encode is for values that cannot fail to marshal.
func encode(value any) json.RawMessage { return []byte(text.JSON(value, "")) }

// rawMessage keeps the fields that go-openai drops.
type rawMessage struct{ gjson.Result }

// calls is empty unless tool_calls is a list.
func (raw rawMessage) calls() []gjson.Result { return raw.Get("tool_calls.#.@this").Array() }

// wire returns the message in go-openai's terms, masked.
func (m Message) wire(mask func(string) string) openai.ChatCompletionMessage {
	out := openai.ChatCompletionMessage{Role: m.Role, Content: mask(m.Content), ToolCallID: m.answers}
	if out.Content == "" && len(m.calls) == 0 {
		out.Content = "(empty)" // Several providers refuse a turn with nothing in it.
	}
	for _, call := range m.calls {
		arguments := mask(call.Arguments)
		// A server that parses the history would fail on every later request.
		if json.Unmarshal([]byte(arguments), new(object)) != nil {
			arguments = "{}"
		}
		function := openai.FunctionCall{Name: cmp.Or(mask(call.Name), "unnamed"), Arguments: arguments}
		out.ToolCalls = append(out.ToolCalls,
			openai.ToolCall{ID: call.ID, Type: openai.ToolTypeFunction, Function: function})
	}
	return out
}

// restore adds the raw fields that an encoded message lacks. Opaque ones go back untouched, as they are signed.
func (raw rawMessage) restore(message object, mask func(string) string) {
	for key, value := range raw.Map() {
		switch {
		case message[key] != nil, key == "content", key == "tool_calls", key == "function_call":
		case value.Raw == "null", value.Raw == "[]":
		case value.Type == gjson.String:
			message.set(key, mask(value.Str))
		default:
			message[key] = []byte(value.Raw)
		}
	}
	var calls []object
	if json.Unmarshal(message["tool_calls"], &calls) != nil || len(calls) != len(raw.calls()) {
		return
	}
	for i, call := range raw.calls() {
		for key, value := range call.Map() {
			if calls[i][key] == nil && key != "index" {
				calls[i][key] = []byte(value.Raw)
			}
		}
	}
	message.set("tool_calls", calls)
}
