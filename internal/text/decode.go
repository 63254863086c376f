// Package text reads text as people save it, and writes it so that it stays text.
package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// BOM is the UTF-8 byte order mark.
const BOM = "\xef\xbb\xbf"

// Decode returns a file's text as UTF-8 with LF line endings and no byte order mark.
// It reads UTF-8 and UTF-16, and takes anything else for Windows-1252.
func Decode(data []byte) string {
	var s string
	if order := utf16Order(data); order != nil {
		units := make([]uint16, len(data)/2)
		for i := range units {
			units[i] = order.Uint16(data[2*i:])
		}
		s = string(utf16.Decode(units))
	} else {
		s = fromMostlyUTF8(data)
	}
	s = strings.TrimLeft(s, BOM)
	if strings.Contains(s, "\r") {
		s = strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
	}
	return s
}

// Fold is equal for two spellings of one name: in another letter case, in full-width letters,
// or with accents decomposed, as macOS stores them.
func Fold(name string) string { return strings.ToLower(norm.NFKC.String(name)) }

// IsBinary reports whether data is not text, by git's rule: a NUL in the first 8,000 bytes.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}

func utf16Order(data []byte) binary.ByteOrder {
	switch {
	case len(data) < 2:
		return nil
	case data[0] == 0xff && data[1] == 0xfe:
		return binary.LittleEndian
	case data[0] == 0xfe && data[1] == 0xff:
		return binary.BigEndian
	case len(data) < 4:
		return nil
	case data[0] != 0 && data[1] == 0 && data[2] != 0 && data[3] == 0:
		return binary.LittleEndian
	case data[0] == 0 && data[1] != 0 && data[2] == 0 && data[3] != 0:
		return binary.BigEndian
	}
	return nil
}

// fromMostlyUTF8 converts stray bytes one by one, so that one bad byte does not garble a whole file.
func fromMostlyUTF8(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
	windows1252 := []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")
	var out strings.Builder
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if r == utf8.RuneError && size == 1 {
			if r = rune(data[0]); r < 0xa0 {
				r = windows1252[r-0x80]
			}
		}
		out.WriteRune(r)
		data = data[size:]
	}
	return out.String()
}
