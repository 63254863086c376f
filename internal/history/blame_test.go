package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/change"
	"curator/internal/hermes/stores"
)

// blameVersions plays versions a minute apart, as snapshots, and names the session behind each line of the last.
func blameVersions(calls []stores.SkillCall, versions map[int]string, last int) []string {
	b, was := blamer{calls: slices.Clone(calls), known: map[string][]Origin{}}, ""
	for i := range last + 1 {
		if is, ok := versions[i]; ok {
			s := step{time: minute(i)}
			s.Actor = change.Unknown
			b.add(s, was, is)
			was = is
		}
	}
	var sessions []string
	for _, origin := range b.known[was] {
		if origin.Call == nil {
			sessions = append(sessions, "?")
		} else {
			sessions = append(sessions, origin.Call.Session)
		}
	}
	return sessions
}

func minute(i int) time.Time { return time.Unix(1e9+60*int64(i), 0) }

func madeAt(i int, call stores.SkillCall) stores.SkillCall {
	call.Session, call.Message, call.Time = fmt.Sprint(i), int64(i), minute(i)
	return call
}

func whole(action, content string) stores.SkillCall {
	return stores.SkillCall{SkillOp: stores.SkillOp{Action: action, Content: content}}
}

func TestALineIsCreditedToTheCallThatChangedIt(t *testing.T) {
	for _, tt := range []struct {
		name     string
		calls    []stores.SkillCall
		versions map[int]string
		want     string
	}{
		{
			"a word that other lines have too",
			[]stores.SkillCall{patch("http", "port")},
			map[int]string{0: "the port\nuse http\nport 80\n", 1: "the port\nuse port\nport 80\n"},
			"? 1 ?",
		},
		{
			"the same before history, where it could be any",
			[]stores.SkillCall{patch("http", "port")},
			map[int]string{1: "the port\nuse port\nport 80\n"},
			"? ? ?",
		},
		{"two characters before history", []stores.SkillCall{patch("80", "81")}, map[int]string{1: "a\nport 81\n"}, "? 1"},
		{
			"context is not written",
			[]stores.SkillCall{patch("a\nb", "a\nnew\nb"), patch("new", "newer")},
			map[int]string{2: "a\nnewer\nb\n"},
			"? 2 ?",
		},
		{
			"a rewrite of a text that nobody kept",
			[]stores.SkillCall{patch("x", "patched"), whole(opEdit, "a\nb\n")},
			map[int]string{2: "a\nb\n"},
			"? ?",
		},
		{
			"a rewrite keeps the earlier writers",
			[]stores.SkillCall{patch("b", "c"), whole(opEdit, "a\nc\nd\n")},
			map[int]string{0: "a\nb\n", 2: "a\nc\nd\n"},
			"? 1 2",
		},
		{
			"a patch that Hermes matched by likeness",
			[]stores.SkillCall{patch("keep\nsay \"hi\"", "keep\nsay bye")},
			map[int]string{0: "  keep\n  say “hi”\n", 1: "  keep\n  say bye\n"},
			"? 1",
		},
		{
			"a hand edit of a patched line",
			[]stores.SkillCall{patch("80", "81")},
			map[int]string{0: "a\nport 80\n", 1: "a\nport 81\n", 2: "a\nport 81 or 82\n"},
			"? ?",
		},
	} {
		for i, call := range tt.calls {
			tt.calls[i] = madeAt(i+1, call)
		}
		if got := strings.Join(blameVersions(tt.calls, tt.versions, 2), " "); got != tt.want {
			t.Errorf("%s: got %q, want %q", tt.name, got, tt.want)
		}
	}
}

// Patches, rewrites and hand edits mix, and snapshots fall anywhere. A line may be unknown, but never another's.
func TestNoLineIsCreditedWrongly(t *testing.T) {
	written, credited := 0, 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		lines, writers := []string{"port <a>", "port <b>", "port <c>"}, []string{"?", "?", "?"}
		content := func() string { return strings.Join(lines, "\n") + "\n" }
		var calls []stores.SkillCall
		if seed%2 == 0 {
			calls, writers = append(calls, madeAt(0, whole(opCreate, content()))), []string{"0", "0", "0"}
		}
		versions, last, isPlain := map[int]string{}, 1+random.IntN(12), seed%4 == 0
		for i := 1; i <= last; i++ {
			at, word := random.IntN(len(lines)), fmt.Sprintf("<%d>", i)
			old := strings.TrimPrefix(lines[at], "port ")
			switch kind := random.IntN(5); {
			case kind == 0 && !isPlain:
				lines[at], writers[at] = "port "+word, "?"
			case kind == 1:
				lines, writers = slices.Insert(lines, at+1, "port "+word), slices.Insert(writers, at+1, fmt.Sprint(i))
				calls = append(calls, madeAt(i, patch(old, old+"\nport "+word)))
			case kind == 2 && isPlain:
				lines[at], writers[at] = "port "+word, fmt.Sprint(i)
				calls = append(calls, madeAt(i, whole(opEdit, content())))
			default:
				lines[at], writers[at] = "port "+word, fmt.Sprint(i)
				calls = append(calls, madeAt(i, patch(old, word)))
			}
			if i == last || random.IntN(4) == 0 {
				versions[i] = content()
			}
		}
		for i, got := range blameVersions(calls, versions, last) {
			if got != writers[i] && (got != "?" || isPlain) {
				t.Fatalf("seed %d: %q is credited to %s, and %s wrote it", seed, lines[i], got, writers[i])
			}
			if writers[i] != "?" {
				written++
			}
			if got != "?" {
				credited++
			}
		}
	}
	if t.Logf("%d of %d lines are credited", credited, written); credited*10 < written*9 {
		t.Error("that is too few")
	}
}
