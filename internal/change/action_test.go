package change

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"curator/internal/library/layout"
)

// An action that is spelled outside the table compiles, and would silently have the zero kind.
func TestEveryActionHasARow(t *testing.T) {
	spelled := regexp.MustCompile(`(?:\bAction = |\bAction\(|(?:Header|Intent)\{[^{}]*\bAction: +)"([^"]+)"`)
	folders, err := exec.Command("go", "list", "-find", "-f", "{{.Dir}}", "curator/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for folder := range strings.Lines(string(folders)) {
		files, _ := filepath.Glob(filepath.Join(strings.TrimSpace(folder), "*.go"))
		for _, file := range files {
			source, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			text := string(source)
			usesActions := strings.Contains(text, `"curator/internal/change"`) || strings.Contains(text, "package change\n")
			if !usesActions || strings.HasSuffix(file, "_test.go") {
				continue
			}
			for _, match := range spelled.FindAllStringSubmatch(text, -1) {
				// Hermes's audit log has actions of its own, in capitals.
				if _, hasRow := kinds[Action(match[1])]; !hasRow && match[1] == strings.ToLower(match[1]) {
					t.Errorf("%s: the action %q has no row in action.go", file, match[1])
				}
			}
		}
	}
	for _, mark := range []layout.Mark{layout.Pinned, layout.Locked, layout.Adopted} {
		if !Action(mark.Verb()).Kind().OnlyMarks {
			t.Errorf("the mark %s has no row in action.go", mark)
		}
	}
}
