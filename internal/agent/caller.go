package agent

import (
	"cmp"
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

// IsMarker reports whether the variable called name is one by which an agent is known.
func IsMarker(name string) bool {
	return slices.ContainsFunc(all, func(a *Agent) bool { return slices.Contains(a.Markers, name) })
}

// DetectCaller tells an agent from a person. With strict, a caller with no terminal is an agent unless it says
// otherwise. CURATOR_ACTOR=user does not outrank an agent's marker, or any agent could claim to be a person.
func DetectCaller(getenv func(string) string, strict, hasTerminal bool) Caller {
	caller := Caller{Agent: true}
	for _, a := range all {
		caller.Session = cmp.Or(caller.Session, getenv(a.SessionVariable))
		for _, name := range a.Markers {
			if getenv(name) != "" {
				caller.Sign = cmp.Or(caller.Sign, name+" is set")
			}
		}
	}
	declared := strings.ToLower(getenv("CURATOR_ACTOR"))
	switch {
	case caller.Sign != "":
	case declared == "agent":
		caller.Sign = "CURATOR_ACTOR is agent"
	case strict && !hasTerminal && declared != "user":
		caller.Sign = "strict_hooks is on, there is no terminal, and CURATOR_ACTOR is not user"
	default:
		return Caller{}
	}
	return caller
}
