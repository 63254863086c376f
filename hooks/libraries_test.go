package hooks_test

import (
	"encoding/json"
	"strings"
	"testing"
)

// claude puts a call to the hook as Claude Code's settings spell it.
func (w *world) claude(event, id, tool string, input args) (output string, code int) {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "tool_name": tool, "tool_input": input, "tool_use_id": id, "cwd": w.home,
	})
	return w.sh(`eval "$(sed -n 's/.*"command": "\(.*\)".*/\1/p' ~/.claude/settings.json | head -1)"`, string(payload))
}

func TestOneEntryHoldsTheLocksOfEveryLibrary(t *testing.T) {
	w := newWorld(t)
	w.person(`mkdir -p .claude team/rota apart/plan
		echo Rota. > team/rota/SKILL.md; echo Plan. > apart/plan/SKILL.md
		curator setup --yes; curator setup --yes --dir team; curator setup --yes --no-share --dir apart
		curator lock rota --dir team; curator lock plan --dir apart`)
	for _, command := range []string{
		"echo x >> ~/.claude/skills/deploy/SKILL.md", "echo x >> ~/.claude/skills/rota/SKILL.md",
		"echo x >> ~/apart/plan/SKILL.md", "rm ~/.claude/skills/rota", "mv ~/.claude/skills ~/old",
		"ln -sfn /tmp ~/.claude/skills/rota",
	} {
		if out, code := w.claude("PreToolUse", command, "Bash", args{"command": command}); code != 2 {
			t.Errorf("%s passed: %s", command, out)
		}
	}
	if out := w.person(`find .hermes team apart -path '*/locks/calls/*'`); out != "" {
		t.Errorf("refused calls are still open: %s", out)
	}

	job := args{"command": "./job.sh"}
	w.claude("PreToolUse", "1", "Bash", job)
	w.agent(`cd ~/.claude/skills; echo x >> rota/SKILL.md; echo x >> ~/apart/plan/SKILL.md; rm deploy`)
	out, _ := w.claude("PostToolUse", "1", "Bash", job)
	if strings.Count(out, "has been put back") != 3 || !json.Valid([]byte(out)) {
		t.Errorf("the agent was told: %s", out)
	}
	if got := w.person(`cat .claude/skills/rota/SKILL.md apart/plan/SKILL.md; test -f .claude/skills/deploy/SKILL.md`); got != "Rota.\nPlan.\n" {
		t.Errorf("after the repair: %q", got)
	}

	// A folder in a link's place is not ours to remove, so the agent and doctor are told.
	w.claude("PreToolUse", "2", "Bash", job)
	w.agent(`cd ~/.claude/skills; rm rota; mkdir rota; echo Mine. > rota/SKILL.md`)
	if out, _ := w.claude("PostToolUse", "2", "Bash", job); !strings.Contains(out, "cannot be put back") {
		t.Errorf("the agent was told: %s", out)
	}
	if out, code := w.sh("curator doctor --dir team", ""); code != 1 || !strings.Contains(out, "not shared with claude: rota") {
		t.Errorf("doctor: %s", out)
	}
}

func TestLinksFollowInsideAHook(t *testing.T) {
	w := newWorld(t)
	w.person(`mkdir -p .claude .codex $S/food/tea; echo Warm the pot. > $S/food/tea/SKILL.md; curator setup --yes`)
	w.idle("tea")
	w.person("test ! -e .codex/skills/food")
	if out, code := w.claude("PreToolUse", "1", "Bash", args{"command": "cat ~/.codex/skills/food/tea/SKILL.md"}); code != 0 {
		t.Errorf("the read was refused: %s", out)
	}
	w.want(w.person("cat .codex/skills/food/tea/SKILL.md"), "Warm the pot.")

	w.script(`printf -- '---\ndisable-model-invocation: true\n---\n' > $S/food/tea/SKILL.md`)
	w.person("test ! -e .codex/skills/food; test -e .claude/skills/tea")
}
