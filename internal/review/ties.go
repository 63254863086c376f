package review

import (
	"slices"

	"curator/internal/change"
	"curator/internal/library"
	"curator/repo"
)

// archived lists the skills that some proposals would archive with no merge.
func archived(proposals ...change.Proposal) (skills []string) {
	for _, p := range proposals {
		if p.Action == change.Archive {
			skills = append(skills, p.Skills...)
		}
	}
	return skills
}

// Needs holds, for each skill that was to be archived, the staying skill that uses its files.
type Needs map[string]*library.NeededError

// NeedsIf finds the ties that would break if these proposals landed, and no others.
func NeedsIf(tx *repo.Tx, proposals []change.Proposal) Needs {
	leaving := archived(proposals...)
	if len(leaving) == 0 {
		return nil
	}
	// The library is as the write found it. A skill that was merged since lives on in its umbrella.
	for _, c := range tx.Applied {
		if c.Action == change.Archive {
			leaving = append(leaving, c.Skills...)
		}
	}
	return tx.Library.Needed(leaving)
}

// Against returns the tie that a proposal would break, or nil.
func (n Needs) Against(p change.Proposal) *library.NeededError {
	for _, skill := range archived(p) {
		if n[skill] != nil {
			return n[skill]
		}
	}
	return nil
}

// DropNeeded drops a run's proposals to archive a skill whose files a staying skill has come to use.
func DropNeeded(tx *repo.Tx) {
	needs := NeedsIf(tx, tx.Queue)
	for _, p := range slices.Clone(tx.Queue) {
		if p.Actor == change.Curator && needs.Against(p) != nil {
			tx.Dequeue(p.ID)
		}
	}
}

// checkStillIdle refuses a run's proposal to archive a skill that is needed, or whose use cannot be read.
func checkStillIdle(tx *repo.Tx, p change.Proposal) error {
	if p.Actor != change.Curator || p.Action != change.Archive {
		return nil
	}
	if !p.IdleSince.IsZero() && tx.Library.UseUnknown != nil {
		return tx.Library.UseUnknown
	}
	alongside := slices.DeleteFunc(slices.Clone(tx.Queue), func(other change.Proposal) bool {
		return other.Approval == change.OneByOne && other.ID != p.ID
	})
	if tie := NeedsIf(tx, alongside).Against(p); tie != nil {
		return tie
	}
	return nil
}
