package run

import (
	"errors"
	"io/fs"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/repo"
	"curator/transitions"
)

// permit returns the protections that this library's runs may propose to override.
func (run *runner) permit() library.Protection {
	if run.repo.Settings.PinProtected {
		return 0
	}
	return library.ByPin
}

// applyRules marks skills stale and active, which takes no commit, and plans the archiving of the idle ones.
func (run *runner) applyRules(tx *repo.Tx) []change.Proposal {
	var idle []change.Proposal
	for _, skill := range tx.Library.Skills {
		if !skill.IsLocal() {
			continue
		}
		run.report.AutoTransitions.Checked++
		if errors.Is(skill.Problem, fs.ErrPermission) {
			run.unreadable = errors.Join(run.unreadable, skill.Problem)
		}
		next := run.next(tx, skill)
		if err := transitions.Exempt(skill, run.permit()); err != nil {
			// A protection is only news where it made a difference.
			if next == hermes.Archived || skill.Problem != nil || !errors.As(err, new(*library.ProtectedError)) {
				run.report.skip([]string{skill.Path}, err)
			}
			continue
		}
		if next == hermes.Archived {
			intent := transitions.ArchiveIdle(skill, tx.Now)
			idle = append(idle, change.Proposal{Intent: intent, IdleSince: skill.IdleSince(tx.Now)})
			next = hermes.Stale
		}
		if next != skill.State {
			tx.SetState(skill, next)
			transition := Transition{skill.Name, skill.Path, skill.State, next}
			run.report.StateTransitions = append(run.report.StateTransitions, transition)
		}
	}
	if err := tx.Library.UseUnknown; err != nil && len(idle) > 0 {
		var skills []string
		for _, p := range idle {
			skills = append(skills, p.Skills...)
		}
		run.report.skip(skills, transitions.WaitForUse(err, len(skills)))
		return nil
	}
	return idle
}

// next is the state that a skill's idleness calls for. A scheduled run may fall in the first days of a break,
// which look like a short pause, so it archives only what was due at the last session.
func (run *runner) next(tx *repo.Tx, skill *library.Skill) hermes.State {
	next := transitions.Next(skill, tx.Settings, tx.Now)
	if next == hermes.Archived && run.Scheduled && transitions.Next(skill, tx.Settings, skill.PauseStart(tx.Now)) != next {
		return hermes.Stale
	}
	return next
}

func isIdle(tx *repo.Tx, skill *library.Skill) bool {
	return transitions.Next(skill, tx.Settings, tx.Now) == hermes.Archived &&
		!tx.IsDeclined(change.Intent{Action: change.Archive, Skills: []string{skill.Path}})
}
