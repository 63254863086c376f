//go:build e2e_model

package quality_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"curator/internal/llm/llmtest"
)

// An endpoint is the model that is measured.
type endpoint struct{ url, model, key string }

func endpointFromEnv() endpoint {
	return endpoint{
		url: os.Getenv("CURATOR_LLM_BASE_URL"), key: os.Getenv("CURATOR_LLM_API_KEY"),
		model: cmp.Or(os.Getenv("CURATOR_LLM_MODEL"), "model"),
	}
}

// settings points a client at a recorder. A model that answers through files takes hours, and all its calls at once.
func (e endpoint) settings(recorderURL string) []string {
	env := []string{
		"CURATOR_LLM_CONTEXT_LENGTH=128000", "CURATOR_LLM_TIMEOUT=43200", "CURATOR_MAX_MINUTES=720",
		"CURATOR_CONCURRENCY=32", "CURATOR_LLM_RETRIES=3",
	}
	for _, entry := range os.Environ() {
		isSetting := strings.HasPrefix(entry, "CURATOR_LLM_") || strings.HasPrefix(entry, "CURATOR_CONCURRENCY=")
		if isSetting && !strings.HasPrefix(entry, "CURATOR_LLM_API_KEY=") {
			env = append(env, entry)
		}
	}
	return append(env, "CURATOR_LLM_BASE_URL="+recorderURL, "CURATOR_LLM_MODEL="+e.model)
}

// A call is one request to the model, as a stage's record lists it.
type call struct {
	// Tool is the first on offer, which tells the kinds of call apart.
	Tool   string
	Tokens int
	// Answer names the file under answers/.
	Answer string
	// Opening is the first line of the conversation.
	Opening string
}

type answer struct{ Request, Reply json.RawMessage }

// A recorder stands between a client and the endpoint. It saves each answer, and gives it again for the same request.
type recorder struct {
	study
	ctx   context.Context
	mu    sync.Mutex
	calls []call
}

func (s study) newRecorder(t *testing.T) *recorder {
	r := &recorder{study: s, ctx: t.Context()}
	t.Cleanup(func() { t.Log("calls:", describeCalls(r.record())) })
	return r
}

func (r *recorder) record() []call {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.calls)
}

// answer is an [llmtest.Model].
func (r *recorder) answer(req llmtest.Request) llmtest.Reply {
	asked := gjson.GetBytes(req.Body, "messages").Raw + gjson.GetBytes(req.Body, "tools").Raw
	name := fmt.Sprintf("%.10x.json", sha256.Sum256([]byte(req.Model+asked)))
	file := filepath.Join(r.dir, "answers", name)

	var saved answer
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &saved)
	} else if errors.Is(err, os.ErrNotExist) {
		reply := r.forward(req.Body)
		message := gjson.Get(reply.Body, "choices.0.message")
		// A retry must reach the model.
		if reply.Status != http.StatusOK || message.Get("content").String()+message.Get("tool_calls.0").Raw == "" {
			return reply
		}
		saved = answer{req.Body, json.RawMessage(reply.Body)}
		err = writeJSON(file, saved)
	}
	if err != nil {
		return llmtest.Reply{Status: http.StatusBadRequest, Text: fmt.Sprintf("%s: %v", file, err)}
	}
	r.note(req, name)
	return llmtest.Reply{Body: string(saved.Reply)}
}

func (r *recorder) note(req llmtest.Request, name string) {
	made := call{Tool: req.Tools[0], Answer: name, Tokens: tokens(gjson.GetBytes(req.Body, "tools").Raw)}
	made.Opening, _, _ = strings.Cut(req.Messages[1].Content, "\n")
	for _, message := range req.Messages {
		made.Tokens += tokens(message.Content)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.calls = append(r.calls, made)
}

func (r *recorder) forward(body []byte) llmtest.Reply {
	failure := func(err error) llmtest.Reply { return llmtest.Reply{Status: http.StatusBadRequest, Text: err.Error()} }
	if r.endpoint.url == "" {
		return failure(errors.New("no saved answer fits this request: set CURATOR_LLM_BASE_URL"))
	}
	address := strings.TrimSuffix(r.endpoint.url, "/") + "/chat/completions"
	req, err := http.NewRequestWithContext(r.ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return failure(err)
	}
	req.Header.Set("Content-Type", "application/json")
	if r.endpoint.key != "" {
		req.Header.Set("Authorization", "Bearer "+r.endpoint.key)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return failure(err)
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	if err != nil {
		return failure(err)
	}
	return llmtest.Reply{Status: resp.StatusCode, Body: string(data), RetryAfter: resp.Header.Get("Retry-After")}
}

// describeCalls counts the calls of each kind, and the tokens that they sent.
func describeCalls(calls []call) string {
	var tools, parts []string
	sizes := map[string][]int{}
	for _, made := range calls {
		if sizes[made.Tool] == nil {
			tools = append(tools, made.Tool)
		}
		sizes[made.Tool] = append(sizes[made.Tool], made.Tokens)
	}
	for _, tool := range tools {
		total := 0
		for _, size := range sizes[tool] {
			total += size
		}
		parts = append(parts, fmt.Sprintf("%d × %s (%d tokens, largest %d)",
			len(sizes[tool]), tool, total, slices.Max(sizes[tool])))
	}
	return strings.Join(parts, "; ")
}
