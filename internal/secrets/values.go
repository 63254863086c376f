package secrets

import (
	"path"
	"slices"
	"strings"

	"curator/internal/text"
)

// A valueSearch starts from each value that looks generated or chosen as a password, and asks what stands around it.
type valueSearch struct {
	// text has the offsets of the original: see [unescaped].
	text string
	// file is what the file's name says of its content.
	file     nameSense
	isCookie bool
	// isTokenJSON is set for a file such as token.json, whose random values need no telling name.
	isTokenJSON bool
	table       table
	// The line at hand is text[lineStart:lineEnd].
	lineStart, lineEnd int
}

// findValues returns the secrets that only their surroundings give away.
func findValues(file, text string) []Finding {
	name := strings.ToLower(path.Base(file))
	s := valueSearch{text: unescaped(text), file: fileSays(name), isCookie: isCookieFile(name)}
	s.isTokenJSON = strings.HasSuffix(name, "token.json")
	var found []Finding
	for line := range strings.Lines(s.text) {
		s.lineStart, s.lineEnd = s.lineEnd, s.lineEnd+len(line)
		s.table.next(line)
		for i := s.lineStart; i < s.lineEnd; {
			if !fieldBytes[s.text[i]] {
				i++
				continue
			}
			end := i + 1
			for end < s.lineEnd && fieldBytes[s.text[end]] {
				end++
			}
			// Most fields are short words between blanks.
			if end-i < shortestPassword && s.text[i] != '-' && (end == s.lineEnd || s.text[end] <= ' ') {
				i = end
				continue
			}
			if f := s.atField(i, end); f.Kind != "" {
				found = append(found, f)
				end = max(end, f.End)
			}
			i = end
		}
	}
	return found
}

// fieldBytes holds the bytes that a value without quotes can have.
var fieldBytes = func() (set [256]bool) {
	for c := byte('!'); c <= '~'; c++ {
		set[c] = !strings.ContainsRune("\"'`<>|,;:=()[]{}", rune(c))
	}
	return set
}()

// atField returns the secret that text[start:end] is, starts or introduces, or the zero Finding.
func (s *valueSearch) atField(start, end int) Finding {
	if f := s.byPosition(start, end); f.Kind != "" {
		return f
	}
	if quoted := s.quotedEnd(start); quoted > end && s.isSecret(start, quoted) {
		return Finding{Kind: NamedValue, Start: start, End: quoted}
	}
	if end-start < shortestPassword {
		return Finding{}
	}
	// Emphasis and a full stop are not part of the value, and base64's padding is.
	value := strings.TrimLeft(s.text[start:end], "*")
	start = end - len(value)
	end = start + len(strings.TrimRight(value, ".*"))
	padded := span(s.text, end, func(c byte) bool { return c == '=' })
	if padded < s.lineEnd && fieldBytes[s.text[padded]] {
		// Then it is a name, with its value after the sign.
		if padded > end {
			return Finding{}
		}
	} else if padded-end <= 2 && end-start >= shortestKey {
		end = padded
	}
	if !s.isSecret(start, end) {
		return Finding{}
	}
	return Finding{Kind: NamedValue, Start: start, End: end}
}

// quotedEnd returns the end of the string without blanks that opens just before start, or 0.
func (s *valueSearch) quotedEnd(start int) int {
	if start == 0 || !isQuote(s.text[start-1]) {
		return 0
	}
	end := span(s.text[:min(s.lineEnd, start+128)], start, isUnquoted)
	if end == len(s.text) || s.text[end] != s.text[start-1] {
		return 0
	}
	return end
}

func isQuote(c byte) bool    { return c == '"' || c == '\'' || c == '`' }
func isUnquoted(c byte) bool { return c > ' ' && c < 0x7f && !isQuoting(c) }

// isSecret weighs the value against its surroundings: the less random it is, the more they must say.
func (s *valueSearch) isSecret(start, end int) bool {
	value := s.text[start:end]
	isCall := strings.HasPrefix(s.text[end:], "(")
	if isCall || len(value) < shortestPassword || len(value) > longestSecret || !isMixed(value) {
		return false
	}
	generated := looksGenerated(value)
	if !generated && !looksChosen(value) {
		return false
	}
	if (start == 0 || !isQuote(s.text[start-1])) && readsAsCode(value) {
		return false
	}
	if generated && s.inCookie(start) {
		return true
	}
	said := s.table.says(s.text[s.lineStart:s.lineEnd], start-s.lineStart, end-s.lineStart)
	before := s.text[max(0, start-reach):start]
	if isSubscript(before) {
		return false
	}
	if said == saysNothing && followsUser(before) {
		said = saysPassword
	}
	if said == saysNothing {
		said = saidBefore(before)
	}
	if said == saysNothing {
		said = saidAfter(s.text[end:min(s.lineEnd, end+reach)])
	}
	if said == saysNothing && s.isTokenJSON {
		said = saysKey
	}
	if said == saysNothing && s.lineEnd-s.lineStart < len(value)+reach {
		if strings.Trim(s.text[s.lineStart:s.lineEnd], " \t\r\n\"'") == value {
			said = s.file
		}
	}
	return said == saysPassword || said == saysKey && generated
}

// isSubscript reports whether the value after before is the name of an entry, as in row["name"].
func isSubscript(before string) bool {
	owner, opens := strings.CutSuffix(strings.TrimRight(before, "\"'"), "[")
	return opens && owner != "" && isWord(owner[len(owner)-1]) && !strings.HasSuffix(owner, "CDATA")
}

func isCookieFile(name string) bool {
	return strings.Contains(name, "cookie") && slices.Contains([]string{"", ".txt", ".json", name}, path.Ext(name))
}

// inCookie reports whether a value is in a Cookie header, a cookie jar, or a browser's export of one.
func (s *valueSearch) inCookie(start int) bool {
	before := strings.ToLower(s.text[max(s.lineStart, start-4*reach):start])
	switch lead := strings.TrimRight(before, "\"' "); {
	case strings.HasSuffix(lead, "\t") && (strings.Contains(lead, "\ttrue") || strings.Contains(lead, "\tfalse")):
		return strings.Count(lead, "\t") == 6
	case strings.HasSuffix(before, "="):
		header := before[strings.LastIndexAny(before, "\"'`")+1:]
		named := before[max(0, len(before)-len(header)-16):]
		isCurl := strings.Contains(named, " -b ") && strings.Contains(before, "curl")
		return s.isCookie || isCurl || text.ContainsAny(named, "cookie:", "cookie ", "cookie=", `cookie"`, "cookie'")
	case strings.HasSuffix(lead, ":") && strings.HasSuffix(strings.TrimRight(lead, "\"': "), "value"):
		return s.isCookie || strings.Contains(s.text[max(0, start-reach):min(len(s.text), start+2*reach)], "httpOnly")
	}
	return false
}

// A table follows consecutive lines that have the same number of cells. The first names the columns.
type table struct {
	header, divider string
	dividers, rows  int
}

func (t *table) next(line string) {
	if t.dividers > 0 && strings.Count(line, t.divider) == t.dividers {
		t.rows++
		return
	}
	*t = table{header: line}
	for _, divider := range [...]string{"|", "\t", ","} {
		if t.dividers = strings.Count(line, divider); t.dividers > 0 {
			t.divider = divider
			return
		}
	}
}

// says returns what the column's name says of row[start:end], if that fills its cell.
func (t *table) says(row string, start, end int) nameSense {
	const padding, longestRow = " \r\n\"'`*", 2000
	if t.rows == 0 || len(row) > longestRow || len(t.header) > longestRow {
		return saysNothing
	}
	column := strings.Count(row[:start], t.divider)
	if strings.Trim(strings.Split(row, t.divider)[column], padding) != row[start:end] {
		return saysNothing
	}
	name := strings.Trim(strings.Split(t.header, t.divider)[column], padding)
	if strings.ContainsAny(name, ":=") {
		return saysNothing
	}
	return saidBefore(name + ": ")
}
