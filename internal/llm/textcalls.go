package llm

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// maxFalseStarts bounds the work on a reply that is full of brackets.
const maxFalseStarts = 500

// withoutThinking drops the reasoning that local models put first. A call that is only pondered there must not run.
func withoutThinking(content string) string {
	content = strings.TrimSpace(content)
	before, after, closed := strings.Cut(content, "</think>")
	isOpened := strings.HasPrefix(content, "<think>")
	// Some chat templates write the opening tag themselves.
	if isOpened || closed && !strings.Contains(before, "<think>") && strings.HasSuffix(before, "\n") {
		return strings.TrimSpace(after)
	}
	return content
}

// callsInText finds calls to the offered tools that a model wrote as JSON, and returns the text without them.
func callsInText(content string, tools []Tool) (string, []ToolCall) {
	var calls []ToolCall
	var prose strings.Builder
	rest := content
	for falseStarts := 0; len(tools) > 0 && falseStarts < maxFalseStarts; {
		start := strings.IndexAny(rest, "{[")
		if start < 0 {
			break
		}
		var value json.RawMessage
		if json.NewDecoder(strings.NewReader(rest[start:])).Decode(&value) != nil {
			falseStarts++
			prose.WriteString(rest[:start+1])
			rest = rest[start+1:]
			continue
		}
		prose.WriteString(rest[:start])
		rest = rest[start+len(value):]
		if name, before := nameBefore(prose.String(), tools); name != "" {
			calls = append(calls, ToolCall{Name: name, Arguments: string(value)})
			prose.Reset()
			prose.WriteString(before)
		} else if found := callsInJSON(gjson.ParseBytes(value), tools, 0); len(found) > 0 {
			calls = append(calls, found...)
		} else {
			prose.Write(value)
		}
	}
	if len(calls) == 0 {
		return content, nil
	}
	wrappers := strings.NewReplacer("<tool_call>", "", "</tool_call>", "", "</function>", "", "[TOOL_CALLS]", "",
		"<|python_tag|>", "", "```json", "", "```tool_call", "", "```", "")
	return strings.TrimSpace(wrappers.Replace(prose.String() + rest)), calls
}

// nameBefore reads the forms that put the name ahead of the arguments: Llama's <function=name> and
// Mistral's name[ARGS].
func nameBefore(prose string, tools []Tool) (name, before string) {
	prose = strings.TrimRight(prose, " \n")
	for _, tool := range tools {
		for _, opening := range []string{"<function=" + tool.Name + ">", tool.Name + "[ARGS]"} {
			if before, found := strings.CutSuffix(prose, opening); found {
				return tool.Name, before
			}
		}
	}
	return "", ""
}

// callsInJSON reads {"name": …, "arguments": …} in its common spellings, alone, listed or wrapped.
func callsInJSON(value gjson.Result, tools []Tool, depth int) []ToolCall {
	const deepest = 4
	if depth > deepest || value.Type != gjson.JSON {
		return nil
	}
	fields := value.Map()
	name := cmp.Or(fields["tool"].String(), fields["name"].String(), fields["function"].String())
	arguments := cmp.Or(fields["arguments"].String(), fields["parameters"].String(),
		fields["args"].String(), fields["input"].String())
	// A model that repeats a tool's definition is not calling it.
	isCall := !fields["description"].Exists() && (arguments != "" || len(fields) == 1)
	if isCall && slices.ContainsFunc(tools, func(tool Tool) bool { return tool.Name == name }) {
		return []ToolCall{{Name: name, Arguments: arguments}}
	}
	wrapped := []gjson.Result{fields["function"], fields["tool_call"], fields["tool_calls"]}
	if value.IsArray() {
		wrapped = value.Array()
	}
	var calls []ToolCall
	for _, inner := range wrapped {
		calls = append(calls, callsInJSON(inner, tools, depth+1)...)
	}
	return calls
}
