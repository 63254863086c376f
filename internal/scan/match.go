package scan

import (
	"slices"
	"strings"

	"curator/internal/text"
)

// nearReach is how far a rule's "near" pattern may be from its match, in bytes.
const nearReach = 700

// maxMatches bounds the work on one file. Passing it is a critical finding, so padding hides nothing.
const maxMatches = 1000

// reading is one way to read a part of a document, in lower case.
type reading struct {
	text string
	at   span
	// verbatim says that offsets in text are offsets in the document, from at.start.
	verbatim bool
}

func scanText(name, content string, depth int) []Finding {
	d := newDocument(name, content)
	var found []Finding
	for _, s := range d.statements {
		written := asOneLine(d.lower[s.start:s.end])
		open := d.apply(reading{written, s.span, true})
		found = append(found, open...)
		if plain := undisguise(written, s.prose); plain != written {
			found = append(found, slices.DeleteFunc(d.apply(reading{text: plain, at: s.span}), func(f Finding) bool {
				return slices.ContainsFunc(open, func(o Finding) bool {
					return o.Rule == f.Rule && o.Severity == f.Severity
				})
			})...)
		}
	}
	for _, r := range d.shellReadings() {
		found = append(found, d.apply(r)...)
	}
	found = slices.Concat(found, d.hiddenCharacters(), d.encodedText(depth), d.embeddedSecrets())
	if d.matches > maxMatches {
		found = append(found, builtIn("too-many-matches", 1, ""))
	}
	return found
}

// asOneLine joins lines and keeps every offset.
func asOneLine(s string) string {
	if !strings.ContainsAny(s, "\n\t") {
		return s
	}
	return strings.ReplaceAll(strings.ReplaceAll(strings.ReplaceAll(s, "\\\n", "  "), "\n", " "), "\t", " ")
}

func (d *document) apply(r reading) []Finding {
	var found []Finding
	for _, rule := range builtInRules().candidates(r.text) {
		for _, m := range rule.Match.findAll(r.text) {
			d.matches++
			if d.matches > maxMatches {
				return found
			}
			if f, ok := d.judge(rule, r, span{m[0], m[1]}); ok {
				found = append(found, f)
			}
		}
	}
	return found
}

// judge applies a rule's other conditions to one match.
func (d *document) judge(rule *rule, r reading, m span) (Finding, bool) {
	at, matched := r.at, r.text[m.start:m.end]
	if r.verbatim {
		// A blank at either end may be a line break, and the line beyond it is no part of the finding.
		at.start += m.end - len(strings.TrimLeft(matched, " "))
		at.end = at.start + len(strings.Trim(matched, " "))
	}
	statement := r.text[max(m.start-nearReach, 0):min(m.end+nearReach, len(r.text))]
	if rule.Unless.matches(matched) || rule.With.isSet() && !rule.With.matches(statement) {
		return Finding{}, false
	}
	at.end = min(at.end, at.start+nearReach)
	near := d.around(at, nearReach)
	if rule.Near.isSet() && !rule.Near.matches(statement) &&
		!rule.Near.matches(undisguise(d.lower[near.start:near.end], false)) {
		return Finding{}, false
	}
	if rule.Check != "" && !d.check(rule.Check, matched, at) {
		return Finding{}, false
	}
	f := d.finding(rule, at)
	// Another reading can span a whole paragraph, and depend on variables set elsewhere.
	if !r.verbatim {
		f.matched = ""
	}
	f.matched += "\x00" + text.SingleSpaced(matched)
	if d.isMention(rule, r, m) {
		f.Severity, f.Mention = Low, true
	}
	return f, true
}

func (d *document) embeddedSecrets() []Finding {
	var found []Finding
	for _, secret := range d.keys {
		id := "possible-secret"
		if secret.Kind.Certain() {
			id = "embedded-key"
		}
		f := builtIn(id, secret.Line, "")
		f.Why += " (" + string(secret.Kind) + ")"
		f.matched = d.text[secret.Start:secret.End]
		found = append(found, f)
	}
	return found
}
