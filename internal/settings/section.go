package settings

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"curator/internal/hint"
	"curator/internal/secrets"
)

// section is one value of one layer, with where it came from.
// In the environment's layer, curator.llm.model is the variable CURATOR_LLM_MODEL.
type section struct {
	file   string // "" for the environment
	path   string // such as "curator.llm"
	rank   int
	value  any
	lookup func(string) string
}

// layers is the same section in several layers, highest first.
type layers []section

func (s section) join(key string) string { return strings.Trim(s.path+"."+key, ".") }

// name says where a person finds key.
func (s section) name(key string) string {
	if s.file == "" {
		return strings.ToUpper(strings.ReplaceAll(s.join(key), ".", "_"))
	}
	return s.file + ": " + secrets.Excerpt(s.join(key), 80)
}

// fold makes stale_after_days, Stale-After-Days and staleAfterDays one key.
func fold(key string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, key)
}

func (s section) keys() []string {
	values, _ := s.value.(table)
	return slices.Sorted(maps.Keys(values))
}

func (s section) child(key string) section {
	values, _ := s.value.(table)
	value, found := values[key]
	if !found {
		keys := s.keys()
		if i := slices.IndexFunc(keys, func(k string) bool { return fold(k) == fold(key) }); i >= 0 {
			value = values[keys[i]]
		}
	}
	s.path, s.value = s.join(key), value
	return s
}

// sub follows a dotted path.
func (s section) sub(path string) section {
	for key := range strings.SplitSeq(path, ".") {
		s = s.child(key)
	}
	return s
}

// items returns the elements of a list, or the section itself if it holds a single value.
func (s section) items() []section {
	list, isList := s.value.([]any)
	if !isList && s.value != nil {
		return []section{s}
	}
	items := make([]section, len(list))
	for i, value := range list {
		items[i] = s
		items[i].value = value
	}
	return items
}

// get returns the value with ${VARIABLES} expanded, or nil if it is absent or blank.
func (s section) get() any {
	value := s.value
	if s.file == "" {
		value = s.lookup(s.name(""))
	}
	raw, isText := value.(string)
	if !isText {
		return value
	}
	raw = strings.TrimSpace(expandBraced(raw, s.lookup))
	if raw == "" {
		return nil
	}
	return raw
}

// expandBraced leaves an unset variable as it was written, as Hermes does.
func expandBraced(s string, lookup func(string) string) string {
	return replaceBraced(s, func(name string) string { return cmp.Or(lookup(name), "${"+name+"}") })
}

func replaceBraced(s string, replace func(inside string) string) string {
	var out strings.Builder
	for {
		before, rest, opened := strings.Cut(s, "${")
		inside, after, closed := strings.Cut(rest, "}")
		if !opened || !closed {
			return out.String() + s
		}
		out.WriteString(before)
		out.WriteString(replace(inside))
		s = after
	}
}

func (s section) hasAny(fields []field) bool {
	return slices.ContainsFunc(fields, func(f field) bool { return s.sub(f.key).get() != nil })
}

func (s section) needTable() error {
	if _, isTable := s.value.(table); isTable || s.file == "" || s.get() == nil {
		return nil
	}
	return hint.Errorf("make it a table, with each setting by name under it",
		"%s must be a table of settings", s.name(""))
}

func (l layers) sub(path string) layers {
	subs := make(layers, len(l))
	for i, s := range l {
		subs[i] = s.sub(path)
	}
	return subs
}

// find returns the highest layer that sets key.
func (l layers) find(key string) (section, bool) {
	for _, s := range l {
		if s.sub(key).get() != nil {
			return s, true
		}
	}
	return section{}, false
}

// fill sets each field from the highest layer that has it.
func (l layers) fill(fields []field) error {
	for _, s := range l {
		if err := s.needTable(); err != nil {
			return err
		}
	}
	for _, f := range fields {
		if s, found := l.find(f.key); found && !f.set(s.sub(f.key).get()) {
			return hint.Errorf(f.advice(s), "%s must be %s", s.name(f.key), f.wants)
		}
	}
	return nil
}
