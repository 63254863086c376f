package hermes

import (
	"strconv"
	"strings"
	"time"
)

// FormatTime spells a time as Hermes does: UTC, six fraction digits or none, never "Z".
func FormatTime(t time.Time) string {
	t = t.UTC().Truncate(time.Microsecond)
	if t.Nanosecond() == 0 {
		return t.Format("2006-01-02T15:04:05+00:00")
	}
	return t.Format("2006-01-02T15:04:05.000000+00:00")
}

// ParseTime reads any unambiguous spelling of a time; one with no zone is UTC.
// It refuses 01/02/2026, which is two different days.
func ParseTime(s string) (time.Time, bool) {
	s = strings.TrimSpace(s)
	if t, err := time.Parse(time.RFC3339Nano, s); err == nil || s == "" {
		return t, err == nil
	}
	if n, err := strconv.ParseFloat(s, 64); err == nil && n >= 1e9 && n < 1e13 {
		if n < 1e11 {
			n *= 1000
		}
		return time.UnixMilli(int64(n)).UTC(), true
	}
	s = strings.ToUpper(s)
	for _, date := range []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2006年1月2日", "2 Jan 2006", "2 January 2006",
		"2-Jan-2006", "Jan 2, 2006", "January 2, 2006", "Mon, 2 Jan 2006",
	} {
		clocks := []string{"", "T15:04:05", " 15:04:05", "T15:04", " 15:04", "T150405", " 3:04:05 PM", " 3:04 PM"}
		for _, clock := range clocks {
			for _, zone := range []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " UTC", " GMT"} {
				if t, err := time.Parse(date+clock+zone, s); err == nil {
					return t, true
				}
			}
		}
	}
	return time.Time{}, false
}
