package console

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"curator/internal/secrets"
	"curator/internal/similar/terms"
	"curator/internal/text"
)

const (
	// maxWords bounds the work on a pasted page.
	maxWords = 32
	// A matching line is cut to hitChars, with hitLead of them before the match.
	hitChars, hitLead = 160, 40
)

// searchable folds case and width, so that ＰＤＦ finds pdf. It masks first: what a page hides, no search may match.
func searchable(parts ...string) string {
	return text.Fold(strings.Join(convert(parts, secrets.Mask), "\n"))
}

// search is the words of the q parameter, in lower case. A text must have one form of each, anywhere in a word.
type search [][]string

func (r *request) search() search { return parseSearch(r.query.Get("q")) }

func parseSearch(q string) search {
	// Quotes and backslashes are stored escaped, and Chinese punctuation would be folded to what no text has.
	separates := func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r) || r == '"' || r == '\\' || r >= utf8.RuneSelf && unicode.IsPunct(r)
	}
	var s search
	for field := range strings.FieldsFuncSeq(q, separates) {
		for _, word := range strings.Fields(text.Fold(field)) {
			s = s.add([]rune(word))
		}
	}
	return first(s, maxWords)
}

// add cuts a word where its script changes. In a script with no spaces, each character must occur beside
// one of its neighbours, so that 微信采集 finds what 微信 采集 does.
func (s search) add(word []rune) search {
	for len(word) > 0 {
		isUnspaced := terms.Unspaced(word[0])
		end := slices.IndexFunc(word, func(r rune) bool { return terms.Unspaced(r) != isUnspaced })
		if end < 0 {
			end = len(word)
		}
		run := word[:end]
		word = word[end:]
		if !isUnspaced || len(run) <= 2 {
			s = append(s, []string{string(run)})
			continue
		}
		// The pair at each end also covers the character next to the end.
		s = append(s, []string{string(run[:2])}, []string{string(run[end-2:])})
		for i := 2; i < end-2; i++ {
			s = append(s, []string{string(run[i-1 : i+1]), string(run[i : i+2])})
		}
	}
	return s
}

func (s search) finds(searchable string) bool {
	for _, forms := range s {
		if !text.ContainsAny(searchable, forms...) {
			return false
		}
	}
	return true
}

// bestLine returns the first line with the most of the words, cut around them. The text must be masked.
func (s search) bestLine(masked string) string {
	best, most := "", 0
	for line := range strings.Lines(masked) {
		lowered := strings.ToLower(line)
		if n := len(keep(s, func(forms []string) bool { return text.ContainsAny(lowered, forms...) })); n > most {
			best, most = line, n
		}
	}
	best = text.Line(best)
	if at := slices.Index(matchedRunes(best, slices.Concat(s...)), true); at > hitLead {
		best = "…" + string([]rune(best)[at-hitLead:])
	}
	return text.Cut(best, hitChars)
}

// matchedRunes says of each character whether it is in one of the words.
func matchedRunes(line string, words []string) []bool {
	// This keeps the number of characters.
	lowered := strings.ToLower(line)
	matched := make([]bool, utf8.RuneCountInString(lowered))
	place := 0
	for at := range lowered {
		for _, word := range words {
			if strings.HasPrefix(lowered[at:], word) {
				for i := range utf8.RuneCountInString(word) {
					matched[place+i] = true
				}
			}
		}
		place++
	}
	return matched
}

// piece is a part of a line, for a page to highlight or not.
type piece struct {
	Text    string
	IsMatch bool
}

func highlight(line string, words []string) []piece {
	var pieces []piece
	runes, matched, start := []rune(line), matchedRunes(line, words), 0
	for i := range runes {
		if i+1 == len(runes) || matched[i+1] != matched[i] {
			pieces, start = append(pieces, piece{string(runes[start : i+1]), matched[i]}), i+1
		}
	}
	return pieces
}
