package mention

import (
	"slices"
	"strings"
	"testing"
)

var place = Place{Library: "/data/lib", File: "ops/a/references/x.md", Skill: "ops/a", Exists: func(path string) bool {
	return slices.Contains([]string{"ops", "ops/a", "ops/a/SKILL.md", "ops/a/references/y.md", "ops/a/scripts/go.sh", "ops/b", "ops/b/SKILL.md"}, path)
}}

func TestFind(t *testing.T) {
	for text, want := range map[string]string{
		"Run `scripts/go.sh`.":                     "ops/a/scripts/go.sh",
		"[y](y.md#part) and [up](../SKILL.md)":     "ops/a/references/y.md ops/a/SKILL.md",
		"见../../b/SKILL.md文件":                      "ops/b/SKILL.md",
		"cd ~/.hermes/skills/ops/b/ && ls":         "ops/b",
		"${HERMES_HOME:-~/.hermes}/skills/ops/b/x": "ops/b/x",
		"/home/u/.hermes/profiles/w/skills/ops/b":  "ops/b",
		`C:\Users\u\hermes\skills\ops\b`:           "ops/b",
		"/data/lib/ops/b/SKILL.md.":                "ops/b/SKILL.md",
		"${HERMES_SKILL_DIR}/out/new.json":         "ops/a/out/new.json",
		"see ops/b":                                "ops/b",

		"https://example.com/.hermes/skills/ops/b": "",
		"~/.claude/skills/ops/b":                   "",
		"cd ../.. && ls ops/ and/or /ops/b":        "",
		"scripts/not-there.sh":                     "",
	} {
		var targets []string
		for _, m := range Find(text, place) {
			targets = append(targets, m.Target)
		}
		if got := strings.Join(targets, " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestRewritesAllowsOnlyPaths(t *testing.T) {
	if found, ok := Rewrites("Run a/b now.", "Run c/a/b now.", nil); !ok || !slices.Equal(found, []Rewrite{{"a/b", "c/a/b"}}) {
		t.Errorf("got %v, %v", found, ok)
	}
	for _, after := range []string{"Run a/b.", "Run now.", "Run a/b now. And c/d", "run a/b now."} {
		if _, ok := Rewrites("Run a/b now.", after, nil); ok {
			t.Errorf("%q passed", after)
		}
	}
}

func FuzzFind(f *testing.F) {
	f.Add("见../SKILL.md文件 ~/.hermes/skills/ops/b\\n hermes\\\\skills\\\\x ](y.md)")
	f.Fuzz(func(t *testing.T, text string) {
		done := 0
		for _, m := range Find(text, place) {
			if m.Start < done || m.End <= m.Start || m.End > len(text) || strings.HasPrefix(m.Target, "../") {
				t.Fatalf("%+v is out of bounds", m)
			}
			done = m.End
		}
	})
}
