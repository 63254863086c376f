package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/hermes"
	"curator/internal/testenv"
)

// world is a home that the curator program is run in, for tests that a script cannot express.
type world struct {
	t    *testing.T
	home string
	env  []string
}

func newWorld(t *testing.T) *world { return worldAt(t, t.TempDir()) }

func worldAt(t *testing.T, home string) *world {
	w := &world{t: t, home: home, env: testenv.Environ(home)}
	if err := os.MkdirAll(w.lib(), 0o755); err != nil {
		t.Fatal(err)
	}
	return w
}

func (w *world) lib(path ...string) string {
	return filepath.Join(append([]string{w.home, ".hermes", "skills"}, path...)...)
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.Command("curator", args...)
	cmd.Dir, cmd.Env = w.home, slices.Clone(w.env)
	return cmd
}

// try returns stdout, and an error that holds stderr.
func (w *world) try(args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := w.command(args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("curator %s: %w\n%s", strings.Join(args, " "), err, &stderr)
	}
	return string(out), err
}

func (w *world) curator(args ...string) string {
	w.t.Helper()
	out, err := w.try(args...)
	if err != nil {
		w.t.Fatal(err)
	}
	return out
}

func (w *world) decode(into any, args ...string) {
	w.t.Helper()
	if err := json.Unmarshal([]byte(w.curator(append(args, "--json")...)), into); err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	return testenv.Git(w.t, w.lib(), args...)
}

func (w *world) write(files map[string]string) { testenv.Write(w.t, w.lib(), files) }

// writeUsage gives the agent these skills, idle for so many days in which it was at work.
func (w *world) writeUsage(idleDays map[string]int) {
	records := map[string]map[string]any{"gone-today": {"last_used_at": hermes.FormatTime(time.Now())}}
	for name, days := range idleDays {
		records[name] = map[string]any{"created_by": "agent", "use_count": 1, "last_used_at": hermes.FormatTime(time.Now().AddDate(0, 0, -days))}
	}
	data, _ := json.Marshal(records)
	w.write(map[string]string{hermes.UsageFile: string(data)})
}

func (w *world) livePaths() []string {
	var skills []listedSkill
	w.decode(&skills, "list")
	paths := make([]string, len(skills))
	for i, skill := range skills {
		paths[i] = skill.Path
	}
	return paths
}

// files reads the skills, live and archived, with their ignored files. Other dot-files at the top are state.
func (w *world) files() map[string]string {
	w.t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(w.lib(), func(file string, entry fs.DirEntry, err error) error {
		name := filepath.ToSlash(strings.TrimPrefix(file, w.lib()+string(filepath.Separator)))
		if err != nil || entry.IsDir() || name[0] == '.' && !strings.HasPrefix(name, ".archive/") {
			return err
		}
		data, err := os.ReadFile(file)
		files[name] = string(data)
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return files
}

func (w *world) requireFiles(want map[string]string, when string) {
	w.t.Helper()
	got, both := w.files(), maps.Clone(want)
	maps.Copy(both, got)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if got[name] != want[name] {
			w.t.Fatalf("%s: %s is %q, want %q", when, name, got[name], want[name])
		}
	}
}

func (w *world) requireClean(when string) {
	w.t.Helper()
	if status := w.git("status", "--porcelain"); status != "" {
		w.t.Fatalf("%s: not clean:\n%s", when, status)
	}
	w.git("fsck", "--strict", "--no-dangling")
}

func skillText(name string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: How to do %s.\n---\n\n# %s\n", name, name, name)
}
