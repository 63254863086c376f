package guard

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"curator/guard/shell"
	"curator/internal/text"
)

// Call is one tool call, as an agent's hook reports it.
type Call struct {
	// Event is the agent's name for the moment: pre_tool_call, PostToolUse, BeforeTool and so on.
	Event string
	Tool  string
	// ID is empty where the agent gives calls none.
	ID      string
	Session string
	// Task ties the calls inside Hermes's execute_code, which have no session, to their caller.
	Task string
	// Dir is where relative paths start.
	Dir string
	// Input holds the tool's arguments.
	Input json.RawMessage
	// Failed is set after a call that was blocked or went wrong.
	Failed bool
}

// ParseCall reads a hook's payload.
func ParseCall(payload []byte) (Call, error) {
	var p struct {
		Event   string          `json:"hook_event_name"`
		Tool    string          `json:"tool_name"`
		Input   json.RawMessage `json:"tool_input"`
		Session string          `json:"session_id"`
		Dir     string          `json:"cwd"`
		ID      string          `json:"tool_use_id"`
		Extra   struct {
			Task   string `json:"task_id"`
			ID     string `json:"tool_call_id"`
			Status string `json:"status"`
		} `json:"extra"`
	}
	if err := lenient(bytes.TrimPrefix(payload, []byte(text.BOM)), &p); err != nil {
		return Call{}, fmt.Errorf("the hook payload is not JSON: %w", err)
	}
	if p.Tool == "" {
		return Call{}, errors.New("the hook payload has no tool_name")
	}
	return Call{
		Event: p.Event, Tool: p.Tool, ID: cmp.Or(p.ID, p.Extra.ID), Session: p.Session, Task: p.Extra.Task, Dir: p.Dir, Input: p.Input,
		Failed: cmp.Or(p.Extra.Status, "ok") != "ok" || p.Event == "PostToolUseFailure",
	}, nil
}

// lenient skips fields of the wrong type, so that one odd argument does not hide the others.
func lenient(data []byte, into any) error {
	err := json.Unmarshal(data, into)
	if _, odd := errors.AsType[*json.UnmarshalTypeError](err); odd {
		return nil
	}
	return err
}

// After reports whether the call has already run.
func (c Call) After() bool {
	return strings.HasPrefix(strings.ToLower(c.Event), "post") || c.Event == "AfterTool"
}

// FromHermes reports whether Hermes made the call. Its Dir does not follow the shell's.
func (c Call) FromHermes() bool { return strings.HasSuffix(c.Event, "_tool_call") }

// Timeout is how long the call asks to run, or zero.
func (c Call) Timeout() time.Duration {
	unit := time.Millisecond
	if c.FromHermes() {
		unit = time.Second
	}
	return time.Duration(min(max(c.arguments().Timeout, 0), float64(24*time.Hour/unit))) * unit
}

// Loads returns the name of the skill that the call loads through a tool made for that, or "".
func (c Call) Loads() string {
	if c.Tool != "Skill" && c.Tool != "activate_skill" {
		return ""
	}
	args := c.arguments()
	return strings.TrimPrefix(cmp.Or(args.Skill, args.Name, args.Command.line()), "/")
}

type operation struct {
	Action   string `json:"action"`
	Name     string `json:"name"`
	Category string `json:"category"`
	Content  string `json:"content"`
	FilePath string `json:"file_path"`
}

type arguments struct {
	operation
	Operations    json.RawMessage `json:"operations"`
	Path          string          `json:"path"`
	Paths         []string        `json:"paths"`
	CamelFilePath string          `json:"filePath"`
	File          string          `json:"file"`
	Filename      string          `json:"filename"`
	OldPath       string          `json:"old_path"`
	NewPath       string          `json:"new_path"`
	Edits         json.RawMessage `json:"edits"`
	Cmd           commandLine     `json:"cmd"`
	Chars         string          `json:"chars"`
	Cwd           string          `json:"cwd"`
	NotebookPath  string          `json:"notebook_path"`
	OutputPath    string          `json:"output_path"`
	Source        string          `json:"source"`
	Destination   string          `json:"destination"`
	NewString     string          `json:"new_string"`
	Patch         string          `json:"patch"`
	Input         string          `json:"input"`
	Command       commandLine     `json:"command"`
	Data          string          `json:"data"`
	Code          string          `json:"code"`
	Skill         string          `json:"skill"`
	Workdir       string          `json:"workdir"`
	DirPath       string          `json:"dir_path"`
	Timeout       float64         `json:"timeout"`

	Background      bool `json:"background"`
	IsBackground    bool `json:"is_background"`
	RunInBackground bool `json:"run_in_background"`
}

// A commandLine is a string, or in older versions of Codex a list of words.
type commandLine json.RawMessage

func (c *commandLine) UnmarshalJSON(data []byte) error {
	*c = bytes.Clone(data)
	return nil
}

func (c commandLine) line() string {
	var line string
	var words []string
	if json.Unmarshal(c, &line) == nil || json.Unmarshal(c, &words) != nil {
		return line
	}
	for i, word := range words {
		words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	return strings.Join(words, " ")
}

// decode also reads a value that a model sent as JSON inside a string.
func decode(data json.RawMessage, into any) {
	var inner string
	if bytes.HasPrefix(data, []byte(`"`)) && json.Unmarshal(data, &inner) == nil {
		data = []byte(inner)
	}
	_ = lenient(data, into) // The tool rejects arguments that are not JSON.
}

func (c Call) arguments() (args arguments) {
	decode(c.Input, &args)
	return args
}

// An intent is what a call shows of its work.
type intent struct {
	shell.Result
	operations []operation
	content    string
	opaque     bool
}

func (c Call) intent(getenv func(string) string) (in intent) {
	args := c.arguments()
	place := func(path string) string {
		if path == "~" || strings.HasPrefix(path, "~/") {
			path = cmp.Or(getenv("HOME"), getenv("USERPROFILE")) + path[1:]
		}
		if path == "" || filepath.IsAbs(path) {
			return path
		}
		in.opaque = in.opaque || c.FromHermes() // Hermes may start from another directory
		return c.Dir + separator + path
	}
	target := func(path string, remove bool) {
		if path != "" {
			in.Effects = append(in.Effects, shell.Effect{Path: place(path), Remove: remove, Deep: remove})
		}
	}
	targets := func(remove bool) {
		for _, file := range args.files() {
			target(file, remove)
		}
	}
	// The shell's tools, and any other that takes a command.
	command := cmp.Or(args.Command.line(), args.Cmd.line(), args.Chars)
	run := func(command string) {
		dir := cmp.Or(place(cmp.Or(args.Workdir, args.DirPath, args.Cwd)), c.Dir)
		in.Result, in.opaque = c.analyze(command, dir, getenv), true
		in.Background = in.Background || args.Background || args.IsBackground || args.RunInBackground || c.Tool == "Monitor"
	}

	switch c.Tool {
	case "read_file", "Read":
		return intent{Result: shell.Result{Reads: []string{place(cmp.Or(args.files()...))}}}
	case "skill_view", "skills_list", "search_files", "session_search", "memory", "todo", "clarify", "delegate_task",
		"web_search", "web_extract", "vision_analyze",
		"Glob", "Grep", "WebFetch", "WebSearch", "Task", "Agent", "Skill", "TodoWrite", "AskUserQuestion", "ExitPlanMode",
		"glob", "grep_search", "list_directory", "read_many_files", "web_fetch", "google_web_search", "activate_skill":
	case "write_file", "text_to_speech", "Write", "Edit", "MultiEdit", "NotebookEdit", "replace":
		targets(false)
		target(args.OutputPath, false)
		in.content = cmp.Or(args.Content, args.NewString, string(args.Edits))
	case "patch", "apply_patch":
		patch := cmp.Or(args.Patch, args.Input, args.Command.line())
		in.Result, in.opaque = shell.AnalyzePatch(patch, c.Dir, getenv), patch != ""
		targets(false)
		in.content = args.NewString
	case "skill_manage":
		in.operations, in.opaque = args.operations(), true
	case "process", "process_manage":
		run(args.Data)
	case "execute_code":
		in.Result, in.opaque = shell.AnalyzeCode(args.Code, c.Dir, getenv), true
	default:
		run(command)
		if args.Code != "" {
			in.Effects = append(in.Effects, shell.AnalyzeCode(args.Code, c.Dir, getenv).Effects...)
		}
		// The file tools of MCP servers and plugins.
		target(args.OutputPath, false)
		switch does := verbOf(c.Tool); {
		case args.Command.line() == "view":
		case does == writes, does == deletes:
			targets(does == deletes)
			in.content = cmp.Or(args.Content, args.NewString)
		case does == moves, does == copies:
			if does == moves {
				target(cmp.Or(args.Source, args.OldPath, args.Path), true)
			}
			target(cmp.Or(args.Destination, args.NewPath), false)
		}
	}
	return in
}

// analyze reads a command in the language of the tool's shell.
func (c Call) analyze(command, dir string, getenv func(string) string) shell.Result {
	if c.Tool == "PowerShell" {
		return shell.AnalyzePowerShell(command, dir, getenv)
	}
	result := shell.Analyze(command, dir, getenv)
	// There the payload does not say whether the shell is Git Bash or PowerShell.
	if runtime.GOOS == "windows" {
		other := shell.AnalyzePowerShell(command, dir, getenv)
		result.Effects = append(result.Effects, other.Effects...)
		result.Commands = append(result.Commands, other.Commands...)
	}
	return result
}

// operations reads both shapes of skill_manage.
func (a arguments) operations() []operation {
	var list []operation
	decode(a.Operations, &list)
	for i := range list {
		list[i].Name = cmp.Or(list[i].Name, a.Name)
	}
	if a.Action != "" || len(list) == 0 {
		list = append(list, a.operation)
	}
	return list
}
