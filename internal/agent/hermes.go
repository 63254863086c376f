package agent

import (
	"slices"
	"strings"
	"time"
)

// The files of the format [YAMLWithPlugin], in the agent's folder.
const (
	ConsentFile = "shell-hooks-allowlist.json"
	PluginName  = "curator"
	PluginDir   = "plugins/" + PluginName
)

// Hermes is Hermes Agent.
var Hermes = register(&Agent{
	Name:     "hermes",
	OwnsHome: true,
	Gates: []string{
		"platforms", "environments", "requires_tools", "requires_toolsets", "fallback_for_tools", "fallback_for_toolsets",
	},
	// execute_code drops HERMES_SESSION_ID, and sets the other.
	Markers:         []string{"HERMES_SESSION_ID", "HERMES_RPC_SOCKET"},
	SessionVariable: "HERMES_SESSION_ID",
	Hooks: Hooks{
		Format:      YAMLWithPlugin,
		Files:       []string{"config.yaml", ConsentFile, PluginDir},
		Events:      []Event{{"pre_tool_call", BeforeTool}, {"post_tool_call", AfterTool}},
		TimeoutUnit: time.Second,
		Restart:     "Restart Hermes: it reads hooks when it starts. For the gateway, run: hermes gateway restart",
		Notice:      func(_, text string) any { return map[string]string{"context": text} },
	},
	Tools: map[ToolKind][]string{
		WritesNothing: {
			"skills_list", "search_files", "session_search", "memory", "todo", "clarify", "delegate_task",
			"web_search", "web_extract", "vision_analyze",
		},
		ReadsFile:       {"read_file"},
		LoadsSkill:      {"skill_view"},
		WritesFile:      {"write_file", "text_to_speech"},
		AppliesPatch:    {"patch"},
		ManagesSkills:   {"skill_manage"},
		FeedsProcess:    {"process", "process_manage"},
		RunsCode:        {"execute_code"},
		PersistentShell: {"terminal"},
	},
	ToolTimeoutUnit:    time.Second,
	HooksUnknownSkills: true,
	OmitsShellDir:      true,
	CountsUse:          true,
	ReadCommand:        readHermesCommand,
})

func readHermesCommand(program string, words []string) Command {
	if program == "python" && len(words) > 0 && strings.HasPrefix(words[0], "hermes_cli") {
		program, words = "hermes", words[1:]
	}
	if program != "hermes" || len(words) < 2 {
		return Command{}
	}
	verb, target := words[0]+" "+words[1], ""
	if len(words) > 2 {
		target = words[2]
	}
	command := Command{Line: strings.TrimSpace("hermes " + verb + " " + target)}
	switch verb {
	case "curator unlock", "curator unpin":
		command.EndsProtection = true
	case "hooks revoke", "hooks remove", "hooks rm":
		command.EndsProtection = strings.Contains(target, "curator")
	case "plugins disable", "plugins remove", "plugins rm", "plugins uninstall":
		command.EndsProtection = target == PluginName
	case "config set", "config unset":
		command.EndsProtection = strings.HasPrefix(target, "hooks.") ||
			slices.Contains([]string{"hooks", "plugins.enabled", "plugins.disabled"}, target)
	case "curator rollback":
		command.ReplacesLibrary = true
	case "curator archive", "skills uninstall":
		command.Deletes = target
	}
	return command
}
