package console

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

func cardNames(s site, path string) string {
	s.t.Helper()
	list, _ := fetch[skillList](s, path)
	return strings.Join(convert(list.Skills, func(c *card) string { return c.Name }), " ")
}

func TestChangedCountsHandEdits(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	files := map[string]string{}
	touch := func(name string, at time.Time) { must(t, os.Chtimes(filepath.Join(home, name), at, at)) }
	for _, name := range []string{"copied", "edited", "pruned"} {
		files["skills/"+name+"/SKILL.md"], files["skills/"+name+"/notes.md"] = skillText(name, "Text."), "One.\n"
	}
	testenv.Write(t, home, files)
	for name := range files {
		touch(name, now.AddDate(0, 0, -9))
	}
	touch("skills/pruned/notes.md", now.AddDate(0, 0, -2))
	if got := cardNames(serve(t, home), "/skills?sort=changed"); got != "pruned copied edited" {
		t.Errorf("without a repository: %s", got)
	}

	snapshot(t, home)
	for name := range files {
		testenv.Write(t, home, map[string]string{name: files[name] + "More.\n"})
	}
	snapshot(t, home)
	testenv.Write(t, home, map[string]string{"skills/edited/notes.md": "Two.\n"})
	must(t, os.Remove(filepath.Join(home, "skills/pruned/notes.md")))
	touch("skills/pruned", now.Add(time.Hour))
	touch("skills/edited/notes.md", now.Add(2*time.Hour))
	touch("skills/copied/SKILL.md", now.Add(3*time.Hour))
	if got := cardNames(serve(t, home), "/skills?sort=changed"); got != "edited pruned copied" {
		t.Errorf("with uncommitted edits: %s", got)
	}
}

func TestIdleIsWhatARunGoesBy(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"skills/new/SKILL.md": skillText("new", "Text."), "skills/old/SKILL.md": skillText("old", "Text."),
		"skills/used/SKILL.md": skillText("used", "Text."),
		"skills/.usage.json": `{"new": {"created_at": "2026-12-22T12:00:00+00:00"},
			"old": {"use_count": 1, "last_used_at": "2026-12-15T12:00:00+00:00"},
			"used": {"use_count": 1, "last_used_at": "2026-12-25T12:00:00+00:00"}}`,
	})
	s := serve(t, home)
	if got := cardNames(s, "/skills?sort=idle"); got != "old new used" {
		t.Errorf("longest idle first: %s", got)
	}
	s.expect("/skills?sort=idle", "idle 10 days", "idle 3 days", "!changed <time")
}
