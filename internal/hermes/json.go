package hermes

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"

	"curator/internal/durable"
	"curator/internal/hint"
	"curator/internal/regular"
	"curator/internal/text"
)

// DamagedError reports a state file that exists and cannot be understood.
type DamagedError struct {
	Path string
	Err  error
	fix  string
}

func (e *DamagedError) Error() string { return fmt.Sprintf("cannot read %s: %v", e.Path, e.Err) }
func (e *DamagedError) Unwrap() error { return e.Err }

// Hint says how to repair the file.
func (e *DamagedError) Hint() hint.Hint {
	switch {
	case errors.Is(e.Err, fs.ErrPermission):
		return hint.Say("make it readable: chmod u+rw " + text.ShellWord(e.Path))
	case IsUsageDamage(e):
		return hint.Run("run:", "doctor", "--fix").
			Say(" (it keeps the damaged file, and brings pins and locks back from git)")
	}
	return hint.Say(e.fix)
}

// readText returns found = false, and no error, for a file that does not exist.
func readText(path, fix string) (content string, found bool, err error) {
	data, err := regular.ReadFile(path)
	var pathErr *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", false, nil
	case errors.As(err, &pathErr):
		return "", true, &DamagedError{path, pathErr.Err, fix}
	}
	return text.Decode(data), true, err
}

// readJSON leaves into untouched if the file does not exist.
func readJSON(path, fix string, into any) error {
	content, found, err := readText(path, fix)
	if err != nil || !found {
		return err
	}
	if err := decodeJSON(content, into); err != nil {
		return &DamagedError{path, err, fix}
	}
	return nil
}

func decodeJSON(content string, into any) error {
	if trimmed := strings.TrimSpace(content); trimmed == "" || trimmed == "null" {
		return errors.New("the file is empty")
	}
	err := json.Unmarshal([]byte(content), into)
	var syntax *json.SyntaxError
	var wrongType *json.UnmarshalTypeError
	lineAt := func(offset int64) int { return 1 + strings.Count(content[:min(int(offset), len(content))], "\n") }
	switch {
	case errors.As(err, &syntax):
		return fmt.Errorf("line %d: %w", lineAt(syntax.Offset), err)
	case errors.As(err, &wrongType):
		return fmt.Errorf("line %d: unexpected %s", lineAt(wrongType.Offset), wrongType.Value)
	}
	return err
}

// fields is a JSON object being edited. Values that are not set keep their bytes.
type fields map[string]json.RawMessage

func (f fields) set(key string, value any) {
	// The values are strings, numbers and booleans, which always encode.
	f[key], _ = encodeJSON(value)
}

// encodeJSON spells JSON as Hermes does: sorted keys, two spaces, no HTML escapes, no final newline.
func encodeJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

func writeJSON(path string, value any) error {
	data, err := encodeJSON(value)
	if err != nil {
		return err
	}
	return durable.WriteFile(path, data, 0o600)
}

// loose is any JSON scalar as text, with null as "". Files edited by hand hold "true" and "3" as often as true and 3.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	switch {
	case string(data) == "null":
		*l = ""
	case data[0] != '"':
		*l = loose(data)
	case bytes.IndexByte(data, '\\') < 0:
		*l = loose(data[1 : len(data)-1])
	default:
		return json.Unmarshal(data, (*string)(l))
	}
	return nil
}

func (l loose) word() string { return text.Fold(strings.TrimSpace(string(l))) }

// isTrue takes anything but a clear no for a yes, because these flags protect skills.
func (l loose) isTrue() bool {
	switch l.word() {
	case "", "false", "no", "n", "off", "0", "0.0", "none", "null":
		return false
	}
	return true
}

func (l loose) number() float64 {
	n, _ := strconv.ParseFloat(l.word(), 64)
	return n
}
