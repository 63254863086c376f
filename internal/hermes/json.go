package hermes

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strconv"
	"strings"
	"time"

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
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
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
	if line := text.BadJSONLine(content, err); line > 0 {
		return fmt.Errorf("line %d: %w", line, err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		line := 1 + strings.Count(content[:min(int(wrong.Offset), len(content))], "\n")
		return fmt.Errorf("line %d: unexpected %s", line, wrong.Value)
	}
	return err
}

// fields is a JSON object being edited. Values that are not set keep their bytes.
type fields map[string]json.RawMessage

func (f fields) set(key string, value any) { f[key] = encodeJSON(value) }

// object returns the object under a key, or nil if there is something else.
func (f fields) object(key string) (inner fields) {
	_ = json.Unmarshal(f[key], &inner)
	return inner
}

// encodeJSON spells JSON as Hermes does: sorted keys, two spaces, no HTML escapes, no final newline.
func encodeJSON(value any) []byte { return []byte(text.JSON(value, "  ")) }

// loose is any JSON scalar as text, with null as "". Files edited by hand hold "true" and "3" as often as true and 3.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(l))
	}
	*l = loose(data)
	return nil
}

// time is zero for anything but a time.
func (l loose) time() time.Time {
	t, _ := ParseTime(string(l))
	return t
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
