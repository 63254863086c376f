package text

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Count gives "1 skill" or "3 skills", for a noun whose plural adds an s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// List joins at most limit items, and counts the rest: "a, b and 3 more".
func List(items []string, limit int) string {
	if len(items) <= limit {
		return strings.Join(items, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(items[:limit], ", "), len(items)-limit)
}

// Cut shortens s to at most limit characters, ending in an ellipsis if anything was dropped.
func Cut(s string, limit int) string {
	if runes := []rune(s); len(runes) > limit {
		return string(runes[:max(limit-1, 0)]) + "…"
	}
	return s
}

// Ago gives "never" for the zero time, else "5s ago", "5m ago", "5h ago" or "5d ago".
func Ago(then, now time.Time) string {
	age := max(now.Sub(then), 0)
	switch {
	case then.IsZero():
		return "never"
	case age < time.Minute:
		return fmt.Sprintf("%ds ago", int(age.Seconds()))
	case age < time.Hour:
		return fmt.Sprintf("%dm ago", int(age.Minutes()))
	case age < 24*time.Hour:
		return fmt.Sprintf("%dh ago", int(age.Hours()))
	}
	return fmt.Sprintf("%dd ago", int(age.Hours()/24))
}

// Parenthesized lists items in brackets after a space. It is "" for none.
func Parenthesized(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return " (" + strings.Join(items, ", ") + ")"
}

// Columns is the width of s in a terminal, where a Chinese character takes two.
func Columns(s string) int {
	total := 0
	for _, r := range s {
		total++
		if r < utf8.RuneSelf {
			continue
		}
		if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
			total++
		}
	}
	return total
}
