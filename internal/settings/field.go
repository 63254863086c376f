package settings

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// field is one setting: its key, and how a value of any format is stored.
type field struct {
	key, wants, example string
	set                 func(value any) (ok bool)
}

func (f field) advice(s section) string {
	if s.file == "" {
		return fmt.Sprintf("unset it, or write for example: %s=%s", s.name(f.key), f.example)
	}
	return fmt.Sprintf("remove %s, or set it to a value such as %s", f.key, f.example)
}

// scalar spells a value as text, so that 30 and "30" read alike.
func scalar(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool, int, int64, uint64:
		return fmt.Sprint(v), true
	}
	return "", false
}

func flag(key string, into *bool) field {
	return field{key, "true or false", strconv.FormatBool(*into), func(value any) bool {
		s, _ := scalar(value)
		s = strings.ToLower(s)
		*into = slices.Contains([]string{"true", "yes", "on", "1"}, s)
		return *into || slices.Contains([]string{"false", "no", "off", "0"}, s)
	}}
}

func number[N int | float64](key string, into *N, least, most N) field {
	_, whole := any(least).(int)
	kind := "a number"
	if whole {
		kind = "a whole number"
	}
	spell := func(n N) string { return strconv.FormatFloat(float64(n), 'f', -1, 64) }
	wants := fmt.Sprintf("%s from %s to %s", kind, spell(least), spell(most))
	return field{key, wants, spell(max(*into, least)), func(value any) bool {
		s, _ := scalar(value)
		n, err := strconv.ParseFloat(strings.ReplaceAll(s, "_", ""), 64)
		inRange := n >= float64(least) && n <= float64(most)
		if err != nil || !inRange || whole && n != math.Trunc(n) {
			return false
		}
		*into = N(n)
		return true
	}}
}

func word(key string, into *string) field {
	return field{key, "one line of text", `"some-text"`, func(value any) bool {
		s, ok := scalar(value)
		*into = s
		return ok && !strings.ContainsAny(s, "\r\n")
	}}
}

// object takes a table, or the JSON for one, since a variable can hold only text.
func object[V any](key string, into *map[string]V) field {
	return field{key, "a table of names and values", `{name = "value"}`, func(value any) bool {
		if s, isText := value.(string); isText {
			return json.Unmarshal([]byte(s), into) == nil
		}
		data, err := json.Marshal(value)
		return err == nil && json.Unmarshal(data, into) == nil
	}}
}

func choice(key string, into *string, allowed ...string) field {
	return field{key, strings.Join(allowed, " or "), strconv.Quote(allowed[0]), func(value any) bool {
		*into, _ = scalar(value)
		return slices.Contains(allowed, *into)
	}}
}
