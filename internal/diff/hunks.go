package diff

import (
	"fmt"
	"slices"
	"strings"
)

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
}

// Hunk is a run of changed lines with their context.
type Hunk struct {
	OldStart, NewStart int // the numbers of its first line, from 1
	Lines              []Line
}

// Header gives the hunk's "@@ -1,3 +1,4 @@" line.
func (h Hunk) Header() string {
	var before, after int
	for _, line := range h.Lines {
		if line.Op != Add {
			before++
		}
		if line.Op != Remove {
			after++
		}
	}
	return fmt.Sprintf("@@ -%s +%s @@", lineRange(h.OldStart, before), lineRange(h.NewStart, after))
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
	script := editScript(slices.Collect(strings.Lines(before)), slices.Collect(strings.Lines(after)))
	shown := make([]bool, len(script))
	for i, line := range script {
		if line.Op != Keep {
			for j := max(i-contextLines, 0); j <= min(i+contextLines, len(script)-1); j++ {
				shown[j] = true
			}
		}
	}
	var hunks []Hunk
	oldAt, newAt := 1, 1
	for i, line := range script {
		if shown[i] {
			if i == 0 || !shown[i-1] {
				hunks = append(hunks, Hunk{OldStart: oldAt, NewStart: newAt})
			}
			last := &hunks[len(hunks)-1]
			last.Lines = append(last.Lines, line)
		}
		if line.Op != Add {
			oldAt++
		}
		if line.Op != Remove {
			newAt++
		}
	}
	return hunks
}
