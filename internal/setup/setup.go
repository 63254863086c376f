// Package setup finds the agents and their libraries, and connects them: it edits each agent's own configuration so
// that it calls curator's hook, and shares libraries.
//
// A plan changes only the lines that it needs. Planning again after it was applied gives an empty plan.
package setup

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"mvdan.cc/sh/v3/shell"

	"curator/internal/agent"
	"curator/internal/diff"
	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/secrets"
	"curator/internal/text"
)

// timeout covers a repair that has to wait for the write lock.
const timeout = 60 * time.Second

// Target is an agent, with the home of a library: that decides which Hermes is meant.
type Target struct {
	Agent *agent.Agent
	library.Location
	// Program is the absolute path of curator.
	Program string
	Getenv  func(string) string

	// want is what the hook will serve once the plan is applied.
	want Served
}

// Files lists the files and folders that decide whether the agent calls the hook. The first names the hook.
func (t Target) Files() (files []string) {
	for _, file := range t.Agent.Hooks.Files {
		files = append(files, filepath.Join(t.Agent.Folder(t.Home, t.Getenv), file))
	}
	return files
}

// events names the events that need an entry.
func (t Target) events() (names []string) {
	for _, event := range t.Agent.Hooks.Events {
		names = append(names, event.Name)
	}
	return names
}

func (t Target) entryTimeout() int { return int(timeout / t.Agent.Hooks.TimeoutUnit) }

func (t Target) argv() []string { return append([]string{t.Program}, t.want.args()...) }

func (t Target) command() string {
	words := t.argv()
	for i, word := range words {
		words[i] = text.ShellWord(filepath.ToSlash(word))
	}
	return runnable(strings.Join(words, " "), t.Agent, runtime.GOOS)
}

// runnable fits a command to the agent's shell. PowerShell takes a quoted path for a string unless & comes first.
func runnable(command string, who *agent.Agent, system string) string {
	if system == "windows" && who.Hooks.PowerShell && strings.HasPrefix(command, "'") {
		return "& " + command
	}
	return command
}

func words(command string) []string {
	fields, _ := shell.Fields(strings.TrimPrefix(command, "& "), nil) // A command that cannot be split is not ours.
	return fields
}

// isHook reports whether a configured command is curator's hook, perhaps from where curator used to be.
func isHook(command string) bool {
	argv := words(command)
	if len(argv) == 0 {
		return false
	}
	_, ok := ParseHook(argv[1:])
	return ok
}

// A Plan is a list of edits that have not been made yet.
type Plan struct {
	edits []edit
	// lock is a file to hold while writing, or "".
	lock string
	// remove is a folder of ours to delete at the end, or "".
	remove string
	// emptied are folders to delete after that, if nothing is left in them.
	emptied []string
	err     error
}

// An edit replaces a file. Nil content stands for no file.
type edit struct {
	path     string
	old, new []byte
	// ours marks a file that only curator writes, which the diff leaves out.
	ours bool
}

// Serve plans one entry for each event, in place of all that are there. With no library, it plans to undo setup.
func (t Target) Serve(want Served) (*Plan, error) {
	p := &Plan{}
	t.want = want
	install := len(want.All()) > 0
	if t.Agent.Hooks.Format == agent.YAMLWithPlugin {
		t.planHermes(p, install)
	} else {
		p.change(t.Files()[0], func(old []byte) ([]byte, error) { return t.editSettings(old, install) })
	}
	return p, p.err
}

func read(path string) ([]byte, error) {
	data, err := regular.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return data, err
}

// change plans to pass a file through rewrite. A file that it leaves with nothing in it is deleted.
func (p *Plan) change(path string, rewrite func(old []byte) ([]byte, error)) {
	old, err := read(path)
	var data []byte
	if err == nil {
		data, err = rewrite(old)
	}
	if err != nil {
		next := "correct the file, then run setup again; nothing was changed"
		p.err = cmp.Or(p.err, hint.Errorf(next, "%s: %w", path, err))
	}
	if blank(data) {
		data = nil
	}
	if !bytes.Equal(old, data) && (data != nil || !blank(old)) {
		p.edits = append(p.edits, edit{path: path, old: old, new: data})
	}
}

// own plans the content of a file that only curator writes.
func (p *Plan) own(path string, data []byte) {
	before := len(p.edits)
	p.change(path, func([]byte) ([]byte, error) { return data, nil })
	if len(p.edits) > before {
		p.edits[before].ours = true
	}
}

func blank(data []byte) bool {
	rest := strings.TrimSpace(strings.TrimPrefix(string(data), text.BOM))
	return rest == "" || rest == "{}"
}

// Empty reports whether there is nothing to do.
func (p *Plan) Empty() bool { return len(p.edits) == 0 }

// Files lists the files that the plan writes or deletes.
func (p *Plan) Files() []string {
	files := []string{}
	for _, e := range p.edits {
		files = append(files, e.path)
	}
	return files
}

// Diff returns the edits to the user's files with keys masked, and a line for each of curator's own files.
func (p *Plan) Diff() (files []diff.File, own []string) {
	side := func(path string, data []byte) *diff.Side {
		if data == nil {
			return nil
		}
		return diff.Bytes(strings.TrimPrefix(filepath.ToSlash(path), "/"), []byte(secrets.Mask(string(data))))
	}
	for _, e := range p.edits {
		switch {
		case !e.ours:
			files = append(files, diff.File{Old: side(e.path, e.old), New: side(e.path, e.new)})
		case e.new == nil:
			own = append(own, "delete "+e.path)
		default:
			own = append(own, "write "+e.path)
		}
	}
	return files, own
}

// Apply makes the edits, unless a file has changed since the plan was made.
func (p *Plan) Apply(ctx context.Context) error {
	if p.lock != "" {
		if err := os.MkdirAll(filepath.Dir(p.lock), 0o700); err != nil {
			return err
		}
		unlock, err := durable.Lock(ctx, p.lock, 10*time.Second)
		if err != nil {
			return err
		}
		defer unlock()
	}
	for _, e := range p.edits {
		if now, err := read(e.path); err != nil || !bytes.Equal(now, e.old) {
			return hint.Errorf("run setup again", "%s changed meanwhile, so nothing was written", e.path)
		}
	}
	for _, e := range p.edits {
		if err := e.apply(); err != nil {
			return hint.Wrap(err, "make the file writable, then run setup again")
		}
	}
	for _, dir := range p.emptied {
		_ = syscall.Rmdir(dir) // Unlike os.Remove, it leaves a link to a folder alone.
	}
	return os.RemoveAll(p.remove)
}

func (e edit) apply() error {
	perm := fs.FileMode(0o600)
	if info, err := os.Stat(e.path); err == nil {
		perm = info.Mode().Perm()
	}
	if _, notLink := os.Readlink(e.path); e.new == nil && notLink != nil {
		return os.Remove(e.path)
	}
	if e.new == nil && filepath.Ext(e.path) == ".json" {
		e.new = []byte("{}\n")
	}
	return durable.WriteFile(e.path, e.new, perm)
}
