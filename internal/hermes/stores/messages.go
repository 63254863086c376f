package stores

import (
	"context"
	"encoding/json"
	"strings"
	"time"
)

// Message is a row of a transcript.
type Message struct {
	ID        int64
	Role      string
	Time      time.Time
	Text      string
	Reasoning string
	// State is "" for a live message, "compacted" if it was summarised away, "undone" if the user took it back.
	State string
	Calls []Call
	// Tool and CallID say which call a message of role "tool" answers.
	Tool, CallID string
}

// IsEmptyResponse reports whether the model ended its turn without a word. Hermes stores "(empty)" for that.
func (m Message) IsEmptyResponse() bool {
	said := strings.TrimSpace(m.Text)
	return m.Role == "assistant" && len(m.Calls) == 0 && (said == "" || said == "(empty)")
}

// Transcript is a page of a session's messages.
type Transcript struct {
	Messages []Message
	// Page counts from 1.
	Page, Pages int
}

// ReadTranscript returns a page of about size messages: the one that holds the message with the id at, or else page.
// A call and its results stay on one page.
func ReadTranscript(ctx context.Context, home, session string, page, size int, at int64) (Transcript, error) {
	return readDB(ctx, StateDB(home), func(db database) (Transcript, error) {
		var starts []int64
		var last int64
		filled := size
		err := db.table("messages",
			"id role", "WHERE session_id = ? ORDER BY id", func(r row) {
				last = int64(r.int("id"))
				if len(starts) == 0 || filled >= size && r.text("role") != "tool" {
					starts, filled = append(starts, last), 0
				}
				filled++
				if last == at {
					page = len(starts)
				}
			}, session)
		if err != nil || len(starts) == 0 {
			return Transcript{Page: 1, Pages: 1}, err
		}
		t := Transcript{Page: min(max(page, 1), len(starts)), Pages: len(starts)}
		starts = append(starts, last+1)
		err = db.table("messages",
			"id role content tool_calls tool_call_id tool_name timestamp reasoning active compacted",
			"WHERE session_id = ? AND id >= ? AND id < ? ORDER BY id",
			func(r row) { t.Messages = append(t.Messages, messageOf(r, session)) },
			session, starts[t.Page-1], starts[t.Page])
		return t, err
	})
}

func messageOf(r row, session string) Message {
	m := Message{
		ID: int64(r.int("id")), Role: r.text("role"), Time: r.time("timestamp"), Text: contentText(r.text("content")),
		Reasoning: r.text("reasoning"), Tool: r.text("tool_name"), CallID: r.text("tool_call_id"),
		Calls: callsOf(r, session),
	}
	if r.text("active") == "0" {
		m.State = "undone"
		if r.int("compacted") == 1 {
			m.State = "compacted"
		}
	}
	return m
}

// contentText flattens structured content to its text, and names its other parts, such as images.
func contentText(content string) string {
	encoded, structured := strings.CutPrefix(content, "\x00json:")
	if !structured {
		return content
	}
	var parts []struct{ Type, Text string }
	if json.Unmarshal([]byte(encoded), &parts) != nil {
		return encoded
	}
	texts := make([]string, len(parts))
	for i, part := range parts {
		texts[i] = part.Text
		if part.Text == "" && part.Type != "text" {
			texts[i] = "[" + part.Type + "]"
		}
	}
	return strings.Join(texts, "\n\n")
}
