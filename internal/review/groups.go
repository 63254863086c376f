package review

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/secrets"
	"curator/internal/text"
)

// Item is a waiting proposal, with what a person needs in order to judge it.
type Item struct {
	change.Proposal
	// Group is the same for proposals that do the same and wait for the same reason.
	Group string
	// Subjects are those of its skills that exist.
	Subjects []Subject
}

// Subject is a skill that a proposal is about.
type Subject struct {
	Path, Description string
	Uses              int
	LastUsed          time.Time
}

// Use says how often and how lately the skill was used.
func (s Subject) Use(now time.Time) string {
	if s.LastUsed.IsZero() && s.Uses == 0 {
		return "no known use"
	}
	if s.LastUsed.IsZero() {
		return text.Count(s.Uses, "use")
	}
	return text.Count(s.Uses, "use") + ", last " + text.Ago(s.LastUsed, now)
}

// Total adds up the use of an item's skills, under the description of the first.
func (item Item) Total() Subject {
	var total Subject
	for _, s := range item.Subjects {
		total.Description, total.Uses = cmp.Or(total.Description, s.Description), total.Uses+s.Uses
		if s.LastUsed.After(total.LastUsed) {
			total.LastUsed = s.LastUsed
		}
	}
	return total
}

// Items describes proposals, group by group: first those that need the closest look.
func Items(lib *library.Library, proposals []change.Proposal) []Item {
	items := make([]Item, len(proposals))
	for i, p := range proposals {
		items[i].Proposal = p
		for _, path := range p.Subjects() {
			if skill := lib.At(path); skill != nil {
				description := text.Line(secrets.Mask(skill.Doc().Description))
				items[i].Subjects = append(items[i].Subjects,
					Subject{path, description, skill.Uses(), skill.LastActivity()})
			}
		}
		items[i].Group = groupOf(items[i])
	}
	order := []change.Approval{change.OneByOne, change.Flagged, change.Routine}
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(slices.Index(order, a.Approval)-slices.Index(order, b.Approval), cmp.Compare(a.Group, b.Group))
	})
	return items
}

func groupOf(item Item) string {
	if item.Approval == change.OneByOne {
		return "each needs a decision of its own"
	}
	what := string(item.Action)
	if !item.IdleSince.IsZero() {
		what += " idle skills"
		if total := item.Total(); total.Uses == 0 && total.LastUsed.IsZero() {
			what += " with no known use"
		}
	}
	return text.Line(what + ": " + SharedReason(item.Why, item.Proposal.Subjects()))
}

// SharedReason takes a proposal's own skills out of why it waits, since only their names tell such reasons apart.
func SharedReason(why string, skills []string) string {
	for _, path := range skills {
		if rest, isNamed := strings.CutPrefix(why, path+" is "); isNamed {
			return "the skill is " + rest
		}
	}
	return why
}
