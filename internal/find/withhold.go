package find

import (
	"context"
	"slices"

	"curator/internal/agent/listing"
	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/scan"
)

// isWithheld reports whether a search must not lead an agent to a skill.
func (f finder) isWithheld(ctx context.Context, skill *library.Skill) bool {
	if f.isGated(skill) {
		return true
	}
	if skill.State != hermes.Archived {
		return false
	}
	if umbrellas := f.merges.Umbrellas(skill.Path); len(umbrellas) > 0 {
		umbrella := f.view.Library.At(umbrellas[len(umbrellas)-1])
		return umbrella == nil || f.isGated(umbrella)
	}
	removal := f.view.State.Removed[f.view.State.LivePath(skill.Path)]
	byPerson := removal.Archive == skill.Path && !removal.Commit.IsZero() &&
		change.ParseHeader(f.view.Store.Commit(removal.Commit)).Actor == change.User
	return byPerson || f.isDangerous(ctx, skill)
}

func (f finder) isGated(skill *library.Skill) bool {
	read := listing.Read(skill.Path, skill.Dir)
	isDisabled := slices.Contains(f.view.Settings.Disabled[skill.Name], "*")
	return isDisabled || read == nil || read.IsGated(f.query.Agent)
}

// isDangerous is also true of what cannot be scanned.
func (f finder) isDangerous(ctx context.Context, skill *library.Skill) bool {
	report, err := scan.Path(skill.Dir)
	if err != nil || report.Verdict != scan.Dangerous {
		return err != nil
	}
	accepted, err := records.AcceptedIDs(ctx, f.view.Store, f.view.Head)
	return err != nil || report.Accepting(accepted).Verdict == scan.Dangerous
}
