package splice

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"curator/internal/text"
)

// JSON is a document being edited. It may hold comments. Paths are keys joined by dots.
// After a failed edit, later ones do nothing and Bytes reports the failure.
type JSON struct {
	text string
	err  error
}

// NewJSON starts editing data, which may be empty.
func NewJSON(data []byte) *JSON {
	j := &JSON{text: string(data)}
	if strings.TrimSpace(strings.TrimPrefix(j.text, text.BOM)) == "" {
		j.text = "{}\n"
	}
	j.locate("")
	return j
}

// Bytes returns the edited document.
func (j *JSON) Bytes() ([]byte, error) { return []byte(j.text), j.err }

// A member is an element of an array or object: its key starts at from, and its value takes [value, to).
type member struct {
	key             string
	from, value, to int
}

// plain returns the text with spaces in place of comments and the byte order mark.
func (j *JSON) plain() []byte {
	data := []byte(j.text)
	blank := func(from, n int) { copy(data[from:], bytes.Repeat([]byte(" "), n)) }
	if strings.HasPrefix(j.text, text.BOM) {
		blank(0, len(text.BOM))
	}
	for i, quoted := 0, false; i < len(data); i++ {
		switch rest := j.text[i:]; {
		case quoted && data[i] == '\\':
			i++
		case data[i] == '"':
			quoted = !quoted
		case !quoted && data[i] == '/' && strings.HasPrefix(rest, "//"):
			blank(i, strings.IndexAny(rest+"\n", "\r\n"))
		case !quoted && data[i] == '/' && strings.HasPrefix(rest, "/*") && strings.Contains(rest[2:], "*/"):
			blank(i, strings.Index(rest[2:], "*/")+4)
		}
	}
	return data
}

func members(data []byte, of member) []member {
	dec := json.NewDecoder(bytes.NewReader(data[of.value:of.to]))
	open, _ := dec.Token()
	var list []member
	for (open == json.Delim('{') || open == json.Delim('[')) && dec.More() {
		var m member
		m.from = len(data) - len(bytes.TrimLeft(data[of.value+int(dec.InputOffset()):], ", \t\r\n"))
		if open == json.Delim('{') {
			key, _ := dec.Token()
			m.key, _ = key.(string)
		}
		var raw json.RawMessage
		if dec.Decode(&raw) != nil {
			break
		}
		m.to = of.value + int(dec.InputOffset())
		m.value = m.to - len(raw)
		list = append(list, m)
	}
	return list
}

// locate returns the root and the members along path, and the keys that are left over.
func (j *JSON) locate(path string) (data []byte, chain []member, missing []string) {
	data = j.plain()
	start := len(data) - len(bytes.TrimLeft(data, " \t\r\n"))
	if syntax, bad := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); bad {
		j.err = fmt.Errorf("line %d is not valid JSON", bytes.Count(data[:max(syntax.Offset-1, 0)], []byte("\n"))+1)
	} else if data[start] != '{' {
		j.err = errors.New("it is not a JSON object")
	}
	if j.err != nil {
		return nil, nil, nil
	}
	chain = []member{{from: start, value: start, to: len(bytes.TrimRight(data, " \t\r\n"))}}
	for missing = strings.Split(path, "."); len(missing) > 0; missing = missing[1:] {
		list := members(data, chain[len(chain)-1])
		slices.Reverse(list) // Of a repeated key, the last counts.
		i := slices.IndexFunc(list, func(m member) bool { return m.key == missing[0] })
		if i < 0 {
			break
		}
		chain = append(chain, list[i])
	}
	return data, chain, missing
}

// Get decodes the value at path into v, and leaves alone what does not fit.
func (j *JSON) Get(path string, v any) {
	if data, chain, missing := j.locate(path); j.err == nil && len(missing) == 0 {
		m := chain[len(chain)-1]
		_ = json.Unmarshal(data[m.value:m.to], v)
	}
}

// Add gives a value to a key that has none.
func (j *JSON) Add(path string, value any) { j.insert(path, value, nil) }

// Append adds item to the array at path.
func (j *JSON) Append(path string, item any) { j.insert(path, []any{item}, item) }

// insert adds whole at path, or item to the array that is there already.
func (j *JSON) insert(path string, whole, item any) {
	data, chain, missing := j.locate(path)
	if j.err != nil {
		return
	}
	into := chain[len(chain)-1]
	opener, label, value := byte('['), "", item
	if len(missing) > 0 {
		for _, key := range slices.Backward(missing[1:]) {
			whole = map[string]any{key: whole}
		}
		opener, label, value = '{', fmt.Sprintf("%q: ", missing[0]), whole
	}
	if data[into.value] != opener || value == nil {
		j.err = fmt.Errorf("%s has an unexpected type", path)
		return
	}
	unit := "  "
	if top := members(data, chain[0]); len(top) > 0 {
		unit = cmp.Or(j.indentAt(top[0].from), unit)
	}
	outer := j.indentAt(into.from)
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	enc.SetIndent(outer+unit, unit)
	j.err = enc.Encode(value)
	added, at := "\n"+outer+unit+label+strings.TrimSpace(b.String()), into.value+1
	if list := members(data, into); len(list) > 0 {
		added, at = ","+added, list[len(list)-1].to
	} else if at+1 == into.to {
		added += "\n" + outer
	}
	j.text = j.text[:at] + strings.ReplaceAll(added, "\n", lineEnd(j.text)) + j.text[at:]
}

func (j *JSON) indentAt(offset int) string {
	line := j.text[strings.LastIndexByte(j.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Remove takes the item at index out of the array at path, and an emptied array with it.
func (j *JSON) Remove(path string, index int) {
	if data, chain, missing := j.locate(path); j.err == nil && len(missing) == 0 {
		j.drop(data, append(chain, members(data, chain[len(chain)-1])[index]))
	}
}

// Unset removes a key.
func (j *JSON) Unset(path string) {
	if data, chain, missing := j.locate(path); j.err == nil && len(missing) == 0 {
		j.drop(data, chain)
	}
}

// drop removes the last member of chain, and each one above that it leaves empty.
func (j *JSON) drop(data []byte, chain []member) {
	m, parent := chain[len(chain)-1], chain[len(chain)-2]
	list := members(data, parent)
	switch i := slices.Index(list, m); {
	case i > 0:
		j.cut(list[i-1].to, m.to)
	case len(list) > 1:
		j.cut(m.from, list[1].from)
	case len(chain) > 2:
		j.drop(data, chain[:len(chain)-1])
	default:
		j.cut(parent.value+1, parent.to-1)
	}
}

func (j *JSON) cut(from, to int) { j.text = j.text[:from] + j.text[to:] }
