package library

import (
	"cmp"
	"slices"
	"time"
)

// Counts say how often a skill was used, viewed and patched.
type Counts struct {
	// Since is when the counting began. Two machines share it if the home of one is a copy of the other's.
	Since   time.Time `json:"since,omitzero"`
	Uses    int       `json:"uses,omitempty"`
	Views   int       `json:"views,omitempty"`
	Patches int       `json:"patches,omitempty"`
}

// OwnCounts are those of this machine alone. They are zero for a skill with no activity here.
func (s *Skill) OwnCounts() Counts {
	own := Counts{Uses: max(s.Use.By.Total().Count, s.Record.Uses), Views: s.Record.Views, Patches: s.Record.Patches}
	if own != (Counts{}) {
		own.Since = cmp.Or(s.Record.Created, s.Memory.FirstSeen).UTC()
	}
	return own
}

// Counts add up every machine's. Copies of one home count once.
func (s *Skill) Counts() Counts {
	if len(s.Use.elsewhere) == 0 {
		return s.OwnCounts()
	}
	bySince := map[int64]Counts{}
	for _, c := range append([]Counts{s.OwnCounts()}, s.Use.elsewhere...) {
		most := bySince[c.Since.UnixMicro()]
		bySince[c.Since.UnixMicro()] = Counts{
			Uses: max(most.Uses, c.Uses), Views: max(most.Views, c.Views), Patches: max(most.Patches, c.Patches),
		}
	}
	var total Counts
	for _, c := range bySince {
		total = Counts{Uses: total.Uses + c.Uses, Views: total.Views + c.Views, Patches: total.Patches + c.Patches}
	}
	return total
}

// attachElsewhere adds what other machines know: Hermes's records of origin and use do not travel with a skill.
func (l *Library) attachElsewhere(elsewhere map[string][]Memory) {
	for _, skill := range l.Skills {
		memories := elsewhere[skill.Path]
		skill.addCounts(memories)
		if skill.Origin != User || len(memories) == 0 {
			continue
		}
		// A person's word outranks that of a machine which may remember an earlier skill at this path.
		for _, origin := range []Origin{Bundled, User, Hub, Agent} {
			isKnownHere := origin == User && skill.Memory.Origin == User
			if isKnownHere || slices.ContainsFunc(memories, func(m Memory) bool { return m.Origin == origin }) {
				skill.Origin, skill.OriginIsSynced = origin, !isKnownHere
				break
			}
		}
	}
}

func (s *Skill) addCounts(memories []Memory) {
	for _, memory := range memories {
		if memory.Counts != (Counts{}) {
			s.Use.elsewhere = append(s.Use.elsewhere, memory.Counts)
		}
	}
}
