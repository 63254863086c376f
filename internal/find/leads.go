package find

import (
	"sync"

	"curator/internal/hermes"
	"curator/internal/history"
	"curator/internal/library"
	"curator/repo"
)

// Leads says where the skills in the archive lead. It reads nothing until it is asked about one.
type Leads struct {
	view *repo.View
	// away is keyed by the path where a skill lived.
	away func() map[string]history.Lead
}

// NewLeads follows the skills of one view.
func NewLeads(v *repo.View) Leads {
	return Leads{v, sync.OnceValue(func() map[string]history.Lead {
		away := map[string]history.Lead{}
		for _, lead := range history.NewLeads(v).Away() {
			away[lead.Path] = lead
		}
		return away
	})}
}

// Of reports false for a live skill, and for a copy in the archive that a later version has replaced.
func (l Leads) Of(skill *library.Skill) (history.Lead, bool) {
	if skill.State != hermes.Archived {
		return history.Lead{}, false
	}
	lead, ok := l.away()[l.view.State.LivePath(skill.Path)]
	return lead, ok && (lead.Into != "" || lead.Archive == skill.Path)
}
