package find

import (
	"cmp"
	"context"
	"path"
	"slices"

	"curator/internal/agent/listing"
	"curator/internal/hermes"
	"curator/internal/history"
	"curator/internal/install/records"
	"curator/internal/library"
	"curator/internal/scan"
)

// isWithheld reports whether a search must not lead an agent to a skill.
func (f finder) isWithheld(ctx context.Context, skill *library.Skill) bool {
	if f.isGated(skill.Name, skill.Dir) {
		return true
	}
	if skill.State != hermes.Archived {
		return false
	}
	lead, ok := f.leads.Of(skill)
	if !ok || lead.Fate == history.PutAway {
		return true
	}
	holder := f.view.Abs(cmp.Or(lead.Archive, lead.Into))
	if lead.Into != "" && f.isGated(path.Base(lead.Into), holder) {
		return true
	}
	// What is live has been let in.
	return lead.Fate == history.Archived && f.isDangerous(ctx, holder)
}

func (f finder) isGated(name, dir string) bool {
	skill := listing.Read(name, dir)
	return slices.Contains(f.view.Settings.Disabled[name], "*") || skill == nil || skill.IsGated(f.query.Agent)
}

// isDangerous is also true of what cannot be scanned.
func (f finder) isDangerous(ctx context.Context, dir string) bool {
	report, err := scan.Path(dir)
	if err != nil || report.Verdict != scan.Dangerous {
		return err != nil
	}
	accepted, err := records.AcceptedIDs(ctx, f.view.Store, f.view.Head)
	return err != nil || report.Accepting(accepted).Verdict == scan.Dangerous
}
