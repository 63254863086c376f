//go:build unix

package main

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

// writer is a writing command, and what gives it work to do in a [crashWorld].
type writer struct {
	name, line string
	prepare    func(*world)
	// isOnce says that the command is not to be given again after it has done its work.
	isOnce bool
}

func after(lines ...string) func(*world) {
	return func(w *world) {
		for _, line := range lines {
			w.curator(strings.Fields(line)...)
		}
	}
}

const mergeTwins = "merge nginx-logs nginx-rotation --into nginx"

func writers() []writer {
	edited := func(w *world) {
		w.curator("init")
		w.write(map[string]string{"git/references/more.md": "More."})
	}
	proposed := func(w *world) {
		w.writeSkills("mine", 1)
		record := `{"mine0": {"use_count": 1, "last_used_at": "2020-01-01T00:00:00Z"},
			"gone": {"last_used_at": "2021-01-01T00:00:00Z"}}`
		w.write(map[string]string{".usage.json": record})
		w.curator("run")
	}
	offered := func(w *world) {
		w.curator("init")
		testenv.Write(w.t, w.home, map[string]string{"pdf/SKILL.md": skillText("pdf"), "pdf/old.md": "Old."})
	}
	installed := func(w *world) {
		offered(w)
		w.curator("install", "./pdf", "--yes")
		w.check(os.Rename(filepath.Join(w.home, "pdf", "old.md"), filepath.Join(w.home, "pdf", "new.md")))
	}
	withRemote := func(w *world) {
		testenv.Git(w.t, w.home, "init", "--quiet", "--bare", "--initial-branch=main", "remote.git")
	}
	return []writer{
		{name: "init", line: "init", prepare: func(w *world) { w.writeSkills("s", 12) }},
		{name: "first run", line: strings.Join(crashRun, " "), prepare: after()},
		{name: "run", line: strings.Join(crashRun, " "), prepare: edited},
		{name: "snapshot", line: "snapshot", prepare: edited},
		{name: "backup", line: "backup", prepare: edited},
		{name: "archive", line: "archive git", prepare: edited, isOnce: true},
		{name: "prune", line: "prune --yes", prepare: after("init")},
		{name: "merge", line: mergeTwins, prepare: after("init"), isOnce: true},
		{name: "restore", line: "restore git", prepare: after("archive git"), isOnce: true},
		{name: "revert", line: "revert HEAD", prepare: after(mergeTwins), isOnce: true},
		{name: "rollback", line: "rollback --yes", prepare: after("backup", "archive git", mergeTwins), isOnce: true},
		{name: "pin", line: "pin git", prepare: after("init")},
		{name: "unpin", line: "unpin git", prepare: after("pin git")},
		{name: "lock", line: "lock git", prepare: after("init")},
		{name: "unlock", line: "unlock git", prepare: after("lock git")},
		{name: "adopt", line: "adopt mine0", prepare: proposed},
		{name: "accept", line: "accept --all", prepare: proposed},
		{name: "reject", line: "reject --all", prepare: proposed},
		{name: "acknowledge", line: "acknowledge --all", prepare: edited},
		{name: "edit", line: "edit git references/tips.md", prepare: func(w *world) {
			w.curator("init")
			testenv.Write(w.t, w.home, map[string]string{"editor.sh": `cp better.md saved && mv saved "$1"`, "better.md": "Better."})
			w.env = append(w.env, "EDITOR=sh editor.sh")
		}},
		{name: "install", line: "install ./pdf --yes", prepare: offered, isOnce: true},
		{name: "update", line: "update pdf --yes", prepare: installed},
		{name: "uninstall", line: "uninstall pdf", prepare: installed, isOnce: true},
		{name: "first sync", line: "sync ./remote.git", prepare: withRemote},
		{name: "sync", line: "sync", prepare: func(w *world) {
			withRemote(w)
			w.curator("sync", "./remote.git")
			other := worldAt(w.t, w.t.TempDir())
			other.writeSkills("theirs", 2)
			other.curator("sync", "--yes", filepath.Join(w.home, "remote.git"))
			other.curator("archive", "nginx-logs")
			other.curator("sync")
			w.writeSkills("ours", 1)
		}},
		{name: "doctor", line: "doctor --fix", prepare: func(w *world) {
			w.curator("init")
			w.check(os.RemoveAll(w.lib()))
		}},
		{name: "hook", line: "hook agent", prepare: func(w *world) {
			w.curator("lock", "nginx-logs")
			w.hook(beforeToolCall)
			w.write(map[string]string{"ops/nginx-logs/SKILL.md": "Overwritten.", "git/references/more.md": "More."})
		}},
	}
}

// outcome is the library's files and the tree of its last commit, which has the marks.
type outcome struct {
	files map[string]string
	tree  string
}

func (o outcome) equals(other outcome) bool {
	return o.tree == other.tree && maps.Equal(o.files, other.files)
}

// trial runs one writer again and again from the same start.
type trial struct {
	*world
	writer
	start string
	// before is the files at the start, and want what an undisturbed command makes of them, in the time that it took.
	before map[string]string
	want   outcome
	took   time.Duration
}

func newTrial(t *testing.T, home string, command writer) *trial {
	tr := &trial{world: crashWorld(t, home), writer: command, start: filepath.Join(t.TempDir(), "start")}
	command.prepare(tr.world)
	tr.copy(home, tr.start)
	tr.before = tr.filesIfAny()
	began := time.Now()
	tr.finish("undisturbed")
	tr.took = time.Since(began)
	tr.curator("snapshot")
	tr.want = tr.outcome()
	tr.reset()
	return tr
}

func (tr *trial) copy(from, to string) {
	if out, err := exec.Command("cp", "-pPR", from, to).CombinedOutput(); err != nil {
		tr.t.Fatalf("%v: %s", err, out)
	}
}

func (tr *trial) reset() {
	tr.check(os.RemoveAll(tr.home))
	tr.copy(tr.start, tr.home)
}

func (tr *trial) cmd() *exec.Cmd {
	cmd := tr.command(strings.Fields(tr.line)...)
	if tr.name == "hook" {
		cmd.Stdin = strings.NewReader(afterToolCall)
	}
	return cmd
}

func (tr *trial) finish(when string) {
	tr.t.Helper()
	if out, err := tr.cmd().CombinedOutput(); err != nil {
		tr.t.Fatalf("%s: curator %s: %v\n%s", when, tr.line, err, out)
	}
}

func (tr *trial) filesIfAny() map[string]string {
	if _, err := os.Stat(tr.lib()); err != nil {
		return nil
	}
	return tr.files()
}

func (tr *trial) outcome() outcome { return outcome{tr.files(), tr.git("rev-parse", "HEAD^{tree}")} }

// requireRecovery checks that the disk still has what the command was not meant to change,
// and that with nothing but curator's ordinary commands the library ends as if nothing had happened.
func (tr *trial) requireRecovery(when string) {
	tr.t.Helper()
	contents := func(files map[string]string) map[string]bool {
		set := map[string]bool{}
		for _, content := range files {
			set[content] = true
		}
		return set
	}
	now, wanted := contents(tr.filesIfAny()), contents(tr.want.files)
	for name, content := range tr.before {
		if wanted[content] && !now[content] {
			tr.t.Fatalf("%s: %s is nowhere on the disk", when, name)
		}
	}
	snapshot := func() {
		if _, err := tr.try("snapshot"); err != nil {
			tr.t.Fatalf("%s: %v", when, err)
		}
	}
	if tr.isOnce {
		snapshot()
	}
	if !tr.isOnce || !tr.outcome().equals(tr.want) {
		tr.finish(when)
	}
	if tr.name == "hook" {
		snapshot()
	}
	tr.requireFiles(tr.want.files, when)
	if got := tr.outcome(); got.tree != tr.want.tree {
		tr.t.Fatalf("%s: the files are right, but the last commit is not:\n%s", when, tr.git("log", "--stat", "-3"))
	}
	tr.requireHealthy(when)
}
