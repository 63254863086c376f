package listing

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"
	"unicode"

	"curator/internal/text"

	"gopkg.in/yaml.v3"
)

const (
	claudeWindow         = 1_000_000
	claudeMaxDescription = 1536
	// claudeMaxFirstLine limits the line of the body that stands in for a description.
	claudeMaxFirstLine = 100
	// claudeBuiltIn is the columns of the built-in skills, less two descriptions that are the first to be dropped.
	claudeBuiltIn   = 6317
	claudeDroppable = 134
	// claudeOlderModel is the window of the models before those with a million tokens.
	claudeOlderModel = 200_000
)

var (
	claudeTooLong = &Reason{Kind: Length, Text: "Claude Code shows 1,536 characters at most, with when_to_use"}
	claudeEscaper = strings.NewReplacer("<", "&lt;", ">", "&gt;")
)

// Claude is Claude Code. It names every skill at the top of the folder, and gives the index 1% of the window.
// Over that, the most used skills keep their whole descriptions, and the rest have none.
func Claude(lib Library, opt Options) Index {
	seen := realFiles{}
	labels := map[string]string{}
	taken := make(map[string]bool, len(lib.Skills))
	for _, skill := range lib.Skills {
		taken[skill.Path] = true
	}
	x, found := readAll(lib, opt, func(skill *Skill) Entry {
		if skill.depth() > 1 {
			return Entry{Unlisted: nested}
		}
		if seen.repeats(skill) {
			return Entry{Unlisted: sameFile}
		}
		e, alias := claudeRead(skill)
		if isClaudeAlias(alias) && !taken[alias] {
			taken[alias], labels[skill.Path] = true, e.Name+" ("+alias+")"
		}
		return e
	})

	// Claude Code budgets columns of text, and reckons more of them to a token for its older models.
	window, perToken := cmp.Or(opt.Window, claudeWindow), 3
	if window <= claudeOlderModel {
		perToken = 4
	}
	x.Budget = cmp.Or(opt.Budget, window/100)
	used, wanted := claudeBuiltIn, claudeBuiltIn+claudeDroppable
	for _, e := range found {
		used += text.Columns(cmp.Or(labels[e.Path], e.Name)) + len("- \n")
	}
	if len(opt.Uses) > 0 {
		slices.SortStableFunc(found, func(a, b *Entry) int {
			return cmp.Compare(opt.Uses[b.Name].weight(opt.Now), opt.Uses[a.Name].weight(opt.Now))
		})
	}
	for _, e := range found {
		label := cmp.Or(labels[e.Path], e.Name)
		size, extra := text.Columns(label)+len("- \n"), len(": ")+text.Columns(e.Description)
		wanted += size + extra
		e.Wanted = divideUp(size+extra, perToken)
		if used+extra <= x.Budget*perToken {
			used, size = used+extra, size+extra
		} else {
			e.Description, e.Cut = "", overBudget
		}
		e.Text, e.Tokens = bullet(label, e.Description), divideUp(size, perToken)
	}
	if wanted <= x.Budget*perToken {
		used = wanted
	}
	x.Tokens, x.Wanted = divideUp(used, perToken), divideUp(wanted, perToken)
	x.count()
	return x
}

// weight halves with each week since the last use, down to a tenth.
func (u Use) weight(now time.Time) float64 {
	if u.Count == 0 {
		return 0
	}
	weeks := now.Sub(u.Last).Hours() / (7 * 24)
	return float64(u.Count) * max(math.Pow(0.5, weeks), 0.1)
}

// claudeRead names a skill by its folder. The name in the frontmatter is only an alias.
func claudeRead(skill *Skill) (e Entry, alias string) {
	e.Name = skill.Path
	if skill.isUTF16 {
		e.Description, e.Cut = "\ufffd", notUTF8
		return e, ""
	}
	fields := skill.fields
	if fields == nil && skill.hasFront {
		fields = claudeRepair(skill.front)
	}
	if strings.EqualFold(scalar(field(fields, "disable-model-invocation")), "true") {
		return Entry{Unlisted: choice("it has disable-model-invocation")}, ""
	}
	if len(items(field(fields, "paths"))) > 0 {
		return Entry{Unlisted: choice("it is listed only once the agent touches one of its paths")}, ""
	}

	description := field(fields, "description")
	e.Description, e.Cut = strings.TrimSpace(scalar(description)), cutByComment(description)
	if e.Description == "" {
		switch {
		case !skill.hasFront:
			e.Cut = noFrontmatter
		case fields == nil:
			e.Cut = invalidYAML
		default:
			e.Cut = noDescription
		}
		e.Description = cmp.Or(strings.TrimLeft(skill.firstLine, "# "), "Skill")
		e.shorten(claudeMaxFirstLine, "...", nil)
	}
	if when := strings.TrimSpace(scalar(field(fields, "when_to_use"))); when != "" {
		e.Description += " - " + when
	}
	if strings.Contains(e.Description, "\n") {
		e.Description = strings.Join(strings.FieldsFunc(e.Description, func(r rune) bool { return r == '\n' }), " ")
	}
	e.Description = claudeEscaper.Replace(e.Description)
	e.shorten(claudeMaxDescription, "…", claudeTooLong)
	return e, scalar(field(fields, "name"))
}

// claudeRepair forgives tabs, and unquoted punctuation in a top-level value.
func claudeRepair(front string) *yaml.Node {
	return requote(strings.ReplaceAll(front, "\n\t", "\n  "), func(key, value string) string {
		hasSyntax := strings.ContainsAny(value, "{}[]*&#!|>%@`") || strings.Contains(value, ": ")
		if strings.Contains(key, " ") || isQuoted(value) || !hasSyntax {
			return value
		}
		return singleQuoted(value)
	})
}

func isClaudeAlias(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool { return r == ':' || unicode.IsSpace(r) })
}
