package hermes

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
)

const soundUsage = `{
  "a": {"pinned": false, "state": "active", "use_count": 1},
  "笔记": {"meta": {"x": "}"}, "pinned": true, "state": "active"},
  "z\"": {"locked": true, "use_count": 3}
}`

func TestSalvageKeepsExactlyTheRecordsBeforeACut(t *testing.T) {
	ends := map[string]string{"a": `1}`, "笔记": `"active"}`, `z"`: `3}`}
	for cut := range len(soundUsage) {
		head := soundUsage[:cut]
		s := salvageUsage([]byte(head))
		for key, end := range ends {
			if _, isWhole := s.Whole[key]; isWhole != strings.Contains(head, end) {
				t.Fatalf("cut at %d: %q is whole = %v", cut, key, isWhole)
			}
		}
		isPinned := s.Whole["笔记"].Pinned || slices.ContainsFunc(s.Flags, func(e RecordEdit) bool { return e.Key == "笔记" && e.Pinned != nil })
		if isPinned != strings.Contains(head, `"pinned": t`) || len(s.Whole) > len(ends) {
			t.Fatalf("cut at %d: got %+v", cut, s)
		}
	}
}

func TestSalvageReadsPastDamage(t *testing.T) {
	for name, tt := range map[string]struct{ old, new, want string }{
		"a lost comma":  {`1},`, `1}`, `a z" 笔记`},
		"a lost brace":  {`1},`, `1,`, `z" 笔记`},
		"a bad value":   {`false`, `fals`, `z" 笔记`},
		"trailing NULs": {"\n}", "\x00\x00\x00", `a z" 笔记`},
	} {
		s := salvageUsage([]byte(strings.Replace(soundUsage, tt.old, tt.new, 1)))
		if got := strings.Join(slices.Sorted(maps.Keys(s.Whole)), " "); got != tt.want {
			t.Errorf("%s: got %s, want %s", name, got, tt.want)
		}
	}
}

func FuzzSalvageUsage(f *testing.F) {
	f.Add([]byte(soundUsage))
	f.Fuzz(func(t *testing.T, data []byte) {
		if repaired := encodeJSON(salvageUsage(data).records); !json.Valid(repaired) {
			t.Fatalf("the repaired file is not JSON: %s", repaired)
		}
	})
}
