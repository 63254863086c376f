package listing

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"curator/internal/text"

	"gopkg.in/yaml.v3"
)

const (
	codexWindow         = 272_000
	codexMaxBudget      = 10_000
	codexMaxDepth       = 6
	codexMaxName        = 64
	codexMaxDescription = 1024
	codexBytesPerToken  = 4
)

// codexBuiltIn has the built-in skills, which are listed first, with the length of each description.
var codexBuiltIn = []struct {
	name   string
	length int
}{{"imagegen", 570}, {"openai-docs", 624}, {"skill-creator", 106}, {"skill-installer", 225}}

var (
	codexTooLong  = &Reason{Kind: Length, Text: "Codex shows 1,024 characters at most"}
	codexNameOnly = choice("Codex shows none while its feature omit_skill_descriptions is on")
)

// Codex lists names and paths, up to six folders deep, in 2% of the window. Over that, it drops skills from the end
// of the alphabet. Where descriptions are turned on, it first shortens them all to about the same length.
func Codex(lib Library, opt Options) Index {
	seen := realFiles{}
	x, found := readAll(lib, opt, func(skill *Skill) Entry {
		if reason := codexSkips(skill); reason != nil {
			return Entry{Unlisted: reason}
		}
		if seen.repeats(skill) {
			return Entry{Unlisted: sameFile}
		}
		return codexRead(skill, opt.Descriptions)
	})
	slices.SortFunc(found, func(a, b *Entry) int {
		if a.Name != b.Name {
			return strings.Compare(a.Name, b.Name)
		}
		return strings.Compare(a.Path, b.Path)
	})
	all := make([]*Entry, 0, len(codexBuiltIn)+len(found))
	for _, skill := range codexBuiltIn {
		e := &Entry{Name: skill.name, Path: skill.name}
		if opt.Descriptions {
			e.Description = strings.Repeat(".", skill.length)
		}
		all = append(all, e)
	}
	all = append(all, found...)

	x.Budget = cmp.Or(min(opt.Budget, codexMaxBudget), cmp.Or(opt.Window, codexWindow)*2/100)
	kept := codexFit(all, x.Budget)
	for i, e := range all {
		e.Wanted = codexCost(e, len(e.Description))
		x.Wanted += e.Wanted
		if e.Unlisted != nil {
			continue
		}
		if kept[i] < len(e.Description) {
			e.Description, e.Cut = e.Description[:kept[i]], overBudget
		}
		e.Text = "- " + e.Name + ": (file: r0/" + e.Path + "/SKILL.md)\n"
		if e.Description != "" {
			e.Text = "- " + e.Name + ": " + e.Description + " (file: r0/" + e.Path + "/SKILL.md)\n"
		}
		e.Tokens = codexCost(e, kept[i])
		x.Tokens += e.Tokens
	}
	x.count()
	return x
}

// codexCost is the tokens of an entry with so many bytes of its description.
func codexCost(e *Entry, described int) int {
	size := len("- : (file: r0//SKILL.md)\n") + len(e.Name) + len(e.Path)
	if described > 0 {
		size += described + len(" ")
	}
	return divideUp(size, codexBytesPerToken)
}

// codexFit marks the entries that there is no room for, and returns the bytes that each keeps of its description.
func codexFit(entries []*Entry, room int) []int {
	kept := make([]int, len(entries))
	growing := true
	for _, e := range entries {
		if cost := codexCost(e, 0); cost <= room {
			room -= cost
		} else {
			e.Unlisted, growing = overBudget, false
		}
	}
	// The descriptions take turns to grow by one character.
	for growing {
		growing = false
		for i, e := range entries {
			_, size := utf8.DecodeRuneInString(e.Description[kept[i]:])
			extra := codexCost(e, kept[i]+size) - codexCost(e, kept[i])
			if size > 0 && extra <= room {
				kept[i] += size
				room -= extra
				growing = true
			}
		}
	}
	return kept
}

func codexSkips(skill *Skill) *Reason {
	switch {
	case skill.isDotted():
		return dotted
	case skill.depth() > codexMaxDepth:
		return fault("it is more than six folders deep", "move it higher up")
	case skill.FileIsLink:
		return fault("its SKILL.md is a link", "link the folder instead")
	case skill.notUTF8:
		return notUTF8
	case skill.hasBOM:
		return fault("its file starts with a byte order mark", "save it as UTF-8 without one")
	case !skill.hasFront:
		return noFrontmatter
	case skill.ExplicitOnly:
		return choice("its agents/openai.yaml turns off allow_implicit_invocation")
	}
	return nil
}

func codexRead(skill *Skill, describe bool) Entry {
	fields := skill.fields
	if fields == nil {
		fields = requote(skill.front, codexQuote)
	}
	if fields == nil || slices.ContainsFunc([]string{"name", "description", "metadata"}, func(key string) bool {
		return repeatsKey(fields, key)
	}) {
		return Entry{Unlisted: invalidYAML}
	}
	description, metadata := field(fields, "description"), field(fields, "metadata")
	e := Entry{Name: cmp.Or(text.SingleSpaced(scalar(field(fields, "name"))), skill.folder()), Cut: codexNameOnly}
	switch {
	case strings.TrimSpace(scalar(description)) == "":
		e.Unlisted = noDescription
	case !isNull(metadata) && metadata.Kind != yaml.MappingNode:
		e.Unlisted = fault("its metadata is not a mapping", "give it keys and values, or remove it")
	case utf8.RuneCountInString(e.Name) > codexMaxName:
		e.Unlisted = fault("its name is over 64 characters", "shorten it")
	case describe:
		e.Description, e.Cut = text.SingleSpaced(description.Value), cutByComment(description)
		e.shorten(codexMaxDescription, "...", codexTooLong)
	}
	return e
}

// codexQuote forgives an unquoted ": ", and a first character that YAML reserves. A comment stays a comment.
func codexQuote(_, value string) string {
	if strings.ContainsAny(value[:1], `|>'"#`) {
		return value
	}
	prose, _, _ := strings.Cut(value, " #")
	badStart := strings.ContainsAny(prose[:1], "[{@`") && parseYAML("key: "+prose) == nil
	if badStart || strings.Contains(prose, ": ") {
		return singleQuoted(prose) + value[len(prose):]
	}
	return value
}
