package console

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"curator/internal/secrets"
)

// resultFields takes a tool's JSON apart, so that output and errors show with their own line breaks.
// It returns nil for any other result.
func resultFields(result string) []argument {
	// A name such as "password" is what gives its value away, so masking comes first.
	result = secrets.Mask(result)
	start := 0
	if strings.HasPrefix(result, "<untrusted_tool_result") {
		start = strings.Index(result, "\n{") + 1
	}
	var object json.RawMessage
	decoder := json.NewDecoder(strings.NewReader(result[start:]))
	if decoder.Decode(&object) != nil || object[0] != '{' {
		return nil
	}
	fields := appendFields(nil, "", gjson.ParseBytes(object), 0)
	// Hermes adds warnings after a result.
	rest := strings.Replace(result[start+int(decoder.InputOffset()):], "</untrusted_tool_result>", "", 1)
	if rest = strings.TrimSpace(rest); rest != "" {
		fields = append(fields, argument{"note", rest})
	}
	return fields
}

// appendFields opens a nested value only if it holds text of several lines.
func appendFields(fields []argument, prefix string, parent gjson.Result, depth int) []argument {
	const maxDepth, maxOpened = 4, 100
	parent.ForEach(func(key, value gjson.Result) bool {
		name := prefix + key.Str
		if parent.IsArray() {
			name = prefix + strconv.Itoa(int(key.Num))
		}
		switch {
		case value.Type == gjson.Null:
		case namesASecret(name) && len(value.String()) >= 6:
			fields = append(fields, argument{name, secrets.Redacted})
		case value.Type == gjson.String:
			fields = append(fields, argument{name, value.Str})
		case depth < maxDepth && len(fields) < maxOpened && strings.Contains(value.Raw, `\n`):
			fields = appendFields(fields, name+".", value, depth+1)
		default:
			fields = append(fields, argument{name, indented(value.Raw)})
		}
		return true
	})
	return fields
}
