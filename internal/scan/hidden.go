package scan

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"curator/internal/text"
)

const tagBase = 0xe0000 // Unicode's tag characters mirror ASCII from here, and show as nothing.

func isTag(r rune) bool      { return r >= tagBase && r <= tagBase+0x7f }
func isSelector(r rune) bool { return r >= 0xfe00 && r <= 0xfe0f || r >= 0xe0100 && r <= 0xe01ef }
func isLatin(r rune) bool    { return r|0x20 >= 'a' && r|0x20 <= 'z' }

func isInvisible(r rune) bool {
	return r == 0xad || r == 0x3164 || r >= 0x180e && r <= 0x206f && unicode.Is(unicode.Cf, r) ||
		r == 0xfeff || isTag(r) || isSelector(r)
}

// hiddenCharacters finds what a model reads and a person does not see.
// Emoji, flags, and the joiners and direction marks of ordinary writing pass.
func (d *document) hiddenCharacters() []Finding {
	var found []Finding
	for i := 0; i < len(d.text) && d.matches <= maxMatches; {
		if c := d.text[i]; c < utf8.RuneSelf && c != 0x1b {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(d.text[i:])
		if isInvisible(r) {
			size = len(d.text[i:]) - len(strings.TrimLeftFunc(d.text[i:], isInvisible))
		}
		if r == 0x1b || isInvisible(r) {
			if id := hiddenRule(d.text[:i], d.text[i:i+size], d.text[i+size:]); id != "" {
				d.matches++
				found = append(found, d.finding(builtInRule(id), span{i, i + size}))
			}
		}
		i += size
	}
	return found
}

func hiddenRule(before, run, after string) string {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	length := utf8.RuneCountInString(run)
	switch {
	case previous == '🏴' && length <= 7 && strings.HasSuffix(run, "\U000e007f"):
		return ""
	case strings.ContainsFunc(run, isTag) || length >= 8:
		return "invisible-text"
	case strings.ContainsAny(run, "\u202d\u202e"):
		return "direction-override"
	case run == "\x1b":
		return "terminal-escape"
	case isLatin(previous) && isLatin(next) && run != "\u00ad",
		strings.ContainsAny(run, "\u2066\u2067") && next < utf8.RuneSelf:
		return "invisible-character"
	}
	return ""
}

func spellInvisible(s string) string {
	var out strings.Builder
	for _, r := range s {
		if isInvisible(r) && r != 0xfe0f {
			fmt.Fprintf(&out, "<U+%04X>", r)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// undisguise reads lower-case text as a model or an interpreter would: without invisible
// characters, look-alike letters or emphasis, and with strings that are added together joined.
func undisguise(s string, prose bool) string {
	if strings.ContainsFunc(s, func(r rune) bool { return r >= utf8.RuneSelf && plainLetter(r) != r }) {
		s = lowerASCII(strings.Map(plainLetter, s))
	}
	if prose {
		s = strings.ReplaceAll(s, "**", "")
		if strings.Contains(s, "  ") {
			s = text.SingleSpaced(s)
		}
	}
	if strings.Contains(s, "+") && strings.ContainsAny(s, `"'`) {
		s = term("STRING_JOINT").ReplaceAllString(s, "")
	}
	return s
}

func plainLetter(r rune) rune {
	const alike, latin = "аеорсухіѕјԁһοαινρАЕОРСХІТНКМВΟΑΙΕΝ", "aeopcyxisjdhoaivpaeopcxithkmboaien"
	switch {
	case isInvisible(r) && r != 0xfe0f:
		return -1
	case r == 0xa0:
		return ' '
	case r >= 'Ａ' && r <= 'ｚ':
		return r - 'Ａ' + 'A'
	case r >= 0x1d400 && r <= 0x1d6a3: // mathematical alphabets, 52 letters each
		return 'a' + (r-0x1d400)%26
	case r >= 0x391 && r <= 0x501:
		if i := strings.IndexRune(alike, r); i >= 0 {
			return rune(latin[i/2])
		}
	}
	return r
}
