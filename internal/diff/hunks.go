package diff

import "fmt"

const contextLines = 3

// Op is what happens to a line, as the prefix that it has in a patch.
type Op string

// The three kinds of line.
const (
	Keep   Op = " "
	Remove Op = "-"
	Add    Op = "+"
)

// Line is a line of a hunk.
type Line struct {
	Op   Op
	Text string // with its newline, unless the file ends without one
	// Old and New number the line from 1. On the side that lacks it, they number the next line.
	Old, New int
}

// Hunk is a run of changed lines with their context.
type Hunk struct{ Lines []Line }

// Header gives the hunk's "@@ -1,3 +1,4 @@" line.
func (h Hunk) Header() string {
	added, removed := Content{Hunks: []Hunk{h}}.Lines()
	start, count := h.Lines[0], len(h.Lines)
	return fmt.Sprintf("@@ -%s +%s @@", lineRange(start.Old, count-added), lineRange(start.New, count-removed))
}

func lineRange(start, count int) string {
	switch count {
	case 0:
		return fmt.Sprintf("%d,0", start-1)
	case 1:
		return fmt.Sprint(start)
	}
	return fmt.Sprintf("%d,%d", start, count)
}

// Hunks compares two texts line by line.
func Hunks(before, after string) []Hunk {
	var hunks []Hunk
	script := Script(before, after)
	start, end := 0, -1
	for i, line := range script {
		if line.Op == Keep {
			continue
		}
		if i-contextLines > end || hunks == nil {
			hunks, start = append(hunks, Hunk{}), max(i-contextLines, 0)
		}
		end = min(i+1+contextLines, len(script))
		hunks[len(hunks)-1].Lines = script[start:end]
	}
	return hunks
}
