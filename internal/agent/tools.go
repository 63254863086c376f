package agent

// ToolKind says what a tool does with its arguments.
type ToolKind int

// The kinds of tool.
const (
	// OtherTool is a plain shell, or a tool that no agent lists.
	OtherTool ToolKind = iota
	// WritesNothing changes no skill, and shows none to the model.
	WritesNothing
	ReadsFile
	LoadsSkill
	WritesFile
	AppliesPatch
	// ManagesSkills creates, edits and deletes skills by name.
	ManagesSkills
	// FeedsProcess types into a running program.
	FeedsProcess
	RunsCode
	// PersistentShell starts each command where the last one ended.
	PersistentShell
	BackgroundShell
	PowerShell
)

// A Command is what a command of an agent's own program means for locks. The zero value is harmless.
type Command struct {
	// Line is the command, for messages.
	Line string
	// EndsProtection is set if it ends a pin or a lock, or turns the hook off.
	EndsProtection bool
	// ReplacesLibrary is set if it may overwrite any skill.
	ReplacesLibrary bool
	// Deletes names the skill that it takes away, or is "".
	Deletes string
}

// ReadCommand asks each agent about a command. words are its arguments, less the flags.
func ReadCommand(program string, words []string) Command {
	for _, a := range all {
		if a.ReadCommand == nil {
			continue
		}
		if command := a.ReadCommand(program, words); command != (Command{}) {
			return command
		}
	}
	return Command{}
}
