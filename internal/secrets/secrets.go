// Package secrets finds keys, tokens and passwords in text, and masks them.
//
// One search goes by vendors' prefixes and assignments, and another by a value's randomness and its surroundings.
// Both are linear and use no regular expression, because they run over every
// file of a library, everything sent to a model, and every page of the console.
package secrets

import (
	"slices"
	"strings"
)

// Kind names a sort of secret in words fit for a message, such as "GitHub token".
type Kind string

// The kinds that belong to no vendor.
const (
	PrivateKey  Kind = "private key"
	WebToken    Kind = "JSON web token"
	BearerToken Kind = "authorization token"
	URLPassword Kind = "password in a URL"
	NamedValue  Kind = "secret value"
)

// Certain reports whether the kind is known by its own format, rather than guessed from the words around it.
func (k Kind) Certain() bool {
	return k != WebToken && k != BearerToken && k != URLPassword && k != NamedValue
}

// Finding says where a secret is. It never holds the secret.
type Finding struct {
	Kind       Kind
	Line       int // counted from 1
	Start, End int // byte offsets: the secret is text[Start:End]
}

// Redacted stands where [Mask] took a secret out.
const Redacted = "[redacted]"

// Find returns the secrets in text, in order and without overlaps. Placeholders are not secrets.
func Find(text string) []Finding { return FindIn("", text) }

// FindIn is [Find] for the text of a file, whose name may be all that marks a secret, as in token.txt.
func FindIn(file, text string) []Finding {
	marked := findMarked(text)
	found := slices.Clone(marked)
	// Where both searches find a secret, the first gives its extent: the ids that people have passed depend on it.
	for _, value := range findValues(file, text) {
		for len(marked) > 0 && marked[0].End <= value.Start {
			marked = marked[1:]
		}
		if len(marked) == 0 || marked[0].Start >= value.End {
			found = append(found, value)
		}
	}
	slices.SortFunc(found, byStart)
	line, counted := 1, 0
	for i, f := range found {
		line += strings.Count(text[counted:f.Start], "\n")
		found[i].Line, counted = line, f.Start
	}
	return found
}

func byStart(a, b Finding) int { return a.Start - b.Start }

// Mask replaces each secret with [Redacted]. Line numbers stay the same, and JSON stays valid.
func Mask(text string) string { return MaskIn("", text) }

// MaskIn is [Mask] for the text of a file: see [FindIn].
func MaskIn(file, text string) string {
	found := append(findMarked(text), findValues(file, text)...)
	if len(found) == 0 {
		return text
	}
	slices.SortFunc(found, byStart)
	var out strings.Builder
	out.Grow(len(text))
	copied := 0
	for _, f := range found {
		if f.Start >= copied {
			out.WriteString(text[copied:f.Start] + Redacted)
			copied = f.Start
		}
		if f.End > copied {
			out.WriteString(strings.Repeat("\n", strings.Count(text[copied:f.End], "\n")))
			copied = f.End
		}
	}
	out.WriteString(text[copied:])
	return out.String()
}

// findMarked returns the secrets that have a vendor's prefix, or follow their name directly.
func findMarked(text string) []Finding {
	var found []Finding
	for i := 0; i < len(text); {
		if text[i] == ' ' {
			i++
			continue
		}
		if !isWord(text[i]) {
			i += max(colourLen(text[i:]), separatorLen(text[i:]))
			continue
		}
		end := i + 1
		for end < len(text) && isWord(text[end]) {
			end++
		}
		if isProse(text, i, end) {
			i = end + 1
			continue
		}
		if f := atWord(text, i, end); f.Kind != "" {
			found = append(found, f)
			end = f.End
		}
		i = end
	}
	return found
}

// isProse rules out most words cheaply: short ones that another word follows, other than flags, Bearer and BEGIN.
func isProse(text string, start, end int) bool {
	return end-start < 20 && end+1 < len(text) && text[end] == ' ' && isWord(text[end+1]) &&
		text[start] > '-' && text[start]|0x20 != 'b' && text[end-1] != 'N'
}

// atWord returns the secret that text[start:end] is or introduces, or the zero Finding.
func atWord(text string, start, end int) Finding {
	if f := vendorKey(text, start, end); f.Kind != "" || end == len(text) {
		return f
	}
	switch word := text[start:end]; {
	case strings.HasSuffix(word, "--BEGIN"):
		return privateKey(text, end)
	case len(word) == 6 && strings.EqualFold(word, "bearer"), word == "Basic":
		return authorization(text, end)
	case text[end] == ':' && end+1 < len(text) && (text[end+1] == '/' || text[end+1] == '\\'):
		return urlPassword(text, end)
	}
	return namedValue(text, start, end)
}

// separatorLen steps over a whole JSON or URL escape, so that the n of \n does not join the next word.
func separatorLen(s string) int {
	switch {
	case s[0] == '%' && len(s) >= 3 && span(s[:3], 1, isHex) == 3:
		return 3
	case s[0] != '\\' || len(s) < 2:
		return 1
	case s[1] == 'n' || s[1] == 'r' || s[1] == 't':
		return 2
	case s[1] == 'u' && len(s) >= 6 && span(s[:6], 2, isHex) == 6:
		return 6
	}
	return 1
}

// span returns the end of the run of bytes that starts at from and satisfies in.
func span(s string, from int, in func(byte) bool) int {
	for from < len(s) && in(s[from]) {
		from++
	}
	return from
}

var wordBytes = func() (set [256]bool) {
	for c := range byte(128) {
		set[c] = isAlnum(c) || c == '_' || c == '-'
	}
	return set
}()

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isAlnum(c byte) bool  { return isLower(c|0x20) || isDigit(c) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isWord(c byte) bool   { return wordBytes[c] }
func isDotted(c byte) bool { return isWord(c) || c == '.' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isToken(c byte) bool  { return isDotted(c) || isBase64(c) || c == '~' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
