package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"curator/internal/text"
)

// Call is one tool call, as an agent's hook reports it. At a moment between tools it has no Tool: see [Call.Asks].
type Call struct {
	// Event is the agent's name for the moment.
	Event string
	Tool  string
	// ID is empty where the agent gives calls none.
	ID      string
	Session string
	// Task ties the calls that a tool's code makes, which have no session, to their caller.
	Task string
	// Dir is where relative paths start.
	Dir string
	// Input holds the tool's arguments.
	Input json.RawMessage
	// Failed is set after a call that was blocked or went wrong.
	Failed bool

	between betweenTools
}

// ParseCall reads a hook's payload.
func ParseCall(payload []byte) (Call, error) {
	var p struct {
		betweenTools
		Event   string          `json:"hook_event_name"`
		Tool    string          `json:"tool_name"`
		Input   json.RawMessage `json:"tool_input"`
		Session string          `json:"session_id"`
		Dir     string          `json:"cwd"`
		ID      string          `json:"tool_use_id"`
		Extra   struct {
			Task   string `json:"task_id"`
			ID     string `json:"tool_call_id"`
			Status string `json:"status"`
		} `json:"extra"`
	}
	err := json.Unmarshal(bytes.TrimPrefix(payload, []byte(text.BOM)), &p)
	// A field of the wrong type is skipped, so that it does not hide the others.
	if err != nil && !errors.As(err, new(*json.UnmarshalTypeError)) {
		return Call{}, fmt.Errorf("the hook payload is not JSON: %w", err)
	}
	_, moment := findEvent(p.Event)
	if !moment.isAtTool() {
		return Call{Event: p.Event, Dir: p.Dir, Session: p.Session, between: p.betweenTools}, nil
	}
	if p.Tool == "" {
		return Call{}, errors.New("the hook payload has no tool_name")
	}
	return Call{
		Event: p.Event, Tool: p.Tool, Input: p.Input, Dir: p.Dir,
		ID: cmp.Or(p.ID, p.Extra.ID), Session: p.Session, Task: p.Extra.Task,
		Failed: cmp.Or(p.Extra.Status, "ok") != "ok" || moment == AfterFailedTool,
	}, nil
}

// unknown stands for the sender of an event that no agent lists. Its call is judged as one that has yet to run.
var unknown = &Agent{ToolTimeoutUnit: time.Millisecond}

func findEvent(name string) (*Agent, Moment) {
	for _, a := range all {
		for _, event := range a.Hooks.Events {
			if strings.EqualFold(event.Name, name) {
				return a, event.Moment
			}
		}
	}
	return unknown, BeforeTool
}

// Sends reports whether the agent calls hooks with an event of this name.
func (a *Agent) Sends(event string) bool {
	return slices.ContainsFunc(a.Hooks.Events, func(e Event) bool { return e.Name == event })
}

// Agent returns the first agent that sends the call's event. A payload does not name its sender,
// so agents that share an event must be alike in how their calls are read and answered.
func (c Call) Agent() *Agent {
	sender, _ := findEvent(c.Event)
	return sender
}

// After reports whether the call has already run.
func (c Call) After() bool {
	_, moment := findEvent(c.Event)
	return moment == AfterTool || moment == AfterFailedTool
}

// AtTool reports whether the hook fired just before or after one tool.
func (c Call) AtTool() bool { return c.Moment().isAtTool() }

func (m Moment) isAtTool() bool { return m == BeforeTool || m == AfterTool || m == AfterFailedTool }

// Moment says when the hook fired.
func (c Call) Moment() Moment {
	_, moment := findEvent(c.Event)
	return moment
}

// Notice returns the reply that shows a text to the model.
func (c Call) Notice(text string) any {
	if c.Moment() == BeforeModel {
		return c.between.withMessage(c.Event, text)
	}
	return c.Agent().Hooks.Notice(c.Event, text)
}

// Kind returns the kind of the call's tool, whichever agent lists it.
func (c Call) Kind() ToolKind {
	for _, a := range all {
		for kind, tools := range a.Tools {
			if slices.Contains(tools, c.Tool) {
				return kind
			}
		}
	}
	return OtherTool
}

// ExitBlock is the exit code that goes with a [Block].
const ExitBlock = 2

// Block is the reply that stops a tool, in every agent.
type Block struct {
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

// Blocked returns the reply that stops a tool, and tells the model why.
func Blocked(reason string) Block { return Block{"block", reason} }

// additionalContext is the [Hooks.Notice] of most agents.
func additionalContext(event, text string) any {
	type output struct {
		Event string `json:"hookEventName"`
		Text  string `json:"additionalContext"`
	}
	return map[string]output{"hookSpecificOutput": {event, text}}
}
