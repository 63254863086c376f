package scan

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/hex"
	"io"
	"net/url"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"curator/internal/text"
)

const (
	maxLayers   = 3
	shortestRun = 16
	// maxInflation bounds what compressed text may grow to, as a multiple of its size.
	maxInflation = 20
)

// encodedText decodes what looks encoded, and scans the result.
// What would be a caution in the open is dangerous when someone took care to hide it.
func (d *document) encodedText(depth int) []Finding {
	if depth >= maxLayers {
		return nil
	}
	var found []Finding
	for _, run := range d.encodedRuns() {
		plain, encoding := decode(d.text[run.start:run.end])
		if plain == "" {
			continue
		}
		for _, f := range scanText("", plain, depth+1) {
			if f.Counts() {
				f.Line, f.Why = d.lineAt(run.start), f.Why+", hidden in "+encoding
				if f.Category != "secret" {
					f.Severity = Critical
				}
				found = append(found, f)
			}
		}
	}
	return found
}

func (d *document) encodedRuns() []span {
	inRun := func(c byte) bool {
		return (c|0x20)-'a' < 26 || c-'0' < 10 || c == '+' || c == '/' || c == '\\' || c == '%' || c == '-' || c == '_'
	}
	var runs []span
	for i := 0; i < len(d.text); i++ {
		start, lineStart := i, i
		for ; i < len(d.text); i++ {
			// Encoders wrap their lines at 64 or 76 characters.
			if width := i - lineStart; d.text[i] == '\n' && (width == 64 || width == 76) {
				lineStart = i + 1
			} else if !inRun(d.text[i]) {
				break
			}
		}
		if i-start >= shortestRun {
			runs = append(runs, span{start, i})
		}
	}
	for _, s := range d.statements {
		line := d.lower[s.start:s.end]
		if strings.Contains(line, "chr") || strings.Contains(line, "charcode") || strings.Contains(line, "bytes(") {
			for _, m := range term("CHARACTER_CODES").FindAllStringIndex(line, -1) {
				runs = append(runs, span{s.start + m[0], s.start + m[1]})
			}
		}
	}
	return runs
}

// decode returns "" unless run is an encoding of readable text.
func decode(run string) (plain, encoding string) {
	switch {
	case strings.ContainsAny(run, ",("):
		var codes []byte
		for _, digits := range strings.FieldsFunc(run, func(r rune) bool { return !unicode.IsDigit(r) }) {
			code, _ := strconv.ParseUint(digits, 10, 8)
			codes = append(codes, byte(code))
		}
		return readable(codes), "character codes"
	case strings.Count(run, `\`) >= 4:
		unquoted, _ := strconv.Unquote(`"` + strings.TrimRight(run, `\`) + `"`)
		return readable([]byte(unquoted)), "escapes"
	case strings.Contains(run, "%"):
		unescaped, _ := url.QueryUnescape(run)
		return readable([]byte(unescaped)), "percent-encoding"
	}
	run = strings.ReplaceAll(run, "\n", "")
	if data, err := hex.DecodeString(run); err == nil {
		return readable(data), "hex"
	}
	alphabet := base64.RawStdEncoding
	if strings.ContainsAny(run, "-_") {
		alphabet = base64.RawURLEncoding
	}
	// What decodes before an error is still worth reading.
	data, _ := alphabet.DecodeString(run)
	return readable(data), "base64"
}

func readable(data []byte) string {
	data = inflate(data)
	// PowerShell encodes its commands as UTF-16.
	if len(data) >= 4 && data[1] == 0 && data[3] == 0 {
		data = []byte(text.Decode(append([]byte("\xff\xfe"), data...)))
	}
	if len(data) < 8 || !utf8.Valid(data) ||
		bytes.ContainsFunc(data, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return ""
	}
	return string(data)
}

func inflate(data []byte) []byte {
	var r io.Reader
	var err error
	switch {
	case bytes.HasPrefix(data, []byte("\x1f\x8b")):
		r, err = gzip.NewReader(bytes.NewReader(data))
	case bytes.HasPrefix(data, []byte("\x78\x9c")), bytes.HasPrefix(data, []byte("\x78\xda")):
		r, err = zlib.NewReader(bytes.NewReader(data))
	}
	if r == nil || err != nil {
		return data
	}
	plain, _ := io.ReadAll(io.LimitReader(r, int64(len(data))*maxInflation))
	return plain
}
