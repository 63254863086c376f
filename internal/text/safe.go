package text

import (
	"strconv"
	"strings"
	"unicode"
)

// Safe spells out the characters that would control a terminal or reorder what it shows.
// Tabs and newlines stay.
func Safe(s string) string {
	if !strings.ContainsFunc(s, controlsTerminal) {
		return s
	}
	var out strings.Builder
	for _, r := range s {
		if controlsTerminal(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

func controlsTerminal(r rune) bool {
	if r >= ' ' && r < 0x7f || r == '\n' || r == '\t' {
		return false
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// Line folds s into one [Safe] line.
func Line(s string) string { return Safe(SingleSpaced(s)) }

// ShellWord quotes s, if it needs it, for a command that a person will paste.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:@+=,", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// ShellWords joins each [ShellWord] with a space.
func ShellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = ShellWord(word)
	}
	return strings.Join(quoted, " ")
}
