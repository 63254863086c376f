package text

import "strings"

// Parenthesized lists items in brackets after a space. It is "" for none.
func Parenthesized(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return " (" + strings.Join(items, ", ") + ")"
}
