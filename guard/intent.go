package guard

import (
	"cmp"
	"path/filepath"
	"runtime"
	"strings"

	"curator/guard/shell"
	"curator/internal/agent"
)

// An intent is what a call shows of its work.
type intent struct {
	call   agent.Call
	args   arguments
	getenv func(string) string

	shell.Result
	operations []operation
	loads      string
	content    string
	// opaque is set if the call can write more than it names.
	opaque bool
}

func readIntent(call agent.Call, getenv func(string) string) *intent {
	in := &intent{call: call, getenv: getenv}
	decode(call.Input, &in.args)
	args := &in.args
	switch call.Kind() {
	case agent.WritesNothing:
	case agent.ReadsFile:
		in.Reads = []string{in.abs(cmp.Or(args.files()...))}
		in.opaque = false // Wherever the file is, it is only read.
	case agent.LoadsSkill:
		in.loads = strings.TrimPrefix(cmp.Or(args.Skill, args.Name, commandLine(args.Command)), "/")
	case agent.WritesFile:
		in.addTargets(false, append(args.files(), args.OutputPath)...)
		in.content = cmp.Or(args.Content, args.NewString, string(args.Edits))
	case agent.AppliesPatch:
		patch := cmp.Or(args.Patch, args.Input, commandLine(args.Command))
		in.Result, in.opaque = shell.AnalyzePatch(patch, call.Dir, getenv), patch != ""
		in.addTargets(false, args.files()...)
		in.content = args.NewString
	case agent.ManagesSkills:
		in.operations, in.opaque = args.operations(), true
	case agent.FeedsProcess:
		in.readCommand(args.Data)
	case agent.RunsCode:
		in.Result, in.opaque = shell.AnalyzeCode(args.Code, call.Dir, getenv), true
	default:
		in.readCommand(cmp.Or(commandLine(args.Command), commandLine(args.Cmd), args.Chars))
		in.readOtherArguments()
	}
	return in
}

// abs makes a tool's path absolute.
func (in *intent) abs(path string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = agent.UserHome(in.getenv) + path[1:]
	}
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	in.opaque = in.opaque || in.call.Agent().OmitsShellDir // The path may start from another directory.
	return in.call.Dir + separator + path
}

func (in *intent) addTargets(remove bool, paths ...string) {
	for _, path := range paths {
		if path != "" {
			in.Effects = append(in.Effects, shell.Effect{Path: in.abs(path), Remove: remove, Deep: remove})
		}
	}
}

// readCommand reads a command in the language of the tool's shell.
func (in *intent) readCommand(command string) {
	args, kind := &in.args, in.call.Kind()
	dir := cmp.Or(in.abs(cmp.Or(args.Workdir, args.DirPath, args.Cwd)), in.call.Dir)
	analyze := shell.Analyze
	if kind == agent.PowerShell {
		analyze = shell.AnalyzePowerShell
	}
	in.Result, in.opaque = analyze(command, dir, in.getenv), true
	// On Windows the payload does not say whether the shell is Git Bash or PowerShell.
	if runtime.GOOS == "windows" && kind != agent.PowerShell {
		other := shell.AnalyzePowerShell(command, dir, in.getenv)
		in.Effects = append(in.Effects, other.Effects...)
		in.Commands = append(in.Commands, other.Commands...)
	}
	if args.Background || args.IsBackground || args.RunInBackground || kind == agent.BackgroundShell {
		in.Background = true
	}
}

// readOtherArguments covers the tools of MCP servers and plugins.
func (in *intent) readOtherArguments() {
	args := &in.args
	if args.Code != "" {
		in.Effects = append(in.Effects, shell.AnalyzeCode(args.Code, in.call.Dir, in.getenv).Effects...)
	}
	in.addTargets(false, args.OutputPath)
	if commandLine(args.Command) == "view" {
		return
	}
	switch does := verbOf(in.call.Tool); does {
	case writes, deletes:
		in.addTargets(does == deletes, args.files()...)
		in.content = cmp.Or(args.Content, args.NewString)
	case moves:
		in.addTargets(true, cmp.Or(args.Source, args.OldPath, args.Path))
		fallthrough
	case copies:
		in.addTargets(false, cmp.Or(args.Destination, args.NewPath))
	}
}
