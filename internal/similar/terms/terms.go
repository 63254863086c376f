// Package terms cuts text into the words by which skills are compared.
//
// Scripts that put spaces between words give stemmed words. Chinese, Japanese,
// Korean and Thai give each pair of adjacent characters, which needs no dictionary.
package terms

import (
	"unicode"
	"unicode/utf8"
)

// ID names a term in one [Vocabulary]. IDs count up from 0.
type ID int32

// noTerm marks a word that says nothing about a subject.
const noTerm ID = -1

// maxWord is the length in bytes past which a word is a hash or a key, not a word.
const maxWord = 40

// A Vocabulary numbers terms. It is not safe for concurrent use.
type Vocabulary struct {
	byWord, byStem map[string]ID
	spellings      []string
}

// NewVocabulary returns an empty vocabulary.
func NewVocabulary() *Vocabulary {
	return &Vocabulary{byWord: map[string]ID{}, byStem: map[string]ID{}}
}

// Len is the number of terms seen so far.
func (v *Vocabulary) Len() int { return len(v.spellings) }

// Spelling returns the shortest word seen for a term.
func (v *Vocabulary) Spelling(id ID) string { return v.spellings[id] }

// Stem returns what the spellings of a term have in common.
func (v *Vocabulary) Stem(id ID) string { return stem(v.spellings[id]) }

// Append adds the terms of s to ids, in order and with repeats.
func (v *Vocabulary) Append(ids []ID, s string) []ID {
	var buffer [2 * maxWord]byte
	word := buffer[:0]
	emit := func() {
		if len(word) > 0 {
			if id := v.lookup(word); id != noTerm {
				ids = append(ids, id)
			}
			word = word[:0]
		}
	}
	var previous rune
	for _, r := range s {
		if Unspaced(r) {
			emit()
			if isParticle(r) {
				r = 0
			} else if previous != 0 {
				word = utf8.AppendRune(utf8.AppendRune(word, previous), r)
				emit()
			}
			previous = r
			continue
		}
		previous = 0
		r = fold(r)
		if r != 0 {
			word = utf8.AppendRune(word, r)
		} else {
			emit()
		}
	}
	emit()
	return ids
}

func (v *Vocabulary) lookup(word []byte) ID {
	if len(word) > maxWord {
		return noTerm
	}
	if id, ok := v.byWord[string(word)]; ok {
		return id
	}
	spelling, id := string(word), noTerm
	if meaningful(spelling) {
		root := stem(spelling)
		var known bool
		id, known = v.byStem[root]
		if !known {
			id = ID(len(v.spellings))
			v.byStem[root] = id
			v.spellings = append(v.spellings, spelling)
		} else if len(spelling) < len(v.spellings[id]) {
			v.spellings[id] = spelling
		}
	}
	v.byWord[spelling] = id
	return id
}

// fold returns a word's character in lower case and at normal width, or 0 for a separator.
func fold(r rune) rune {
	if r >= '！' && r <= '～' {
		r -= '！' - '!'
	}
	switch {
	case r >= 'a' && r <= 'z', r >= '0' && r <= '9':
		return r
	case r >= 'A' && r <= 'Z':
		return r + 'a' - 'A'
	case r >= utf8.RuneSelf &&
		(unicode.IsLetter(r) || unicode.Is(unicode.Mc, r) || unicode.Is(unicode.Mn, r) && r < 0xfe00):
		return unicode.ToLower(r)
	}
	return 0
}

// Unspaced reports whether r belongs to a script that is cut into pairs of characters.
func Unspaced(r rune) bool {
	if r < 0x0e00 {
		return false
	}
	return r >= 0x4e00 && r <= 0x9fff || r == 'ー' ||
		unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai)
}

// isParticle reports whether a character only joins words, so that no pair spans it.
func isParticle(r rune) bool {
	switch r {
	case '的', '和', '与', '了', '或', '及', '等', '是', 'の', 'を', 'は', 'が':
		return true
	}
	return false
}

// Tokens estimates what s costs a model: a token for each CJK character, and for every four others.
func Tokens(s string) int {
	quarters := 0
	for _, r := range s {
		switch {
		case r < utf8.RuneSelf:
			quarters++
		case Unspaced(r):
			quarters += 4
		default:
			quarters += 2
		}
	}
	return (quarters + 3) / 4
}
