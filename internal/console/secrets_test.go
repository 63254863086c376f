package console

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/hermes/stores/sample"
	"curator/internal/secrets/secretstest"
	"curator/internal/testenv"
)

func TestSecretsInTheFormsThatPeopleWriteAreOnNoPage(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	files, _ := secretstest.Skill()
	testenv.Write(t, filepath.Join(home, "skills"), files)
	var turns []sample.Turn
	for file, content := range files {
		// Only its name gives a token file away.
		if !strings.HasSuffix(file, "token.txt") {
			turns = append(turns, sample.User(content), sample.Call("terminal", content, "command", content))
		}
	}
	must(t, sample.WriteSessions(home, sample.Session{ID: "s1", Source: "cli", Start: now.Add(-time.Hour), Turns: turns}))
	snapshot(t, home)
	s := serve(t, home)
	s.await("/api/overview", `"pending": false`)
	bodies := s.crawl()
	for path, body := range bodies {
		if leaked := secretstest.Leaked(body); len(leaked) > 0 {
			t.Errorf("%s shows the secrets of %v", path, leaked)
		}
	}
	pages := strings.Join(slices.Collect(maps.Keys(bodies)), "\n")
	for file := range files {
		// SKILL.md is on the skill's own page.
		if !strings.Contains(pages, filepath.Base(strings.TrimSuffix(file, "/SKILL.md"))) {
			t.Errorf("no page shows %s, so it was not tested", file)
		}
	}
}
