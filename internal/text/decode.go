// Package text reads text as people save it, and writes it so that it stays text.
package text

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\xef\xbb\xbf"

// Decode returns a file's text as UTF-8 with LF line endings and no byte order mark.
// It reads UTF-8, and UTF-16 with its mark. Other bytes become U+FFFD: see [CheckUTF8] before writing the text back.
func Decode(data []byte) string {
	// The decoder replaces bad input, and never fails.
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	s := string(decoded)
	if !utf8.Valid(decoded) {
		s = string([]rune(s))
	}
	s = strings.TrimLeft(s, BOM)
	if strings.Contains(s, "\r") {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	}
	return s
}

// CheckUTF8 returns an error that names the file and its first line that is not UTF-8 text.
func CheckUTF8(file string, data []byte) error {
	number := 0
	for line := range bytes.Lines(data) {
		number++
		if !utf8.Valid(line) || bytes.IndexByte(line, 0) >= 0 {
			return fmt.Errorf("%s is not UTF-8 at line %d", file, number)
		}
	}
	return nil
}

// Fold is equal for two spellings of one name: in another letter case, in full-width letters,
// or with accents decomposed, as macOS stores them.
func Fold(name string) string { return strings.ToLower(norm.NFKC.String(name)) }

// IsBinary reports whether data is not text, by git's rule: a NUL in the first 8,000 bytes.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

// SingleSpaced trims s, and turns each run of white space into one space.
func SingleSpaced(s string) string { return strings.Join(strings.Fields(s), " ") }

// ContainsAny reports whether s contains one of the words.
func ContainsAny(s string, words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(s, word) })
}
