//go:build e2e || bench

package agenttest

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

type action int

const (
	load action = iota
	read
	shell
	write
)

// Step is one tool call by the model.
type Step struct {
	action          action
	target, content string
	choose          func(told string) Step
}

// Args are a tool's arguments.
type Args map[string]any

type toolCall struct {
	id, name string
	// args is Args, or a string for a tool that takes free text.
	args any
}

// Load asks for a skill by name. Codex has no tool for that, so its model reads the file.
func Load(name string) Step { return Step{action: load, target: name} }

// Read reads a file.
func Read(file string) Step { return Step{action: read, target: file} }

// Shell runs a command.
func Shell(command string) Step { return Step{action: shell, target: command} }

// Write creates a file, or replaces it.
func Write(file, content string) Step { return Step{action: write, target: file, content: content} }

// Then is a step that the model chooses from what it has just been told.
func Then(choose func(told string) Step) Step { return Step{choose: choose} }

// Request is what the model got.
type Request struct {
	// Body is JSON, in the format of the agent's provider.
	Body []byte
	// Turn is false for a request that offers no tools, such as one for a session's title.
	Turn bool
}

// Text returns every string in the request, each on a new line.
func (r Request) Text() string { return allStrings(gjson.ParseBytes(r.Body)) }

// news returns the text that follows the model's last message.
func (r Request) news() string {
	var text string
	for _, list := range gjson.GetManyBytes(r.Body, "messages", "input", "contents") {
		for _, item := range list.Array() {
			role, kind := item.Get("role").Str, item.Get("type").Str
			text += allStrings(item)
			if role == "assistant" || role == "model" || strings.HasSuffix(kind, "_call") {
				text = ""
			}
		}
	}
	return text
}

func allStrings(value gjson.Result) string {
	if value.Type == gjson.String {
		return value.Str + "\n"
	}
	var text strings.Builder
	if value.Type == gjson.JSON {
		value.ForEach(func(_, child gjson.Result) bool {
			text.WriteString(allStrings(child))
			return true
		})
	}
	return text.String()
}

// Session is one run of the agent.
type Session struct {
	// Requests are all that the model got, oldest first.
	Requests []Request
	// Opening is the text of the first turn: instructions, tools, the index and the prompt.
	Opening string
	// Results has what the model was told after each step: the tool's result, and whatever came with it.
	Results []string
	// Output is what the agent printed.
	Output string
}

// script is the model's side of the session that is running.
type script struct {
	mu      sync.Mutex
	steps   []Step
	turns   int
	session Session
	// calls counts over all sessions, so that ids never repeat.
	calls int
}

// Session gives the agent a prompt. The model makes the calls, one a turn, and then says "Done.".
func (u *User) Session(prompt string, steps ...Step) Session {
	u.t.Helper()
	u.script.start(steps)
	return u.finish(u.Run(string(u.Agent), slices.Concat(drivers[u.Agent].arguments(prompt), u.Flags)...))
}

// Type is a Session in which the person calls a skill by typing its name.
// Hermes and Gemini CLI take that only in a terminal, and so get one.
func (u *User) Type(name string, steps ...Step) Session {
	u.t.Helper()
	switch u.Agent {
	case Claude:
		return u.Session("/"+name, steps...)
	case Codex:
		return u.Session("$"+name, steps...)
	case Hermes:
		u.script.start(steps)
		return u.finish(u.chat([]string{"chat", "--yolo", "--accept-hooks"}, "❯", "/"+name))
	}
	u.script.start(steps)
	return u.finish(u.chat([]string{"--yolo"}, "Type your message", "/"+name))
}

func (s *script) start(steps []Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.steps, s.turns, s.session = steps, 0, Session{}
}

func (s *script) finished() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.turns > len(s.steps)
}

func (u *User) finish(output string) Session {
	u.t.Helper()
	s := &u.script
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.session.Results) < len(s.steps) {
		u.t.Fatalf("%s stopped after %d of %d steps:\n%s", u.Agent, len(s.session.Results), len(s.steps), output)
	}
	s.session.Output = output
	return s.session
}

// answer records a request, and returns the model's call. A call with no name ends the model's turn.
func (u *User) answer(request Request) toolCall {
	s := &u.script
	s.mu.Lock()
	defer s.mu.Unlock()
	s.session.Requests = append(s.session.Requests, request)
	if !request.Turn {
		return toolCall{}
	}
	s.turns++
	if s.turns == 1 {
		s.session.Opening = request.Text()
	} else if len(s.session.Results) < len(s.steps) {
		s.session.Results = append(s.session.Results, request.news())
	}
	if s.turns > len(s.steps) {
		return toolCall{}
	}
	step := s.steps[s.turns-1]
	if step.choose != nil {
		step = step.choose(request.news())
	}
	call := drivers[u.Agent].call(u, step)
	s.calls++
	call.id = fmt.Sprint("call_", s.calls)
	return call
}

func toJSON(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // The test's own script is at fault.
	}
	return string(data)
}
