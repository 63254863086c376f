package transitions

import (
	"testing"
	"time"

	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/settings"
)

func TestNextGoesByWholeIdleDays(t *testing.T) {
	now := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	limits := settings.Settings{StaleAfterDays: 30, ArchiveAfterDays: 90}
	for idle, want := range map[time.Duration]hermes.State{
		30*day - time.Second: hermes.Active,
		30 * day:             hermes.Stale,
		90*day - time.Second: hermes.Stale,
		90 * day:             hermes.Archived,
	} {
		skill := &library.Skill{Memory: library.Memory{FirstSeen: now.Add(-400 * day), LastUsed: now.Add(-idle)}}
		if got := Next(skill, limits, now); got != want {
			t.Errorf("idle for %v: got %s, want %s", idle, got, want)
		}
	}
}
