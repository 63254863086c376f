package console

import (
	"path/filepath"
	"testing"

	"curator/internal/testenv"
)

func TestChangesNameTheirGitAuthor(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	snapshot(t, home)
	dir := filepath.Join(home, "skills")
	testenv.Write(t, dir, map[string]string{"data/dump/SKILL.md": skillText("dump", "A teammate's text.")})
	testenv.Git(t, dir, "-c", "core.hooksPath=none", "commit", "-am", "Reword", "--author", "Teammate <t@example.com>")
	commit := testenv.Git(t, dir, "rev-parse", "--short=12", "HEAD")
	s := serve(t, home)
	for _, page := range []string{"/changes", "/changes?q=teammate", "/changes/" + commit, "/skills/data/dump?tab=history"} {
		s.expect(page, "by <bdi>Teammate</bdi>")
	}
}
