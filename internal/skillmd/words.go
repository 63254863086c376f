package skillmd

import (
	"strings"
	"unicode"

	"curator/internal/text"
)

var (
	leadingMarker = text.Pattern(`^\s*(?:#{1,6}|[-*+]|\d{1,9}[.)])(?:\s+|$)`)
	nestedBullet  = text.Pattern(`^\s*[*+]\s`)
	underline     = text.Pattern(`^\s*(?:=+|-+)\s*$`)
	tableRule     = text.Pattern(`^[\s|:-]+$`)
	// Stars are emphasis only in pairs, around words: *.md, 2*3*4 and **/build keep theirs.
	emphasis  = text.Pattern(`(^|[\s(])\*{1,3}(\pL(?:[^*]*[\pL\pN.:!?)])?)\*{1,3}($|[\s.,:;!?)])`)
	plainWord = text.Pattern(`^\(?(?:\pL[\p{Ll}'’]*|[\p{Lu}'’]+)[.,:;!?)]*$`)
)

// Words is equal for two blocks that have the same words in the same order, whatever their case, spacing and markup.
// It is "" for a block with no words. What could be either meaning or markup counts as meaning: all of a code block,
// signs such as < and >, and the case of anything but a plain word of prose.
func (b Block) Words() string {
	if b.Kind == Rule {
		return ""
	}
	var words, code []string
	fence := ""
	for i, line := range strings.Split(strings.TrimSuffix(b.Standalone(), "\n"), "\n") {
		if i == 0 && (b.Kind == Heading || b.Kind == ListItem) {
			line = leadingMarker().ReplaceAllString(line, "")
		}
		wasOpen := fence != ""
		fence = nextFence(fence, line)
		switch {
		case wasOpen && fence != "":
			code = append(code, strings.TrimRight(line, " \t"))
		case wasOpen:
			words, code = append(words, codeWords(code)), nil
		case fence != "":
		case b.Kind == Code:
			words = append(words, codeWords([]string{line}))
		case b.Kind == Heading && i > 0 && underline().MatchString(line):
		case b.Kind == Table && i == 1 && tableRule().MatchString(line):
		case b.Kind == Table:
			words = append(words, proseWords(strings.ReplaceAll(line, "|", " | "))...)
		case i > 0:
			words = append(words, proseWords(nestedBullet().ReplaceAllString(line, "- "))...)
		default:
			words = append(words, proseWords(line)...)
		}
	}
	if len(code) > 0 {
		words = append(words, codeWords(code))
	}
	return strings.Join(words, " ")
}

func codeWords(lines []string) string { return "\n" + strings.Join(dedent(lines), "\n") + "\n" }

func proseWords(line string) []string {
	spans := strings.Split(line, "`")
	if len(spans)%2 == 0 {
		// A code span runs on to another line, so that any word may be code.
		return strings.Fields(line)
	}
	for i := 0; i < len(spans); i += 2 {
		spans[i] = foldCase(emphasis().ReplaceAllString(emphasis().ReplaceAllString(spans[i], "$1$2$3"), "$1$2$3"))
	}
	return strings.Fields(strings.Join(spans, ""))
}

// foldCase spares the value of a flag and the unit of a number: 5 MB is not 5 Mb.
func foldCase(prose string) string {
	words, previous := strings.Split(prose, " "), ""
	for i, word := range words {
		isValue := len(previous) > 1 && previous[0] == '-' ||
			previous != "" && unicode.IsDigit(rune(previous[len(previous)-1]))
		if !isValue && plainWord().MatchString(word) {
			words[i] = strings.ToLower(word)
		}
		if word != "" {
			previous = word
		}
	}
	return strings.Join(words, " ")
}
