// Package caller tells an agent from a person, by the environment that curator was started in.
package caller

import (
	"slices"
	"strings"
)

// Caller is whoever started this process.
type Caller struct {
	Agent bool
	// Session is the agent's session, if its environment names one.
	Session string
	// Sign is the evidence that the caller is an agent, for messages.
	Sign string
}

// markers are set by agents in the shells that they start.
var markers = []string{
	"HERMES_SESSION_ID", "CLAUDECODE", "CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "GEMINI_CLI",
	"HERMES_RPC_SOCKET", // Hermes's execute_code drops HERMES_SESSION_ID
}

// IsMarker reports whether the variable called name is one by which an agent is known.
func IsMarker(name string) bool { return slices.Contains(markers, name) }

// Detect identifies the caller. With strict, one that has no terminal is an agent unless it says otherwise.
// CURATOR_ACTOR=user does not outrank an agent's marker, or any agent could claim to be a person.
func Detect(getenv func(string) string, strict, hasTerminal bool) Caller {
	agent := Caller{Agent: true}
	for _, name := range []string{"HERMES_SESSION_ID", "CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"} {
		if agent.Session == "" {
			agent.Session = getenv(name)
		}
	}
	for _, name := range markers {
		if getenv(name) != "" {
			agent.Sign = name + " is set"
			return agent
		}
	}
	switch declared := strings.ToLower(getenv("CURATOR_ACTOR")); {
	case declared == "agent":
		agent.Sign = "CURATOR_ACTOR is agent"
	case strict && !hasTerminal && declared != "user":
		agent.Sign = "strict_hooks is on, there is no terminal, and CURATOR_ACTOR is not user"
	default:
		return Caller{}
	}
	return agent
}
