package splice

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"curator/internal/text"
)

// JSON is a document being edited. It may hold comments. Paths are keys and indexes joined by dots.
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

// A member is an element of an array or object. It starts at from, with its key if it has one.
type member struct {
	key  string
	from int
	// lead holds the space and comments before it.
	lead hujson.Extra
	*hujson.Value
}

func (m member) members() []member {
	var list []member
	switch value := m.Value.Value.(type) {
	case *hujson.Object:
		for _, field := range value.Members {
			key := field.Name.Value.(hujson.Literal).String()
			list = append(list, member{key, field.Name.StartOffset, field.Name.BeforeExtra, &field.Value})
		}
	case *hujson.Array:
		for i, item := range value.Elements {
			list = append(list, member{strconv.Itoa(i), item.StartOffset, item.BeforeExtra, &item})
		}
	}
	return list
}

func parseJSON(content string) (*hujson.Value, error) {
	data := []byte(content + "\n") // hujson wants a last comment ended.
	if strings.HasPrefix(content, text.BOM) {
		copy(data, bytes.Repeat([]byte(" "), len(text.BOM)))
	}
	root, err := hujson.Parse(data)
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %s", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	if root.Value.Kind() != '{' {
		return nil, errors.New("it is not a JSON object")
	}
	// hujson allows a comma after the last member, but an agent may then ignore the file and our hooks with it.
	for value := range root.All() {
		if list := (member{Value: value}).members(); len(list) > 0 && list[len(list)-1].AfterExtra != nil {
			line := strings.Count(content[:list[len(list)-1].EndOffset], "\n") + 1
			return nil, fmt.Errorf("it is not valid JSON: line %d has a comma too many", line)
		}
	}
	return &root, nil
}

// locate returns the root and the members along path, and the keys that are left over.
func (j *JSON) locate(path string) (chain []member, missing []string) {
	root, err := parseJSON(j.text)
	j.err = cmp.Or(j.err, err)
	if j.err != nil {
		return nil, nil
	}
	chain = []member{{from: root.StartOffset, Value: root}}
	for missing = strings.Split(path, "."); len(missing) > 0; missing = missing[1:] {
		list := chain[len(chain)-1].members()
		slices.Reverse(list) // Of a repeated key, the last counts.
		i := slices.IndexFunc(list, func(m member) bool { return m.key == missing[0] })
		if i < 0 {
			break
		}
		chain = append(chain, list[i])
	}
	return chain, missing
}

// Get decodes the value at path into v, and leaves alone what does not fit.
func (j *JSON) Get(path string, v any) {
	chain, missing := j.locate(path)
	if j.err == nil && len(missing) == 0 {
		value := chain[len(chain)-1]
		value.Standardize()
		_ = json.Unmarshal(value.Pack(), v)
	}
}

// Add gives a value to a key that has none.
func (j *JSON) Add(path string, value any) { j.insert(path, value, nil) }

// Append adds item to the array at path.
func (j *JSON) Append(path string, item any) { j.insert(path, []any{item}, item) }

// insert adds whole at path, or item to the array that is there already.
func (j *JSON) insert(path string, whole, item any) {
	chain, missing := j.locate(path)
	if j.err != nil {
		return
	}
	into := chain[len(chain)-1]
	opener, label, value := hujson.Kind('['), "", item
	if len(missing) > 0 {
		for _, key := range slices.Backward(missing[1:]) {
			whole = map[string]any{key: whole}
		}
		opener, label, value = '{', fmt.Sprintf("%q: ", missing[0]), whole
	}
	if into.Value.Value.Kind() != opener || value == nil {
		j.err = fmt.Errorf("%s has an unexpected type", path)
		return
	}
	unit := "  "
	if top := chain[0].members(); len(top) > 0 {
		unit = cmp.Or(j.indentAt(top[0].from), unit)
	}
	outer := j.indentAt(into.from)
	encoded := strings.ReplaceAll("\n"+label+text.JSON(value, unit), "\n", "\n"+outer+unit)
	// The new member goes after any last comments, which then stay beside what they speak of.
	added, at := encoded, j.endOfText(into.EndOffset-1)
	if into.EndOffset-into.StartOffset == len("{}") {
		added += "\n" + outer
	}
	j.text = j.text[:at] + strings.ReplaceAll(added, "\n", lineEnd(j.text)) + j.text[at:]
	if list := into.members(); len(list) > 0 {
		end := list[len(list)-1].EndOffset
		j.text = j.text[:end] + "," + j.text[end:]
	}
}

// endOfText returns where the white space before offset starts.
func (j *JSON) endOfText(offset int) int { return len(strings.TrimRight(j.text[:offset], " \t\r\n")) }

func (j *JSON) indentAt(offset int) string {
	line := j.text[strings.LastIndexByte(j.text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// Remove takes the item at index out of the array at path, and an emptied array with it.
func (j *JSON) Remove(path string, index int) {
	chain, missing := j.locate(path)
	if j.err == nil && len(missing) == 0 {
		j.drop(append(chain, chain[len(chain)-1].members()[index]))
	}
}

// Unset removes a key.
func (j *JSON) Unset(path string) {
	chain, missing := j.locate(path)
	if j.err == nil && len(missing) == 0 {
		j.drop(chain)
	}
}

// drop removes the last member of chain, and each one above that it leaves empty. Comments beside it stay.
func (j *JSON) drop(chain []member) {
	m, parent := chain[len(chain)-1], chain[len(chain)-2]
	before, after := j.text[parent.StartOffset+1:m.from], j.text[m.EndOffset:parent.EndOffset-1]
	if strings.TrimSpace(before+after) == "" {
		if len(chain) > 2 {
			j.drop(chain[:len(chain)-1])
		} else {
			j.cut(parent.StartOffset+1, parent.EndOffset-1)
		}
		return
	}
	list := parent.members()
	isLast := list[len(list)-1].from == m.from
	if !isLast {
		j.cutComma(m)
	}
	// The space before the member goes too, unless it ends a comment that would swallow the rest of the line.
	from := j.endOfText(m.from)
	restOfLine, _, _ := strings.Cut(j.text[m.EndOffset:], "\n")
	if bytes.Contains(m.lead, []byte("//")) && strings.TrimSpace(restOfLine) != "" {
		from = m.from
	}
	j.cut(from, m.EndOffset)
	if isLast && len(list) > 1 {
		j.cutComma(list[len(list)-2])
	}
}

func (j *JSON) cutComma(after member) {
	comma := after.EndOffset + len(after.AfterExtra)
	j.cut(comma, comma+1)
}

func (j *JSON) cut(from, to int) { j.text = j.text[:from] + j.text[to:] }
