package splice

import (
	"errors"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"curator/internal/text"
)

// AddTOML sets key in table, unless it has a value. Each new line ends in comment, by which RemoveTOML knows it.
func AddTOML(data []byte, table, key, value, comment string) ([]byte, error) {
	body, hadBOM := strings.CutPrefix(string(data), text.BOM)
	has, err := hasTOML(body, table, key)
	if has || err != nil {
		return data, err
	}
	end := " # " + comment + lineEnd(body)
	setting := key + " = " + value + end
	var candidates []string
	lines := slices.Collect(strings.Lines(body))
	for i, line := range lines {
		if header, _, _ := strings.Cut(line, "#"); strings.Join(strings.Fields(header), "") == "["+table+"]" {
			line = strings.TrimRight(line, "\r\n") + lineEnd(body)
			candidates = append(candidates, strings.Join(lines[:i], "")+line+setting+strings.Join(lines[i+1:], ""))
		}
	}
	closed := body
	if body != "" && !strings.HasSuffix(body, "\n") {
		closed += lineEnd(body)
	}
	for _, candidate := range append(candidates, closed+"["+table+"]"+end+setting, table+"."+setting+body) {
		if has, _ := hasTOML(candidate, table, key); has {
			if hadBOM {
				candidate = text.BOM + candidate
			}
			return []byte(candidate), nil
		}
	}
	return nil, errors.New(table + " is not a table that a line can be added to")
}

func hasTOML(body, table, key string) (bool, error) {
	var doc map[string]any
	if toml.Unmarshal([]byte(body), &doc) != nil {
		return false, errors.New("it is not valid TOML")
	}
	section, _ := doc[table].(map[string]any)
	return section[key] != nil, nil
}

// RemoveTOML undoes AddTOML. A table's header stays if other lines have come to follow it.
func RemoveTOML(data []byte, comment string) []byte {
	var kept []string
	followed := false
	for _, line := range slices.Backward(slices.Collect(strings.Lines(string(data)))) {
		trimmed := strings.TrimSpace(line)
		header := strings.HasPrefix(trimmed, "[")
		if !strings.HasSuffix(trimmed, "# "+comment) || header && followed {
			kept = append(kept, line)
			followed = followed || trimmed != "" && trimmed[0] != '#'
		}
		followed = followed && !header
	}
	slices.Reverse(kept)
	return []byte(strings.Join(kept, ""))
}
