//go:build e2e

package console

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

func TestFileToolsAndAFailedRunOfHermesOwnCurator(t *testing.T) {
	u := hermestest.New(t)
	home := filepath.Join(u.Home, ".hermes")
	file := filepath.Join(home, "skills/brew/SKILL.md")
	testenv.Write(t, home, map[string]string{
		"skills/brew/SKILL.md": "---\nname: brew\ndescription: Make tea.\n---\nSteep 1 minute.\nPour.\nServe hot.\n",
		"skills/.usage.json":   `{"brew": {"created_by": "agent", "use_count": 1}}`,
		"memories/MEMORY.md":   "Written by hand.",
	})
	u.Configure(llmtest.Script(
		llmtest.Call("patch", map[string]string{"mode": "replace", "path": file, "old_string": "1", "new_string": "3"}),
		llmtest.Call("patch", map[string]string{
			"mode": "patch", "patch": "*** Begin Patch\n*** Update File: " + file + "\n@@\n Pour.\n-Serve hot.\n+Serve iced.\n*** End Patch",
		}),
		llmtest.Call("write_file", map[string]string{"path": "~/.hermes/skills/brew/cups.txt", "content": "Two cups.\n"}),
		llmtest.Call("memory", map[string]string{"action": "add", "target": "memory", "content": "Written by hand."}),
	), false)
	u.Run("hermes", "chat", "-Q", "-q", "Improve the tea.")
	u.Configure(func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Status: 401, Text: "The key has expired."} }, false)
	u.Run("hermes", "curator", "run", "--consolidate")
	u.Run("curator", "init")
	get := serve(t, u)

	messages := func(path string) (ids []string) {
		for _, match := range regexp.MustCompile(`#m(\d+)|Writer unknown`).FindAllStringSubmatch(get(path), -1) {
			ids = append(ids, match[1])
		}
		return ids
	}
	for path, want := range map[string][]string{
		"/skills/brew?as=origins": {"", "2", "", "4"}, "/skills/brew?as=origins&file=cups.txt": {"6"},
	} {
		if got := messages(path); !slices.Equal(got, want) {
			t.Errorf("%s leads to the messages %q, want %q", path, got, want)
		}
	}
	if messages("/memory")[0] != "" {
		t.Error("a call that added nothing is credited with a memory")
	}
	if _, last, _ := strings.Cut(get("/"), "Last run"); !strings.Contains(last, "The model failed: HTTP 401") {
		t.Errorf("the overview does not show the failure: %.600s", last)
	}
}
