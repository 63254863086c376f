package hooks_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/testenv"
)

// A world is a home whose skill ops/deploy is locked. Scripts start in the home, with $S the library and $L that skill.
type world struct {
	*testing.T
	home, library string
	calls         int
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	home, _ := filepath.EvalSymlinks(t.TempDir())
	w := &world{T: t, home: home, library: testenv.LockHome(t, home)}
	w.person("curator lock deploy")
	return w
}

func (w *world) sh(script, stdin string, env ...string) (output string, code int) {
	cmd := exec.Command("bash", "-c", script)
	cmd.Dir, cmd.Stdin = w.home, strings.NewReader(stdin)
	cmd.Env = append(testenv.Environ(w.home), "S="+w.library, "L="+w.library+"/ops/deploy", "PATH="+filepath.Dir(testenv.Binary(w))+":"+os.Getenv("PATH"))
	cmd.Env = append(cmd.Env, env...)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

// person runs a script that must succeed.
func (w *world) person(script string) string {
	w.Helper()
	out, code := w.sh("set -e\n"+script, "")
	if code != 0 {
		w.Fatalf("%s\nexit %d: %s", script, code, out)
	}
	return out
}

// agent runs a script in an agent's shell, with no hook around it.
func (w *world) agent(script string) (output string, code int) {
	return w.sh(script, "", "HERMES_SESSION_ID=s1")
}

type args = map[string]string

// A call is one of Hermes's tool calls.
type call struct {
	*world
	id, tool string
	input    args
}

func (w *world) call(tool string, input args) call {
	w.calls++
	return call{w, fmt.Sprint("call_", w.calls), tool, input}
}

func (c call) hook(event string) (output string, code int) {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": event, "tool_name": c.tool, "tool_input": c.input, "session_id": "s1", "cwd": c.home,
		"extra": args{"task_id": "t1", "tool_call_id": c.id},
	})
	return c.sh("curator hook agent", string(payload))
}

func (c call) refused() bool {
	c.Helper()
	out, code := c.hook("pre_tool_call")
	if code != 0 && (code != 2 || !strings.Contains(out, `{"decision":"block","reason":"`)) {
		c.Fatalf("exit %d: %s", code, out)
	}
	return code == 2
}

func (c call) begin() call {
	c.Helper()
	if c.refused() {
		c.Fatalf("%s %v was refused", c.tool, c.input)
	}
	return c
}

// end returns what the hook printed.
func (c call) end() string {
	c.Helper()
	out, code := c.hook("post_tool_call")
	if code != 0 {
		c.Fatalf("exit %d: %s", code, out)
	}
	return out
}

// opaque begins a call that shows nothing of what it does.
func (w *world) opaque() call {
	w.Helper()
	return w.call("terminal", args{"command": "./job.sh"}).begin()
}

// script is an agent running a script file.
func (w *world) script(script string) string {
	w.Helper()
	c := w.opaque()
	w.agent(script)
	return c.end()
}

// files returns the modes and contents of the locked skill and its mark, less the skill nested in it.
func (w *world) files() map[string]string {
	files := map[string]string{}
	for _, dir := range []string{"ops/deploy", ".curator-marks/ops/deploy.locked"} {
		_ = filepath.WalkDir(filepath.Join(w.library, dir), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.Name() == "canary" {
				return fs.SkipDir
			}
			info, _ := entry.Info()
			data, _ := os.ReadFile(path)
			files[strings.TrimPrefix(path, w.library)] = fmt.Sprintf("%v %q", info.Mode(), data)
			return nil
		})
	}
	return files
}

func (w *world) wantFiles(want map[string]string) {
	w.Helper()
	if got := w.files(); !maps.Equal(got, want) {
		w.Errorf("the locked skill is\n%v\nand should be\n%v", got, want)
	}
}

func (w *world) want(got, text string) {
	w.Helper()
	if !strings.Contains(got, text) {
		w.Errorf("want %q in:\n%s", text, got)
	}
}

func (w *world) wantNothing(got string) {
	w.Helper()
	if got != "" {
		w.Errorf("want no output, got:\n%s", got)
	}
}

type entry struct {
	ID, Actor, Session string
	Skills             []string
}

func (w *world) list(command string) (entries []entry) {
	w.Helper()
	if err := json.Unmarshal([]byte(w.person("curator --json "+command+" 2>/dev/null")), &entries); err != nil {
		w.Fatal(err)
	}
	return entries
}
