package console

import (
	"html/template"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"curator/internal/text"
)

func (s *Server) templateFuncs() template.FuncMap {
	return template.FuncMap{
		"when":     func(t time.Time) template.HTML { return timeTag(t, relative(t, s.Now())) },
		"clock":    func(t time.Time) template.HTML { return timeTag(t, t.Local().Format("15:04")) },
		"date":     func(t time.Time) template.HTML { return timeTag(t, t.Local().Format("2 Jan 2006, 15:04")) },
		"day":      func(t time.Time) string { return dayName(t, s.Now()) },
		"duration": func(from, to time.Time) string { return max(to.Sub(from), 0).Round(time.Second).String() },
		"command":  func(words string) string { return s.Command(strings.Fields(words)...) },
		"count": func(n int, noun string) string {
			return strings.Replace(text.Count(n, noun), strconv.Itoa(n), grouped(n), 1)
		},
		"gist":       gist,
		"icon":       icon,
		"number":     grouped,
		"compact":    compact,
		"lang":       language,
		"safe":       text.Safe,
		"markdown":   markdown,
		"markdownIn": markdownIn,
		"sessionURL": sessionURL,
		"fileURL":    fileURL,
		"words":      func(s string) string { return strings.ReplaceAll(s, "_", " ") },
		"list":       func(items ...string) []string { return items },
	}
}

func icon(name string) template.HTML {
	return template.HTML(`<svg class="icon" aria-hidden="true"><use href="#i-` + template.HTMLEscapeString(name) +
		`"/></svg>`)
}

func timeTag(t time.Time, label string) template.HTML {
	if t.IsZero() {
		return "never"
	}
	return template.HTML(`<time datetime="` + t.UTC().Format(time.RFC3339) + `" title="` +
		t.Local().Format("Mon 2 Jan 2006, 15:04:05 -07:00") + `">` + label + "</time>")
}

func relative(t, now time.Time) string {
	switch {
	case now.Sub(t).Abs() < time.Minute:
		return "just now"
	case t.After(now):
		return "in " + strings.TrimSuffix(text.Ago(now, t), " ago")
	}
	return text.Ago(t, now)
}

func dayName(t, now time.Time) string {
	switch t.Local().Format(time.DateOnly) {
	case now.Local().Format(time.DateOnly):
		return "Today"
	case now.Local().AddDate(0, 0, -1).Format(time.DateOnly):
		return "Yesterday"
	}
	return t.Local().Format("Monday, 2 January 2006")
}

// grouped gives 12,345.
func grouped(n int) string { return humanize.Comma(int64(n)) }

// compact gives 950, 31K or 1.2M.
func compact(n int) string {
	value, unit := float64(n), ""
	for _, larger := range []string{"K", "M", "B"} {
		if value >= 999.5 {
			value, unit = value/1000, larger
		}
	}
	if value >= 10 {
		value = math.Round(value)
	}
	return strings.TrimSuffix(strconv.FormatFloat(value, 'f', 1, 64), ".0") + unit
}

// language tells the browser which of the CJK fonts and line-breaking rules a text needs: they share characters.
func language(s string) string {
	found := "en"
	for _, r := range s {
		switch {
		case r < 0x1100:
		case unicode.In(r, unicode.Hiragana, unicode.Katakana):
			return "ja"
		case unicode.Is(unicode.Hangul, r):
			return "ko"
		case unicode.Is(unicode.Han, r):
			found = "zh"
		}
	}
	return found
}
