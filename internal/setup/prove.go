package setup

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"

	"curator/internal/agent"
	"curator/internal/library/layout"
	"curator/internal/setup/splice"
)

// ProbeSession is the session of the calls that Prove makes. The hook answers them and records nothing.
const ProbeSession = "curator-probe"

// ErrOutdated is for the hook of an earlier setup. Locks hold with it.
var ErrOutdated = errors.New("its hook is from an earlier setup, and does not bring archived skills back")

// Prove runs the hook as the agent's configuration spells it, on a write that it must refuse.
// It reports configured = false if the agent has no hook for this library.
func (t Target) Prove(ctx context.Context) (configured bool, err error) {
	config, err := read(t.Files()[0])
	if err != nil {
		return true, err
	}
	commands, problem := t.settingsHook(config)
	if t.Agent.Hooks.Format == agent.YAMLWithPlugin {
		commands, problem = t.hermesHook(config)
	}
	switch {
	case len(commands) == 0:
		return false, nil
	case problem != "":
		return true, errors.New(problem)
	}
	missing := slices.DeleteFunc(t.events(), func(event string) bool { return commands[event] != "" })
	if slices.ContainsFunc(missing, func(event string) bool { return agent.Call{Event: event}.AtTool() }) {
		return true, fmt.Errorf("%s does not call the hook at every event that it needs", t.Files()[0])
	}
	err = t.probe(ctx, words(commands[t.events()[0]]))
	if err == nil && len(missing) > 0 {
		err = ErrOutdated
	}
	return true, err
}

func (t Target) settingsHook(config []byte) (commands map[string]string, problem string) {
	commands = map[string]string{}
	doc := splice.NewJSON(config)
	for _, event := range t.events() {
		var groups []group
		doc.Get("hooks."+event, &groups)
		for _, g := range groups {
			if i := slices.IndexFunc(g.Hooks, func(h handler) bool { return t.serves(h.Command) }); i >= 0 {
				commands[event] = g.Hooks[i].Command
				break
			}
		}
	}
	var off bool
	if t.Agent.Hooks.OffSwitch != "" {
		doc.Get(t.Agent.Hooks.OffSwitch, &off)
	}
	if off {
		problem = t.Files()[0] + " sets " + t.Agent.Hooks.OffSwitch
	}
	return commands, problem
}

func (t Target) probe(ctx context.Context, argv []string) error {
	payload, _ := json.Marshal(map[string]any{
		"hook_event_name": t.events()[0],
		"session_id":      ProbeSession,
		"cwd":             t.Dir,
		"tool_name":       "write_file",
		"tool_input":      map[string]string{"path": t.Abs(layout.Locked.File("probe"))},
	})
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin = bytes.NewReader(payload)
	out, err := cmd.Output()
	if cmd.ProcessState == nil {
		return fmt.Errorf("the hook cannot start: %w", err)
	}
	var reply agent.Block
	err = json.Unmarshal(out, &reply)
	if err != nil || reply != agent.Blocked(reply.Reason) || cmd.ProcessState.ExitCode() != agent.ExitBlock {
		return errors.New("the hook let a write to this library's locks through")
	}
	return nil
}
