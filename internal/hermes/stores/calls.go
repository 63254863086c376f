package stores

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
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

func callsOf(r row, session string) []Call {
	calls := parseCalls(r.text("tool_calls"))
	for i := range calls {
		calls[i].Session, calls[i].Message, calls[i].Time = session, int64(r.int("id")), r.time("timestamp")
	}
	return calls
}

// parseCalls reads calls in OpenAI's nested shape and in the flat one.
func parseCalls(encoded string) []Call {
	if encoded == "" {
		return nil
	}
	type function struct {
		Name      string
		Arguments json.RawMessage
	}
	var stored []struct {
		function
		ID       string
		CallID   string `json:"call_id"`
		Function function
	}
	// A field of the wrong type is skipped, and the others are still filled.
	_ = json.Unmarshal([]byte(encoded), &stored)
	var calls []Call
	for _, s := range stored {
		f := s.Function
		if f.Name == "" {
			f = s.function
		}
		if f.Name != "" {
			calls = append(calls, Call{ID: cmp.Or(s.ID, s.CallID), Tool: f.Name, Arguments: unquoted(f.Arguments)})
		}
	}
	return calls
}

// unquoted returns the content of a JSON string, "" for null, and any other JSON as it is.
func unquoted(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) == nil {
		return s
	}
	return string(raw)
}

// ReadResult says how a call ended, and why if it failed. The result may be cut short.
func ReadResult(result string) (outcome Outcome, reason string) {
	if strings.HasPrefix(result, "<untrusted_tool_result") {
		result = result[max(strings.Index(result, "{"), 0):]
	}
	decoder := json.NewDecoder(strings.NewReader(result))
	if token, _ := decoder.Token(); token != json.Delim('{') {
		if strings.HasPrefix(result, "Error") {
			return Failed, result
		}
		return Unknown, ""
	}
	fields := map[string]string{}
	for decoder.More() {
		key, _ := decoder.Token()
		var value json.RawMessage
		name, ok := key.(string)
		if !ok || decoder.Decode(&value) != nil {
			break
		}
		fields[name] = unquoted(value)
	}
	success := cmp.Or(fields["success"], fields["ok"])
	switch {
	case fields["staged"] == "true":
		return Staged, ""
	case success == "true":
		return Succeeded, ""
	case success == "false" || fields["error"] != "" && fields["error"] != "false":
		return Failed, fields["error"]
	}
	return Unknown, ""
}
