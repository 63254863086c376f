package text

import (
	"encoding/json"
	"errors"
	"strings"
)

// JSON encodes a value that cannot fail to, and leaves <, > and & readable. With no indent it is one line.
func JSON(value any, indent string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value)
	return strings.TrimSuffix(out.String(), "\n")
}

// BadJSONLine returns the line of content at which err is a JSON syntax error, or 0 for any other err.
func BadJSONLine(content string, err error) int {
	at, ok := errors.AsType[*json.SyntaxError](err)
	if !ok {
		return 0
	}
	return 1 + strings.Count(content[:max(at.Offset-1, 0)], "\n")
}
