// Package transitions moves skills between active, stale and archived, and sets their marks.
//
// Each move is one commit. Edits made outside curator are committed first,
// so undoing a move never takes someone's work with it.
package transitions

import (
	"fmt"
	"time"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/text"
)

const day = 24 * time.Hour

// Next returns the state that its idleness calls for, whatever protects the skill.
func Next(skill *library.Skill, limits settings.Settings, now time.Time) hermes.State {
	switch idle := idleDays(skill, now); {
	case idle >= limits.ArchiveAfterDays:
		return hermes.Archived
	case idle >= limits.StaleAfterDays:
		return hermes.Stale
	}
	return hermes.Active
}

// Exempt says why the rules must not touch a skill, or is nil. It overlooks the protections in permit.
func Exempt(skill *library.Skill, permit library.Protection) error {
	if err := skill.Check(library.AgainstRunRemoval &^ permit); err != nil {
		return err
	}
	if skill.Record.BadTime != "" {
		return fmt.Errorf("%s may be in use: in %s its %s, which is not a clear date (write it as 2026-05-31)",
			skill.Path, hermes.UsageFile, skill.Record.BadTime)
	}
	return nil
}

// WaitForUse says that some skills seem idle, and stay because records of use cannot be read.
func WaitForUse(unreadable error, skills int) error {
	return fmt.Errorf("the archiving of %s waits: %w", text.Count(skills, "idle skill"), unreadable)
}

const idleTrailer = "Idle-Since"

// ArchiveIdle is the intent to archive a skill for being idle.
func ArchiveIdle(skill *library.Skill, now time.Time) change.Intent {
	since := skill.IdleSince(now).UTC().Format(time.DateOnly)
	reason := fmt.Sprintf("Idle for %d days, since %s.", idleDays(skill, now), since)
	if away := int((now.Sub(skill.IdleSince(now)) - skill.Idle(now)) / day); away > 0 {
		reason += fmt.Sprintf(" That leaves out %s with no sign of the agent.", text.Count(away, "day"))
	}
	return change.Intent{
		Action: change.Archive, Skills: []string{skill.Path}, Reason: reason,
		Extra: []change.Trailer{{Key: idleTrailer, Value: since}},
	}
}

// IdleSince returns the day of the last use that an idle archive knew of. It is zero for any other change.
func IdleSince(h change.Header) time.Time {
	date := h.Get(idleTrailer)
	if date == "" && h.Action == change.Archive {
		// Format 1 had no trailer, only these words.
		_, _ = fmt.Sscanf(h.Reason, "Idle for %d days, since %10s", new(int), &date)
	}
	since, _ := time.Parse(time.DateOnly, date)
	return since
}

func idleDays(skill *library.Skill, now time.Time) int {
	return int(skill.Idle(now) / day)
}
