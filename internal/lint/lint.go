// Package lint finds what keeps an agent from loading, finding or following a skill. It writes nothing.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"curator/internal/cost"
	"curator/internal/library"
	"curator/internal/similar/overlap"
)

// Severity says how much a finding matters.
type Severity string

// An agent may fail to load a skill with an Error, and may misuse one with a Warning. A Note is no fault.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Note    Severity = "note"
)

// A Rule is one kind of finding.
type Rule struct {
	Name     string
	Severity Severity
	// Fix says what to do about it.
	Fix string
}

// The names of the rules.
const (
	unreadable      = "unreadable"
	unfound         = "unfound"
	cutDescription  = "cut-description"
	overBudget      = "over-budget"
	shortened       = "shortened"
	frontmatter     = "frontmatter"
	missingField    = "missing-field"
	oversize        = "oversize"
	invalidName     = "invalid-name"
	duplicateName   = "duplicate-name"
	confusable      = "confusable"
	repeatsArchived = "repeats-archived"
	encoding        = "encoding"
	deadPath        = "dead-path"
	danglingRelated = "dangling-related"
	nameMismatch    = "name-mismatch"
	unknownKey      = "unknown-key"
	long            = "long"
)

// Rules lists every rule, the gravest first.
func Rules() []Rule {
	return []Rule{
		{unreadable, Error, "make SKILL.md a readable file"},
		{
			frontmatter, Error,
			"start SKILL.md with valid YAML between two --- lines, saved as UTF-8 with no byte order mark",
		},
		{unfound, Error, "an agent that reads this library never lists the skill"},
		{cutDescription, Error, "the model does not get the description as it is written"},
		{missingField, Error, "give the skill a name, a description and a body"},
		{oversize, Error, "move the detail into files under references/"},
		{invalidName, Error, "use at most 64 lower-case letters, digits and single hyphens"},
		{duplicateName, Error, "rename or merge one: Hermes refuses to open an ambiguous name"},
		{confusable, Warning, "put what sets each skill apart in the first 57 characters, or merge them"},
		{repeatsArchived, Warning, "the archived skill may know more: curator restore SKILL"},
		{encoding, Warning, "save the file as UTF-8"},
		{deadPath, Warning, "add the file, or correct the path"},
		{danglingRelated, Warning, "correct or remove the entry in related_skills"},
		{nameMismatch, Warning, "give the folder and the name one spelling"},
		{unknownKey, Warning, "correct the key, or move it under metadata: agents ignore it, and agentskills.io rejects it"},
		{long, Warning, "agentskills.io advises under 500 lines: move the detail into references/"},
		{overBudget, Warning, "archive or merge skills until the rest fit: curator run proposes the stale ones"},
		{shortened, Note, "say first when the skill is to be used"},
	}
}

// A Finding is all that one rule has to say of one skill.
type Finding struct {
	Path     string   `json:"path"`
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	Message  string   `json:"message"`
	// Others holds the paths of the other skills that the finding is about.
	Others []string `json:"others,omitempty"`
}

type linter struct {
	lib      *library.Library
	chosen   map[string]bool
	findings []Finding
}

// Options widen a check.
type Options struct {
	// Readers are the agents that read the library.
	Readers []cost.Reader
	// Strays adds the folders that were meant as skills and are none, and Notes the findings that are no fault.
	Strays, Notes bool
}

// Check lints the chosen skills against the whole library. Findings come in the order of [Rules], then of paths.
func Check(lib *library.Library, chosen []*library.Skill, options Options) []Finding {
	l := &linter{lib: lib, chosen: map[string]bool{}, findings: []Finding{}}
	for _, skill := range chosen {
		l.chosen[skill.Path] = true
	}
	skills := overlap.Read(slices.Concat(lib.Skills, lib.Archived()))
	live := skills[:len(lib.Skills)]
	known := l.knownNames()
	for i, skill := range lib.Skills {
		switch doc := live[i].Doc; {
		case !l.chosen[skill.Path]:
		case skill.Problem != nil:
			l.report(unreadable, skill.Path, "%v", skill.Problem)
		default:
			l.checkFormat(skill, doc)
			l.checkEncoding(skill)
			l.checkPaths(skill, doc)
			l.checkRelated(skill, doc, known)
		}
	}
	l.checkTwins(live)
	l.checkArchive(skills)
	l.checkIndexes(options)

	rules := Rules()
	rank := func(f Finding) int { return slices.IndexFunc(rules, func(r Rule) bool { return r.Name == f.Rule }) }
	for i, finding := range l.findings {
		l.findings[i].Severity = rules[rank(finding)].Severity
	}
	slices.SortStableFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.Path, b.Path))
	})
	return l.findings
}

func (l *linter) report(rule, path, format string, args ...any) {
	l.findings = append(l.findings, Finding{Path: path, Rule: rule, Message: fmt.Sprintf(format, args...)})
}
