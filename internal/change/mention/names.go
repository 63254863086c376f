package mention

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// IsOdd reports whether a file or folder name holds a character that ends a path in a text, such as a space.
func IsOdd(name string) bool { return strings.ContainsFunc(name, isOddChar) }

func isOddChar(r rune) bool { return !isPathChar(r) }

// PlainName returns a name with hyphens in place of its odd characters.
func PlainName(name string) string {
	plain := strings.Join(strings.FieldsFunc(name, isOddChar), "-")
	if strings.Trim(plain, ".") == "" {
		return "skill"
	}
	return plain
}

// quoting is how a path holds an odd name.
type quoting int

const (
	// unquoted is for a path with no odd name.
	unquoted quoting = iota
	verbatim
	backslashes
	percents
	doubleQuotes
	singleQuotes
)

func (q quoting) spell(name string) string {
	switch {
	case !IsOdd(name):
		return name
	case q == doubleQuotes:
		return `"` + name + `"`
	case q == singleQuotes:
		return `'` + name + `'`
	}
	var out strings.Builder
	for _, r := range name {
		switch {
		case q == backslashes && isOddChar(r) && isASCII(r):
			out.WriteString(`\` + string(r))
		case q == percents && strings.ContainsRune(" ()", r):
			fmt.Fprintf(&out, "%%%02X", r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// quotingAfter chooses how a path that follows this text would have to hold an odd name.
func quotingAfter(before, separator string) quoting {
	line := before[strings.LastIndexByte(before, '\n')+1:]
	isQuoted := strings.Count(line, `"`)%2 == 1 || strings.HasSuffix(line, "'")
	switch {
	case strings.HasSuffix(line, "]("):
		return percents
	case isQuoted || separator != "/" || before == "":
		// A text that starts with a path is the target of a symlink.
		return verbatim
	}
	return backslashes
}

// OddNames holds the ways to write each odd name in a library, the longest first.
type OddNames []oddName

type oddName struct {
	name, spelled string
	quoting       quoting
	// masked is as long as spelled, and has only characters of a path.
	masked string
}

// AddPath adds the odd names in a library path.
func (n *OddNames) AddPath(file string) {
	for name := range strings.SplitSeq(file, "/") {
		if !IsOdd(name) || slices.ContainsFunc(*n, func(odd oddName) bool { return odd.name == name }) {
			continue
		}
		for q := verbatim; q <= singleQuotes; q++ {
			*n = append(*n, oddName{name, q.spell(name), q, maskOf(q.spell(name))})
		}
		slices.SortStableFunc(*n, func(a, b oddName) int { return len(b.spelled) - len(a.spelled) })
	}
}

func maskOf(spelled string) string {
	masked := []byte(spelled)
	for i, b := range masked {
		if b >= utf8.RuneSelf || b == '\\' || isOddChar(rune(b)) {
			masked[i] = 'A' + b%26
		}
	}
	return string(masked)
}

// mask returns s with each odd name that is a whole part of a path masked. All offsets stay the same.
func (n OddNames) mask(s string) string {
	for _, odd := range n {
		pieces := strings.Split(s, odd.spelled)
		if len(pieces) == 1 {
			continue
		}
		var out strings.Builder
		for i, piece := range pieces[:len(pieces)-1] {
			if isWholePart(piece, pieces[i+1]) {
				out.WriteString(piece + odd.masked)
			} else {
				out.WriteString(piece + odd.spelled)
			}
		}
		s = out.String() + pieces[len(pieces)-1]
	}
	return s
}

func isWholePart(before, after string) bool {
	previous, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, "."))
	isSeparator := func(r rune) bool { return r == '/' || r == '\\' }
	isEdge := func(r rune) bool { return isSeparator(r) || isOddChar(r) || !isASCII(r) }
	isInPath := isSeparator(previous) || isSeparator(next) || strings.HasSuffix(before, "](")
	return isInPath && isEdge(previous) && isEdge(next)
}

func (n OddNames) unmask(part string) (oddName, bool) {
	at := slices.IndexFunc(n, func(odd oddName) bool { return odd.masked == part })
	if at < 0 {
		return oddName{}, false
	}
	return n[at], true
}
