package main

import (
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"curator/consolidate/judge/judgetest"
	"curator/internal/durable"
	"curator/internal/llm/llmtest"
)

func init() { scriptCommands["model"] = scriptModel }

// model merges-all | model FILE: put a scripted model in settings.toml.
// Each line of FILE is one reply of the editor: "say TEXT", "drop", or a tool's name and its JSON arguments.
func scriptModel(ts *testscript.TestScript, _ bool, args []string) {
	model := judgetest.MergeAll
	if args[0] != "merges-all" {
		var replies []llmtest.Reply
		for line := range strings.Lines(ts.ReadFile(args[0])) {
			switch verb, rest, _ := strings.Cut(strings.TrimSpace(line), " "); verb {
			case "say":
				replies = append(replies, llmtest.Say(rest))
			case "drop":
				replies = append(replies, llmtest.Reply{Drop: true})
			default:
				replies = append(replies, llmtest.Call(verb, json.RawMessage(rest)))
			}
		}
		model = judgetest.Editing(llmtest.Script(replies...))
	}
	server := llmtest.Start(model)
	ts.Defer(server.Close)
	ts.Check(durable.WriteFile(filepath.Join(ts.Getenv("HERMES_HOME"), "settings.toml"), []byte(server.SettingsTOML()), 0o600))
}
