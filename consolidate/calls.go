package consolidate

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"curator/consolidate/judge"
	"curator/internal/llm"
)

// perform reads a call's arguments, and hands them to its tool.
func perform[Arguments any](call llm.ToolCall, tool func(Arguments) (string, error)) (string, error) {
	var args Arguments
	if err := json.Unmarshal([]byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}")), &args); err != nil {
		return "", fmt.Errorf("the arguments do not fit the tool's parameters: %w", err)
	}
	return tool(args)
}

// only performs the calls of a task that has one tool.
func only[Arguments any](name string, tool func(Arguments) (string, error)) func(llm.ToolCall) (string, error) {
	return func(call llm.ToolCall) (string, error) {
		if call.Name != name {
			return "", noSuchTool(call, name)
		}
		return perform(call, tool)
	}
}

func noSuchTool(call llm.ToolCall, instead string) error {
	return fmt.Errorf("there is no tool %q here; call %s", call.Name, instead)
}

// names reads a list, or the string that small models put in its place.
type names []string

func (n *names) UnmarshalJSON(data []byte) error {
	var joined string
	if json.Unmarshal(data, &joined) != nil {
		return json.Unmarshal(data, (*[]string)(n))
	}
	for name := range strings.SplitSeq(joined, ",") {
		name = strings.Trim(name, " \t\n\"'[]")
		if name != "" {
			*n = append(*n, name)
		}
	}
	return nil
}

// halves makes a task of each half of the items, or none if there is only one.
func halves[Item any](items []Item, task func([]Item) judge.Task) []judge.Task {
	if len(items) < 2 {
		return nil
	}
	return []judge.Task{task(items[:len(items)/2]), task(items[len(items)/2:])}
}

// Fate implements [judge.Workspace].
func (pl *planner) Fate(name string) judge.Fate {
	switch skill, err := pl.find(name); {
	case err != nil:
		return judge.Unknown
	case pl.pending[skill] != nil:
		return judge.Changed
	}
	return judge.Untouched
}

// Changed implements [judge.Workspace].
func (pl *planner) Changed() int { return len(pl.pending) }
