package stores

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"
)

// Activity is the start of a session, or a message, with only what can show that a skill was used.
type Activity struct {
	Session, Source, WorkDir string
	Time                     time.Time
	// Loaded is the text of a user's message into which Hermes put a skill.
	Loaded string
	Calls  []Call
}

var (
	// loadedSkill is the line that Hermes puts before a skill that was typed, or that a job or a channel loads.
	loadedSkill  = regexp.MustCompile(`(?m)^\[IMPORTANT: The (?:user has invoked the )?"([^"\n]+)" skill(?:,| is auto)`)
	loadedBundle = regexp.MustCompile(`(?m)^Skills loaded: (.+)$`)
)

// LoadedSkills names the skills that Hermes put into a user's message.
func LoadedSkills(message string) (names []string) {
	for _, match := range loadedSkill.FindAllStringSubmatch(message, -1) {
		names = append(names, match[1])
	}
	if strings.Contains(message, " skill bundle, ") {
		for _, match := range loadedBundle.FindAllStringSubmatch(message, -1) {
			names = append(names, strings.Split(match[1], ", ")...)
		}
	}
	return names
}

// Mark is the last message that was read. Its time tells whether the database is still the same one.
type Mark struct{ ID, Micros int64 }

// EachActivity visits the start of every session, and the messages after a mark, or all if that one is gone.
// It may visit a row twice.
func EachActivity(ctx context.Context, home string, after Mark, visit func(Activity)) (Mark, error) {
	return readDB(ctx, StateDB(home), func(db database) (Mark, error) {
		sessions := map[string]Activity{}
		err := db.table("sessions", "id source cwd started_at", "", func(r row) {
			a := Activity{Session: r.text("id"), Source: r.text("source"), WorkDir: r.text("cwd")}
			a.Time = r.time("started_at")
			sessions[a.Session] = a
			visit(a)
		})
		columns, columnsErr := db.columns("messages", "id session_id tool_calls timestamp")
		if err != nil || columns == "" {
			return Mark{}, errors.Join(err, columnsErr)
		}
		var last Mark
		err = db.each(func(r row) {
			if r.time("timestamp").UnixMicro() == after.Micros {
				last = after
			}
		}, "SELECT timestamp FROM messages WHERE id = ?", after.ID)
		if err != nil {
			return Mark{}, err
		}
		query := "SELECT " + columns + `, CASE WHEN role = 'user' AND instr(content, '[IMPORTANT: The ')
			THEN content END AS loaded FROM messages WHERE id > ? ORDER BY id`
		err = db.each(func(r row) {
			a := sessions[r.text("session_id")]
			a.Session, a.Time, a.Loaded = r.text("session_id"), r.time("timestamp"), r.text("loaded")
			a.Calls = callsOf(r, "")
			last = Mark{ID: int64(r.int("id")), Micros: a.Time.UnixMicro()}
			visit(a)
		}, query, last.ID)
		return last, err
	})
}
