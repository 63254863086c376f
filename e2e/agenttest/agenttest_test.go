//go:build e2e

package agenttest_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"curator/e2e/agenttest"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

func TestEachAgentFollowsTheScript(t *testing.T) {
	before := map[agenttest.Agent]string{
		agenttest.Hermes: "pre_tool_call", agenttest.Claude: "PreToolUse",
		agenttest.Codex: "PreToolUse", agenttest.Gemini: "BeforeTool",
	}
	agenttest.Each(t, func(t *testing.T, u *agenttest.User) {
		u.AddSkill("tea", "Brew tea", "Warm the pot.")
		u.AddSkill("toast", "Make toast", "Slice it thick.")
		u.AddSkill("eggs", "Boil eggs", "Six minutes.")
		u.OpenSkills()
		u.Hook(`grep -q burnt && echo '{"decision": "block", "reason": "Not today."}'; true`, before[u.Agent])

		session := u.Session("Make breakfast.",
			agenttest.Load("tea"),
			agenttest.Read(u.SkillFile("toast")),
			agenttest.Shell("expr 600000 + 54321"),
			agenttest.Write(u.SkillFile("burnt"), "No.\n"),
			agenttest.Write(u.SkillFile("jam"), "Stir.\nWait.\n"))
		if !strings.Contains(session.Opening, "Make breakfast.") || !strings.Contains(session.Opening, "eggs") {
			t.Errorf("the prompt or the index is missing:\n%s", session.Opening)
		}
		for i, want := range []string{"Warm the pot.", "Slice it thick.", "654321", "Not today"} {
			if !strings.Contains(session.Results[i], want) || strings.Contains(session.Results[i+1], want) {
				t.Errorf("want %q in result %d, and not in the next: %q", want, i, session.Results)
			}
		}
		if written, err := os.ReadFile(u.SkillFile("jam")); string(written) != "Stir.\nWait.\n" {
			t.Errorf("wrote %q: %v", written, err)
		}
		if _, err := os.Stat(u.SkillFile("burnt")); err == nil {
			t.Error("the hook did not stop the write")
		}

		typed := u.Type("eggs")
		hasBody := func(r agenttest.Request) bool { return r.Turn && strings.Contains(r.Text(), "Six minutes.") }
		if !slices.ContainsFunc(typed.Requests, hasBody) {
			t.Errorf("the typed skill did not reach the model:\n%s", typed.Output)
		}
		checkUseIsSeen(t, u, map[string]int64{"tea": 1, "toast": 1, "eggs": 1, "jam": 0})
	})
}

// checkUseIsSeen asks a curator that was never set up, and so has only the agent's own records.
func checkUseIsSeen(t *testing.T, u *agenttest.User, want map[string]int64) {
	usage := u.Run("curator", "usage", "--json", "--dir", u.Skills)
	for name, uses := range want {
		row := gjson.Get(usage, `#(name=="`+name+`")`)
		byAgent, isDated := row.Get("uses_by_agent."+string(u.Agent)).Int(), row.Get("last_used_at").Str != ""
		if !row.Exists() || row.Get("use_count").Int() != uses || byAgent != uses || isDated != (uses > 0) {
			t.Errorf("want %d uses of %s, got %s", uses, name, row.Raw)
		}
	}
}

func TestSkillsInstalls(t *testing.T) {
	t.Parallel()
	u, author := agenttest.New(t, agenttest.Claude), agenttest.New(t, agenttest.Claude)
	author.AddSkill("tea", "Brew tea", "Warm the pot.")
	u.Run("skills", "add", filepath.Dir(author.SkillFile("tea")), "--global", "--agent", "claude-code", "--yes")
	if _, err := os.Stat(u.SkillFile("tea")); err != nil {
		t.Error(err)
	}
}
