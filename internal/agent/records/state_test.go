package records

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"time"
)

const session = ".claude/projects/p/s.jsonl"

func TestOnlyWhatIsNewIsRead(t *testing.T) {
	h := newHome(t)
	padding := claudeUser(0, quote(strings.Repeat("x", 2*checkedBytes)))
	h.write(session, padding, claudeLoad(0, "a"), padding)
	h.read()
	h.write(session, padding, claudeLoad(0, "b"), padding, claudeLoad(1, "c"))
	h.wantCounts(map[string]int{"a": 1, "b": 0, "c": 1})
}

func TestWhatWasReadOutlivesItsFile(t *testing.T) {
	h := newHome(t)
	h.write(session, claudeLoad(0, "a"), claudeLoad(1, "a"))
	h.read()
	h.write(session, claudeLoad(2, "b"))
	h.wantCounts(map[string]int{"a": 2, "b": 1})
	h.write(session, claudeLoad(3, "c"), claudeLoad(2, "b"), claudeLoad(4, "c"))
	h.wantCounts(map[string]int{"a": 2, "b": 1, "c": 2})
	check(t, os.RemoveAll(h.path(".claude")))
	h.wantCounts(map[string]int{"a": 2, "b": 1, "c": 2})
	h.wantDays(0, 1, 2, 3, 4)
}

func TestAKeptSummaryOutlivesTheCache(t *testing.T) {
	h := newHome(t)
	h.write(session, claudeLoad(0, "a"), claudeLoad(1, "a"), claudeLoad(1, "b"))
	check(t, json.Unmarshal([]byte(quote(h.read())), &h.kept))
	h.wantCounts(map[string]int{"a": 2, "b": 1})
	h.write(session, claudeLoad(1, "a"), claudeLoad(2, "a"))
	for _, damaged := range [][]byte{nil, h.cache[:len(h.cache)-1], []byte("other bytes")} {
		h.cache = damaged
		h.wantCounts(map[string]int{"a": 3, "b": 1})
		h.wantDays(0, 1, 2)
	}
}

func TestTheStoredFormat(t *testing.T) {
	h := newHome(t)
	h.write(session, claudeLoad(0, "a"), claudeCall(0, "", "Read", `{"file_path":"/skills/a/SKILL.md"}`))
	want := `{"totals":[{"kind":"named","name":"a","count":1,"last":"2026-03-01T12:00:00Z"},` +
		`{"kind":"opened","paths":["/skills/a/SKILL.md"],"count":1,"last":"2026-03-01T12:00:00Z"}],"days":[20513]}`
	if got := quote(h.read()[h.path(".claude")]); got != want {
		t.Errorf("got %s", got)
	}
}

func TestReadingInPiecesEqualsReadingAtOnce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2 {
		h := newHome(t)
		whole := ""
		for day := range 30 {
			whole += claudeUser(2*day, quote(strings.Repeat("x", random.IntN(chunkSize/8)))) + claudeLoad(2*day+1, "a")
		}
		whole = strings.TrimSpace(whole)
		for end := 0; end < len(whole); {
			end = min(end+1+random.IntN(chunkSize/4), len(whole))
			h.write(session, whole[:end])
			h.read()
		}
		inPieces := h.read()
		h.cache = nil
		if atOnce := h.read(); !reflect.DeepEqual(inPieces, atOnce) || len(atOnce.Days(h.sources())) != 60 {
			t.Fatalf("in pieces: %v\nat once: %v", inPieces, atOnce)
		}
		h.wantCounts(map[string]int{"a": 30})
	}
}

func TestLongLinesAndOtherSpellings(t *testing.T) {
	h := newHome(t)
	h.write(session, "\ufeff", strings.ReplaceAll(claudeLoad(0, "a"), "\n", "\r\n"),
		claudeCall(1, "", "Skill", `{"skill":"a","args":"`+strings.Repeat("x", 3*chunkSize)+`"}`),
		claudeUser(1, quote(strings.Repeat("x", maxLine+9))), claudeLoad(2, "A"))
	h.wantCounts(map[string]int{"a": 3})
	h.append(session, claudeLoad(3, "a"))
	h.wantCounts(map[string]int{"a": 4})
}

func TestUnreadableIsNotAbsent(t *testing.T) {
	if summary := newHome(t).read(); len(summary) != 0 {
		t.Errorf("an empty home has %v", summary)
	}
	for file, named := range map[string]string{
		".hermes/state.db": ".hermes/state.db", ".hermes/profiles/work/state.db": ".hermes/profiles/work/state.db",
		".claude.json": ".claude.json", ".codex/sessions": ".codex/sessions",
		".gemini/tmp/p/chats/session-a.jsonl": ".gemini/tmp",
		".codex/sessions/rollout-a.jsonl.zst": ".codex/sessions/rollout-a.jsonl.zst",
	} {
		h := newHome(t)
		h.write(session, claudeLoad(0, "a"))
		h.write(file, strings.Repeat("damaged\n", 100))
		for range 2 {
			summary, err := h.update()
			unreadable, ok := errors.AsType[*UnreadableError](err)
			if !ok || unreadable.Path != h.path(named) || h.usage(summary, "a").Total().Count != 1 {
				t.Errorf("%s: got %v and %v", file, err, summary)
			}
		}
		if _, err := Decode(h.cache).Refresh(t.Context(), h.sources(), time.Now()); err == nil {
			t.Errorf("%s: Refresh forgot the failure", file)
		}
		check(t, os.Remove(h.path(file)))
		h.read()
	}
}

func TestRefresh(t *testing.T) {
	h := newHome(t)
	const old = ".claude/projects/p/old.jsonl"
	h.write(session, claudeLoad(0, "a"))
	h.write(old, claudeLoad(1, "a"))
	for _, name := range []string{old, ".claude/projects/p"} {
		check(t, os.Chtimes(h.path(name), time.Time{}, time.Now().AddDate(0, -1, 0)))
	}
	refresh := func(step string, after time.Duration, wantChanged bool, wantUses int) {
		state := Decode(h.cache)
		changed := must(state.Refresh(t.Context(), h.sources(), time.Now().Add(after)))
		h.cache = must(state.Encode())
		uses := 0
		for range state.Uses(h.sources()[0]) {
			uses++
		}
		if changed != wantChanged || uses != wantUses {
			t.Errorf("%s: changed is %v, with %d uses", step, changed, uses)
		}
	}
	refresh("first", 0, true, 2)
	refresh("unchanged", 0, false, 2)
	h.append(session, claudeLoad(2, "a"))
	refresh("a session went on", 0, true, 3)
	h.write(".claude/projects/p/new.jsonl", claudeLoad(3, "a"))
	refresh("a new session", 0, true, 4)
	h.append(old, claudeLoad(4, "a"))
	refresh("an old one was resumed", sweepEvery, true, 5)
}

func TestIdle(t *testing.T) {
	midnight := func(day int) time.Time { return (DayOf(start) + Day(day)).Start() }
	for _, tt := range []struct {
		name             string
		days             []int
		since, now, want int
		lastUse          time.Time
	}{
		{name: "14 days with no session count", days: []int{0, 15}, now: 16, want: 16},
		{name: "15 do not", days: []int{0, 16}, now: 17, want: 2},
		{name: "nor does a break that goes on", days: []int{0, 9}, now: 190, want: 10},
		{name: "each break is left out", days: []int{0, 50, 51, 200}, now: 203, want: 6},
		{name: "an edit during a break", days: []int{0, 100}, since: 95, now: 102, want: 2},
		{name: "a break before the last use", days: []int{0, 100}, since: 101, now: 105, want: 4},
		{name: "the time before the oldest record counts", days: []int{100}, now: 101, want: 101},
		{name: "a day in the future", days: []int{0, 900}, now: 5, want: 5},
		{name: "no records: up to the last use of any skill", now: 200, lastUse: midnight(20), want: 20},
		{name: "no records, and newer than that use", since: 30, now: 200, lastUse: midnight(20), want: 0},
		{name: "nothing known", now: 200, want: 200},
	} {
		var days []Day
		for _, day := range tt.days {
			days = append(days, DayOf(midnight(day)))
		}
		got := Idle(midnight(tt.since), midnight(tt.now), days, tt.lastUse)
		if got != time.Duration(tt.want)*dayLength {
			t.Errorf("%s: got %v days, want %d", tt.name, got.Hours()/24, tt.want)
		}
	}
}

func FuzzRows(f *testing.F) {
	f.Add(claudeCall(0, "", "Bash", `{"command":"cd; X=${Y:-skills} env sh -c \"cat $X/a.md\""}`))
	f.Add(codexItem(0, `{"type":"custom_tool_call","name":"exec","input":"tools.shell({cmd:'cat /skills/a.md'})"}`))
	f.Fuzz(func(t *testing.T, lines string) {
		for _, format := range []*format{claudeFormat, codexFormat, geminiFormat} {
			read := transcript{format: format, position: position{WorkDir: "/skills"}}
			check(t, read.stream(t.Context(), strings.NewReader(lines)))
			if want := strings.LastIndexByte(lines, '\n') + 1; read.Offset != int64(want) {
				t.Errorf("stopped at %d, want %d", read.Offset, want)
			}
		}
	})
}
