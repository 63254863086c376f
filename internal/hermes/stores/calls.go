package stores

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Outcome is what a call's result says. A call alone proves no change.
type Outcome string

// The outcomes of a call.
const (
	// Unknown means that there is no result, or one that does not say.
	Unknown   Outcome = ""
	Succeeded Outcome = "ok"
	Failed    Outcome = "failed"
	// Staged means that the write waits for approval in Hermes.
	Staged Outcome = "staged"
	// Unchanged means that what was to be written was there already.
	Unchanged Outcome = "unchanged"
)

// Call is a tool call.
type Call struct {
	Session string
	// Message is the id of the message that made the call.
	Message  int64
	ID, Tool string
	// Time is when the call was stored, and Finished when its result was.
	Time, Finished time.Time
	// Arguments is JSON, unless the model wrote something else.
	Arguments string
	Outcome   Outcome
	Error     string
}

// AnsweredBy reports whether a result with this call id and tool name belongs to c.
func (c Call) AnsweredBy(callID, tool string) bool {
	if c.ID != "" && callID != "" {
		return c.ID == callID
	}
	return tool == "" || c.Tool == tool
}

// callsOf reads a message's calls, in OpenAI's nested shape and in the flat one.
func callsOf(r row, session string) []Call {
	var calls []Call
	for _, stored := range gjson.Parse(r.text("tool_calls")).Array() {
		function := stored.Get("function")
		if function.Get("name").Str == "" {
			function = stored
		}
		if tool := function.Get("name").Str; tool != "" {
			// Clones, so that a call whose arguments are dropped does not keep its whole message in memory.
			calls = append(calls, Call{
				Session: session, Message: int64(r.int("id")), Time: r.time("timestamp"),
				ID:   strings.Clone(cmp.Or(stored.Get("id").Str, stored.Get("call_id").Str)),
				Tool: strings.Clone(tool), Arguments: function.Get("arguments").String(),
			})
		}
	}
	return calls
}

// ReadResult says how a call ended, and why if it failed. The result may be cut short.
func ReadResult(result string) (outcome Outcome, reason string) {
	if strings.HasPrefix(result, "<untrusted_tool_result") {
		result = result[max(strings.Index(result, "{"), 0):]
	}
	fields := gjson.Parse(result).Map()
	success, reason := cmp.Or(fields["success"].String(), fields["ok"].String()), fields["error"].String()
	switch {
	case strings.HasPrefix(result, "Error"):
		return Failed, result
	case fields["exit_code"].Int() != 0:
		// The meaning is Hermes's note on a command such as grep, whose 1 is no error.
		code := "exit code " + fields["exit_code"].String()
		return Failed, strings.TrimSuffix(code+": "+cmp.Or(reason, fields["exit_code_meaning"].Str), ": ")
	case fields["staged"].String() == "true":
		return Staged, ""
	case strings.HasPrefix(fields["message"].Str, "Entry already exists"):
		return Unchanged, ""
	case success == "true" || fields["bytes_written"].Exists() && reason == "":
		return Succeeded, ""
	case success == "false" || reason != "" && reason != "false":
		return Failed, reason
	}
	return Unknown, ""
}
