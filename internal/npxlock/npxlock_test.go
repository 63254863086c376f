package npxlock

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/testenv"
)

func TestWhichEntriesAFolderHas(t *testing.T) {
	home := testenv.Isolate(t)
	state := filepath.Join(home, "state")
	t.Setenv("XDG_STATE_HOME", state)
	skill := func(description string) string { return "---\ndescription: " + description + "\n---\n" }
	testenv.Write(t, home, map[string]string{
		".agents/.skill-lock.json":      "\ufeff" + `{"version":3,"skills":{"PDF Tools":{},"notes":{}}}` + "\r\n",
		"state/skills/.skill-lock.json": `{"version":3,"skills":{"moved":{}}}`,
		".agents/skills/notes/SKILL.md": skill("Theirs"),
		".claude/skills/notes/SKILL.md": skill("Mine"),
		"project/skills-lock.json":      `{"version":1,"skills":{"lint":{}}}`,
		"conflicted/skills-lock.json":   "<<<<<<< HEAD\n",
	})
	for dir, want := range map[string]string{
		".agents/skills": "moved notes pdf-tools", ".claude/skills": "moved pdf-tools",
		"project/.claude/skills": "lint", "project/skills": "lint", "other/.claude/skills": "",
	} {
		lock, err := For(filepath.Join(home, dir))
		if got := strings.Join(slices.Sorted(maps.Keys(lock)), " "); got != want || err != nil {
			t.Errorf("%s: got %q, %v", dir, got, err)
		}
	}
	if _, err := For(filepath.Join(home, "conflicted/.agents/skills")); err == nil {
		t.Error("a damaged lock read as empty")
	}
}
