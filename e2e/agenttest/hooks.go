//go:build e2e || bench

package agenttest

import (
	"fmt"
	"os"
	"path/filepath"

	"curator/internal/setup/splice"
	"curator/internal/testenv"
)

// Hook has the agent run a shell script at each of the events, with the payload on standard input.
// It shows what an agent does with a hook. Curator's own hooks come from `curator setup`.
func (u *User) Hook(script string, events ...string) {
	u.t.Helper()
	dir := u.t.TempDir()
	testenv.Write(u.t, dir, map[string]string{"hook.sh": script})
	command := "sh " + filepath.Join(dir, "hook.sh")
	file := map[Agent]string{
		Hermes: ".hermes/config.yaml", Claude: ".claude/settings.json",
		Codex: ".codex/hooks.json", Gemini: ".gemini/settings.json",
	}[u.Agent]
	config, err := os.ReadFile(filepath.Join(u.Home, file))
	if err != nil && !os.IsNotExist(err) {
		u.t.Fatal(err)
	}
	if u.Agent == Hermes {
		config = append(config, "hooks:\n"...)
		for _, event := range events {
			config = fmt.Appendf(config, "  %s: [{command: %q}]\n", event, command)
		}
	} else {
		doc := splice.NewJSON(config)
		for _, event := range events {
			doc.Append("hooks."+event, Args{"hooks": []Args{{"type": "command", "command": command}}})
		}
		if config, err = doc.Bytes(); err != nil {
			u.t.Fatal(err)
		}
	}
	testenv.Write(u.t, u.Home, map[string]string{file: string(config)})
}

// OpenSkills lets the agent's file tools into its skills folder, as a person who is asked would.
// Without it Claude Code writes nothing there, and Gemini CLI reaches only the skills that it has activated.
func (u *User) OpenSkills() {
	switch u.Agent {
	case Claude:
		yes := Args{"hookEventName": "PermissionRequest", "decision": Args{"behavior": "allow"}}
		handler := Args{"type": "command", "command": "echo '" + toJSON(Args{"hookSpecificOutput": yes}) + "'"}
		hooks := Args{"PermissionRequest": []Args{{"hooks": []Args{handler}}}}
		u.Flags = append(u.Flags, "--settings", toJSON(Args{"hooks": hooks}))
	case Gemini:
		u.Flags = append(u.Flags, "--include-directories", u.Skills)
	}
}
