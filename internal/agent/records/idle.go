package records

import (
	"time"

	"curator/internal/hermes"
)

const (
	dayLength = 24 * time.Hour
	// longestPause is the most days in a row with no session that are not yet a break.
	longestPause = 14 * dayLength
)

// Day is a date in UTC, as days since 1970.
type Day int32

// DayOf returns the day that t falls on.
func DayOf(t time.Time) Day { return Day(t.Unix() / int64(dayLength/time.Second)) }

// Start returns the day's first instant.
func (d Day) Start() time.Time { return time.Unix(int64(d)*int64(dayLength/time.Second), 0).UTC() }

// Idle returns the time from since to now, less the breaks: stretches of over 14 days with no session.
// days are those with a session, in order. The time before the first is not known to be a break, so it counts.
//
// With no such days it leaves out the time after lastUse, the latest use of any skill, unless that is zero.
func Idle(since, now time.Time, days []Day, lastUse time.Time) time.Duration {
	// A clock that was once wrong leaves days in the future.
	for len(days) > 0 && days[len(days)-1] > DayOf(now) {
		days = days[:len(days)-1]
	}
	if len(days) == 0 && !lastUse.IsZero() && lastUse.Before(now) {
		now = lastUse
	}
	idle := now.Sub(since)
	for i, day := range days {
		start, end := (day + 1).Start(), now
		if i+1 < len(days) {
			end = days[i+1].Start()
		}
		if end.Sub(start) > longestPause && end.After(since) {
			idle -= end.Sub(hermes.Latest(start, since))
		}
	}
	return max(idle, 0)
}
