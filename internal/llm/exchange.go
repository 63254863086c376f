package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/gjson"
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
	message rawMessage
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
	limitField := x.to.ReplyTokensField
	if x.to.has(wantsCompletionTokens) {
		limitField = "max_completion_tokens"
	}
	payload.set(limitField, min(limit, cmp.Or(x.request.replyTokens, limit)))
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
	choice := gjson.GetBytes(x.body, "choices.0")
	if !json.Valid(x.body) || !choice.Get("message").IsObject() {
		return x.body
	}
	x.message = rawMessage{choice.Get("message")}
	var calls []openai.ToolCall
	for _, call := range x.message.calls() {
		function := openai.FunctionCall{
			Name: call.Get("function.name").String(), Arguments: call.Get("function.arguments").String(),
		}
		calls = append(calls, openai.ToolCall{ID: call.Get("id").String(), Function: function})
	}
	message := openai.ChatCompletionMessage{Content: contentText(x.message.Get("content")), ToolCalls: calls}
	return fmt.Appendf(nil, `{"choices": [{"message": %s, "finish_reason": %s}], "usage": %s}`, encode(message),
		encode(choice.Get("finish_reason").String()), cmp.Or(gjson.GetBytes(x.body, "usage").Raw, "null"))
}

// contentText reads content that is a string, or a list of parts.
func contentText(content gjson.Result) string {
	if !content.IsArray() {
		return content.String()
	}
	var out strings.Builder
	for _, part := range content.Get(`#(type=="text")#.text`).Array() {
		out.WriteString(part.Str)
	}
	return out.String()
}
