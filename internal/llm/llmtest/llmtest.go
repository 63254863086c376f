// Package llmtest serves a scripted model on loopback, over the OpenAI chat-completions API.
package llmtest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"curator/internal/llm"
	"curator/internal/settings"
)

const modelName = "scripted"

// Model answers one request. It may be called from several goroutines at once.
type Model func(Request) Reply

// Request is what a client sent.
type Request struct {
	Model    string
	Messages []Message
	// Tools has the names of the tools on offer.
	Tools  []string
	Header http.Header
	Body   []byte
}

// Message is one turn of a request.
type Message struct{ Role, Content, ToolCallID string }

// Last returns the newest turn.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// Reply is what the server sends back.
type Reply struct {
	Text  string
	Calls []ToolCall
	// Finish replaces the usual finish_reason: "length" is a reply that was cut off.
	Finish string
	// Status, if 400 or more, makes the reply an error with Text as its message.
	Status     int
	RetryAfter string
	// Body is sent as it is, in place of all the above but the status and the header.
	Body  string
	Delay time.Duration
	// Drop closes the connection without an answer.
	Drop bool
}

// ToolCall is a call in a reply. Args is sent as JSON; a string is taken to be that JSON already.
type ToolCall struct {
	Name string
	Args any
}

// Say returns a reply that ends the model's turn.
func Say(text string) Reply { return Reply{Text: text} }

// Call returns a reply that calls one tool.
func Call(name string, args any) Reply { return Reply{Calls: []ToolCall{{name, args}}} }

// Script gives the replies in order, and then says "Done.". So does a request that offers no tools,
// such as Hermes's for a session's title, and it uses up no reply.
func Script(replies ...Reply) Model {
	var mu sync.Mutex
	return func(r Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		if len(r.Tools) == 0 || len(replies) == 0 {
			return Say("Done.")
		}
		next := replies[0]
		replies = replies[1:]
		return next
	}
}

// Server is a running scripted model.
type Server struct {
	// URL is the base URL, which ends in /v1.
	URL string

	model    Model
	http     *httptest.Server
	mu       sync.Mutex
	requests []Request
}

// New serves model until the test ends.
func New(t testing.TB, model Model) *Server {
	s := Start(model)
	t.Cleanup(s.Close)
	return s
}

// Start serves model until Close is called.
func Start(model Model) *Server {
	s := &Server{model: model}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.chat)
	mux.HandleFunc("GET /v1/models", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"object":"list","data":[{"id":%q,"object":"model"}]}`, modelName)
	})
	s.http = httptest.NewServer(mux)
	s.URL = s.http.URL + "/v1"
	return s
}

// Close stops the server, and ends any delay.
func (s *Server) Close() {
	s.http.CloseClientConnections()
	s.http.Close()
}

// Requests returns the chat requests so far, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Env returns the variables that point curator at the server. Like SettingsTOML, it allows one retry.
func (s *Server) Env() []string {
	return []string{"CURATOR_LLM_BASE_URL=" + s.URL, "CURATOR_LLM_MODEL=" + modelName, "CURATOR_LLM_RETRIES=1"}
}

// SettingsTOML returns a [curator.llm] table that points at the server.
func (s *Server) SettingsTOML() string {
	return fmt.Sprintf("[curator.llm]\nbase_url = %q\nmodel = %q\nretries = 1\n", s.URL, modelName)
}

// HermesConfig returns the "model" section of a config.yaml that points Hermes at the server.
func (s *Server) HermesConfig() string {
	return fmt.Sprintf("model:\n  provider: custom\n  default: %s\n  base_url: %s\n  api_key: none\n  context_length: 128000\n", modelName, s.URL)
}

// Client returns a client of the server. Each of env, such as "CURATOR_LLM_CONTEXT_LENGTH=8000", changes a setting.
func (s *Server) Client(t testing.TB, env ...string) *llm.Client {
	t.Helper()
	variables := map[string]string{}
	for _, entry := range append(s.Env(), env...) {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	loaded, err := settings.Load("", func(name string) string { return variables[name] })
	if err != nil {
		t.Fatal(err)
	}
	client, err := llm.New(loaded)
	if err != nil {
		t.Fatal(err)
	}
	return client
}
