package secrets

import (
	"strconv"
	"strings"
)

// unescaped spells out JSON's escapes and blanks colour codes, so that a tool's result reads like the text in it.
// Every byte keeps its offset.
func unescaped(text string) string {
	if !strings.Contains(text, `\`) && !strings.Contains(text, "\x1b") && !strings.Contains(text, "^[") {
		return text
	}
	plain := []byte(text)
	for i := 0; i < len(text); i++ {
		if c := text[i]; c != '\\' && c != 0x1b && c != '^' {
			continue
		}
		if length, meant := escapeAt(text[i:]); length > 0 {
			for j := range length {
				plain[i+j] = ' '
			}
			i += length - 1
			plain[i] = meant
			// A quote must stay next to its value on either side.
			if meant == '"' {
				plain[i-1] = meant
			}
		}
	}
	return string(plain)
}

// escapeAt returns the length of the escape that s starts with, or 0, and the byte that it stands for.
func escapeAt(s string) (length int, meant byte) {
	if length := colourLen(s); length > 0 {
		return length, ' '
	}
	if s[0] != '\\' || len(s) < 2 {
		return 0, 0
	}
	switch s[1] {
	case 'n':
		return 2, '\n'
	case 't':
		return 2, '\t'
	case '"':
		return 2, '"'
	case 'r', '\n':
		return 2, ' '
	case '\\':
		if strings.HasPrefix(s[2:], `\n`) {
			// A command goes on in the next line.
			return 4, ' '
		}
		return 1, ' '
	case 'u':
		code, err := strconv.ParseUint(s[2:min(len(s), 6)], 16, 16)
		if err != nil || len(s) < 6 {
			return 0, 0
		}
		if code == '<' || code == '>' {
			return 6, byte(code)
		}
		return 6, ' '
	}
	return 0, 0
}

// colourLen returns the length of the terminal code that s starts with, raw or spelled out, or 0.
func colourLen(s string) int {
	if s[0] != 0x1b && s[0] != '\\' && s[0] != '^' {
		return 0
	}
	for _, escape := range [...]string{"\x1b", `\x1b`, `\x1B`, `\u001b`, `\u001B`, `\033`, `\e`, "^["} {
		rest, ok := strings.CutPrefix(s, escape)
		if !ok || rest == "" || rest[0] != '[' && rest[0] != '(' {
			continue
		}
		end := span(rest, 1, func(c byte) bool { return isDigit(c) || c == ';' || c == '?' })
		if end < len(rest) && isAlnum(rest[end]) {
			return len(escape) + end + 1
		}
	}
	return 0
}
