package diff

import (
	"slices"
	"strings"
	"time"

	"github.com/hexops/gotextdiff/myers"
	"github.com/sergi/go-diff/diffmatchpatch"
)

// The most lines, both sides together, that each library is given.
const (
	myersLimit  = 1000      // gotextdiff's memory is quadratic
	bisectLimit = 1_000_000 // diffmatchpatch names each line by a Unicode character
)

// Script returns every line of two texts, in patch order.
func Script(was, is string) []Line {
	var s script
	a, b := slices.Collect(strings.Lines(was)), slices.Collect(strings.Lines(is))
	head, tail := commonEnds(a, b)
	before, after := a[head:len(a)-tail], b[head:len(b)-tail]
	s.add(Keep, a[:head])
	switch size := len(before) + len(after); {
	case len(before) == 0 || len(after) == 0 || size > bisectLimit:
		s.add(Remove, before)
		s.add(Add, after)
	case size > myersLimit:
		s.bisect(before, after)
	default:
		s.myers(before, after)
	}
	s.add(Keep, a[len(a)-tail:])
	s.removalsFirst()
	oldAt, newAt := 1, 1
	for i, line := range s {
		s[i].Old, s[i].New = oldAt, newAt
		if line.Op != Add {
			oldAt++
		}
		if line.Op != Remove {
			newAt++
		}
	}
	return s
}

type script []Line

func (s *script) add(op Op, lines []string) {
	for _, line := range lines {
		*s = append(*s, Line{Op: op, Text: line})
	}
}

func commonEnds(a, b []string) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && a[head] == b[head] {
		head++
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return head, tail
}

// myers takes only the edits from gotextdiff, whose own hunk headers are wrong.
func (s *script) myers(a, b []string) {
	at := 0
	for _, edit := range myers.ComputeEdits("", strings.Join(a, ""), strings.Join(b, "")) {
		start, end := max(edit.Span.Start().Line()-1, at), max(edit.Span.End().Line()-1, at)
		s.add(Keep, a[at:start])
		s.add(Remove, a[start:end])
		s.add(Add, slices.Collect(strings.Lines(edit.NewText)))
		at = end
	}
	s.add(Keep, a[at:])
}

// bisect needs only linear memory. What it has not compared after a second, it replaces whole.
func (s *script) bisect(a, b []string) {
	ops := map[diffmatchpatch.Operation]Op{
		diffmatchpatch.DiffEqual:  Keep,
		diffmatchpatch.DiffDelete: Remove,
		diffmatchpatch.DiffInsert: Add,
	}
	differ := diffmatchpatch.New()
	// A timeout would turn on a shortcut that is quadratic where lines repeat. The deadline does its job.
	differ.DiffTimeout = 0
	before, after, lines := differ.DiffLinesToChars(strings.Join(a, ""), strings.Join(b, ""))
	runs := differ.DiffBisect(before, after, time.Now().Add(time.Second))
	for _, run := range differ.DiffCharsToLines(runs, lines) {
		s.add(ops[run.Type], slices.Collect(strings.Lines(run.Text)))
	}
}

// removalsFirst orders each run of changed lines as git does.
func (s *script) removalsFirst() {
	removalFirst := func(x, y Line) int { return strings.Compare(string(y.Op), string(x.Op)) }
	lines, start := *s, 0
	for i := range len(lines) + 1 {
		if i == len(lines) || lines[i].Op == Keep {
			slices.SortStableFunc(lines[start:i], removalFirst)
			start = i + 1
		}
	}
}
