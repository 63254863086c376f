package search

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"curator/internal/similar/terms"
)

const (
	// maxTerms bounds the work on a pasted page. Later terms are left out.
	maxTerms = 64
	// maxCount is where more repeats of a term would barely change a score.
	maxCount = 32
	// shortestStem is the length from which a term also finds the longer words that begin with it.
	shortestStem = 4
	// byRarity lists letters and digits from the most common in English to the least.
	byRarity = "etaoinsrlcdhumpfgbywv012kx3456789jqz"
)

type query struct {
	terms []term
	// foldsUnicode is set if a term has letters outside ASCII with two cases, which are slower to compare.
	foldsUnicode bool
}

// term is a word's stem or a pair of characters, in lower case.
type term struct {
	word string
	text []byte
	// rare is the index of the byte to search for first.
	rare int
	// unspaced is set for scripts that do not mark where a word begins.
	unspaced bool
}

func parseQuery(words string) *query {
	words = strings.ToLower(norm.NFC.String(width.Fold.String(words)))
	fields := strings.FieldsFunc(words, func(r rune) bool { return !isWordRune(r) })
	q := &query{}
	vocabulary := terms.NewVocabulary()
	for _, id := range vocabulary.Append(nil, joinUnspaced(fields)) {
		q.add(vocabulary.Spelling(id), vocabulary.Stem(id))
	}
	// What says nothing when skills are compared may still be what a person looks for: 404, 猫, or "how to" alone.
	nothingElse := len(q.terms) == 0
	for _, field := range fields {
		first, size := utf8.DecodeRuneInString(field)
		isNumber := len(field) > 1 && strings.Trim(strings.TrimPrefix(field, "v"), "0123456789") == ""
		if nothingElse || isNumber || size == len(field) && terms.Unspaced(first) {
			q.add(field, field)
		}
	}
	return q
}

// joinUnspaced drops the spaces that a script does not need, so that a query means the same with and without them.
func joinUnspaced(fields []string) string {
	var joined strings.Builder
	var previous rune
	for _, field := range fields {
		if first, _ := utf8.DecodeRuneInString(field); !terms.Unspaced(previous) || !terms.Unspaced(first) {
			joined.WriteByte(' ')
		}
		joined.WriteString(field)
		previous, _ = utf8.DecodeLastRuneInString(field)
	}
	return joined.String()
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func (q *query) add(word, stem string) {
	if len(stem) > shortestStem {
		stem = strings.TrimSuffix(stem, "y") // So that query finds queries.
	}
	if len(q.terms) == maxTerms || slices.ContainsFunc(q.terms, func(t term) bool { return string(t.text) == stem }) {
		return
	}
	first, size := utf8.DecodeRuneInString(stem)
	// A character's last byte varies most.
	t := term{word: word, text: []byte(stem), rare: size - 1, unspaced: terms.Unspaced(first)}
	for i, b := range t.text {
		if size == 1 && strings.IndexByte(byRarity, b) > strings.IndexByte(byRarity, t.text[t.rare]) {
			t.rare = i
		}
	}
	q.terms = append(q.terms, t)
	hasCase := func(r rune) bool { return r >= utf8.RuneSelf && unicode.SimpleFold(r) != r }
	q.foldsUnicode = q.foldsUnicode || strings.ContainsFunc(stem, hasCase)
}

// words lists the words that were found, or those that were not. Overlapping pairs of characters are joined again.
// A pair that was not found is left out if a neighbour was: it spans two words.
func (q *query) words(found func(term int) bool, want bool) []string {
	var words []string
	previous := -2
	for i, t := range q.terms {
		continues := i > 0 && t.overlaps(q.terms[i-1])
		continued := i+1 < len(q.terms) && q.terms[i+1].overlaps(t)
		if found(i) != want || !want && (continues && continued && (found(i-1) || found(i+1))) {
			continue
		}
		if continues && previous == i-1 {
			_, size := utf8.DecodeRuneInString(t.word)
			words[len(words)-1] += t.word[size:]
		} else {
			words = append(words, t.word)
		}
		previous = i
	}
	return words
}

// overlaps reports whether t is the pair of characters that begins where before ends.
func (t term) overlaps(before term) bool {
	_, size := utf8.DecodeRune(t.text)
	return t.unspaced && size < len(t.text) && size < len(before.text) && bytes.HasSuffix(before.text, t.text[:size])
}

// index returns where t next occurs in text that is in lower case, from an offset on, or -1.
func (t term) index(text []byte, from int) int {
	for at := from + t.rare; at < len(text); at++ {
		next := bytes.IndexByte(text[at:], t.text[t.rare])
		if next < 0 {
			break
		}
		at += next
		start := at - t.rare
		end := start + len(t.text)
		if end > len(text) || text[start] != t.text[0] || !bytes.Equal(text[start:end], t.text) {
			continue
		}
		if t.unspaced || t.isWordAt(text, start, end) {
			return start
		}
	}
	return -1
}

// isWordAt keeps art from finding start or article.
func (t term) isWordAt(text []byte, start, end int) bool {
	if before, _ := utf8.DecodeLastRune(text[:start]); continuesWord(before) {
		return false
	}
	if len(t.text) >= shortestStem {
		return true
	}
	after, _ := utf8.DecodeRune(bytes.TrimPrefix(text[end:], []byte("s")))
	return !continuesWord(after)
}

func continuesWord(r rune) bool { return unicode.IsLetter(r) && !terms.Unspaced(r) }

func (t term) count(text []byte) int {
	n := 0
	for at := t.index(text, 0); at >= 0 && n < maxCount; at = t.index(text, at+len(t.text)) {
		n++
	}
	return n
}
