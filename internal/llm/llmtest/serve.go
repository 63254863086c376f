package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"

	"curator/internal/llm"

	"github.com/sashabaranov/go-openai"
)

func (s *Server) chat(w http.ResponseWriter, r *http.Request) {
	req, stream, err := readRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, req)
	serial := len(s.requests)
	s.mu.Unlock()

	reply := s.model(req)
	select {
	case <-time.After(reply.Delay):
	case <-r.Context().Done():
		return
	}
	if reply.Drop {
		panic(http.ErrAbortHandler)
	}
	if reply.RetryAfter != "" {
		w.Header().Set("Retry-After", reply.RetryAfter)
	}
	w.Header().Set("Content-Type", "application/json")
	switch {
	case reply.Body != "":
		w.WriteHeader(cmp.Or(reply.Status, http.StatusOK))
		fmt.Fprint(w, reply.Body)
	case reply.Status >= http.StatusBadRequest:
		w.WriteHeader(reply.Status)
		fmt.Fprintf(w, `{"error":{"message":%s}}`, toJSON(cmp.Or(reply.Text, http.StatusText(reply.Status))))
	case stream:
		writeStream(w, completion(req, reply, serial))
	default:
		fmt.Fprint(w, toJSON(completion(req, reply, serial)))
	}
}

func readRequest(r *http.Request) (req Request, stream bool, err error) {
	req.Header = r.Header
	if req.Body, err = io.ReadAll(r.Body); err != nil {
		return req, false, err
	}
	var sent struct {
		Model    string
		Messages []openai.ChatCompletionMessage
		Tools    []struct{ Function struct{ Name string } }
		Stream   bool
	}
	err = json.Unmarshal(req.Body, &sent)
	req.Model = sent.Model
	for _, m := range sent.Messages {
		for _, part := range m.MultiContent {
			m.Content += part.Text
		}
		req.Messages = append(req.Messages, Message{m.Role, m.Content, m.ToolCallID})
	}
	for _, tool := range sent.Tools {
		req.Tools = append(req.Tools, tool.Function.Name)
	}
	return req, sent.Stream, err
}

func completion(req Request, reply Reply, serial int) openai.ChatCompletionResponse {
	message := openai.ChatCompletionMessage{Role: openai.ChatMessageRoleAssistant, Content: reply.Text}
	finish := openai.FinishReasonStop
	for i, call := range reply.Calls {
		arguments, isJSON := call.Args.(string)
		if !isJSON && call.Args != nil {
			arguments = toJSON(call.Args)
		}
		message.ToolCalls = append(message.ToolCalls, openai.ToolCall{
			Index: &i, ID: fmt.Sprintf("call_%d_%d", serial, i), Type: openai.ToolTypeFunction,
			Function: openai.FunctionCall{Name: call.Name, Arguments: cmp.Or(arguments, "{}")},
		})
		finish = openai.FinishReasonToolCalls
	}
	in, out := llm.EstimateTokens(string(req.Body)), llm.EstimateTokens(toJSON(message))
	return openai.ChatCompletionResponse{
		ID: fmt.Sprint("reply-", serial), Object: "chat.completion", Created: 1, Model: req.Model,
		Choices: []openai.ChatCompletionChoice{
			{Message: message, FinishReason: cmp.Or(openai.FinishReason(reply.Finish), finish)},
		},
		Usage: openai.Usage{PromptTokens: in, CompletionTokens: out, TotalTokens: in + out},
	}
}

// writeStream sends the whole message in one event, and the finish and the usage in a second.
func writeStream(w http.ResponseWriter, whole openai.ChatCompletionResponse) {
	w.Header().Set("Content-Type", "text/event-stream")
	choice := whole.Choices[0]
	chunk := openai.ChatCompletionStreamResponse{
		ID: whole.ID, Object: "chat.completion.chunk", Created: whole.Created, Model: whole.Model,
	}
	delta := openai.ChatCompletionStreamChoiceDelta{
		Role: choice.Message.Role, Content: choice.Message.Content, ToolCalls: choice.Message.ToolCalls,
	}
	chunk.Choices = []openai.ChatCompletionStreamChoice{{Delta: delta}}
	fmt.Fprintf(w, "data: %s\n\n", toJSON(chunk))
	chunk.Choices, chunk.Usage = []openai.ChatCompletionStreamChoice{{FinishReason: choice.FinishReason}}, &whole.Usage
	fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", toJSON(chunk))
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // The test's own script is at fault.
	}
	return string(data)
}
