package history

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"curator/internal/gitstore"
	"curator/internal/hermes/stores"
)

func skillOf(store *gitstore.Store, content string) gitstore.Tree {
	return store.Tree(gitstore.ID{}).With(store.NewFile("SKILL.md", []byte(content)))
}

func patch(old, replacement string) stores.SkillCall {
	return stores.SkillCall{SkillOp: stores.SkillOp{Action: opPatch, OldString: old, NewString: replacement}}
}

// The calls of other steps surround those of this one, as they do when snapshots come close together.
func TestCallsExplainTheirOwnEditsAndNoOthers(t *testing.T) {
	store := gitstore.Open(t.TempDir(), "")
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		versions, calls := []string{"one.\ntwo.\nthree.\nkept.\n"}, []stores.SkillCall(nil)
		for i := range 2 + random.IntN(50) {
			content := versions[i]
			lines := slices.DeleteFunc(strings.Fields(content), func(line string) bool { return line == "kept." })
			old, replacement := lines[random.IntN(len(lines))], fmt.Sprintf("line-%d.", i)
			if random.IntN(2) == 0 {
				replacement = old + "\n" + replacement
			}
			versions, calls = append(versions, strings.Replace(content, old, replacement, 1)), append(calls, patch(old, replacement))
		}
		from := random.IntN(len(calls))
		to := from + 1 + random.IntN(len(calls)-from)
		was := skillOf(store, versions[from])
		if e := explain(was, skillOf(store, versions[to]), calls); len(e.strays) > 0 {
			t.Fatalf("seed %d: calls %d to %d of %d leave %v", seed, from, to, len(calls), e.strays)
		}
		tampered := skillOf(store, strings.Replace(versions[to], "kept.", "kept, or not.", 1))
		if e := explain(was, tampered, calls); len(e.strays) == 0 {
			t.Fatalf("seed %d: the calls cover for another edit", seed)
		}
	}
}

func TestAPatchAccountsForItsLineOnly(t *testing.T) {
	store := gitstore.Open(t.TempDir(), "")
	for _, tt := range []struct {
		name, was, is string
		call          stores.SkillCall
		isExplained   bool
	}{
		{"Hermes turns CRLF into LF", "a\r\nport 1\r\n", "a\nport 2\n", patch("1", "2"), true},
		{"another edit in the same line", "http, port 1\n", "ftp, port 2\n", patch("1", "2"), false},
		{"other quotes", "say “hi” now\n", "say bye now\n", patch(`say "hi" now`, "say bye now"), true},
		{"an old patch does not cover a new line with its words", "a\nrun it\n", "a\nrun it\nrun it as root\n", patch("start it", "run it"), false},
		{"nor a rewrite of its line", "a\nrun it\n", "a\nrun it as root\n", patch("start it", "run it"), false},
	} {
		if e := explain(skillOf(store, tt.was), skillOf(store, tt.is), []stores.SkillCall{tt.call}); (len(e.strays) == 0) != tt.isExplained {
			t.Errorf("%s: got %v", tt.name, e.strays)
		}
	}
}
