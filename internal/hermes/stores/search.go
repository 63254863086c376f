package stores

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// MessageQuery is a search of every session's messages.
type MessageQuery struct {
	// Words must all occur, each in one of its forms, which are in lower case. They only pick what Match is asked about.
	Words [][]string
	// Match decides, and returns the line to show. It must not accept a message that lacks one of the words.
	Match func(session string, m Message) (line string, ok bool)
	// Before is the id at which to go on, or 0 to start at the newest message.
	Before int64
	Limit  int
}

// MessageHit is a message that matched.
type MessageHit struct {
	Session string
	Message
	Line string
	// Anchor is the message that shows it in a transcript: for a tool's result, the one that made the call.
	Anchor int64
}

const (
	messageColumns = "id session_id role content tool_calls tool_call_id tool_name timestamp active compacted"
	// maxTrigrams is where a word of two characters is so common that reading the newest messages finds it sooner.
	maxTrigrams = 256
)

// SearchMessages returns the newest messages that match, without the repeats that compaction leaves.
//
// Hermes's full-text tables hold keys as they were written. So nothing in the answer comes from them, not an order,
// a count or a point at which to give up: they only spare Match the messages that it would refuse.
func SearchMessages(ctx context.Context, home string, q MessageQuery) ([]MessageHit, error) {
	return readDB(ctx, StateDB(home), func(db database) ([]MessageHit, error) {
		if columns, err := db.columns("messages", "content"); err != nil || columns == "" {
			return nil, err
		}
		if expression, err := db.trigramQuery(q.Words); err == nil && expression != "" {
			if hits, err := db.searchAmong(q, db.indexedIDs(expression)); err == nil {
				return hits, nil
			}
		}
		// The tables are missing, damaged, or of no help with these words.
		return db.searchAmong(q, func(before int64, limit int) ([]int64, error) {
			return db.ids("SELECT id FROM messages WHERE id < ? ORDER BY id DESC LIMIT ?", before, limit)
		})
	})
}

// candidates lists the next ids of messages to look at, newest first. It gives fewer than limit only at the end.
type candidates func(before int64, limit int) ([]int64, error)

func (db database) searchAmong(q MessageQuery, next candidates) ([]MessageHit, error) {
	var hits []MessageHit
	seen := map[[3]string]bool{}
	consider := func(r row) {
		if len(hits) == q.Limit {
			return
		}
		session := r.text("session_id")
		m := messageOf(r, session)
		line, ok := q.Match(session, m)
		if key := [3]string{session, m.Role, line}; ok && !seen[key] {
			seen[key], hits = true, append(hits, MessageHit{session, m, line, m.ID})
		}
	}
	before := cmp.Or(q.Before, math.MaxInt64)
	for limit := 2 * q.Limit; len(hits) < q.Limit; limit = min(2*limit, 2000) {
		ids, err := next(before, limit)
		if err != nil {
			return nil, err
		}
		if err := db.table("messages", messageColumns, "WHERE id IN "+idList(ids)+" ORDER BY id DESC", consider); err != nil {
			return nil, err
		}
		if len(ids) < limit {
			break
		}
		before = ids[len(ids)-1]
	}
	return hits, db.anchorResults(hits)
}

func (db database) anchorResults(hits []MessageHit) error {
	for i, hit := range hits {
		if hit.Role != "tool" {
			continue
		}
		// The plus keeps SQLite from reading the whole session by its index.
		err := db.table("messages", "id tool_calls",
			"WHERE id < ? AND +session_id = ? AND role != 'tool' ORDER BY id DESC LIMIT 1", func(r row) {
				made := func(call Call) bool { return call.AnsweredBy(hit.CallID, hit.Tool) }
				if slices.ContainsFunc(callsOf(r, hit.Session), made) {
					hits[i].Anchor = int64(r.int("id"))
				}
			}, hit.ID, hit.Session)
		if err != nil {
			return err
		}
	}
	return nil
}

// indexedIDs adds every message with structured content: it begins with a NUL, at which the trigram table stops.
func (db database) indexedIDs(expression string) candidates {
	return func(before int64, limit int) ([]int64, error) {
		const query = "SELECT rowid AS id FROM %s(?) WHERE rowid < ? AND rowid >= ? ORDER BY rowid DESC LIMIT ?"
		ids, err := db.ids(fmt.Sprintf(query, "messages_fts_trigram"), expression, before, 0, limit)
		if err != nil {
			return nil, err
		}
		var oldest int64
		if len(ids) == limit {
			oldest = ids[limit-1]
		}
		structured, err := db.ids(fmt.Sprintf(query, "messages_fts"), "^json", before, oldest, limit)
		ids = slices.Compact(slices.Sorted(slices.Values(append(ids, structured...))))
		slices.Reverse(ids)
		return ids[:min(limit, len(ids))], err
	}
}

// trigramQuery spells the words for the trigram table. It returns "" if that cannot narrow the search.
func (db database) trigramQuery(words [][]string) (string, error) {
	// Hermes drops the triggers where its SQLite lacks the tokenizer, and the table then falls behind.
	triggers, err := db.ids(`SELECT rowid AS id FROM sqlite_master
		WHERE name IN ('messages_fts_insert', 'messages_fts_trigram_insert')`)
	if err != nil || len(triggers) < 2 {
		return "", err
	}
	var all []string
	for _, forms := range words {
		var either []string
		for _, form := range forms {
			phrases, err := db.phrasesFor(form)
			if err != nil {
				return "", err
			}
			either = append(either, phrases...)
		}
		if len(either) <= maxTrigrams {
			all = append(all, "("+strings.Join(either, " OR ")+")")
		}
	}
	return strings.Join(all, " AND "), nil
}

// phrasesFor lists phrases, of which a message that has the word has at least one.
func (db database) phrasesFor(word string) ([]string, error) {
	spellings := []string{word}
	if escaped := jsonEscaped(word); escaped != word {
		// A call's arguments are JSON inside JSON.
		spellings = append(spellings, escaped, strings.ReplaceAll(escaped, `\`, `\\`))
	}
	if utf8.RuneCountInString(word) < 3 {
		trigrams, err := db.trigramsFrom(word)
		if err != nil {
			return nil, err
		}
		spellings = append(spellings, trigrams...)
	}
	for i, spelling := range spellings {
		spellings[i] = `"` + strings.ReplaceAll(spelling, `"`, `""`) + `"`
	}
	return spellings, nil
}

// trigramsFrom lists the table's terms that begin with a word too short to be one, as most Chinese words are.
// Hermes puts two spaces after a message's text, so its last characters begin a trigram too.
func (db database) trigramsFrom(word string) (trigrams []string, err error) {
	_, err = db.tx.ExecContext(db.ctx,
		"CREATE VIRTUAL TABLE IF NOT EXISTS temp.trigrams USING fts5vocab(main, messages_fts_trigram, instance)")
	// Seeking from one term to the next skips their occurrences, which may be many.
	for from := word; err == nil && len(trigrams) <= maxTrigrams; {
		term := ""
		err = db.each(func(r row) { term = r.text("term") }, "SELECT term FROM temp.trigrams WHERE term >= ? LIMIT 1", from)
		if !strings.HasPrefix(term, word) {
			break
		}
		trigrams, from = append(trigrams, term), term+"\x01"
	}
	return trigrams, err
}

// jsonEscaped spells a word as Python's json module does.
func jsonEscaped(word string) string {
	var escaped strings.Builder
	for _, unit := range utf16.Encode([]rune(word)) {
		if unit < utf8.RuneSelf {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}

func (db database) ids(query string, args ...any) (ids []int64, err error) {
	err = db.each(func(r row) { ids = append(ids, int64(r.int("id"))) }, query, args...)
	return ids, err
}

func idList(ids []int64) string {
	spelled := make([]string, len(ids))
	for i, id := range ids {
		spelled[i] = strconv.FormatInt(id, 10)
	}
	return "(" + strings.Join(spelled, ",") + ")"
}
