package stores

import (
	"context"
	"crypto/sha256"
	"maps"
	"slices"
	"time"
)

// CallLog holds the tool calls of every session. It is never changed once read.
type CallLog struct {
	// Calls are oldest first, without the repeats that compaction leaves.
	Calls []Call
	// Traces are keyed by session.
	Traces map[string]Trace

	detailed []string
	seen     map[[sha256.Size]byte]int
	// waiting lists, for each session, the calls that have no result yet.
	waiting map[string][]attempt
	mark    watermark
}

// attempt is one message's making of the call at a place in the log.
type attempt struct {
	place   int
	message int64
	time    time.Time
}

// watermark tells whether the rows that were read are all still there.
type watermark struct {
	lastID, rows int
	lastTime     string
}

// NewCallLog returns an empty log. It keeps arguments and outcomes for the detailed tools alone, to bound its memory.
func NewCallLog(detailed ...string) *CallLog {
	return &CallLog{
		Traces: map[string]Trace{}, detailed: detailed,
		seen: map[[sha256.Size]byte]int{}, waiting: map[string][]attempt{},
	}
}

// Update returns a log that is up to date. It reads only new messages, unless some were deleted.
func (l *CallLog) Update(ctx context.Context, home string) (*CallLog, error) {
	next, err := readDB(ctx, StateDB(home), l.update)
	if next == nil {
		next = NewCallLog(l.detailed...)
	}
	return next, err
}

func (l *CallLog) update(db database) (*CallLog, error) {
	next := NewCallLog(l.detailed...)
	columns, err := db.columns("messages", "id session_id role tool_calls tool_call_id tool_name timestamp")
	if err != nil || columns == "" {
		return next, err
	}
	mark, err := markAt(db, l.mark.lastID)
	if err != nil {
		return nil, err
	}
	if mark == l.mark {
		next = &CallLog{
			slices.Clone(l.Calls), maps.Clone(l.Traces), l.detailed, maps.Clone(l.seen), maps.Clone(l.waiting), l.mark,
		}
	}
	err = db.each(next.add, "SELECT "+columns+", CASE role WHEN 'tool' THEN substr(content, 1, 2000) END AS result, "+
		tracedText+" FROM messages WHERE id > ? ORDER BY id", next.mark.lastID)
	return next, err
}

func markAt(db database, id int) (mark watermark, err error) {
	// Counting every row uses an index; counting the old ones would read them all.
	err = db.each(func(r row) { mark = watermark{id, r.int("old"), r.text("time")} },
		`SELECT (SELECT count(*) FROM messages) - (SELECT count(*) FROM messages WHERE id > ?1) AS old,
			(SELECT timestamp FROM messages WHERE id = ?1) AS time`, id)
	return mark, err
}

func (l *CallLog) add(r row) {
	l.mark = watermark{r.int("id"), l.mark.rows + 1, r.text("timestamp")}
	session := r.text("session_id")
	l.Traces[session] = l.Traces[session].with(r)
	if r.text("role") == "tool" {
		l.answer(session, r)
		return
	}
	var waiting []attempt
	for _, call := range callsOf(r, session) {
		key := sha256.Sum256([]byte(session + "\x00" + call.ID + "\x00" + call.Tool + "\x00" + call.Arguments))
		place, repeated := l.seen[key]
		if !repeated {
			if !slices.Contains(l.detailed, call.Tool) || call.writesElsewhere() {
				call.Arguments = ""
			}
			place = len(l.Calls)
			l.seen[key], l.Calls = place, append(l.Calls, call)
		}
		waiting = append(waiting, attempt{place, call.Message, call.Time})
	}
	if len(waiting) > 0 {
		l.waiting[session] = waiting
	}
}

func (l *CallLog) answer(session string, r row) {
	waiting := l.waiting[session]
	i := slices.IndexFunc(waiting, func(a attempt) bool {
		return l.Calls[a.place].AnsweredBy(r.text("tool_call_id"), r.text("tool_name"))
	})
	if i < 0 {
		return
	}
	call := &l.Calls[waiting[i].place]
	l.waiting[session] = slices.Concat(waiting[:i], waiting[i+1:])
	if call.Outcome == Succeeded || !slices.Contains(l.detailed, call.Tool) {
		return
	}
	// A repeat may be a retry that worked, or a copy whose result was pruned.
	if outcome, reason := ReadResult(r.text("result")); outcome != Unknown || call.Finished.IsZero() {
		if call.Outcome == Failed && outcome == Succeeded {
			call.Message, call.Time = waiting[i].message, waiting[i].time
		}
		call.Outcome, call.Error, call.Finished = outcome, reason, r.time("timestamp")
	}
}
