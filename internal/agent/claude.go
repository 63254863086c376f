package agent

import "time"

// Claude is Claude Code.
var Claude = register(&Agent{
	Name:            "claude",
	FolderVariable:  "CLAUDE_CONFIG_DIR",
	Flat:            true,
	Gates:           []string{"disable-model-invocation", "user-invocable", "paths", "hooks"},
	Markers:         []string{"CLAUDECODE"},
	SessionVariable: "CLAUDE_CODE_SESSION_ID",
	ProjectVariable: "CLAUDE_PROJECT_DIR",
	Hooks: Hooks{
		Files: []string{"settings.json"},
		Events: []Event{
			{"PreToolUse", BeforeTool},
			{"PostToolUse", AfterTool},
			{"PostToolUseFailure", AfterFailedTool},
			{"PostToolBatch", AfterBatch},
			{"UserPromptSubmit", OnPrompt},
		},
		TimeoutUnit: time.Second,
		OffSwitch:   "disableAllHooks",
		Restart:     "Restart claude, so that it reads the hooks.",
		Notice:      additionalContext,
	},
	Tools: map[ToolKind][]string{
		WritesNothing: {
			"Glob", "Grep", "WebFetch", "WebSearch", "Task", "Agent", "TodoWrite", "AskUserQuestion", "ExitPlanMode",
		},
		ReadsFile:       {"Read"},
		LoadsSkill:      {"Skill"},
		WritesFile:      {"Write", "Edit", "MultiEdit", "NotebookEdit"},
		BackgroundShell: {"Monitor"},
		PowerShell:      {"PowerShell"},
	},
	ToolTimeoutUnit: time.Millisecond,
})
