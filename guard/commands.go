package guard

import (
	"fmt"
	"slices"
	"strings"

	"curator/guard/shell"
	"curator/internal/agent"
	"curator/internal/library"
)

// command refuses the commands that would end a protection, or pass the agent off as a person.
func (j judge) command(c shell.Command, vars map[string]string) *Refusal {
	words := positional(c.Args)
	if slices.Contains(c.Args, "--help") || slices.Contains(c.Args, "-h") {
		return nil
	}
	repository := j.root
	if j.Project != nil {
		repository = j.Project.Top
	}
	inLibrary := c.Repo != "" && library.SamePath(j.real.resolve(c.Repo), repository)
	if (c.Name == "curator" || inLibrary) && hidesAgent(vars) {
		return protected("the environment that tells an agent from a person")
	}
	if c.Name == "curator" && len(words) > 0 {
		removesHooks := words[0] == "setup" && slices.Contains(c.Args, "--remove")
		if removesHooks || slices.Contains([]string{"unlock", "unpin", "accept", "edit", "hook"}, words[0]) {
			return personOnly("curator " + words[0])
		}
	}
	command := agent.ReadCommand(c.Name, words)
	switch {
	case command.EndsProtection, command.ReplacesLibrary && len(j.Locked) > 0:
		return personOnly(command.Line)
	case command.Deletes != "":
		return j.operation(operation{Action: "delete", Name: command.Deletes})
	}
	return nil
}

func runsAgent(c shell.Command) bool {
	return agent.ReadCommand(c.Name, positional(c.Args)) != agent.Command{}
}

func personOnly(command string) *Refusal {
	return &Refusal{Problem: fmt.Sprintf("Only the user may run %q.", command)}
}

func hidesAgent(vars map[string]string) bool {
	for name, value := range vars {
		if name == "*" || agent.IsMarker(name) && value == "" || name == "CURATOR_ACTOR" && value != "agent" {
			return true
		}
	}
	return false
}

// positional drops the flags of curator and the agents, which may come anywhere.
func positional(args []string) []string {
	var words []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-p" || arg == "--profile" || arg == "--dir":
			i++
		case !strings.HasPrefix(arg, "-"):
			words = append(words, arg)
		}
	}
	return words
}
