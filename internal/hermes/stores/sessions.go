package stores

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"curator/internal/hermes"
)

// StateDB returns the path of the database of sessions.
func StateDB(home string) string { return filepath.Join(home, "state.db") }

// Tokens counts a model's input and output. Input leaves out what came from the cache.
type Tokens struct {
	Input      int `json:"input"`
	Output     int `json:"output"`
	CacheRead  int `json:"cache_read"`
	CacheWrite int `json:"cache_write"`
}

// Add counts other in t.
func (t *Tokens) Add(other Tokens) {
	t.Input += other.Input
	t.Output += other.Output
	t.CacheRead += other.CacheRead
	t.CacheWrite += other.CacheWrite
}

// Session is a conversation. Its system prompt and the ids of users and chats are never read.
type Session struct {
	ID     string `json:"id"`
	Source string `json:"source"`
	Title  string `json:"title"`
	// Opening is the start of the first message, for a session with no title.
	Opening string `json:"-"`
	Model   string `json:"model"`
	Parent  string `json:"parent,omitempty"`
	// Relation to the parent is "branch", "continuation" or "subagent".
	Relation  string    `json:"relation,omitempty"`
	Started   time.Time `json:"started,omitzero"`
	Ended     time.Time `json:"ended,omitzero"`
	EndReason string    `json:"end_reason,omitempty"`
	Messages  int       `json:"messages"`
	ToolCalls int       `json:"tool_calls"`
	Tokens    Tokens    `json:"tokens"`
	CostUSD   float64   `json:"cost_usd,omitempty"`
}

// LastActivity returns when a session last began or had a message, or the zero time if none has.
func LastActivity(ctx context.Context, home string) (time.Time, error) {
	return readDB(ctx, StateDB(home), func(db database) (last time.Time, err error) {
		note := func(r row) { last = hermes.Latest(last, r.time("timestamp"), r.time("started_at")) }
		// Compaction inserts old messages again, so the last row need not be the latest.
		if err := db.table("messages", "timestamp", "ORDER BY id DESC LIMIT 1000", note); err != nil {
			return last, err
		}
		err = db.table("sessions", "started_at", "ORDER BY started_at DESC LIMIT 1", note)
		return last, err
	})
}

// Sessions returns every session, newest first.
func Sessions(ctx context.Context, home string) ([]Session, error) {
	return readDB(ctx, StateDB(home), func(db database) ([]Session, error) {
		columns, err := db.columns("sessions", `id source title model model_config parent_session_id started_at ended_at
			end_reason message_count tool_call_count input_tokens output_tokens cache_read_tokens cache_write_tokens
			estimated_cost_usd actual_cost_usd`)
		if err != nil || columns == "" {
			return nil, err
		}
		if exists, _ := db.columns("messages", "content"); exists != "" {
			opening := `(SELECT substr(content, 1, 1000) FROM messages
				WHERE session_id = sessions.id AND role = 'user' ORDER BY timestamp LIMIT 1)`
			if titled, _ := db.columns("sessions", "title"); titled != "" {
				opening = "CASE WHEN coalesce(title, '') = '' THEN " + opening + " END"
			}
			columns += ", " + opening + " AS opening"
		}
		var sessions []Session
		err = db.each(func(r row) { sessions = append(sessions, sessionOf(r)) }, "SELECT "+columns+" FROM sessions")
		relate(sessions)
		slices.SortStableFunc(sessions, func(a, b Session) int { return b.Started.Compare(a.Started) })
		return sessions, err
	})
}

func sessionOf(r row) Session {
	s := Session{
		ID: r.text("id"), Source: r.text("source"), Title: r.text("title"),
		Opening: r.text("opening"), Model: r.text("model"),
		Parent:  r.text("parent_session_id"),
		Started: r.time("started_at"), Ended: r.time("ended_at"), EndReason: r.text("end_reason"),
		Messages: r.int("message_count"), ToolCalls: r.int("tool_call_count"),
		Tokens: Tokens{
			r.int("input_tokens"), r.int("output_tokens"), r.int("cache_read_tokens"), r.int("cache_write_tokens"),
		},
		CostUSD: cmp.Or(r.float("actual_cost_usd"), r.float("estimated_cost_usd")),
	}
	if s.Parent != "" && gjson.Get(r.text("model_config"), "_branched_from").Str != "" {
		s.Relation = "branch"
	}
	return s
}

func relate(sessions []Session) {
	endReasons := make(map[string]string, len(sessions))
	for _, s := range sessions {
		endReasons[s.ID] = s.EndReason
	}
	relations := map[string]string{"branched": "branch", "compression": "continuation"}
	for i, s := range sessions {
		if s.Parent != "" {
			sessions[i].Relation = cmp.Or(s.Relation, relations[endReasons[s.Parent]], "subagent")
		}
	}
}
