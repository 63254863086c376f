// Package scan looks for known harmful patterns in a skill's prose and scripts. It runs nothing.
//
// Each statement is read as written, and also as a shell, a decoder or a string
// concatenation would leave it. The rules, in rules/*.yaml, apply to every reading.
package scan

import (
	"cmp"
	"fmt"
	"slices"

	"curator/internal/text"
)

// Verdict sums up a report, in Hermes's words.
type Verdict string

// A critical finding makes a report Dangerous, and a high one Caution.
const (
	Safe      Verdict = "safe"
	Caution   Verdict = "caution"
	Dangerous Verdict = "dangerous"
)

// Words is the verdict for a person. Rules cannot show that a skill is safe, so it never says so.
func (v Verdict) Words() string {
	if v == Safe {
		return "no known pattern"
	}
	return string(v)
}

// Severity is a finding's weight.
type Severity string

// Severities, heaviest first.
const (
	Critical Severity = "critical"
	High     Severity = "high"
	Medium   Severity = "medium"
	Low      Severity = "low"
)

func (s Severity) rank() int { return slices.Index([]Severity{Low, Medium, High, Critical}, s) }

// Finding is one match of one rule.
type Finding struct {
	// ID stands for this rule, at this line, in a file with exactly this content.
	ID       string   `json:"id"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	Rule     string   `json:"rule"`
	Category string   `json:"category"`
	Severity Severity `json:"severity"`
	Why      string   `json:"why"`
	// Excerpt is one printable line, with secrets masked.
	Excerpt string `json:"excerpt,omitempty"`
	// Mention marks text that talks about the pattern and does not ask for it. Its severity is Low.
	Mention bool `json:"mention,omitempty"`
	// Accepted marks a finding that a person has allowed. It does not count towards the verdict.
	Accepted bool `json:"accepted,omitempty"`

	// matched is the text behind the finding. It follows a finding that moves to another line or file.
	matched string
}

// String gives "file:line: why".
func (f Finding) String() string {
	return fmt.Sprintf("%s:%d: %s", text.Line(f.File), f.Line, f.Why)
}

// Counts reports whether the finding raises the verdict.
func (f Finding) Counts() bool { return !f.Accepted && f.Severity.rank() >= High.rank() }

// Report is the result of a scan. Findings are in order of file and line.
type Report struct {
	Verdict  Verdict   `json:"verdict"`
	Findings []Finding `json:"findings"`
}

// NewReport orders findings and gives their verdict.
func NewReport(findings []Finding) Report {
	report := Report{Verdict: Safe, Findings: append([]Finding{}, findings...)}
	slices.SortStableFunc(report.Findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule))
	})
	for _, f := range findings {
		switch {
		case f.Counts() && f.Severity == Critical:
			report.Verdict = Dangerous
		case f.Counts() && report.Verdict == Safe:
			report.Verdict = Caution
		}
	}
	return report
}

// Accepting returns the report with the findings of these IDs accepted.
func (r Report) Accepting(ids []string) Report {
	findings := slices.Clone(r.Findings)
	for i, f := range findings {
		findings[i].Accepted = f.Accepted || slices.Contains(ids, f.ID)
	}
	return NewReport(findings)
}

// Since returns the report less the findings that old has too, in whichever file or line.
func (r Report) Since(old Report) Report {
	type key struct {
		rule, matched string
		severity      Severity
	}
	known := map[key]bool{}
	for _, f := range old.Findings {
		known[key{f.Rule, f.matched, f.Severity}] = true
	}
	return NewReport(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool {
		return known[key{f.Rule, f.matched, f.Severity}]
	}))
}

// NewDangers returns the critical findings in after that before does not have.
// Text that only moved, within a file or between files, is not new.
func NewDangers(before, after []File) []Finding {
	report := Files(after)
	if report.Verdict != Dangerous {
		return nil
	}
	return slices.DeleteFunc(report.Since(Files(before)).Findings, func(f Finding) bool {
		return f.Severity != Critical
	})
}
