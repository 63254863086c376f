package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"curator/internal/hint"
	"curator/internal/text"

	"github.com/pelletier/go-toml/v2"
	"gopkg.in/yaml.v3"
)

// table is a parsed file or a part of one. Only section looks inside it.
type table = map[string]any

// syntaxError leaves out the parser's own message, which can quote the line and so a key.
func syntaxError(format string, line int, advice string) error {
	if line == 0 {
		return hint.Errorf("correct the file: "+advice, "not valid %s", format)
	}
	return hint.Errorf("correct that line: "+advice, "line %d is not valid %s", line, format)
}

// pasteAdvice names what copying from a web page or a chat leaves behind, which is easy to look past.
func pasteAdvice(content string) string {
	if strings.HasPrefix(strings.TrimSpace(content), "```") {
		return "remove the ``` lines; if that is not all, "
	}
	if before, _, found := strings.Cut(content, "\u00a0"); found {
		return fmt.Sprintf("retype the no-break space in line %d; if that is not all, ", 1+strings.Count(before, "\n"))
	}
	return ""
}

func parseTOML(content string) (table, error) {
	var values table
	err := toml.Unmarshal([]byte(content), &values)
	if err == nil {
		return values, nil
	}
	line := 0
	if at, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = at.Position()
	}
	if strings.Contains(err.Error(), "already") {
		return nil, syntaxError("TOML", line, "a setting or a [table] may appear only once")
	}
	return nil, syntaxError("TOML", line,
		`write name = value, with text in straight "quotes", and true or false in lower case`)
}

func parseJSON(content string) (table, error) {
	var values table
	err := json.Unmarshal([]byte(content), &values)
	if line := text.BadJSONLine(content, err); line > 0 {
		return nil, syntaxError("JSON", line, `use straight "quotes", no comments, and no comma after the last item`)
	}
	if err != nil {
		return nil, hint.Errorf(`write it as {"curator": {"review": true}}`, "not a JSON object")
	}
	return values, nil
}

// parseYAML decodes only the parts of Hermes's config that curator reads.
func parseYAML(content string) (table, error) {
	const advice = `indent with spaces, and put text that holds ": " or "#" in quotes`
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(content), &doc); err != nil {
		line := 0
		_, _ = fmt.Sscanf(err.Error(), "yaml: line %d:", &line) // Some errors name no line.
		return nil, syntaxError("YAML", line, advice)
	}
	if len(doc.Content) == 0 || doc.Content[0].Tag == "!!null" {
		return table{}, nil
	}
	root := doc.Content[0]
	if root.Kind != yaml.MappingNode {
		return nil, hint.Errorf(`start each section with a line such as "curator:"`, "not a YAML mapping")
	}
	readAsPython(root)
	wanted := []string{
		"curator", "skills", "model", "auxiliary", "providers",
		"custom_providers", "fallback_providers", "fallback_model",
	}
	values := table{}
	for pair := range slices.Chunk(root.Content, 2) {
		if !slices.Contains(wanted, pair[0].Value) {
			continue
		}
		var value any
		if err := pair[1].Decode(&value); err != nil {
			return nil, syntaxError("YAML", pair[0].Line, "check the anchors and tags in this section")
		}
		values[pair[0].Value] = value
	}
	return values, nil
}

// readAsPython makes the last of a repeated key win, as it does for Hermes, and keeps keys and dates as text.
// It follows no alias, so a cycle cannot trap it.
func readAsPython(node *yaml.Node) {
	for _, child := range node.Content {
		readAsPython(child)
	}
	if node.Tag == "!!timestamp" {
		node.Tag = "!!str"
	}
	if node.Kind != yaml.MappingNode {
		return
	}
	var kept []*yaml.Node
	valueAt := map[string]int{}
	for pair := range slices.Chunk(node.Content, 2) {
		key := pair[0]
		if at, seen := valueAt[key.Value]; seen {
			kept[at] = pair[1]
			continue
		}
		if key.Kind == yaml.ScalarNode && key.Tag != "!!merge" {
			key.Tag = "!!str"
		}
		valueAt[key.Value] = len(kept) + 1
		kept = append(kept, key, pair[1])
	}
	node.Content = kept
}
