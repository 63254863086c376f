// Package status finds what a person should look at:
// held changes, marks in doubt, locks that are off, and the schedule.
package status

import (
	"context"
	"fmt"
	"slices"
	"time"

	"curator/internal/library/layout"
	"curator/internal/schedule"
	"curator/internal/text"
	"curator/repo"
)

// Notice is one such thing, with the command that settles it.
type Notice struct {
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
}

// Checker finds notices.
type Checker struct {
	// Command spells a curator command for this library.
	Command func(args ...string) string
}

// Notices lists them all. It is never nil.
func (c Checker) Notices(ctx context.Context, v *repo.View, record schedule.Record) []Notice {
	notices := slices.Concat(c.holdNotices(v), c.markNotices(v), c.lockNotices(ctx, v),
		c.scheduleNotices(record, v.Now))
	return append([]Notice{}, notices...)
}

// holdNotices names each incoming change that a sync has held.
func (c Checker) holdNotices(v *repo.View) []Notice {
	var notices []Notice
	for _, p := range v.Queue {
		if p.Hold != nil {
			message := "the change to " + text.List(p.Skills, 3) + " waits on this machine: " + p.Why
			notices = append(notices, Notice{message, "read it with: " + c.Command("review", p.ID)})
		}
	}
	return notices
}

// markNotices shows where a mark and what mirrors it disagree. The mark holds meanwhile.
func (c Checker) markNotices(v *repo.View) []Notice {
	var notices []Notice
	for _, skill := range v.Library.Skills {
		for _, mark := range []layout.Mark{layout.Pinned, layout.Locked} {
			if !skill.Has(mark) || !v.State.Mirrored[mark.File(skill.Path)] {
				continue
			}
			message := skill.Path + " is " + string(mark)
			switch {
			case !v.Library.IsMirrored(skill, mark):
				message += ", but Hermes's record says that it is not"
			case !v.Library.HasMarkFile(skill, mark):
				message += ", but its mark was deleted without a commit"
			default:
				continue
			}
			next := fmt.Sprintf("keep it with: %s, or end it with: %s", c.Command(mark.Verb(), skill.Path),
				c.Command("un"+mark.Verb(), skill.Path))
			notices = append(notices, Notice{message, next})
		}
	}
	return notices
}

func (c Checker) scheduleNotices(record schedule.Record, now time.Time) []Notice {
	switch {
	case record.IsSilent(now):
		message := string(record.Scheduler) + " has stopped calling curator (last call: " +
			text.Ago(record.Called, now) + ")"
		return []Notice{{message, "put the job back with: " + c.Command("schedule", "install")}}
	case !record.IsScheduled(now):
		return []Notice{{
			"nothing is scheduled, so curator runs only when you call it",
			"to curate unattended: " + c.Command("schedule", "install"),
		}}
	}
	return nil
}
