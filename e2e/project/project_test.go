//go:build e2e

// Package project checks a project's skills with real Claude Code.
package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"curator/e2e/agenttest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

func TestTwoBranchesAndALock(t *testing.T) {
	u := agenttest.New(t, agenttest.Claude)
	testenv.Write(t, u.Home, map[string]string{".gitconfig": "[user]\nname = test\nemail = test@example.com\n"})
	u.Run("curator", "setup", "claude")
	u.Skills = filepath.Join(u.Project, ".claude", "skills")
	curator := func(args ...string) string { return u.Run("curator", append(args, "--dir", u.Skills)...) }
	git := func(args ...string) string { return testenv.Git(t, u.Project, args...) }
	commit := func(message string) {
		git("add", "-A")
		git("commit", "-qm", message)
	}
	git("init", "-q", "-b", "main")
	u.AddSkill("bread", "Make bread", "Knead it well.")
	u.AddSkill("tea", "Make tea", "Warm the pot.")
	curator("lock", "bread")
	commit("Add skills")
	git("switch", "-qc", "feature")
	u.AddSkill("bread", "Make bread", "Let it rise overnight.")
	u.AddSkill("jam", "Make jam", "Stir the fruit.")
	commit("Improve bread")
	git("switch", "-q", "main")
	branches := git("for-each-ref")

	bread := u.SkillFile("bread")
	testenv.Write(t, u.Home, map[string]string{"spoil.sh": "echo Buy it. >>" + bread + "; git commit -qam Spoil --no-verify"})
	const look = "git status --porcelain; curator drift --check --dir .claude/skills; cat .claude/skills/bread/SKILL.md"
	u.OpenSkills()
	// The call that spoils the skill ends outside the project.
	testenv.Write(t, u.Home, map[string]string{"elsewhere/file": ""})
	u.Flags = append(u.Flags, "--add-dir", filepath.Join(u.Home, "elsewhere"))
	told := u.Session("Make breakfast.",
		agenttest.Load("bread"),
		agenttest.Shell("git checkout -q feature"), agenttest.Shell(look),
		agenttest.Write(bread, "Buy it.\n"),
		agenttest.Shell("git checkout main -- .claude"),
		agenttest.Shell("sh ~/spoil.sh; cd ~/elsewhere"), agenttest.Shell("cd ~/project; "+look),
		agenttest.Shell("git switch -q main"), agenttest.Shell(look)).Results
	for step, wants := range [][]string{
		0: {"Knead it well."},
		2: {"3 skills (3 clean)", "Let it rise overnight."},
		3: {"has locked the skill"},
		4: {"has locked the skill"},
		5: {"an agent may not do this", "has been put back"},
		6: {"3 skills (3 clean)", "Let it rise overnight."},
		8: {"2 skills (2 clean)", "Knead it well."},
	} {
		for _, want := range wants {
			if !strings.Contains(told[step], want) {
				t.Errorf("step %d: want %q in:\n%s", step, want, told[step])
			}
		}
	}
	for _, step := range []int{1, 2, 6, 7, 8} {
		if strings.Contains(told[step], "put back") || strings.Contains(told[step], "Buy it.") {
			t.Errorf("step %d: %s", step, told[step])
		}
	}

	// A run archives the idle skill in the work tree alone, and can be undone.
	u.AddSkill("cocoa", "Make cocoa", "Heat the milk.")
	curator("adopt", "cocoa")
	records := filepath.Join(gjson.Get(curator("init", "--json"), "git_dir").Str, "records")
	testenv.Write(t, records, map[string]string{".usage.json": `{"cocoa": {"last_used_at": "2020-01-01T00:00:00Z"}}`})
	before := git("status", "--porcelain", "-uall")
	run := gjson.Get(curator("run", "--json"), "run").Str
	if status := git("status", "--porcelain", "-uall"); !strings.Contains(status, ".archive/cocoa") {
		t.Fatalf("the run archived nothing: %s", status)
	}
	curator("revert", "--run", run)
	if status := git("status", "--porcelain", "-uall"); status != before || git("for-each-ref") != branches {
		t.Errorf("the project has changed: %s\n%s", status, git("for-each-ref"))
	}

	commit("All")
	clone := filepath.Join(u.Home, "clone")
	git("clone", "-q", ".", clone)
	want := []string{
		".curator-marks/bread.locked", ".curator-marks/cocoa.adopted", "bread/SKILL.md", "cocoa/SKILL.md", "tea/SKILL.md",
	}
	got := strings.Fields(strings.ReplaceAll(testenv.Git(t, clone, "ls-files"), ".claude/skills/", ""))
	if !slices.Equal(got, want) {
		t.Errorf("a clone has %v, want %v", got, want)
	}
}
