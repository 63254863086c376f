package run

import (
	"cmp"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/gitstore"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/library/layout"
	"curator/internal/review"
	"curator/internal/skillmd"
	"curator/repo"
	"curator/transitions"
)

// Index is what the library costs each agent that reads it. The three lists have the same agents.
type Index struct {
	Before []cost.Total `json:"before"`
	After  []cost.Total `json:"after"`
	// IfAccepted is the cost once all that waits is accepted.
	IfAccepted []cost.Total `json:"after_if_accepted"`
}

// Lines says what the run did to each agent's index, and what accepting its proposals would.
func (x Index) Lines() (lines []string) {
	for i, after := range x.After {
		lines = append(lines, after.Agent+": "+after.Since(x.Before[i]))
		if x.IfAccepted[i] != after {
			lines = append(lines, after.Agent+", once all that waits is accepted: "+x.IfAccepted[i].String())
		}
	}
	return lines
}

// noteCost follows the indexes from a tree to the write's, and on through the proposals.
func (run *runner) noteCost(tx *repo.Tx, from gitstore.Tree) {
	run.indexes = run.indexes.With(changedSkills(from, tx.Tree))
	run.report.Index.After = run.indexes.Totals()
	run.report.Index.IfAccepted = run.report.Index.After
	for _, p := range slices.Backward(tx.Queue) {
		if !p.Commit.IsZero() {
			run.report.Index.IfAccepted = run.indexes.With(changedSkills(tx.Tree, tx.Store.TreeOf(p.Commit))).Totals()
			break
		}
	}
}

// changedSkills gives the new SKILL.md of each live skill that differs, or nil for one that has gone.
func changedSkills(before, after gitstore.Tree) map[string][]byte {
	changed := map[string][]byte{}
	for _, skill := range change.Touched(before, after) {
		file := skill + "/" + skillmd.FileName
		switch {
		case layout.IsArchived(skill) || before.File(file).Same(after.File(file)):
		case change.HasSkill(after, skill):
			changed[skill] = append([]byte{}, after.Read(file)...)
		default:
			changed[skill] = nil
		}
	}
	return changed
}

// proposeToFit proposes stale skills for the archive, least used first, until every index would fit its budget.
// It comes after the run's other changes, and takes all that waits as accepted.
func (run *runner) proposeToFit(tx *repo.Tx) {
	if !slices.ContainsFunc(run.report.Index.Before, cost.Total.IsOver) {
		return
	}
	changed := changedSkills(run.start, tx.Tree)
	for _, p := range tx.Queue {
		for _, skill := range p.Skills {
			if p.Action.Kind().Archives {
				changed[skill] = nil
			}
		}
	}
	indexes, stale := run.indexes.With(changed), run.staleSkills(tx, changed)
	chosen := indexes.ToFit(stale)
	if err := tx.Library.UseUnknown; err != nil && len(chosen) > 0 {
		run.report.skip(chosen, transitions.WaitForUse(err, len(chosen)))
		return
	}
	var over []string
	for _, total := range indexes.Totals() {
		if total.IsOver() {
			over = append(over, total.Agent)
		}
	}
	propose := func(skills []string) (proposals []change.Proposal) {
		for _, path := range skills {
			skill := tx.Library.At(path)
			p := change.Proposal{Intent: transitions.ArchiveIdle(skill, tx.Now), IdleSince: skill.IdleSince(tx.Now)}
			p.Reason += " The index is over its budget in " + strings.Join(over, " and ") + "."
			p.Why = "it is only stale, and is proposed to fit a budget"
			proposals = append(proposals, p)
		}
		return proposals
	}
	// A skill that stays may need the files of one that was chosen, and then another goes in its place.
	for len(chosen) > 0 {
		needs, before := review.NeedsIf(tx, slices.Concat(tx.Queue, propose(chosen))), len(stale)
		for _, p := range propose(chosen) {
			if needs.Against(p) != nil {
				stale = slices.DeleteFunc(stale, func(skill string) bool { return skill == p.Target() })
			}
		}
		if len(stale) == before {
			break
		}
		chosen = indexes.ToFit(stale)
	}
	for _, p := range propose(chosen) {
		if err := run.landOrQueue(tx, p, review.Policy{Library: tx.Library}, nil); err != nil {
			run.report.skip(p.Skills, err)
		}
	}
}

// staleSkills lists those that may be proposed, least used first.
func (run *runner) staleSkills(tx *repo.Tx, changed map[string][]byte) []string {
	busy := review.Busy(tx.Queue)
	stale := slices.DeleteFunc(slices.Clone(tx.Library.Skills), func(skill *library.Skill) bool {
		_, isChanged := changed[skill.Path]
		return isChanged || busy[skill.Path] || !skill.IsLocal() || transitions.Exempt(skill, 0) != nil ||
			transitions.Next(skill, tx.Settings, tx.Now) != hermes.Stale ||
			tx.IsDeclined(change.Intent{Action: change.Archive, Skills: []string{skill.Path}})
	})
	slices.SortStableFunc(stale, func(a, b *library.Skill) int {
		return cmp.Or(cmp.Compare(a.Uses(), b.Uses()), a.IdleSince(tx.Now).Compare(b.IdleSince(tx.Now)))
	})
	return library.Paths(stale)
}
