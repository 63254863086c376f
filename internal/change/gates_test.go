package change

import (
	"strings"
	"testing"

	"curator/internal/gitstore"
	"curator/internal/skillmd"
)

func withFront(front string) string { return "---\ndescription: d\n" + front + "\n---\nText.\n" }

func mergeChecked(before gitstore.Tree, into string, sources ...string) (Change, error) {
	merge, err := new(Builder).Build(before, Intent{Action: Merge, Skills: sources, Into: into})
	if err != nil {
		return merge, err
	}
	return merge, checkLoss(before, merge)
}

func TestGatesMustAgree(t *testing.T) {
	for _, tt := range []struct {
		a, b  string
		agree bool
	}{
		{"disable-model-invocation: true", "", false},
		{"disable-model-invocation: False", "user-invocable: true", true},
		{"allowed-tools: Read", "", false},
		{"allowed-tools: Bash(git add *) Read", "allowed-tools: [Read, 'Bash(git add *)']", true},
		{"allowed-tools: Bash(git add *)", "allowed-tools: Bash(git *)", false},
		{"metadata: {hermes: {requires_tools: [a]}}", "metadata: {hermes: {fallback_for_tools: [a]}}", false},
		{"metadata: {hermes: {requires_toolsets: [a, b]}}", "metadata:\n  hermes:\n    requires_toolsets:\n    - b\n    - a", true},
		{"metadata: {hermes: {requires_toolsets: []}}", "platforms: [macos, Linux, windows]", true},
		{"never-seen: 1", "", false},
		{"never-seen: {x: 1, y: 2}", "never-seen:\n  y: 2\n  x: 1", true},
		{"metadata: {other: {always: true}}", "", false},
		{"version: 1\ntriggers: [x]\nmetadata: {author: me}", "version: 2", true},
		{"tags: &t [macos]\nplatforms: *t", "platforms: macos", true},
		{"loop: &l [*l]", "loop: &l [*l]", false},
		// Hermes reads this list as one unknown platform, and never shows the skill.
		{"title: a: b\nplatforms: [linux, macos, windows]", "", false},
		{"hooks: {Stop: ./go.sh}", "hooks: {Stop: ./go.sh}", false},
	} {
		before := treeOf(t, map[string]string{"a/SKILL.md": withFront(tt.a), "a/go.sh": "go", "b/SKILL.md": withFront(tt.b)})
		merge, err := mergeChecked(before, "u", "a", "b")
		if (err == nil) != tt.agree {
			t.Errorf("%q and %q: got %v", tt.a, tt.b, err)
		} else if tt.agree && Gates(merge.Tree, "u", nil) != Gates(before, "b", nil) {
			t.Errorf("%q: the umbrella is\n%s", tt.a, merge.Tree.Read("u/SKILL.md"))
		}
	}
}

var needy = map[string]string{
	"a/SKILL.md": withFront("allowed-tools: Read\nrequired_environment_variables:\n- name: KEY\n  prompt: Your key\n" +
		"required_credential_files: [skills/a/token.json]\nprerequisites: {commands: [jq]}\n" +
		"metadata: {hermes: {config: [{key: a.dir, description: Where}]}}"),
	"a/agents/openai.yaml": "interface: {display_name: A}\ndependencies:\n  tools:\n  - {type: mcp, value: github}\n",
	"u/SKILL.md": withFront("allowed-tools: Read # keep\nprerequisites: Know SQL\n" +
		"required_environment_variables: [{name: KEY, optional: true}]"),
}

func TestMergeCarriesNeeds(t *testing.T) {
	merge, err := mergeChecked(treeOf(t, needy), "u", "a")
	if err != nil {
		t.Fatal(err)
	}
	want := `---
description: d
allowed-tools: Read # keep
prerequisites:
  notes: Know SQL
  commands:
    - jq
required_environment_variables: [{name: KEY, prompt: Your key}, {name: KEY, optional: true}]
required_credential_files:
  - skills/u/assets/a/token.json
metadata:
  hermes:
    config:
      - {key: a.dir, description: Where}
---
`
	if got := string(merge.Tree.Read("u/SKILL.md")); !strings.HasPrefix(got, want) {
		t.Errorf("got:\n%s", got)
	}
	if got := string(merge.Tree.Read("u/agents/openai.yaml")); got != "dependencies:\n  tools:\n    - {type: mcp, value: github}\n" {
		t.Errorf("got:\n%s", got)
	}
}

func TestCheckLossHoldsGatesAndNeeds(t *testing.T) {
	before := treeOf(t, needy)
	merge, err := mergeChecked(before, "u", "a")
	if err != nil {
		t.Fatal(err)
	}
	edited := func(tree gitstore.Tree, file, old, replacement string) gitstore.Tree {
		return tree.With(tree.Store().NewFile(file, []byte(strings.Replace(string(tree.Read(file)), old, replacement, 1))))
	}
	for name, tree := range map[string]gitstore.Tree{
		"a gate is dropped":          edited(merge.Tree, "u/SKILL.md", "allowed-tools: Read", ""),
		"a gate is widened":          edited(merge.Tree, "u/SKILL.md", "Read", "Read Bash"),
		"a gate is added":            edited(merge.Tree, "u/SKILL.md", "description: d", "platforms: [macos]"),
		"a source's need is lost":    edited(merge.Tree, "u/SKILL.md", "- jq", ""),
		"an umbrella's need is lost": edited(merge.Tree, "u/SKILL.md", ", {name: KEY, optional: true}", ""),
		"Codex's need is lost":       merge.Tree.With(gitstore.File{Path: "u/" + skillmd.CodexFile}),
	} {
		if checkLoss(before, Change{merge.Header, tree}) == nil {
			t.Errorf("passed although %s", name)
		}
	}
	if checkLoss(before, Change{Header{Action: Edit, Actor: Curator}, edited(before, "a/SKILL.md", "Read", "Bash")}) == nil {
		t.Error("passed a run's edit to a gate")
	}
}

func TestOnlyAPersonMergesManualOnlySkills(t *testing.T) {
	for file, content := range map[string]string{
		"SKILL.md":           withFront("disable-model-invocation: true"),
		"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false\n",
	} {
		files := map[string]string{"a/SKILL.md": "A", "b/SKILL.md": "B"}
		files["a/"+file], files["b/"+file] = content, content
		before := treeOf(t, files)
		merge, err := mergeChecked(before, "u", "a", "b")
		if err != nil || !IsManualOnly(merge.Tree, "u") {
			t.Errorf("%s: the umbrella is not manual-only: %v", file, err)
		}
		merge.Actor = Curator
		if checkLoss(before, merge) == nil {
			t.Errorf("%s: a run may merge it away", file)
		}
	}
}

func TestMergeFollowsPathsWithOddNames(t *testing.T) {
	for _, tt := range []struct{ source, into, text, want string }{
		{"my tool", "u", `sh "$HOME/.hermes/skills/my tool/go.sh"`, `sh "$HOME/.hermes/skills/u/assets/my-tool/go.sh"`},
		{"my tool", "u", `sh ~/.hermes/skills/my\ tool/go.sh`, `sh ~/.hermes/skills/u/assets/my-tool/go.sh`},
		{"my tool", "u", `sh ~/.hermes/skills/'my tool'/go.sh`, `sh ~/.hermes/skills/u/assets/my-tool/go.sh`},
		{"my tool", "u", `[go](../my%20tool/go.sh)`, `[go](../u/assets/my-tool/go.sh)`},
		{"R&D (old)/t", "u", `Run ../R&D (old)/t/go.sh.`, `Run ../u/assets/t/go.sh.`},
		{"工具（旧）", "u", `见 ~/.hermes/skills/工具（旧）/go.sh`, `见 ~/.hermes/skills/u/assets/工具-旧/go.sh`},
		{"my tool", "u", `see ~/.hermes/skills/my toolbox/go.sh`, `see ~/.hermes/skills/my toolbox/go.sh`},
		{"t", "all tools", `sh ../t/go.sh "../t/go.sh"`, `sh ../all\ tools/assets/t/go.sh "../all tools/assets/t/go.sh"`},
	} {
		before := treeOf(t, map[string]string{
			tt.source + "/SKILL.md": "Run ${HERMES_SKILL_DIR}/go.sh or \"~/.hermes/skills/" + tt.source + "/go.sh\".",
			tt.source + "/go.sh":    "go", tt.into + "/SKILL.md": "U", tt.into + "/go.sh": "other", "user/SKILL.md": tt.text,
		})
		merge, err := mergeChecked(before, tt.into, tt.source)
		if got := string(merge.Tree.Read("user/SKILL.md")); err != nil || got != tt.want {
			t.Errorf("%s: got %s, %v", tt.text, got, err)
		}
		locked := Builder{MayEdit: func(string) error { return ErrUndone }}
		_, err = locked.Build(before, Intent{Action: Merge, Skills: []string{tt.source}, Into: tt.into})
		if (err == nil) != (tt.text == tt.want) {
			t.Errorf("%s, in a locked skill: got %v", tt.text, err)
		}
	}
}
