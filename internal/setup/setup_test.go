package setup

import (
	"bytes"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/internal/agent"
	"curator/internal/diff"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/testenv"
)

func newTarget(t *testing.T, who *agent.Agent, files map[string]string) (Target, string) {
	home := filepath.Join(t.TempDir(), "it's mine")
	testenv.Write(t, home, files)
	at := library.Location{Dir: filepath.Join(home, ".hermes", "skills"), Home: filepath.Join(home, ".hermes"), InHome: true}
	getenv := func(name string) string { return map[string]string{"HOME": home}[name] }
	return Target{Agent: who, Location: at, Program: "/opt/my tools/curator", Getenv: getenv}, home
}

func install(target Target) func() (*Plan, error) {
	return func() (*Plan, error) { return target.Serve(target.Served().With(target.Dir, true)) }
}

func contents(home string) map[string]string {
	files := map[string]string{}
	_ = fs.WalkDir(os.DirFS(home), ".", func(path string, _ fs.DirEntry, _ error) error {
		if data, err := os.ReadFile(filepath.Join(home, path)); err == nil && !strings.HasSuffix(path, ".lock") {
			files[path] = string(data)
		}
		return nil
	})
	return files
}

func apply(t *testing.T, plan func() (*Plan, error)) *Plan {
	t.Helper()
	p, err := plan()
	if err == nil {
		err = p.Apply(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestSetupRunsTwiceAndIsUndone(t *testing.T) {
	theirs := `{
    "theme": "dark",
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}]}
}
`
	for _, tt := range []struct {
		name  string
		agent *agent.Agent
		files map[string]string
	}{
		{"a new home", agent.Hermes, map[string]string{}},
		{"hooks and plugins in use", agent.Hermes, map[string]string{
			".hermes/config.yaml":          "# mine\nhooks:\n  pre_tool_call:\n  - command: lint\nplugins:\n  enabled: [shop]\ncurator:\n  enabled: true\n",
			".hermes/settings.toml":        "[curator]\nreview = true\n",
			".hermes/" + agent.ConsentFile: "{\n  \"approvals\": [\n    {\"event\": \"pre_tool_call\", \"command\": \"lint\"}\n  ]\n}",
		}},
		{"the built-in curator is off", agent.Hermes, map[string]string{
			".hermes/config.yaml":   "\ufeffcurator:\r\n  enabled: false\r\n",
			".hermes/settings.json": `{"curator": {"review": true}}`,
		}},
		{"no settings", agent.Claude, map[string]string{}},
		{"other hooks", agent.Claude, map[string]string{".claude/settings.json": theirs}},
		{"other hooks", agent.Codex, map[string]string{".codex/hooks.json": theirs}},
		{"comments", agent.Gemini, map[string]string{".gemini/settings.json": "// mine\n" + theirs}},
	} {
		t.Run(tt.agent.Name+" with "+tt.name, func(t *testing.T) {
			t.Parallel()
			target, home := newTarget(t, tt.agent, tt.files)
			apply(t, install(target))
			if configured, err := target.Prove(t.Context()); !configured || err == nil || !strings.Contains(err.Error(), "cannot start") {
				t.Errorf("want a whole setup whose program is missing: %v, %v", configured, err)
			}
			if s, err := settings.Load(target.Home, target.Getenv); err != nil || !s.Enabled {
				t.Errorf("our curator is off: %v", err)
			}
			if !apply(t, install(target)).Empty() {
				t.Error("a second setup has more to do")
			}
			target.Program = "/moved/curator"
			apply(t, install(target))
			for path, data := range contents(home) {
				if strings.Contains(data, "my tools") {
					t.Errorf("%s still names the old program", path)
				}
			}
			apply(t, func() (*Plan, error) { return target.Serve(Served{}) })
			if got := contents(home); !maps.Equal(got, tt.files) {
				t.Errorf("after removal: %q", got)
			}
		})
	}
}

func TestDamagedConfigChangesNothing(t *testing.T) {
	target, _ := newTarget(t, agent.Hermes, map[string]string{".hermes/config.yaml": "model: [\n"})
	if _, err := install(target)(); err == nil || !strings.Contains(err.Error(), "config.yaml") {
		t.Errorf("got %v", err)
	}
}

func TestDiffShowsNoKey(t *testing.T) {
	key := "sk-" + "or-v1-" + strings.Repeat("9f3b27c1", 8)
	target, _ := newTarget(t, agent.Hermes, map[string]string{".hermes/config.yaml": "model:\n  api_key: " + key + "\n"})
	files, _ := apply(t, install(target)).Diff()
	var out strings.Builder
	if err := diff.Write(&out, files, diff.Options{}); err != nil || !strings.Contains(out.String(), "api_key") || strings.Contains(out.String(), key) {
		t.Errorf("%v\n%s", err, out.String())
	}
}

func TestEntriesOfEarlierSetupsBecomeOne(t *testing.T) {
	entry := func(commands ...string) string {
		return `{"matcher": ".*", "hooks": [{"command": "` + strings.Join(commands, `"}, {"command": "`) + `"}]}`
	}
	target, _ := newTarget(t, agent.Claude, map[string]string{".claude/settings.json": `{"hooks": {"PreToolUse": [` +
		entry("/old/curator hook agent --dir /a") + "," + entry("lint", "curator hook agent --dir '/b c'") + "," +
		entry("/old/curator hook agent --dir /a", "curator hook agent --dir /a") + `]}}`})
	apply(t, install(target))
	want := []string{"/a", "/b c", target.Dir}
	if got := target.Served().Read; !slices.Equal(got, want) {
		t.Errorf("serves %q, want %q", got, want)
	}
	config, _ := read(target.Files()[0])
	if bytes.Count(config, []byte("hook agent")) != len(target.events()) || !bytes.Contains(config, []byte(`"lint"`)) {
		t.Errorf("want one entry for each event, and the user's own:\n%s", config)
	}
}

func TestAQuotedProgramRunsInPowerShell(t *testing.T) {
	const command = "'C:/Program Files/curator.exe' hook agent"
	got := runnable(command, agent.Gemini, "windows")
	if got != "& "+command || !isHook(got) {
		t.Errorf("got %q, which is taken for the hook: %v", got, isHook(got))
	}
	if got := runnable(command, agent.Gemini, "linux"); got != command {
		t.Errorf("got %q on Linux", got)
	}
}

// Newer Hermes runs each callback on a thread of its own, and two calls can overlap.
func TestThePluginPassesANoticeBetweenThreads(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("needs python3")
	}
	out, err := exec.CommandContext(t.Context(), "python3", "-B", "-c", `
import threading, plugin
plugin.ask = lambda event, call: {"context": "repaired " + call["tool_call_id"]}
for id in "ab":
    thread = threading.Thread(target=plugin.after, kwargs={"tool_call_id": id})
    thread.start()
    thread.join()
print([plugin.tell("ok", tool_call_id=id) for id in "aab"])`).CombinedOutput()
	if want := `['ok\n\nrepaired a', None, 'ok\n\nrepaired b']`; strings.TrimSpace(string(out)) != want {
		t.Errorf("got %s, %v", out, err)
	}
}
