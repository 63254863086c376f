package records

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

var start = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func onDay(n int) time.Time { return start.AddDate(0, 0, n) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func quote(value any) string { return string(must(json.Marshal(value))) }

// home has a library in ~/skills. Each read goes through the cache's bytes, as one command after another does.
type home struct {
	*testing.T
	dir   string
	cache []byte
	kept  Summary
}

func newHome(t *testing.T) *home { return &home{T: t, dir: t.TempDir()} }

func (h *home) path(name string) string { return filepath.Join(h.dir, name) }

// write puts the home folder for @.
func (h *home) write(name string, lines ...string) {
	testenv.Write(h.T, h.dir, map[string]string{name: strings.ReplaceAll(strings.Join(lines, ""), "@", h.dir)})
}

func (h *home) append(name, more string) {
	h.write(name, string(must(os.ReadFile(h.path(name)))), more)
}

func (h *home) sources() []Source {
	return must(Sources(h.path(".hermes"), func(name string) string { return map[string]string{"HOME": h.dir}[name] }))
}

func (h *home) update() (Summary, error) {
	state := Decode(h.cache)
	err := state.Update(h.Context(), h.sources(), time.Now())
	h.cache = must(state.Encode())
	return Decode(h.cache).Summary(h.kept), err
}

func (h *home) read() Summary {
	h.Helper()
	summary, err := h.update()
	check(h.T, err)
	return summary
}

func (h *home) usage(summary Summary, path string) Usage {
	skill := Skill{Name: filepath.Base(path), Path: path, Dir: h.path("skills/" + path)}
	return summary.UsageIn(Library{Skills: []Skill{skill}}, h.sources())[0]
}

func (h *home) wantCounts(want map[string]int) {
	h.Helper()
	summary, got := h.read(), map[string]int{}
	for path := range want {
		got[path] = h.usage(summary, path).Total().Count
	}
	if !maps.Equal(got, want) {
		h.Errorf("counts are %v, want %v", got, want)
	}
}

func (h *home) wantDays(want ...int) {
	h.Helper()
	var got []int
	for _, day := range h.read().Days(h.sources()) {
		got = append(got, int(day-DayOf(start)))
	}
	if !slices.Equal(got, want) {
		h.Errorf("days are %v, want %v", got, want)
	}
}

func claudeCall(day int, id, tool, input string) string {
	return fmt.Sprintf(`{"message":{"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]},`+
		`"type":"assistant","timestamp":%s,"cwd":"@/project"}`+"\n", id, tool, input, quote(onDay(day)))
}

func claudeLoad(day int, name string) string {
	return claudeCall(day, "call_1", "Skill", `{"skill":"`+name+`"}`)
}

func claudeUser(day int, content string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":%s},"timestamp":%s}`+"\n", content, quote(onDay(day)))
}

func codexItem(day int, payload string) string {
	return fmt.Sprintf(`{"timestamp":%s,"type":"response_item","payload":%s}`+"\n", quote(onDay(day)), payload)
}
