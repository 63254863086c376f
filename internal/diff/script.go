package diff

import (
	"slices"
	"strings"

	"github.com/hexops/gotextdiff/myers"
)

// myersLimit is the most lines, both sides together, that gotextdiff is given: its memory is quadratic.
const myersLimit = 1000

// editScript returns every line of a and b, in patch order.
func editScript(a, b []string) []Line {
	var s script
	s.compare(a, b, true)
	s.removalsFirst()
	return s
}

type script []Line

func (s *script) add(op Op, lines []string) {
	for _, line := range lines {
		*s = append(*s, Line{op, line})
	}
}

// compare cuts an input that is too long at lines that both sides have once, if mayCut.
// A piece that is still too long is replaced whole.
func (s *script) compare(a, b []string, mayCut bool) {
	head, tail := commonEnds(a, b)
	s.add(Keep, a[:head])
	ending := a[len(a)-tail:]
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]
	switch {
	case len(a) > 0 && len(b) > 0 && len(a)+len(b) <= myersLimit:
		s.myers(a, b)
	case len(a) > 0 && len(b) > 0 && mayCut:
		var from anchor
		for _, to := range append(anchors(a, b), anchor{len(a), len(b)}) {
			s.compare(a[from.a:to.a], b[from.b:to.b], false)
			from = to
		}
	default:
		s.add(Remove, a)
		s.add(Add, b)
	}
	s.add(Keep, ending)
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

// removalsFirst orders each run of changed lines as git does.
func (s *script) removalsFirst() {
	lines, start := *s, 0
	for i := range len(lines) + 1 {
		if i == len(lines) || lines[i].Op == Keep {
			slices.SortStableFunc(lines[start:i], func(x, y Line) int { return strings.Compare(string(y.Op), string(x.Op)) })
			start = i + 1
		}
	}
}

// anchor is the place of the same line in both sides.
type anchor struct{ a, b int }

// anchors returns the longest series of lines that a and b each hold once, in the same order.
func anchors(a, b []string) []anchor {
	inA, inB := uniquePlaces(a), uniquePlaces(b)
	type link struct {
		anchor
		previous *link
	}
	var piles []*link
	for i, line := range a {
		j, ok := inB[line]
		if !ok || j < 0 || inA[line] < 0 {
			continue
		}
		pile, _ := slices.BinarySearchFunc(piles, j, func(l *link, j int) int { return l.b - j })
		next := &link{anchor: anchor{i, j}}
		if pile > 0 {
			next.previous = piles[pile-1]
		}
		if pile == len(piles) {
			piles = append(piles, nil)
		}
		piles[pile] = next
	}
	if len(piles) == 0 {
		return nil
	}
	var series []anchor
	for l := piles[len(piles)-1]; l != nil; l = l.previous {
		series = append(series, l.anchor)
	}
	slices.Reverse(series)
	return series
}

// uniquePlaces maps each line to its index, or to -1 if it repeats.
func uniquePlaces(lines []string) map[string]int {
	places := make(map[string]int, len(lines))
	for i, line := range lines {
		if _, seen := places[line]; seen {
			i = -1
		}
		places[line] = i
	}
	return places
}
