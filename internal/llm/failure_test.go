package llm_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"curator/internal/hint"
	"curator/internal/llm"
	"curator/internal/llm/llmtest"
)

// explain returns the cause and the fix that a person would see.
func explain(t *testing.T, c *llm.Client) string {
	t.Helper()
	llm.RecordPauses(c)
	_, err := c.Chat(t.Context(), ask("go"))
	if hint.Of(err) == "" {
		t.Fatalf("want an error with a fix, got %v", err)
	}
	return err.Error() + "\n" + hint.Of(err)
}

func TestEachFailureHasItsCauseAndFix(t *testing.T) {
	for name, tt := range map[string]struct {
		reply      llmtest.Reply
		cause, fix string
	}{
		"401":                {llmtest.Reply{Status: 401, Text: "Wrong: " + oddKey + " plainp***lain"}, "refused the key from CURATOR_LLM_API_KEY", "put a valid one in CURATOR_LLM_API_KEY"},
		"Gemini's bad key":   {llmtest.Reply{Status: 400, Body: `[{"error":{"code":400,"message":"API key not valid."}}]`}, "refused the key", "renew"},
		"no credit":          {llmtest.Reply{Status: 429, Body: `{"error":{"message":"Pay.","code":"insufficient_quota"}}`}, "out of credit", "add credit"},
		"rate limit":         {llmtest.Reply{Status: 429, RetryAfter: "7200"}, "limiting the rate", "run again in 2h"},
		"unknown model":      {llmtest.Reply{Status: 404, Text: "The model `scripted` does not exist"}, `does not know the model "scripted"`, "provider lists"},
		"Anthropic's":        {llmtest.Reply{Status: 404, Text: "model: scripted"}, "does not know the model", "provider lists"},
		"no choices":         {llmtest.Reply{Body: `{"choices":[]}`}, `no "choices"`, "OpenAI-compatible"},
		"an error under 200": {llmtest.Reply{Body: `{"error":{"message":"upstream is asleep"}}`}, `no "choices" (HTTP 200: upstream is asleep)`, "model is up"},
		"a 429 under 200":    {llmtest.Reply{Body: `{"error":{"code":429,"message":"slow down"}}`}, "limiting the rate", "lower concurrency"},
		"a web page":         {llmtest.Reply{Body: "<html>Welcome</html>"}, "does not answer as a chat API", "CURATOR_LLM_BASE_URL"},
		"no tools":           {llmtest.Reply{Status: 500, Text: "tools param requires --jinja flag"}, "cannot call tools", "needs --jinja"},
		"reply limit":        {llmtest.Reply{Status: 400, Text: "max_tokens is too large"}, "limit on its reply", "lower max_reply_tokens"},
		"server error":       {llmtest.Reply{Status: 502, Body: "down\x1b[2J " + oddKey}, "failed (HTTP 502: down", "run again later"},
		"dropped":            {llmtest.Reply{Drop: true}, "dropped", "run again"},
		"another refusal":    {llmtest.Reply{Status: 422, Body: `{"detail":"odd field"}`}, "refused the request (HTTP 422: odd field)", "extra_body"},
	} {
		t.Run(name, func(t *testing.T) {
			c := llmtest.New(t, always(tt.reply)).Client(t, "CURATOR_LLM_API_KEY="+oddKey)
			wantParts(t, explain(t, c), tt.cause, tt.fix, "!plain", "!\x1b")
		})
	}
}

func TestWrongAddresses(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script())
	root := strings.TrimSuffix(srv.URL, "/v1")
	at := func(url string) *llm.Client { return srv.Client(t, "CURATOR_LLM_BASE_URL="+url) }
	fix := "write " + srv.URL + " in CURATOR_LLM_BASE_URL"
	wantParts(t, explain(t, at(root)), "lacks /v1", fix)
	wantParts(t, explain(t, at(root+"//v1")), "doubled slash", fix)
	wantParts(t, explain(t, at(srv.URL+"/v1")), "/v1 twice", fix)
	wantParts(t, explain(t, at(srv.URL+"/chat/completions")), "which curator adds", fix)
	wantParts(t, explain(t, at(strings.Replace(srv.URL, "http:", "https:", 1))), "write http://")
	mustChat(t, at(srv.URL+"/"), ask("a final slash is harmless"))
	mustChat(t, at(srv.URL+"?api-version=1"), ask("and so is a query"))

	moved := httptest.NewServer(http.RedirectHandler(srv.URL+"/chat/completions", http.StatusTemporaryRedirect))
	before := len(srv.Requests())
	wantParts(t, explain(t, at(moved.URL+"/v1")), "redirects to "+srv.URL)
	if len(srv.Requests()) != before {
		t.Error("a redirect was followed")
	}
	moved.Close()
	withPassword := strings.Replace(moved.URL, "//", "//me:"+oddKey+"@", 1) + "/v1?key=" + oddKey
	wantParts(t, explain(t, at(withPassword)), "connection refused: nothing listens at "+moved.URL+"/v1", "start the model's server", "!plain")
}

func TestMissingKeyAndTimeout(t *testing.T) {
	wantParts(t, explain(t, llmtest.New(t, always(llmtest.Reply{Status: 401})).Client(t)), "none is set for that host", "set api_key or key_env")
	slow := llmtest.New(t, always(llmtest.Reply{Delay: time.Hour}))
	wantParts(t, explain(t, slow.Client(t, "CURATOR_LLM_TIMEOUT=0.05")), "no reply within 50ms", "raise timeout")
}

func TestOverflowTeachesTheWindow(t *testing.T) {
	for body, window := range map[string]int{
		`{"error":{"message":"the request exceeds the available context size","type":"exceed_context_size_error","n_ctx":4096}}`: 4096,
		`{"object":"error","message":"This model's maximum context length is 8192 tokens. Lower max_tokens."}`:                   8192,
		`{"error":{"message":"prompt is too long: 70000 tokens > 50000 maximum"}}`:                                               50000,
		`{"error":{"message":"Too much.","code":"context_length_exceeded"}}`:                                                     64000,
	} {
		srv := llmtest.New(t, always(llmtest.Reply{Status: 400, Body: body}))
		c := srv.Client(t)
		_, err := c.Chat(t.Context(), ask("go"))
		if !errors.Is(err, llm.ErrContextOverflow) || c.ContextTokens() != window || c.ReplyTokens() > window/4 || len(srv.Requests()) != 1 {
			t.Errorf("%s: got %v and a window of %d", body, err, c.ContextTokens())
		}
		wantParts(t, hint.Of(err), "context_length")
	}
}

func TestCutOffReplyRunsNoTool(t *testing.T) {
	for words, fix := range map[int]string{1: "give it a larger context", 200: "raise max_reply_tokens (now 200)"} {
		cut := llmtest.Call("look", nil)
		cut.Text, cut.Finish = strings.Repeat("word ", words), "length"
		reply, err := llmtest.New(t, always(cut)).Client(t, "CURATOR_LLM_MAX_REPLY_TOKENS=200").Chat(t.Context(), ask("go"))
		if !errors.Is(err, llm.ErrCutOff) || len(reply.ToolCalls) > 0 || reply.Usage.Total() == 0 {
			t.Errorf("got %+v, %v", reply, err)
		}
		wantParts(t, fmt.Sprint(err, hint.Of(err)), "cut off", fix)
	}
}

func TestCallsWrittenAsTextGoBackAsCalls(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script(llmtest.Reply{Body: `{"choices":[{"message":{"content":[{"type":"text","text":"Now: {\"name\":\"look\",\"arguments\":{}}"}]}}]}`}))
	c := srv.Client(t)
	reply := mustChat(t, c, ask("go"))
	if reply.Text != "Now:" || len(reply.ToolCalls) != 1 {
		t.Fatalf("got %+v", reply)
	}
	mustChat(t, c, answer(ask("go"), reply))
	id := reply.ToolCalls[0].ID
	wantParts(t, string(srv.Requests()[1].Body), `"id":"`+id+`"`, `"tool_call_id":"`+id+`"`)
}
