package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// LockTable returns the rows of a table in testdata/locks, without comments.
func LockTable(t testing.TB, name string) []string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(Root(), "testdata", "locks", name))
	if err != nil {
		t.Fatal(err)
	}
	var rows []string
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' {
			rows = append(rows, strings.ReplaceAll(line, `\n`, "\n"))
		}
	}
	return rows
}

// LockHome fills home with the files that those tables speak of, and returns the library.
func LockHome(t testing.TB, home string) string {
	t.Helper()
	skill := func(name, body string) string {
		return "---\nname: " + name + "\ndescription: About " + name + ".\n---\n\n" + body + "\n"
	}
	Write(t, home, map[string]string{
		".hermes/config.yaml":                       "model: {default: none}\n",
		".hermes/skills/ops/deploy/SKILL.md":        skill("ship-it", "Deploy on weekdays."),
		".hermes/skills/ops/deploy/.env":            "A=1\n",
		".hermes/skills/ops/deploy/scripts/run.sh":  "#!/bin/sh\necho deployed\n",
		".hermes/skills/ops/deploy/canary/SKILL.md": skill("canary", "One host first."),
		".hermes/skills/notes/SKILL.md":             skill("notes", "Take notes."),
		".hermes/skills/tax/SKILL.md":               skill("tax", "File on time."),
		"other.md":                                  skill("other", "Something else."),
		"overlay/ops/deploy/SKILL.md":               skill("ship-it", "Deploy on Fridays."),
		"project/.git/HEAD":                         "ref: refs/heads/main\n",
	})
	library := filepath.Join(home, ".hermes", "skills")
	locked := filepath.Join(library, "ops", "deploy")
	if err := os.Chmod(filepath.Join(locked, "scripts", "run.sh"), 0o755); err != nil {
		t.Fatal(err)
	}
	for link, target := range map[string]string{"link-to-skill": "", "link-to-file": "SKILL.md", "link-to-new-file": "new.md"} {
		if err := os.Symlink(filepath.Join(locked, target), filepath.Join(home, link)); err != nil {
			t.Skipf("no symlinks: %v", err)
		}
	}
	return library
}
