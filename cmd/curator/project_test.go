package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"curator/internal/testenv"
)

func init() { scriptCommands["agent-shell"] = scriptAgentShell }

// The hook's entry names only the user's own library, so it has to find the project.
const agentScript = `hook() {
	printf '{"hook_event_name": "%s", "session_id": "s", "tool_use_id": "%s", "cwd": "%s", "tool_name": "Bash",
		"tool_input": {"command": "%s"}}' "$1" $$ "$PWD" "$2" | curator hook agent --dir "$HERMES_HOME/skills"
}
hook PreToolUse "$1" || exit
CLAUDECODE=1 sh -c "$1" >&2
hook PostToolUse "$1"
`

// agent-shell: give git an identity, and write two scripts. "sh agent COMMAND" is an agent's shell call with both its
// hooks, and "sh unseen COMMAND" is one that the guard cannot read.
func scriptAgentShell(ts *testscript.TestScript, _ bool, _ []string) {
	for name, content := range map[string]string{
		".gitconfig": "[user]\nname = test\nemail = test@example.com\n",
		"agent":      agentScript,
		"unseen":     `echo "$1" >"$WORK/script" && exec sh "$WORK/agent" "sh $WORK/script"`,
	} {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(content), 0o644))
	}
}

// nestedWorld has a project as the last release left it: a repository in the skills folder, state files beside the
// skills, and a gitlink in the project's commit. It returns the project and the library.
func nestedWorld(t *testing.T, folder string) (w *world, top, dir string) {
	w = newWorld(t)
	top = filepath.Join(w.home, "app")
	dir = filepath.Join(top, folder)
	testenv.Write(t, dir, map[string]string{
		"deploy/SKILL.md": skillText("deploy"), "deploy/.env": "TOKEN=1", "notes/SKILL.md": skillText("notes"),
		"old/SKILL.md": skillText("old"), ".hub/audit.log": "",
	})
	// While there is no project, curator does as that release did.
	w.curator("lock", "deploy", "--dir", dir)
	w.curator("archive", "old", "--dir", dir)
	testenv.Git(t, top, "init", "-q")
	testenv.Git(t, top, "add", "-A")
	testenv.Git(t, top, "commit", "-qm", "Add skills")
	return w, top, dir
}

func TestANestedRepositoryMovesOutWhole(t *testing.T) {
	t.Parallel()
	for killAt, folder := range map[string]string{
		"never": ".hermes/skills", "move the nested repository": ".claude/skills", "move .usage.json": ".claude/skills",
		"drop the gitlink": ".agents/skills",
	} {
		t.Run(killAt, func(t *testing.T) {
			t.Parallel()
			w, top, dir := nestedWorld(t, folder)
			refs := testenv.Git(t, dir, "for-each-ref", "refs/heads/main")
			killed := w.command("init", "--dir", dir)
			killed.Env = append(killed.Env, "TEST_KILL_AT="+killAt)
			if out, _ := killed.CombinedOutput(); strings.Contains(string(out), "killed") == (killAt == "never") {
				t.Fatalf("init said: %s", out)
			}
			var moved struct {
				GitDir string `json:"git_dir"`
			}
			w.decode(&moved, "init", "--dir", dir)
			if now := testenv.Git(t, moved.GitDir, "for-each-ref", "refs/heads/main"); now != refs {
				t.Errorf("the history was %s, and is %s", refs, now)
			}
			testenv.Git(t, moved.GitDir, "fsck", "--strict", "--no-dangling")
			w.curator("restore", "old", "--dir", dir)
			if _, err := w.try("archive", "deploy", "--dir", dir); err == nil {
				t.Error("the lock was lost")
			}
			testenv.Git(t, top, "add", "-A")
			got := strings.Fields(strings.ReplaceAll(testenv.Git(t, top, "ls-files"), folder+"/", ""))
			want := []string{".curator-marks/deploy.locked", "deploy/SKILL.md", "notes/SKILL.md", "old/SKILL.md"}
			if !slices.Equal(got, want) {
				t.Errorf("the project would commit %v, want %v", got, want)
			}
		})
	}
}

func TestAMigratedRepositoryAsksBeforeItSyncsABranchsSkills(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	top, remote := filepath.Join(w.home, "app"), filepath.Join(w.home, "remote.git")
	dir := filepath.Join(top, ".claude", "skills")
	testenv.Write(t, dir, map[string]string{"deploy/SKILL.md": skillText("deploy")})
	testenv.Git(t, w.home, "init", "-q", "--bare", "-b", "main", remote)
	w.curator("sync", remote, "--dir", dir)
	testenv.Git(t, top, "init", "-q")
	w.curator("pin", "deploy", "--dir", dir)
	w.curator("sync", "--dir", dir)

	testenv.Write(t, dir, map[string]string{"draft/SKILL.md": skillText("draft")})
	testenv.Git(t, top, "add", "-A")
	testenv.Git(t, top, "commit", "-qm", "Draft a skill")
	isPublished := func() bool { return strings.Contains(testenv.Git(t, remote, "ls-tree", "main"), "draft") }
	if _, err := w.try("sync", "--dir", dir); err == nil || isPublished() {
		t.Fatal("a branch's skill went out unasked")
	}
	if w.curator("sync", "--yes", "--dir", dir); !isPublished() {
		t.Error("--yes sent nothing")
	}
}

func TestAClonedLibraryInAProjectStays(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.write(map[string]string{"deploy/SKILL.md": skillText("deploy")})
	w.curator("init")
	top := filepath.Join(w.home, "app")
	dir := filepath.Join(top, ".claude", "skills")
	testenv.Git(t, w.home, "init", "-q", top)
	testenv.Git(t, w.home, "clone", "-q", w.lib(), dir)
	w.curator("init", "--dir", dir)
	var again struct {
		GitDir string `json:"git_dir"`
	}
	if w.decode(&again, "init", "--dir", dir); again.GitDir != filepath.Join(dir, ".git") {
		t.Errorf("the clone's history went to %s", again.GitDir)
	}
}
