package agent

import "time"

// Gemini is Gemini CLI.
var Gemini = register(&Agent{
	Name:      "gemini",
	AlsoReads: []string{".agents/skills"},
	Flat:      true,
	Markers:   []string{"GEMINI_CLI"},
	Hooks: Hooks{
		Files: []string{"settings.json"},
		Events: []Event{
			{"BeforeTool", BeforeTool}, {"AfterTool", AfterTool}, {"BeforeAgent", OnPrompt}, {"BeforeModel", BeforeModel},
		},
		TimeoutUnit: time.Millisecond,
		PowerShell:  true,
		Restart:     "Restart gemini, so that it reads the hooks.",
		Notice:      additionalContext,
	},
	Tools: map[ToolKind][]string{
		WritesNothing: {"glob", "grep_search", "list_directory", "read_many_files", "web_fetch", "google_web_search"},
		ReadsFile:     {"read_file"},
		LoadsSkill:    {"activate_skill"},
		WritesFile:    {"write_file", "replace"},
	},
	ToolTimeoutUnit: time.Millisecond,
	FencesFileTools: true,
})
