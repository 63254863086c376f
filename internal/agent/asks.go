package agent

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

// betweenTools is what a payload holds at the moments that belong to no single tool.
// Most agents fire no tool hook for a skill that they do not have, so only these show that it was asked for.
type betweenTools struct {
	Prompt     string `json:"prompt"`
	Transcript string `json:"transcript_path"`
	Batch      []struct {
		Tool     string          `json:"tool_name"`
		Input    json.RawMessage `json:"tool_input"`
		Response json.RawMessage `json:"tool_response"`
	} `json:"tool_calls"`
	Request struct {
		Messages []json.RawMessage `json:"messages"`
	} `json:"llm_request"`
}

// Asks lists, at a moment between tools, the skills that the person typed or that the model has just failed to load.
func (c Call) Asks() []string {
	var names []string
	switch c.Moment() {
	case OnPrompt:
		names = typedSkills(c.between.Prompt)
	case AfterBatch:
		for _, call := range c.between.Batch {
			if loadsSkill(call.Tool) && bytes.Contains(call.Response, []byte("Unknown skill")) {
				names = append(names, skillArgument(gjson.ParseBytes(call.Input)))
			}
		}
	case BeforeModel:
		names = failedLoads(c.between.Transcript)
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" })
}

func loadsSkill(tool string) bool { return Call{Tool: tool}.Kind() == LoadsSkill }

func skillArgument(args gjson.Result) string {
	return strings.TrimPrefix(strings.TrimSpace(cmp.Or(args.Get("skill").Str, args.Get("name").Str)), "/")
}

// typedSkills finds a /name that opens a prompt, and a $name anywhere in it.
func typedSkills(prompt string) (names []string) {
	endsName := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.:", r)
	}
	for i, word := range strings.Fields(prompt) {
		word = strings.TrimLeft(word, "([\"'`")
		name, isTyped := strings.CutPrefix(word, "$")
		if !isTyped && i == 0 {
			name, isTyped = strings.CutPrefix(word, "/")
		}
		// $HOME is a variable, and /tmp/a is a path.
		if !isTyped || strings.Contains(name, "/") || name != strings.ToLower(name) && name == strings.ToUpper(name) {
			continue
		}
		if end := strings.IndexFunc(name, endsName); end >= 0 {
			name = name[:end]
		}
		names = append(names, strings.TrimRight(name, ".:"))
	}
	return names
}

// transcriptTail is how much of a transcript's end is searched for the model's last message.
const transcriptTail = 1 << 20

// failedLoads reads the model's last message in one of Gemini CLI's chats.
func failedLoads(transcript string) (names []string) {
	info, err := os.Stat(transcript)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(transcript)
	if err != nil {
		return nil
	}
	defer file.Close()
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-transcriptTail), transcriptTail))
	for _, line := range slices.Backward(bytes.Split(tail, []byte("\n"))) {
		if !bytes.HasPrefix(line, []byte("{")) || gjson.GetBytes(line, "type").Str != "gemini" {
			continue
		}
		for _, call := range gjson.GetBytes(line, "toolCalls").Array() {
			if loadsSkill(call.Get("name").Str) && call.Get("status").Str == "error" {
				names = append(names, skillArgument(call.Get("args")))
			}
		}
		break
	}
	return names
}

// withMessage is the reply that adds to one request. The agent pairs the messages with its own by position,
// so they all go back as they came.
func (b betweenTools) withMessage(event, text string) any {
	type request struct {
		Messages []json.RawMessage `json:"messages"`
	}
	type output struct {
		Event   string  `json:"hookEventName"`
		Request request `json:"llm_request"`
	}
	message, _ := json.Marshal(map[string]string{"role": "user", "content": text})
	return map[string]output{"hookSpecificOutput": {event, request{append(slices.Clone(b.Request.Messages), message)}}}
}
