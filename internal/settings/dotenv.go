package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// DotenvNames returns the sorted names of the variables that a .env file gives a value, and none of the values.
// A file that does not exist has none.
func DotenvNames(path string) ([]string, error) {
	content, err := readText(path)
	values := parseDotenv(content, func(name string) string { return name })
	maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
	return slices.Sorted(maps.Keys(values)), err
}

// parseDotenv follows python-dotenv, which Hermes uses. Go's ports differ: they give up at the first
// odd line, and expand the $ in a key.
func parseDotenv(content string, getenv func(string) string) map[string]string {
	values := map[string]string{}
	expand := func(inside string) string {
		name, fallback, _ := strings.Cut(inside, ":-")
		return cmp.Or(values[name], getenv(name), fallback)
	}
	for content != "" {
		line, rest, _ := strings.Cut(content, "\n")
		left, _, assigns := strings.Cut(line, "=")
		name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(left), "export "))
		if assigns && isVariableName(name) {
			if value, after, ok := cutDotenvValue(content[len(left)+1:]); ok {
				values[name], rest = replaceBraced(value, expand), after
			}
		}
		content = rest
	}
	return values
}

func isVariableName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
}

// cutDotenvValue splits s after the line on which its first value ends.
func cutDotenvValue(s string) (value, rest string, ok bool) {
	if trimmed := strings.TrimLeft(s, " \t"); strings.HasPrefix(trimmed, `"`) || strings.HasPrefix(trimmed, "'") {
		return cutQuoted(trimmed)
	}
	value, rest, _ = strings.Cut(s, "\n")
	value, _, _ = strings.Cut(value, " #")
	value, _, _ = strings.Cut(value, "\t#")
	return strings.TrimSpace(value), rest, true
}

func cutQuoted(s string) (value, rest string, ok bool) {
	quote, escapes, meanings := s[0], `\'`, `\'`
	if quote == '"' {
		escapes, meanings = `\'"abfnrtv`, "\\'\"\a\b\f\n\r\t\v"
	}
	var out strings.Builder
	for i := 1; i < len(s); i++ {
		c := s[i]
		if c == quote {
			tail, rest, _ := strings.Cut(s[i+1:], "\n")
			tail = strings.TrimSpace(tail)
			return out.String(), rest, tail == "" || tail[0] == '#'
		}
		if c == '\\' && i+1 < len(s) {
			if at := strings.IndexByte(escapes, s[i+1]); at >= 0 {
				c = meanings[at]
				i++
			}
		}
		out.WriteByte(c)
	}
	return "", "", false
}
