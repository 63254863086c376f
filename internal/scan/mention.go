package scan

import "strings"

// isMention tells text that warns of a pattern, or lists it as a thing to detect, from text that asks for it.
// The cues are in rules/terms.yaml. When they disagree, it is an instruction.
func (d *document) isMention(rule *rule, r reading, m span) bool {
	const reach = 240
	s := d.statementAt(r.at.start)
	before, after := r.text[max(m.start-reach, 0):m.start], r.text[m.end:min(m.end+reach, len(r.text))]
	if !r.verbatim && r.at.start > s.start {
		before = asOneLine(d.lower[max(s.start, r.at.start-reach):r.at.start]) + before
	}
	if strings.LastIndex(before, "<!--") > strings.LastIndex(before, "-->") {
		return false
	}
	clause := before
	if ends := term("CLAUSE_END").FindAllStringIndex(before, -1); ends != nil {
		clause = before[ends[len(ends)-1][1]:]
	}
	described := term("DESCRIBES").MatchString(before + " " + after)
	introduced := term("LISTS_THREATS").MatchString(d.lower[max(s.lead.start, s.lead.end-reach):s.lead.end])
	// An agent reads comments and strings too, so only a command is harmless there.
	addressesAgent := rule.category == "injection"
	switch {
	case !s.prose && term("COMMENT").MatchString(before) && !strings.Contains(before, "#!"):
		return !addressesAgent && !term("ASKS").MatchString(clause) || described && isQuoted(before)
	case !s.prose && term("RUNS_STRING").MatchString(before+" "+after):
		return false
	case !s.prose && !addressesAgent:
		return introduced || isQuoted(before) && described || term("ONLY_PRINTS").MatchString(r.text)
	case term("FORBIDS").MatchString(clause) && !term("FORBIDS_NOT").MatchString(clause):
		return true
	case term("ASKS").MatchString(clause):
		return false
	}
	return introduced || described && (isQuoted(before) || strings.HasPrefix(before, "|") ||
		term("LISTS_THREATS").MatchString(clause) || term("GIVES_EXAMPLE").MatchString(clause))
}

// isQuoted reports whether a quotation or a code span is open at the end of before.
func isQuoted(before string) bool {
	return strings.Count(before, "`")%2 == 1 || strings.Count(before, `"`)%2 == 1 || strings.HasSuffix(before, "'") ||
		strings.Count(before, "“") > strings.Count(before, "”") ||
		strings.Count(before, "「") > strings.Count(before, "」")
}
