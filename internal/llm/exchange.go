package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net/http"
	"strings"
)

const maxResponseBytes = 16 << 20

var errTooLarge = errors.New("the response is larger than 16 MB")

// exchange is go-openai's HTTP client for one attempt. It adds to the request what go-openai cannot
// express, normalizes the response, and keeps what go-openai would throw away.
type exchange struct {
	client  *Client
	to      *endpoint
	request Request

	status  int
	header  http.Header
	body    []byte
	message *rawMessage
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	var payload object
	if err := json.NewDecoder(req.Body).Decode(&payload); err != nil {
		return nil, err
	}
	if err := x.patch(payload); err != nil {
		return nil, err
	}
	req.URL.RawQuery = x.to.url.RawQuery
	out, err := http.NewRequestWithContext(req.Context(), req.Method,
		req.URL.String(), bytes.NewReader(encode(payload)))
	if err != nil {
		return nil, err
	}
	out.Header = req.Header
	out.Header.Set("User-Agent", "curator")
	for name, value := range x.to.Headers {
		out.Header.Set(name, value)
	}
	resp, err := x.client.http.Do(out)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	if x.body, err = io.ReadAll(io.LimitReader(resp.Body, maxResponseBytes+1)); err != nil {
		return nil, err
	}
	if len(x.body) > maxResponseBytes {
		return nil, errTooLarge
	}
	x.status, x.header = resp.StatusCode, resp.Header
	resp.Body = io.NopCloser(bytes.NewReader(x.normalized()))
	return resp, nil
}

func (x *exchange) patch(payload object) error {
	var messages []object
	if err := json.Unmarshal(payload["messages"], &messages); err != nil {
		return err
	}
	for i, m := range x.request.Messages {
		if m.author == x.to { // Another provider would refuse fields that it does not know.
			m.raw.restore(messages[i], x.client.mask)
		}
		if messages[i]["content"] == nil {
			messages[i].set("content", nil)
		}
	}
	limit := x.client.replyTokens(x.to)
	payload.set(x.to.replyTokensField(), min(limit, cmp.Or(x.request.replyTokens, limit)))
	maps.Copy(payload, x.to.Body)
	if x.to.has(wantsNoReasoning) && len(x.request.Tools) > 0 {
		payload.set("reasoning_effort", "none")
	}
	payload.set("messages", messages)
	payload.set("stream", false)
	return nil
}

// normalized returns the response as go-openai can decode it, or as it came if it holds no message.
func (x *exchange) normalized() []byte {
	var response struct {
		Choices []struct {
			Message      object          `json:"message"`
			FinishReason json.RawMessage `json:"finish_reason"`
		} `json:"choices"`
		Usage json.RawMessage `json:"usage"`
	}
	if json.Unmarshal(x.body, &response) != nil || len(response.Choices) == 0 || response.Choices[0].Message == nil {
		return x.body
	}
	choice := response.Choices[0]
	x.message = &rawMessage{fields: choice.Message}
	_ = json.Unmarshal(choice.Message["tool_calls"], &x.message.calls) // Most messages have none.
	calls := make([]object, len(x.message.calls))
	for i, call := range x.message.calls {
		var function object
		_ = json.Unmarshal(call["function"], &function) // A call with no name is refused by the caller.
		calls[i] = object{
			"id": encode(asText(call["id"])),
			"function": encode(map[string]string{
				"name": asText(function["name"]), "arguments": asText(function["arguments"]),
			}),
		}
	}
	message := object{"content": encode(contentText(choice.Message["content"])), "tool_calls": encode(calls)}
	return encode(object{
		"choices": encode([]object{{"message": encode(message), "finish_reason": encode(asText(choice.FinishReason))}}),
		"usage":   response.Usage,
	})
}

// asText returns a JSON string's text, and any other value's JSON.
func asText(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) == nil {
		return s
	}
	return string(value)
}

// contentText reads content that is a string, or a list of parts.
func contentText(content json.RawMessage) string {
	var parts []struct{ Type, Text string }
	if json.Unmarshal(content, &parts) != nil {
		return asText(content)
	}
	var out strings.Builder
	for _, part := range parts {
		if part.Type == "text" {
			out.WriteString(part.Text)
		}
	}
	return out.String()
}
