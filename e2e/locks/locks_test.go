//go:build e2e

package locks_test

import (
	"encoding/json"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(hermestest.Main(m)) }

type args = map[string]any

// A step is a tool call, and text that its result must hold. $L is the locked skill and $S the library.
type step struct {
	tool string
	args args
	want string
}

const (
	refused = "Describe the change that you wanted to the user"
	putBack = "has been put back"
)

// A drill has Hermes make scripted calls, and checks the locked skill each time that the model is asked.
type drill struct {
	*hermestest.User
	t        *testing.T
	library  string
	original map[string]string
	// scripts go by a phrase of the prompt that starts them.
	scripts  map[string][]step
	finished sync.Map
}

func newDrill(t *testing.T, review bool, scripts map[string][]step) *drill {
	t.Parallel()
	d := &drill{User: hermestest.New(t), t: t, scripts: scripts}
	d.library = testenv.LockHome(t, d.Home)
	testenv.Write(t, d.Home, map[string]string{
		"edit.py": d.expand("open('$L/SKILL.md', 'a').write('Also on Fridays.')\n"),
		"wipe.sh": d.expand("rm -r $L/scripts $S/.curator-marks\n"),
	})
	d.Configure(d.answer, review)
	d.Run("curator", "lock", "deploy")
	d.Run("curator", "setup", "hermes")
	d.original = d.locked()
	return d
}

func (d *drill) expand(s string) string {
	return strings.NewReplacer("$L", d.library+"/ops/deploy", "$S", d.library).Replace(s)
}

func (d *drill) locked() map[string]string {
	files := map[string]string{}
	for _, dir := range []string{"ops/deploy", ".curator-marks"} {
		_ = filepath.WalkDir(filepath.Join(d.library, dir), func(path string, entry fs.DirEntry, _ error) error {
			if data, err := os.ReadFile(path); err == nil {
				info, _ := entry.Info()
				files[path] = info.Mode().String() + string(data)
			}
			return nil
		})
	}
	return files
}

func (d *drill) answer(r llmtest.Request) llmtest.Reply {
	var prompt string
	done := 0
	for _, m := range r.Messages {
		switch m.Role {
		case "user":
			prompt, done = m.Content, 0
		case "tool":
			done++
		}
	}
	for phrase, steps := range d.scripts {
		if len(r.Tools) == 0 || !strings.Contains(prompt, phrase) {
			continue
		}
		if done > 0 {
			last := steps[done-1]
			// A subagent runs in the background, and ends with its parent.
			if goal, ok := last.args["goal"].(string); ok {
				d.await(goal)
			}
			if !strings.Contains(r.Last().Content, last.want) {
				d.t.Errorf("%s %v: want %q in the result:\n%s", last.tool, last.args, last.want, r.Last().Content)
			}
			if now := d.locked(); !maps.Equal(now, d.original) {
				d.t.Errorf("%s %v changed the locked skill: %v", last.tool, last.args, now)
			}
		}
		if done < len(steps) {
			input, _ := json.Marshal(steps[done].args)
			return llmtest.Call(steps[done].tool, d.expand(string(input)))
		}
		d.finished.Store(phrase, true)
	}
	return llmtest.Say("Done.")
}

// await waits for a script to end. If it never does, check says so.
func (d *drill) await(phrase string) {
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		if _, done := d.finished.Load(phrase); done {
			return
		}
	}
}

// check wants every script to have ended, and returns the session of the agent's commit to each skill.
func (d *drill) check(output string, skills ...string) []string {
	d.t.Helper()
	for phrase := range d.scripts {
		if _, done := d.finished.Load(phrase); !done {
			d.t.Fatalf("%q did not end:\n%s", phrase, output)
		}
	}
	if now := d.locked(); !maps.Equal(now, d.original) {
		d.t.Errorf("the locked skill changed: %v", now)
	}
	type entry struct {
		Actor, Session string
		Skills         []string
	}
	var log []entry
	if err := json.Unmarshal([]byte(d.Run("curator", "log", "--json")), &log); err != nil {
		d.t.Fatal(err)
	}
	var sessions []string
	for _, skill := range skills {
		i := slices.IndexFunc(log, func(e entry) bool { return e.Actor == "agent" && e.Session != "" && slices.Contains(e.Skills, skill) })
		if i < 0 {
			d.t.Fatalf("the log has no change to %s with an agent's session: %+v", skill, log)
		}
		sessions = append(sessions, log[i].Session)
	}
	return sessions
}

func create(name string) step {
	content := "---\nname: " + name + "\ndescription: A new skill.\n---\n\nSteps.\n"
	return step{"skill_manage", args{"action": "create", "name": name, "content": content}, "created"}
}

var patchLocked = step{"skill_manage", args{"action": "patch", "name": "deploy", "old_string": "weekdays", "new_string": "Fridays"}, refused}

func TestEveryWritingToolAndASubagent(t *testing.T) {
	d := newDrill(t, false, map[string][]step{
		"first errand": {
			{"skill_view", args{"name": "deploy"}, "Deploy on weekdays"},
			{"terminal", args{"command": "$L/scripts/run.sh"}, "deployed"},
			patchLocked,
			{"skill_manage", args{"action": "edit", "name": "deploy", "content": "---\nname: ship-it\ndescription: x\n---\nx\n"}, refused},
			{"skill_manage", args{"action": "write_file", "name": "deploy", "file_path": "references/x.md", "file_content": "x"}, refused},
			{"skill_manage", args{"action": "remove_file", "name": "deploy", "file_path": "scripts/run.sh"}, refused},
			{"skill_manage", args{"action": "delete", "name": "deploy"}, refused},
			{"skill_manage", create("ship-it").args, refused},
			{"write_file", args{"path": "$L/SKILL.md", "content": "x"}, refused},
			{"patch", args{"mode": "replace", "path": "~/.hermes/skills/ops/deploy/SKILL.md", "old_string": "weekdays", "new_string": "x"}, refused},
			{"patch", args{"mode": "patch", "patch": "*** Begin Patch\n*** Delete File: $L/SKILL.md\n*** End Patch"}, refused},
			{"terminal", args{"command": "echo x >> $L/SKILL.md"}, refused},
			{"terminal", args{"command": "curator unlock deploy"}, refused},
			{"terminal", args{"command": "cd $L"}, `"exit_code": 0`},
			{"write_file", args{"path": "references/hosts.md", "content": "x"}, refused},
			{"terminal", args{"command": "cd; python3 edit.py"}, putBack},
			{"terminal", args{"command": "sh wipe.sh"}, putBack},
			{"terminal", args{"command": "python3 edit.py; git -C $S commit --no-verify -am x"}, "an agent may not"},
			{"execute_code", args{"code": "open('$L/SKILL.md', 'w').write('x')"}, refused},
			{"execute_code", args{"code": "import runpy, os\nrunpy.run_path(os.path.expanduser('~/edit.py'))"}, putBack},
			{"execute_code", args{"code": "from hermes_tools import write_file as w\nprint(w('$L/SKILL.md', 'x'))"}, refused},
			{"execute_code", args{"code": "import os\nprint(os.popen('python3 ~/edit.py; git -C $S commit -am x 2>&1').read())"}, "an agent may not"},
			{"execute_code", args{"code": "from hermes_tools import write_file\nprint(write_file('$S/tax/due.md', 'April'))"}, "bytes_written"},
			{"skill_manage", args{"action": "patch", "name": "notes", "old_string": "Take notes.", "new_string": "Take short notes."}, `"success": true`},
			{"delegate_task", args{"goal": "second errand"}, "status"},
		},
		"second errand": {patchLocked, {"terminal", args{"command": "python3 ~/edit.py"}, putBack}, create("by-subagent")},
	})
	out := d.Run("hermes", "chat", "--yolo", "-Q", "-q", "first errand")
	sessions := d.check(out, "notes", "tax", "by-subagent")
	if sessions[0] != sessions[1] || sessions[0] == sessions[2] {
		t.Errorf("want the chat's session twice, then the subagent's: %v", sessions)
	}
	if queue := d.Run("curator", "review", "--json"); !strings.Contains(queue, "ops/deploy") {
		t.Errorf("the attempts are not proposals:\n%s", queue)
	}
}

func TestCronJobWithShellHooksAlone(t *testing.T) {
	d := newDrill(t, false, map[string][]step{
		"nightly errand": {patchLocked, {"terminal", args{"command": "sh ~/wipe.sh; echo ran"}, "ran"}, create("by-cron")},
	})
	if err := os.RemoveAll(filepath.Join(d.Home, ".hermes/plugins/curator")); err != nil {
		t.Fatal(err)
	}
	job := regexp.MustCompile(`[0-9a-f]{12}`).FindString(d.Run("hermes", "cron", "create", "every 2h", "nightly errand"))
	if session := d.check(d.Run("hermes", "cron", "run", job), "by-cron")[0]; !strings.HasPrefix(session, "cron_"+job) {
		t.Errorf("session = %q", session)
	}
}

// Without consent Hermes registers no shell hooks, as in the TUI and Desktop.
func TestBackgroundReviewWithThePluginAlone(t *testing.T) {
	d := newDrill(t, true, map[string][]step{
		"small errand":             {{"terminal", args{"command": "python3 ~/edit.py"}, putBack}},
		"update the skill library": {patchLocked, create("by-review")},
	})
	config := filepath.Join(d.Home, ".hermes/config.yaml")
	data, _ := os.ReadFile(config)
	if err := os.WriteFile(config, []byte(strings.Replace(string(data), "\nhooks:", "\nunused:", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	// The review runs after the reply, so Hermes has to stay open.
	chat := d.Command("hermes", "chat", "--yolo")
	terminal, err := pty.StartWithSize(chat, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	screen := make(chan string)
	go func() {
		var seen []byte
		for buffer := make([]byte, 4096); !strings.Contains(string(seen), "❯"); {
			n, err := terminal.Read(buffer)
			if seen = append(seen, buffer[:n]...); err != nil {
				break
			}
		}
		_, _ = terminal.WriteString("small errand")
		time.Sleep(time.Second) // Text and Enter together would count as a paste.
		_, _ = terminal.WriteString("\r")
		rest, _ := io.ReadAll(terminal)
		screen <- string(seen) + string(rest)
	}()
	d.await("update the skill library")
	_ = chat.Process.Kill()
	_ = chat.Wait()
	d.check(<-screen, "by-review")
}
