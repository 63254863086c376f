package compare

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/hint"
	"curator/internal/text"
)

const (
	evalsDir  = "evals"
	evalsFile = evalsDir + "/evals.json"
	evalsForm = `{"evals": [{"id": 1, "prompt": "…", "expectations": ["…"]}]}`
)

// eval is one task, and what a good answer to it does.
type eval struct {
	id, task, expected string
	// prompt is the task with its input files.
	prompt       string
	expectations []string
}

type writtenEval struct {
	ID           json.RawMessage `json:"id"`
	Prompt       string          `json:"prompt"`
	Expected     string          `json:"expected_output"`
	Expectations statements      `json:"expectations"`
	Assertions   statements      `json:"assertions"`
	Files        statements      `json:"files"`
}

// statements is one string or a list of them. An item may also be {"text": …}.
type statements []string

func (s *statements) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if json.Unmarshal(data, &items) != nil {
		items = []json.RawMessage{data}
	}
	for _, item := range items {
		var named struct{ Text, Description string }
		var plain string
		if json.Unmarshal(item, &plain) != nil {
			_ = json.Unmarshal(item, &named) // Anything else has no text.
			plain = cmp.Or(named.Text, named.Description)
			if plain == "" {
				return errors.New("expectations, assertions and files must be lists of text")
			}
		}
		plain = strings.TrimSpace(plain)
		if plain != "" {
			*s = append(*s, plain)
		}
	}
	return nil
}

// readEvals reads a version's evals, with each one's input files added to its prompt.
func readEvals(v Version) ([]eval, error) {
	evals, err := parseEvals(text.Decode(v.read(evalsFile)), v.read)
	if err != nil {
		return nil, hint.Errorf("write it as "+evalsForm, "%s: %w", text.Line(path.Join(v.Skill, evalsFile)), err)
	}
	return evals, nil
}

func parseEvals(content string, read func(file string) []byte) ([]eval, error) {
	var file struct{ Evals []json.RawMessage }
	var target any = &file
	if strings.HasPrefix(strings.TrimSpace(content), "[") {
		target = &file.Evals
	}
	err := json.Unmarshal([]byte(content), target)
	if line := text.BadJSONLine(content, err); line > 0 {
		return nil, fmt.Errorf("line %d is not valid JSON", line)
	}
	if err != nil || len(file.Evals) == 0 {
		return nil, errors.New(`it has no list of "evals"`)
	}
	evals := make([]eval, len(file.Evals))
	for i, raw := range file.Evals {
		if evals[i], err = parseEval(raw, read); err != nil {
			return nil, fmt.Errorf("eval number %d: %w", i+1, err)
		}
		evals[i].id = cmp.Or(evals[i].id, fmt.Sprint(i+1))
	}
	return evals, nil
}

func parseEval(raw json.RawMessage, read func(file string) []byte) (eval, error) {
	var written writtenEval
	if err := json.Unmarshal(raw, &written); err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			return eval{}, fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "an eval"), wrong.Value)
		}
		return eval{}, err
	}
	e := eval{
		task: strings.TrimSpace(written.Prompt), expected: strings.TrimSpace(written.Expected),
		expectations: slices.Concat(written.Expectations, written.Assertions),
	}
	e.id, e.prompt = strings.TrimSpace(gjson.ParseBytes(written.ID).String()), e.task
	switch {
	case e.prompt == "":
		return eval{}, errors.New(`it has no "prompt"`)
	case len(e.expectations) == 0 && e.expected == "":
		return eval{}, errors.New(`it has neither "expectations" nor "expected_output"`)
	case len(e.expectations) == 0:
		e.expectations = []string{"The answer agrees with the expected output."}
	}
	for _, file := range written.Files {
		file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
		data := read(file)
		if data == nil {
			data = read(path.Join(evalsDir, file))
		}
		if data == nil || !isText(data) {
			return eval{}, fmt.Errorf("its input %q is not a tracked text file of the skill", file)
		}
		e.prompt += fmt.Sprintf("\n\nThe file %s:\n\n%s", path.Base(file), text.Decode(data))
	}
	return e, nil
}

// isText decodes first, because UTF-16 is full of zero bytes.
func isText(data []byte) bool { return !text.IsBinary([]byte(text.Decode(data))) }
