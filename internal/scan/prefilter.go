package scan

import (
	"regexp/syntax"
	"strings"
)

// need is the literal text that an expression cannot match without. Looking for it
// is many times cheaper than running the expression. The zero need is always met.
type need struct {
	literal string
	all     []need
	oneOf   []need
}

func needOf(re *syntax.Regexp) need {
	var n need
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase == 0 {
			n.literal = string(re.Rune)
		}
	case syntax.OpCapture, syntax.OpPlus:
		return needOf(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if part := needOf(sub); !part.isZero() {
				n.all = append(n.all, part)
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			choice := needOf(sub)
			if choice.isZero() {
				return need{}
			}
			n.oneOf = append(n.oneOf, choice)
		}
	}
	return n
}

func (n *need) isZero() bool { return n.literal == "" && n.all == nil && n.oneOf == nil }

func (n *need) isMet(s string) bool {
	for i := range n.all {
		if !n.all[i].isMet(s) {
			return false
		}
	}
	for i := range n.oneOf {
		if n.oneOf[i].isMet(s) {
			return true
		}
	}
	return n.oneOf == nil && strings.Contains(s, n.literal)
}
