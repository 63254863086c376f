package skillmd

import (
	"slices"
	"strings"
)

// CopyList makes a list field what it is in another SKILL.md, spelled the same. If that has none, it is removed.
func CopyList(data, other []byte, key string) []byte {
	start, end, _ := frontmatterSpan(string(other))
	lines := slices.Collect(strings.Lines(string(other[start:end])))
	from, to, _ := fieldLines(lines, key, true)
	var value []string
	for i, line := range lines[from:to] {
		if i == 0 {
			_, line, _ = strings.Cut(line, ":")
		}
		value = append(value, strings.TrimRight(line, "\r\n"))
	}
	return splice(data, key, true, func([]string) []string { return value })
}
