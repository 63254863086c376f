package mention

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

// tokens yields the offsets of everything in s that is shaped like a path: a run of path characters
// with a separator in it, or the target of a Markdown link.
func tokens(s string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		start, separated := -1, false
		for i, r := range s + " " {
			switch {
			case isPathChar(r) && i < len(s):
				if start < 0 {
					start, separated = i, strings.HasSuffix(s[:i], "](")
				}
				separated = separated || r == '/' || r == '\\'
			case start >= 0:
				if separated && !yield(start, i) {
					return
				}
				start = -1
			}
		}
	}
}

func isPathChar(r rune) bool {
	if r >= utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' ||
		strings.ContainsRune(`/\-_.~${}@+%`, r)
}

func isASCII(r rune) bool { return r < utf8.RuneSelf }

// asciiHead cuts off the prose that Chinese and Japanese set right after a name, with no space.
func asciiHead(name string) string {
	if i := strings.IndexFunc(name, func(r rune) bool { return !isASCII(r) }); i > 0 {
		return name[:i]
	}
	return name
}

// asciiTail cuts off such prose before a name.
func asciiTail(name string) string {
	return strings.TrimLeftFunc(name[max(strings.LastIndexFunc(name, func(r rune) bool { return !isASCII(r) }), 0):],
		func(r rune) bool { return !isASCII(r) })
}

// Words yields the folder and file names in the paths of s. A text that points into a skill has its folder among them.
func Words(s string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start, end := range tokens(s) {
			for word := range strings.FieldsFuncSeq(s[start:end], func(r rune) bool { return r == '/' || r == '\\' }) {
				word = strings.TrimRight(word, ".}")
				head, tail := asciiHead(word), asciiTail(word)
				if !yield(word) || head != word && !yield(head) || tail != word && !yield(tail) {
					return
				}
			}
		}
	}
}

// Rewrite is one path that was respelled.
type Rewrite struct{ Old, New string }

// Rewrites lists the paths in which two texts differ. It reports ok = false if they differ in anything else.
// It shares nothing with the rewriting but the idea of a path, so it can check it.
func Rewrites(before, after string, names OddNames) (rewrites []Rewrite, ok bool) {
	next, stop := iter.Pull2(tokens(names.mask(after)))
	defer stop()
	beforeAt, afterAt := 0, 0
	for start, end := range tokens(names.mask(before)) {
		afterStart, afterEnd, found := next()
		if !found || before[beforeAt:start] != after[afterAt:afterStart] {
			return nil, false
		}
		if was, is := before[start:end], after[afterStart:afterEnd]; was != is {
			rewrites = append(rewrites, Rewrite{was, is})
		}
		beforeAt, afterAt = end, afterEnd
	}
	return rewrites, before[beforeAt:] == after[afterAt:]
}
