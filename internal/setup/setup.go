// Package setup connects an agent to curator's hook, by editing the agent's own configuration.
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
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/shell"

	"curator/internal/diff"
	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/library"
	"curator/internal/regular"
	"curator/internal/secrets"
	"curator/internal/text"
)

// Agent is a program whose tool calls curator can watch.
type Agent string

// The agents.
const (
	Hermes Agent = "hermes"
	Claude Agent = "claude"
	Codex  Agent = "codex"
	Gemini Agent = "gemini"
)

// Agents lists them all.
func Agents() []Agent { return []Agent{Hermes, Claude, Codex, Gemini} }

// timeout covers a repair that has to wait for the write lock.
const timeout = 60 * time.Second

// Target is an agent and the library that its hook protects.
type Target struct {
	Agent Agent
	library.Location
	// Program is the absolute path of curator.
	Program string
	Getenv  func(string) string
}

// folder holds the agent's configuration.
func (t Target) folder() string {
	user := filepath.Join(cmp.Or(t.Getenv("HOME"), t.Getenv("USERPROFILE")), "."+string(t.Agent))
	switch t.Agent {
	case Hermes:
		return t.Home
	case Claude:
		return cmp.Or(t.Getenv("CLAUDE_CONFIG_DIR"), user)
	case Codex:
		return cmp.Or(t.Getenv("CODEX_HOME"), user)
	}
	return user
}

// Files lists the files and folders that decide whether the agent calls the hook. The first names the hook.
func (t Target) Files() []string {
	files := []string{"settings.json"}
	switch t.Agent {
	case Hermes:
		files = []string{"config.yaml", consentFile, pluginDir}
	case Codex:
		files = []string{"hooks.json", "config.toml"}
	}
	for i, file := range files {
		files[i] = filepath.Join(t.folder(), file)
	}
	return files
}

// OwnSkills returns the folder that the agent loads the user's skills from.
func (t Target) OwnSkills() string {
	if t.Agent == Codex {
		t.Agent = "agents"
	}
	return filepath.Join(t.folder(), "skills")
}

// NextStep says what the user must do before the hook fires.
func (a Agent) NextStep() string {
	switch a {
	case Hermes:
		return "Restart Hermes: it reads hooks when it starts. For the gateway, run: hermes gateway restart"
	case Codex:
		return "Restart Codex, and trust the new hooks with /hooks: it skips them until then."
	}
	return "Restart " + string(a) + ", so that it reads the hooks."
}

func (t Target) argv() []string { return []string{t.Program, "hook", "agent", "--dir", t.Dir} }

func (t Target) command() string { return t.commandOn(runtime.GOOS) }

func (t Target) commandOn(system string) string {
	words := t.argv()
	for i, word := range words {
		words[i] = text.ShellWord(filepath.ToSlash(word))
	}
	// On Windows these two run hooks in PowerShell, which takes a quoted path for a string unless & comes first.
	if system == "windows" && (t.Agent == Gemini || t.Agent == Codex) && strings.HasPrefix(words[0], "'") {
		words[0] = "& " + words[0]
	}
	return strings.Join(words, " ")
}

func words(command string) []string {
	fields, _ := shell.Fields(strings.TrimPrefix(command, "& "), nil) // A command that cannot be split is not ours.
	return fields
}

// owns reports whether a configured command is this target's hook, perhaps from where curator used to be.
// A Hermes home has one library, and a cloned profile starts with its original's hook.
func (t Target) owns(command string) bool {
	argv := words(command)
	if len(argv) < 3 || !slices.Equal(argv[1:3], []string{"hook", "agent"}) {
		return false
	}
	return t.Agent == Hermes || argv[len(argv)-1] == filepath.ToSlash(t.Dir)
}

// A Plan is a list of edits that have not been made yet.
type Plan struct {
	edits []edit
	// lock is a file to hold while writing, or "".
	lock string
	// remove is a folder of ours to delete at the end, or "".
	remove string
	err    error
}

// An edit replaces a file. Nil content stands for no file.
type edit struct {
	path     string
	old, new []byte
	// ours marks a file that only curator writes, which the diff leaves out.
	ours bool
}

// Install plans to add the hook.
func (t Target) Install() (*Plan, error) { return t.plan(true) }

// Remove plans to undo Install.
func (t Target) Remove() (*Plan, error) { return t.plan(false) }

func (t Target) plan(install bool) (*Plan, error) {
	p := &Plan{}
	if t.Agent == Hermes {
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
		p.err = cmp.Or(p.err, hint.Errorf("correct the file, then run setup again; nothing was changed", "%s: %w", path, err))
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
