package library

import (
	"fmt"

	"curator/internal/hint"
	"curator/internal/text"
)

// Protection is a reason to leave a skill alone. A set of them is their bitwise or.
type Protection uint

// The protections.
const (
	ByLock Protection = 1 << iota
	ByPin
	AsExternal
	AsBundled
	AsHub
	// ByCron is for a skill that is loaded by name: by a job, a binding, a bundle, a route or a subagent.
	ByCron
	ByAnchor
	AsUnreadable
	AsPrivate
)

const (
	// AgainstRunEdit keeps a run from changing a skill.
	AgainstRunEdit = ByLock | ByPin | AsExternal | AsBundled | AsHub | AsUnreadable | AsPrivate
	// AgainstRunRemoval keeps a run from archiving a skill or merging it away.
	AgainstRunRemoval = AgainstRunEdit | ByCron | ByAnchor
)

// ProtectedError reports a change that a skill's protection refuses.
type ProtectedError struct {
	Skill      *Skill
	Protection Protection
}

// Check returns a [ProtectedError] for the first of the given protections that the skill has, or nil.
func (s *Skill) Check(protections Protection) error {
	for _, p := range []struct {
		Protection
		applies bool
	}{
		{ByLock, s.Locked},
		{ByPin, s.Pinned},
		{AsExternal, s.Origin == External},
		{AsBundled, s.Origin == Bundled},
		{AsHub, s.Origin == Hub},
		{ByCron, s.CronJob != "" || s.Binding != ""},
		{ByAnchor, s.Anchor != ""},
		{AsUnreadable, s.Problem != nil},
		{AsPrivate, s.Private},
	} {
		if p.applies && protections&p.Protection != 0 {
			return &ProtectedError{s, p.Protection}
		}
	}
	return nil
}

func (e *ProtectedError) Error() string { return e.Skill.Path + " is " + e.Reason() }

// Reason completes "the skill is …".
func (e *ProtectedError) Reason() string {
	switch e.Protection {
	case ByLock:
		return "locked"
	case ByPin:
		return "pinned"
	case AsExternal:
		return "external (a symlink, a nested clone or in external_dirs)"
	case AsPrivate:
		return "private (an ignore rule keeps it on this machine)"
	case AsBundled:
		return "bundled with Hermes"
	case AsHub:
		return "installed from a hub"
	case ByCron:
		if e.Skill.CronJob == "" {
			return e.Skill.Binding
		}
		return fmt.Sprintf("used by the cron job %q", e.Skill.CronJob)
	case ByAnchor:
		return "tied to the link or clone " + e.Skill.Anchor
	}
	return fmt.Sprintf("unreadable: %v", e.Skill.Problem)
}

// Hint says how a person can lift the protection.
func (e *ProtectedError) Hint() hint.Hint {
	skill := e.Skill.Path
	switch e.Protection {
	case ByLock:
		return hint.Run("to allow changes, run:", "unlock", skill)
	case ByPin:
		return hint.Run("to allow this, run:", "unpin", skill)
	case AsExternal:
		return hint.Say("change it where it lives, or remove the link")
	case AsPrivate:
		return hint.Say("to share it, remove the rule; find that with: git check-ignore -v " +
			text.ShellWord(skill+"/SKILL.md"))
	case AsBundled:
		return hint.Run("runs leave it alone; to put it away, run:", "archive", skill)
	case AsHub:
		return hint.Run("runs leave it alone; to remove it, run:", "uninstall", skill)
	case ByCron:
		if e.Skill.CronJob == "" {
			return hint.Run("change that file first, or run:", "archive", "--force", skill)
		}
		return hint.Run("change the job first, or run:", "archive", "--force", skill)
	case ByAnchor:
		return hint.Say("move or remove " + e.Skill.Anchor + " first")
	}
	return hint.Find(e.Skill.Problem)
}
