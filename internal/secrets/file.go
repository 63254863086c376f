package secrets

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"curator/internal/text"
)

// Readings returns every text that some program would take a file for, with [text.Decode]'s last.
// It is for searches that must miss nothing. None of the others is fit to show or to store.
func Readings(data []byte) []string {
	var others []encoding.Encoding
	if bytes.IndexByte(data[:min(len(data), 2)], 0) >= 0 {
		others = append(others,
			unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM))
	} else if !text.IsBinary(data) && !utf8.Valid(data) {
		others = append(others, charmap.Windows1252)
	}
	var readings []string
	for _, other := range others {
		decoded, _ := other.NewDecoder().Bytes(data) // It replaces bad input, and never fails.
		readings = append(readings, text.Decode(decoded))
	}
	return append(readings, text.Decode(data))
}

// InFile calls visit with each secret in a file, however the file is encoded.
func InFile(file string, data []byte, visit func(found Finding, value string)) {
	var earlier []Finding
	for _, reading := range Readings(data) {
		findings := FindIn(file, reading)
		for _, found := range findings {
			isSame := func(f Finding) bool { return f.Line == found.Line && f.Kind == found.Kind }
			if !slices.ContainsFunc(earlier, isSame) {
				visit(found, reading[found.Start:found.End])
			}
		}
		earlier = append(earlier, findings...)
	}
}

// MaskedLine returns one line of a file with its secrets masked, cut to at most limit characters around the first.
// The whole file is masked, because what marks a secret may be on another line.
func MaskedLine(file string, data []byte, number, limit int) string {
	for _, reading := range Readings(data) {
		lines := strings.SplitN(MaskIn(file, reading), "\n", number+1)
		if len(lines) < number || !strings.Contains(lines[number-1], Redacted) {
			continue
		}
		line := strings.TrimSpace(text.Line(lines[number-1]))
		before, _, _ := strings.Cut(line, Redacted)
		if lead := []rune(before); len(lead) > limit/2 && utf8.RuneCountInString(line) > limit {
			line = "…" + string(lead[len(lead)-limit/2:]) + line[len(before):]
		}
		return text.Cut(line, limit)
	}
	return ""
}
