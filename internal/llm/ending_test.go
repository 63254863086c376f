package llm_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"curator/internal/hint"
	"curator/internal/llm"
	"curator/internal/llm/llmtest"
)

func ended(reason, message string) llmtest.Reply {
	return llmtest.Reply{Body: fmt.Sprintf(`{"choices":[{"finish_reason":%q,"message":{%s}}],
		"usage":{"prompt_tokens":10,"completion_tokens":1}}`, reason, message)}
}

func TestOnlyAReplyThatEndedNormallyIsAnAnswer(t *testing.T) {
	const words = `"content":"Keep them apart."`
	for _, tt := range []struct {
		reason, message string
		want            error
		calls           int
	}{
		{"stop", words, nil, 1},
		{"STOP", words + `,"refusal":null`, nil, 1},
		{"", words, nil, 1},
		{"stop", `"content":" "`, llm.ErrNoAnswer, 2},
		{"stop", `"content":"<think>hm</think>"`, llm.ErrNoAnswer, 2},
		{"tool_calls", `"content":null`, llm.ErrNoAnswer, 2},
		{"function_call_filter: MALFORMED_FUNCTION_CALL", `"role":"assistant"`, llm.ErrNoAnswer, 2},
		{"insufficient_system_resource", words, llm.ErrNoAnswer, 2},
		{"a_new_way_to_fail", words, llm.ErrNoAnswer, 2},
		{"content_filter", words, llm.ErrFiltered, 1},
		{"content_filter: PROHIBITED_CONTENT", `"content":""`, llm.ErrFiltered, 1},
		{"stop", `"refusal":"I cannot help."`, llm.ErrFiltered, 1},
		{"MAX_TOKENS", words, llm.ErrCutOff, 1},
	} {
		srv := llmtest.New(t, always(ended(tt.reason, tt.message)))
		c := srv.Client(t)
		llm.RecordPauses(c)
		reply, err := c.Chat(t.Context(), ask("go"))
		if !errors.Is(err, tt.want) || len(srv.Requests()) != tt.calls || reply.Usage.Total() != 11*tt.calls {
			t.Errorf("%s {%s}: got %v after %d calls, %+v", tt.reason, tt.message, err, len(srv.Requests()), reply.Usage)
		}
	}
}

func TestAModelMayHaveNothingToAddAfterItsTools(t *testing.T) {
	c := llmtest.New(t, llmtest.Script(llmtest.Call("look", nil), ended("stop", `"content":""`))).Client(t)
	if reply := mustChat(t, c, answer(ask("go"), mustChat(t, c, ask("go")))); reply.Text != "" {
		t.Errorf("asked again, and got %q", reply.Text)
	}
}

func TestTurnsReasoningOffWhereToolsNeedIt(t *testing.T) {
	srv := llmtest.New(t, func(r llmtest.Request) llmtest.Reply {
		switch body := string(r.Body); {
		case strings.Contains(body, `"max_tokens"`):
			return llmtest.Reply{Status: 400, Text: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}
		case len(r.Tools) > 0 && !strings.Contains(body, `"reasoning_effort":"none"`):
			return llmtest.Reply{Status: 400, Text: "Function tools with reasoning_effort are not supported for gpt-5.6"}
		}
		return llmtest.Say("hello")
	})
	c := srv.Client(t, "CURATOR_LLM_MODEL=gpt-5.6", `CURATOR_LLM_EXTRA_BODY={"reasoning_effort":"high"}`)
	if _, err := c.Probe(t.Context()); err != nil {
		t.Fatal(err)
	}
	mustChat(t, c, ask("go"))
	mustChat(t, c, llm.Request{Messages: ask("go").Messages})
	if got := len(srv.Requests()); got != 5 {
		t.Fatalf("%d requests, want each refusal once", got)
	}
	wantParts(t, string(srv.Requests()[4].Body), `"reasoning_effort":"high"`)
}

func TestNoticesAPromptThatWasCut(t *testing.T) {
	for _, tt := range []struct {
		fingerprint     string
		counted, window int
		want            error
	}{
		{"fp_ollama", 2050, 4096, llm.ErrContextOverflow},
		{"", 4096, 4096, llm.ErrContextOverflow},
		{"", 4095, 4096, llm.ErrContextOverflow},
		{"fp_ollama", 700, 64000, llm.ErrContextOverflow},
		{"fp_ollama", 7000, 64000, nil},
		{"fp_ollama", 8192, 64000, nil},
		{"a gateway with a cache", 700, 64000, nil},
	} {
		c := llmtest.New(t, always(llmtest.Reply{Body: fmt.Sprintf(`{"system_fingerprint":%q,"usage":{"prompt_tokens":%d},
			"choices":[{"finish_reason":"stop","message":{"content":"Fine."}}]}`, tt.fingerprint, tt.counted)})).Client(t)
		_, err := c.Chat(t.Context(), ask(strings.Repeat("word ", 7000)))
		if !errors.Is(err, tt.want) || c.ContextTokens() != tt.window {
			t.Errorf("%+v: got %v, and a window of %d", tt, err, c.ContextTokens())
		}
	}
}

func TestWaitsAsLongAsGeminiAsks(t *testing.T) {
	const limit = `{"error":{"code":429,"message":"quota","details":[{"violations":[]},{"retryDelay":"41.5s"}]}}`
	for _, body := range []string{limit, "[" + limit + "]"} {
		c := llmtest.New(t, llmtest.Script(llmtest.Reply{Status: 429, Body: body})).Client(t)
		pauses := llm.RecordPauses(c)
		mustChat(t, c, ask("go"))
		if len(*pauses) != 1 || (*pauses)[0] < 30*time.Second {
			t.Errorf("paused for %v", *pauses)
		}
	}
}

func TestModerationIsNotABadKey(t *testing.T) {
	c := llmtest.New(t, always(llmtest.Reply{Status: 403, Body: `{"error":{"code":403,"message":"flagged",
		"metadata":{"reasons":["violence"],"flagged_input":"private words"}}}`})).Client(t, "CURATOR_LLM_API_KEY="+oddKey)
	_, err := c.Chat(t.Context(), ask("go"))
	if !errors.Is(err, llm.ErrFiltered) {
		t.Fatalf("got %v", err)
	}
	wantParts(t, err.Error()+hint.Of(err), "violence", "!key", "!private")
}
