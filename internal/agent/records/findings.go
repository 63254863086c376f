package records

import (
	"hash/fnv"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/tidwall/gjson"
)

const (
	// randomID is the length from which a call's id is taken to be random. Shorter ones, such as call_1, repeat.
	randomID = 20
	maxName  = 256
	maxPath  = 1024
)

// findings is what one file shows.
type findings struct {
	Source
	events []event
	days   []Day
}

type event struct {
	Target
	id     uint64
	millis int64
}

// call is a tool call or a message.
type call struct {
	// id is the same in every copy of the call.
	id      string
	at      time.Time
	workDir string
}

// newCall tells calls apart by id alone where it can, because a forked session may give its copies new times.
func newCall(id string, at time.Time, workDir string) call {
	if len(id) < randomID {
		id += "@" + strconv.FormatInt(at.UnixMilli(), 10)
	}
	return call{id: id, at: at, workDir: workDir}
}

func (f *findings) session(at time.Time) {
	if day := DayOf(at); day > 0 && (len(f.days) == 0 || f.days[len(f.days)-1] != day) {
		f.days = append(f.days, day)
	}
}

func (f *findings) add(c call, target Target) {
	if c.at.IsZero() {
		return
	}
	hash := fnv.New64a()
	hash.Write([]byte(c.id + "\x00" + target.key()))
	f.events = append(f.events, event{Target: target, id: hash.Sum64(), millis: c.at.UnixMilli()})
}

// named notes a load by name. What it keeps is cloned, or it would hold the whole line in memory.
func (f *findings) named(c call, name string) {
	name = strings.TrimSpace(name)
	if filepath.IsAbs(name) && strings.Count(filepath.ToSlash(name), "/") > 1 {
		f.located(c, name)
		return
	}
	if name = strings.TrimPrefix(name, "/"); isPlain(name, maxName) {
		f.add(c, Target{Kind: Named, Name: strings.Clone(name)})
	}
}

func (f *findings) located(c call, path string) {
	if path = f.absolute(c.workDir, strings.TrimSpace(path)); path != "" {
		f.add(c, Target{Kind: Located, Paths: []string{strings.Clone(path)}})
	}
}

func (f *findings) opened(c call, files ...string) {
	var paths []string
	for _, file := range files {
		if path := f.absolute(c.workDir, file); isSkillPath(path) {
			paths = append(paths, strings.Clone(path))
		}
	}
	if len(paths) > 0 {
		slices.Sort(paths)
		f.add(c, Target{Kind: Opened, Paths: slices.Compact(paths)})
	}
}

// absolute returns "" for what is no path, or cannot be placed.
func (s Source) absolute(workDir, path string) string {
	switch {
	case !isPlain(path, maxPath):
		return ""
	case path == "~" || strings.HasPrefix(path, "~/"):
		return within(s.Home, path[1:])
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return within(workDir, path)
}

func isPlain(s string, limit int) bool {
	return s != "" && len(s) <= limit && !strings.ContainsFunc(s, unicode.IsControl)
}

// tool notes a call of any agent's tool. No two agents give one name different meanings.
func (f *findings) tool(c call, name string, args gjson.Result) {
	switch name {
	case "Skill":
		f.named(c, firstOf(args, "skill", "command").Str)
	case "skill_view", "activate_skill":
		f.named(c, args.Get("name").Str)
	case "Read", "read_file":
		f.opened(c, firstOf(args, "file_path", "path", "absolute_path").Str)
	case "read_many_files":
		files := stringsOf(firstOf(args, "include", "paths"))
		f.opened(c, slices.DeleteFunc(files, isPattern)...)
	case "Bash", "terminal", "run_shell_command", "exec_command", "shell", "shell_command":
		sh := f.newShell(c.workDir, firstOf(args, "workdir", "dir_path", "working_directory").Str)
		if command := firstOf(args, "command", "cmd"); command.IsArray() {
			sh.command(stringsOf(command))
		} else {
			sh.script(command.Str)
		}
		f.opened(c, sh.opened...)
	}
}

func firstOf(object gjson.Result, keys ...string) gjson.Result {
	for _, key := range keys {
		if value := object.Get(key); value.Exists() {
			return value
		}
	}
	return gjson.Result{}
}

func stringsOf(array gjson.Result) []string {
	var items []string
	for _, item := range array.Array() {
		items = append(items, item.Str)
	}
	return items
}

// between returns what lies between the first start and the next end, or "".
func between(s, start, end string) string {
	_, rest, _ := strings.Cut(s, start)
	if inner, _, ok := strings.Cut(rest, end); ok {
		return inner
	}
	return ""
}
