package review

import (
	"cmp"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/clipperhouse/displaywidth"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// Line is one line for a terminal, and is safe there.
type Line struct {
	Text string
	Tone Tone
}

// Tone is how a line stands out.
type Tone int

// The tones.
const (
	Plain Tone = iota
	Strong
	Faint
	Bad
	Good
)

// Summarize masks a merge's summary, and gives each side of a conflict its date and its use of today.
func Summarize(lib *library.Library, s *change.Summary) *change.Summary {
	if s == nil {
		return nil
	}
	s = s.Masked()
	for i := range s.Conflicts {
		for j := range s.Conflicts[i].Sides {
			side := &s.Conflicts[i].Sides[j]
			skill := lib.At(side.Skill)
			if skill == nil {
				continue
			}
			side.Uses = max(side.Uses, skill.Uses())
			info, err := os.Stat(filepath.Join(skill.Dir, skillmd.FileName))
			if err == nil && side.Changed.IsZero() {
				side.Changed = info.ModTime().UTC().Truncate(time.Second)
			}
		}
	}
	return s
}

// SummaryLines words a merge's summary for a width: first the figures, then each thing that needs a person's eye.
// The first conflicts are marked as settled by picks.
func SummaryLines(s *change.Summary, picks []change.Choice, width int) []Line {
	if s == nil {
		return nil
	}
	var lines []Line
	add := func(tone Tone, format string, args ...any) {
		lines = append(lines, Wrap(tone, text.Line(fmt.Sprintf(format, args...)), width)...)
	}
	add(Strong, "%s: %s kept, %d repeated, %d superseded; %s", s.Kind, text.Count(s.Kept, "block"), s.Repeated,
		len(s.Superseded), text.Count(max(len(s.Conflicts)-len(picks), 0), "open conflict"))
	costs := make([]string, len(s.Costs))
	for i, cost := range s.Costs {
		costs[i] = fmt.Sprintf("%s %d → %d", path.Base(cost.Skill), cost.Before, cost.After)
		if cost.Whole > cost.After {
			costs[i] += fmt.Sprintf(" (%d with all its files)", cost.Whole)
		}
	}
	add(Plain, "tokens per task: %s", strings.Join(costs, ", "))
	for _, key := range s.Frontmatter {
		add(Plain, "%s: %s → %s", key.Key, cmp.Or(key.Before, "(not set)"), cmp.Or(key.After, "(not set)"))
	}
	if s.Widens {
		add(Bad, "! the umbrella is shown on platforms where one of its skills was not")
	}
	for i, conflict := range s.Conflicts {
		lines = append(lines, Line{})
		if i < len(picks) {
			add(Good, "Conflict %d: %s. Picked: %s", i+1, conflict.Topic, picks[i])
			continue
		}
		add(Bad, "Conflict %d: %s", i+1, conflict.Topic)
		first, second := conflict.Sides[0], conflict.Sides[1]
		lines = append(lines, columns(Faint, describeSide(1, first), describeSide(2, second), width)...)
		lines = append(lines, columns(Plain, first.Quote, second.Quote, width)...)
	}
	for _, r := range s.Superseded {
		lines = append(lines, Line{})
		add(Strong, "Superseded in %s: %s", r.Skill, r.Reason)
		lines = append(lines, columns(Faint, "dropped", "stays", width)...)
		lines = append(lines, columns(Plain, r.Old, r.New, width)...)
		for _, fact := range r.Gone {
			add(Bad, "! %s gone: %s", fact.Kind, fact.Text)
		}
	}
	if len(s.Added) > 0 {
		lines = append(lines, Line{}, Line{"Written by the model:", Strong})
	}
	for _, added := range s.Added {
		add(Plain, "%s", added)
	}
	return lines
}

func describeSide(number int, side change.Side) string {
	described := fmt.Sprintf("[%d] %s, %s", number, text.Line(side.Skill), text.Count(side.Uses, "use"))
	if !side.Changed.IsZero() {
		described += ", changed " + side.Changed.Local().Format(time.DateOnly)
	}
	return described
}

// columns sets two texts side by side.
func columns(tone Tone, left, right string, width int) []Line {
	const divider = " | "
	half := max((width-len(divider))/2, minWidth)
	a, b := Wrap(tone, left, half), Wrap(tone, right, half)
	lines := make([]Line, max(len(a), len(b)))
	a, b = slices.Concat(a, lines), slices.Concat(b, lines)
	for i := range lines {
		lines[i] = Line{strings.TrimRight(Fit(a[i].Text, half)+divider+b[i].Text, " "), tone}
	}
	return lines
}

// minWidth has room for any one character.
const minWidth = 8

// Wrap breaks a text into lines of a width in cells, at spaces where it can. It drops nothing else.
func Wrap(tone Tone, content string, width int) []Line {
	var lines []Line
	for line := range strings.SplitSeq(strings.ReplaceAll(text.Safe(content), "\t", "    "), "\n") {
		start, space, used, at := 0, 0, 0, 0
		for graphemes := displaywidth.StringGraphemes(line); graphemes.Next(); at += len(graphemes.Value()) {
			if used+graphemes.Width() > max(width, minWidth) {
				end := at
				if space > start {
					end = space
				}
				lines = append(lines, Line{strings.TrimRight(line[start:end], " "), tone})
				start, used = end, displaywidth.String(line[end:at])
			}
			used += graphemes.Width()
			if graphemes.Value() == " " && used > width/3 {
				space = at + 1
			}
		}
		lines = append(lines, Line{line[start:], tone})
	}
	return lines
}

// Fit cuts or pads a line to a width in cells.
func Fit(line string, width int) string {
	line = displaywidth.TruncateString(line, width, "…")
	return line + strings.Repeat(" ", max(width-displaywidth.String(line), 0))
}
