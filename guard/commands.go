package guard

import (
	"fmt"
	"slices"
	"strings"

	"curator/guard/shell"
	"curator/internal/caller"
)

// command refuses the commands that would end a protection, or pass the agent off as a person.
func (j judge) command(c shell.Command, vars map[string]string) *Refusal {
	words := positional(c.Args)
	if c.Name == "python" && len(words) > 0 && strings.HasPrefix(words[0], "hermes_cli") {
		c.Name, words = "hermes", words[1:]
	}
	if slices.Contains(c.Args, "--help") || slices.Contains(c.Args, "-h") {
		return nil
	}
	inLibrary := c.Repo != "" && samePath(j.real.resolve(c.Repo), j.library)
	if (c.Name == "curator" || inLibrary) && disguised(vars) {
		return protected("the environment that tells an agent from a person")
	}
	switch {
	case c.Name == "curator":
		if starts(words, "unlock", "unpin", "accept", "edit", "hook") || starts(words, "setup") && slices.Contains(c.Args, "--remove") {
			return personOnly("curator " + words[0])
		}
	case c.Name == "hermes" && len(words) > 1:
		return j.hermesCommand(words[0], words[1:])
	}
	return nil
}

func (j judge) hermesCommand(group string, words []string) *Refusal {
	target := ""
	if len(words) > 1 {
		target = words[1]
	}
	section, _, _ := strings.Cut(target, ".")
	switch {
	case group == "curator" && starts(words, "unlock", "unpin"),
		group == "curator" && starts(words, "rollback") && len(j.Locked) > 0,
		group == "hooks" && starts(words, "revoke", "remove", "rm") && strings.Contains(target, "curator"),
		group == "plugins" && starts(words, "disable", "remove", "rm", "uninstall") && target == "curator",
		group == "config" && starts(words, "set", "unset") && (section == "hooks" || target == "plugins.enabled" || target == "plugins.disabled"):
		return personOnly(strings.TrimSpace(fmt.Sprintf("hermes %s %s %s", group, words[0], target)))
	case group == "curator" && starts(words, "archive"), group == "skills" && starts(words, "uninstall"):
		return j.operation(operation{Action: "delete", Name: target})
	}
	return nil
}

func personOnly(command string) *Refusal {
	return &Refusal{Problem: fmt.Sprintf("Only the user may run %q.", command)}
}

func disguised(vars map[string]string) bool {
	for name, value := range vars {
		if name == "*" || caller.IsMarker(name) && value == "" || name == "CURATOR_ACTOR" && value != "agent" {
			return true
		}
	}
	return false
}

// positional drops the flags of curator and hermes, which may come anywhere.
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

func starts(words []string, verbs ...string) bool {
	return len(words) > 0 && slices.Contains(verbs, words[0])
}
