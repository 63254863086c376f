package run

import (
	"fmt"
	"strings"

	"curator/internal/change"
	"curator/internal/text"
)

// maxInline is how many items a section of REPORT.md lists. run.json has them all.
const maxInline = 50

func (r *Report) markdown() string {
	var out strings.Builder
	fmt.Fprintf(&out, "# Curator run — %s\n\n", r.StartedAt)
	if lines := r.Index.Lines(); len(lines) > 0 {
		fmt.Fprintf(&out, "- %s\n\n", strings.Join(lines, "\n- "))
	}
	if r.Model != "" {
		fmt.Fprintf(&out, "Model: %s via %s · ", code(r.Model), code(r.Provider))
	}
	fmt.Fprintf(&out, "Duration: %.1fs · Skills: %d → %d (%+d)\n",
		r.DurationSeconds, r.Counts.Before, r.Counts.After, r.Counts.Delta)
	auto := r.AutoTransitions
	fmt.Fprintf(&out, "\n## Rules\n\n- checked: %d\n- marked stale: %d\n- archived: %d\n- reactivated: %d\n",
		auto.Checked, auto.MarkedStale, auto.Archived, auto.Reactivated)
	if skipped := r.SkippedLine(); skipped != "" {
		fmt.Fprintf(&out, "\n%s\n", skipped)
	}
	if lines := r.ConsolidationLines(); len(lines) > 0 {
		out.WriteString("\n## Consolidation\n\n")
		for _, line := range lines {
			fmt.Fprintf(&out, "- %s\n", prose(line))
		}
	}
	section(&out, "Merged into umbrellas", r.Consolidated, func(skill Removed) string {
		return withUndo(code(skill.Path)+" → "+code(skill.Into), skill.Reason, skill.shownID)
	})
	section(&out, "Pruned", r.Pruned, func(skill Removed) string {
		return withUndo(code(skill.Path), skill.Reason, skill.shownID)
	})
	var edits []string
	for _, c := range r.Commits {
		if c.Action == change.Edit {
			edits = append(edits, withUndo(code(strings.Join(c.Skills, ", ")), c.Reason, c.ShownID))
		}
	}
	section(&out, "Edited", edits, func(line string) string { return line })
	section(&out, "New skills", r.Added, code)
	section(&out, "Waiting for review", r.queue, func(p change.Proposal) string {
		return fmt.Sprintf("%s, because %s. Accept: `curator accept %s`", code(p.Title()), prose(p.Why), p.ID)
	})
	section(&out, "Left alone", r.Skipped, func(skip Skip) string {
		return code(strings.Join(skip.Skills, ", ")) + ": " + prose(skip.Reason)
	})
	section(&out, "Stale and reactivated", r.StateTransitions, func(t Transition) string {
		return fmt.Sprintf("%s: %s → %s", code(t.Path), t.From, t.To)
	})
	section(&out, "Claims with no change behind them", r.UnbackedClaims, prose)
	if r.LLMError != nil {
		fmt.Fprintf(&out, "\n## The model failed\n\n%s\n", prose(*r.LLMError))
	}
	if r.LLMFinal != "" {
		indented := strings.ReplaceAll(text.Safe(r.LLMFinal), "\n", "\n    ")
		fmt.Fprintf(&out, "\n## The model's reply\n\n    %s\n", indented)
	}
	if len(r.Commits) > 0 {
		out.WriteString("\n## Recovery\n\n- One skill: `curator restore SKILL`\n")
		fmt.Fprintf(&out, "- The whole run: `curator revert --run %s`\n", r.Run)
	}
	return out.String()
}

func withUndo(what, reason, id string) string {
	return fmt.Sprintf("%s. %s Undo: `curator revert %s`", what, prose(reason), id)
}

func section[T any](out *strings.Builder, title string, items []T, line func(T) string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(out, "\n## %s (%d)\n\n", title, len(items))
	for _, item := range items[:min(len(items), maxInline)] {
		fmt.Fprintf(out, "- %s\n", line(item))
	}
	if len(items) > maxInline {
		fmt.Fprintf(out, "- and %d more, in run.json\n", len(items)-maxInline)
	}
}

func code(s string) string { return "`" + strings.ReplaceAll(text.Line(s), "`", "'") + "`" }

// prose keeps other people's words from becoming links, images or HTML.
func prose(s string) string {
	return strings.NewReplacer(`\`, `\\`, "<", `\<`, "[", `\[`, "`", "\\`").Replace(text.Line(s))
}
