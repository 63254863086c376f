//go:build e2e

package gitdir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

func TestHermesReadsOurStateAndRestoresOurArchives(t *testing.T) {
	h := newHome(t)
	h.setUp(relative)
	h.addSkill("kept")
	testenv.Write(t, h.library(), map[string]string{".usage.json": `{
		"deploy": {"created_by": "agent", "use_count": 7, "last_used_at": "2020-01-01T00:00:00+00:00"},
		"kept": {"created_by": "agent", "use_count": 41, "last_used_at": "2021-01-01T00:00:00+00:00"},
		"tax": {"creat`})
	h.curator("doctor", "--fix")
	h.curator("pin", "kept")
	h.curator("run", "--yes")
	h.curator("pause")

	status := h.hermes("PAUSED", "curator", "status")
	for _, want := range []string{"runs:           1", "pinned (1): kept", "use= 41"} {
		h.expect(status, want)
	}
	h.hermes("restored", "curator", "restore", "deploy")
	if !h.has("deploy/SKILL.md") {
		t.Fatal("Hermes did not restore the skill")
	}
	h.assertSound()
	h.expect(h.curator("log", "deploy"), "archive: deploy")
	h.expect(h.curator("drift", "--check"), "3 clean")
}

func TestDriftFollowsWhatHermesReallyDoes(t *testing.T) {
	h := newHome(t)
	shipped := filepath.Join(h.Home, "shipped")
	manage := func(arguments map[string]string) llmtest.Reply { return llmtest.Call("skill_manage", arguments) }
	h.Configure(llmtest.Script(
		manage(map[string]string{"action": "create", "name": "made", "content": skillText("made")}),
		manage(map[string]string{"action": "patch", "name": "made", "old_string": "  The   steps.", "new_string": "Better steps."}),
		manage(map[string]string{"action": "write_file", "name": "made", "file_path": "references/a.md", "file_content": "More.\n"}),
		manage(map[string]string{"action": "patch", "name": "notes", "old_string": "The steps", "new_string": "Our steps"}),
	), false)
	if err := os.Remove(filepath.Join(h.dir(), ".no-bundled-skills")); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, shipped, map[string]string{"apple/maps/SKILL.md": skillText("maps"), "apple/notes/SKILL.md": skillText("notes")})
	h.hermes("Done", "chat", "-Q", "--yolo", "-q", "go")
	h.expect(h.try("curator", "drift"), "3 skills (2 patched, 1 clean)")
	h.curator("init")

	// A new release: Hermes updates the untouched skill, and withholds the other.
	testenv.Write(t, shipped, map[string]string{"apple/maps/SKILL.md": skillText("maps") + "New.\n", "apple/notes/SKILL.md": skillText("notes") + "New.\n"})
	h.hermes("Done", "chat", "-Q", "--yolo", "-q", "go")
	if changed := h.git("status", "--porcelain"); changed != "M apple/maps/SKILL.md" {
		t.Fatalf("Hermes changed: %s", changed)
	}
	h.expect(h.try("curator", "drift"), "3 skills (2 patched, 1 clean)")
	h.expect(h.try("curator", "drift", "notes"), "withholds its updates")
	if log := h.curator("log", "made"); strings.Count(log, " session 2") != 3 {
		t.Errorf("want three calls with their session:\n%s", log)
	}
}
