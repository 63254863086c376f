package llm_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"curator/internal/llm"
	"curator/internal/llm/llmtest"
	"curator/internal/settings"
	"curator/internal/testenv"

	"github.com/sashabaranov/go-openai"
)

// oddKey has no shape that a scanner would know.
var oddKey = strings.Repeat("plain", 4)

func ask(text string) llm.Request {
	return llm.Request{Messages: []llm.Message{llm.User(text)}, Tools: []llm.Tool{{Name: "look"}}}
}

func always(reply llmtest.Reply) llmtest.Model {
	return func(llmtest.Request) llmtest.Reply { return reply }
}

func clientOf(t *testing.T, files map[string]string) *llm.Client {
	t.Helper()
	home := t.TempDir()
	testenv.Write(t, home, files)
	s, err := settings.Load(home, func(name string) string { return map[string]string{"HERMES_MANAGED_DIR": home + "/none"}[name] })
	if err != nil {
		t.Fatal(err)
	}
	c, err := llm.New(s)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func withFallback(t *testing.T, first, second *llmtest.Server) *llm.Client {
	c := clientOf(t, map[string]string{"config.yaml": fmt.Sprintf(
		"model: {provider: custom, default: first, base_url: %q, api_key: %s}\nfallback_model: {provider: spare, model: second, base_url: %q}",
		first.URL, oddKey, second.URL)})
	llm.RecordPauses(c)
	return c
}

func mustChat(t *testing.T, c *llm.Client, req llm.Request) llm.Reply {
	t.Helper()
	reply, err := c.Chat(t.Context(), req)
	if err != nil {
		t.Fatal(err)
	}
	return reply
}

func answer(req llm.Request, reply llm.Reply) llm.Request {
	req.Messages = append(req.Messages, reply.Message)
	for _, call := range reply.ToolCalls {
		req.Messages = append(req.Messages, llm.ToolResult(call, ""))
	}
	return req
}

func wantParts(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "!")
		if strings.Contains(got, absent) == negated {
			t.Errorf("want %q in: %s", part, got)
		}
	}
}

const signedCall = `{"created":1.5,"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","content":null,"refusal":null,
	"reasoning_details":[{"data":"sealed"}],"tool_calls":[
	{"id":"c","function":{"name":"look","arguments":{"at":"x"}},"extra_content":{"google":{"thought_signature":"signed"}}},
	{"id":"c","function":{"name":"look","arguments":"{broken"}}]}}]}`

func TestEchoesWhatTheProviderSent(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script(llmtest.Reply{Body: signedCall}))
	c := srv.Client(t, `CURATOR_LLM_EXTRA_BODY={"temperature":0}`, `CURATOR_LLM_EXTRA_HEADERS={"X-Team":"blue"}`)
	reply := mustChat(t, c, ask("go"))
	if calls := reply.ToolCalls; len(calls) != 2 || calls[0].Arguments != `{"at":"x"}` || calls[1].Arguments != "{broken" || calls[0].ID == calls[1].ID {
		t.Fatalf("calls: %+v", calls)
	}
	if reply.Usage.Prompt == 0 || reply.Usage.Completion == 0 {
		t.Errorf("no estimate of tokens: %+v", reply.Usage)
	}
	mustChat(t, c, answer(ask("go"), reply))
	sent := srv.Requests()[1]
	wantParts(t, string(sent.Body), "signed", "sealed", `"arguments":"{\"at\":\"x\"}"`, `"content":null`, `"content":"(empty)"`,
		`"temperature":0`, `"max_tokens":8192`, "!refusal", "!broken")
	if sent.Last().ToolCallID != reply.ToolCalls[1].ID || sent.Header.Get("X-Team") != "blue" {
		t.Errorf("sent %+v, %v", sent.Last(), sent.Header)
	}
}

func TestMasksKeysInAllThatItSends(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	srv := llmtest.New(t, llmtest.Script(llmtest.Reply{Text: token, Calls: []llmtest.ToolCall{{Name: "look", Args: map[string]string{"at": token}}}}))
	c := srv.Client(t, "CURATOR_LLM_API_KEY="+oddKey)
	req := ask("use " + token + " or " + oddKey)
	reply := mustChat(t, c, req)
	req.Messages = append(req.Messages, reply.Message, llm.ToolResult(reply.ToolCalls[0], token), llm.System(token))
	mustChat(t, c, req)
	sent := srv.Requests()[1]
	wantParts(t, string(sent.Body), "use [redacted] or [redacted]", "!"+token, "!"+oddKey)
	wantParts(t, sent.Header.Get("Authorization"), "Bearer "+oddKey)
}

func TestWaitsAsLongAsItIsAsked(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script(
		llmtest.Reply{Status: 429, RetryAfter: "7"},
		llmtest.Reply{Status: 503, RetryAfter: time.Now().Add(100 * time.Second).UTC().Format(http.TimeFormat)},
		llmtest.Reply{Drop: true},
		llmtest.Say("at last")))
	c := srv.Client(t, "CURATOR_LLM_RETRIES=3")
	pauses := llm.RecordPauses(c)
	if reply := mustChat(t, c, ask("go")); reply.Text != "at last" || len(*pauses) != 3 {
		t.Fatalf("got %q after %v", reply.Text, *pauses)
	}
	for i, most := range []time.Duration{7 * time.Second, 100 * time.Second, 4 * time.Second} {
		if got := (*pauses)[i]; got > most || got < most/2 {
			t.Errorf("pause %d: got %v, want about %v", i, got, most)
		}
	}
}

func TestFallback(t *testing.T) {
	for name, tt := range map[string]struct {
		failure  llmtest.Reply
		attempts int
	}{
		"rate limit":   {llmtest.Reply{Status: 429}, 4},
		"a long pause": {llmtest.Reply{Status: 429, RetryAfter: "3600"}, 1},
		"server error": {llmtest.Reply{Status: 500}, 4},
		"bad key":      {llmtest.Reply{Status: 401}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			first := llmtest.New(t, llmtest.Script(llmtest.Reply{Body: signedCall}, tt.failure, tt.failure, tt.failure, tt.failure))
			second := llmtest.New(t, llmtest.Script())
			c := withFallback(t, first, second)
			req := answer(ask("go"), mustChat(t, c, ask("go")))
			mustChat(t, c, req)
			reply := mustChat(t, c, req)
			if got := len(first.Requests()) - 1; got != tt.attempts || reply.Model != "second" || c.Provider() != "spare" {
				t.Errorf("%d attempts, then %s at %s", got, reply.Model, c.Provider())
			}
			sent := second.Requests()[0]
			wantParts(t, fmt.Sprint(sent.Header, string(sent.Body)), "look", "!"+oddKey, "!signed", "!sealed")
			wantParts(t, strings.Join(c.Notices(), "\n"), fmt.Sprint("HTTP ", tt.failure.Status), "went on with second at spare")
		})
	}
}

func TestFallbackHidesNoMistake(t *testing.T) {
	second := llmtest.New(t, llmtest.Script())
	c := withFallback(t, llmtest.New(t, always(llmtest.Reply{Status: 404, Text: "model not found"})), second)
	if _, err := c.Chat(t.Context(), ask("go")); err == nil || len(second.Requests()) > 0 {
		t.Errorf("got %v after %d fallback calls", err, len(second.Requests()))
	}
	c = withFallback(t, llmtest.New(t, always(llmtest.Reply{Status: 401})), llmtest.New(t, always(llmtest.Reply{Status: 502})))
	_, err := c.Chat(t.Context(), ask("go"))
	wantParts(t, fmt.Sprint(err), "HTTP 401", "HTTP 502")
}

func TestTriesEachPooledKey(t *testing.T) {
	srv := llmtest.New(t, func(r llmtest.Request) llmtest.Reply {
		if r.Header.Get("Authorization") != "Bearer good" {
			return llmtest.Reply{Status: 402}
		}
		return llmtest.Say("hello")
	})
	c := clientOf(t, map[string]string{
		"config.yaml": "model: {provider: deepseek, default: m}", ".env": "DEEPSEEK_API_KEY=spent\nDEEPSEEK_BASE_URL=" + srv.URL,
		"auth.json": fmt.Sprintf(`{"credential_pool": {"deepseek": [{"access_token": "good", "base_url": %q}]}}`, srv.URL),
	})
	mustChat(t, c, ask("go"))
	mustChat(t, c, ask("go"))
	if got := len(srv.Requests()); got != 3 {
		t.Errorf("%d requests, want the spent key tried once", got)
	}
}

func TestLearnsWhichLimitFieldTheServerTakes(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script(llmtest.Reply{Status: 400, Text: "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}))
	mustChat(t, srv.Client(t, "CURATOR_LLM_MODEL=gpt-5"), ask("go"))
	wantParts(t, string(srv.Requests()[1].Body), `"max_completion_tokens":8192`, `!"max_tokens"`)
}

func TestConcurrentCallsKeepTheirAnswers(t *testing.T) {
	c := llmtest.New(t, func(r llmtest.Request) llmtest.Reply { return llmtest.Say(r.Last().Content) }).Client(t)
	var wg sync.WaitGroup
	for i := range 16 {
		wg.Go(func() {
			if reply, err := c.Chat(t.Context(), ask(fmt.Sprint(i))); err != nil || reply.Text != fmt.Sprint(i) {
				t.Errorf("call %d: %q, %v", i, reply.Text, err)
			}
		})
	}
	wg.Wait()
}

func TestCancellingEndsTheCall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	srv := llmtest.New(t, func(llmtest.Request) llmtest.Reply {
		cancel()
		return llmtest.Reply{Delay: time.Hour}
	})
	if _, err := srv.Client(t).Chat(ctx, ask("go")); !errors.Is(err, context.Canceled) || len(srv.Requests()) != 1 {
		t.Errorf("got %v after %d requests", err, len(srv.Requests()))
	}
}

func TestProbeMakesOneCall(t *testing.T) {
	first, second := llmtest.New(t, llmtest.Script(llmtest.Reply{Status: 500}, llmtest.Call("ready", nil))), llmtest.New(t, llmtest.Script())
	c := withFallback(t, first, second)
	if _, err := c.Probe(t.Context()); err == nil || len(first.Requests())+len(second.Requests()) != 1 {
		t.Errorf("a failing probe gave %v", err)
	}
	if reply, err := c.Probe(t.Context()); err != nil || len(reply.ToolCalls) != 1 {
		t.Errorf("got %+v, %v", reply, err)
	}
	rambler := llmtest.New(t, always(llmtest.Reply{Text: "and so on", Finish: "length"}))
	if reply, err := rambler.Client(t).Probe(t.Context()); err != nil || len(reply.ToolCalls) != 0 {
		t.Errorf("a model that rambles: %+v, %v", reply, err)
	}
	wantParts(t, string(rambler.Requests()[0].Body), `"max_tokens":1024`)
}

func TestScriptedServerStreams(t *testing.T) {
	config := openai.DefaultConfig("")
	config.BaseURL = llmtest.New(t, always(llmtest.Call("look", map[string]int{"n": 1}))).URL
	stream, err := openai.NewClientWithConfig(config).CreateChatCompletionStream(t.Context(), openai.ChatCompletionRequest{Model: "m"})
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Close()
	first, _ := stream.Recv()
	second, _ := stream.Recv()
	_, err = stream.Recv()
	if first.Choices[0].Delta.ToolCalls[0].Function.Arguments != `{"n":1}` || second.Choices[0].FinishReason != "tool_calls" || !errors.Is(err, io.EOF) {
		t.Errorf("got %+v, %+v, %v", first, second, err)
	}
}
