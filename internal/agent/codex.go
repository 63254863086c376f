package agent

import "time"

// Codex is OpenAI's Codex CLI.
var Codex = register(&Agent{
	Name:            "codex",
	FolderVariable:  "CODEX_HOME",
	UserSkills:      ".agents/skills",
	Gates:           []string{"policy.allow_implicit_invocation"},
	Markers:         []string{"CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED"},
	SessionVariable: "CODEX_THREAD_ID",
	Hooks: Hooks{
		Files:       []string{"hooks.json", "config.toml"},
		Events:      []Event{{"PreToolUse", BeforeTool}, {"PostToolUse", AfterTool}, {"UserPromptSubmit", OnPrompt}},
		TimeoutUnit: time.Second,
		PowerShell:  true,
		Restart:     "Restart Codex, and trust the new hooks with /hooks: it skips them until then.",
		Notice:      additionalContext,
	},
	Tools:           map[ToolKind][]string{AppliesPatch: {"apply_patch"}},
	ToolTimeoutUnit: time.Millisecond,
})
