package syncing

import (
	"context"
	"maps"
	"path"
	"slices"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/install"
	"curator/internal/install/records"
	"curator/internal/library/layout"
	"curator/internal/scan"
	"curator/internal/text"
	"curator/repo"
)

// hold is an incoming change that waits for a person, with all that must land together with it.
type hold struct {
	parts []string
	// locked and findings say why it waits.
	locked   []string
	findings []scan.Finding
}

// findHolds picks from the merged tree what must not go live yet.
func (m *merge) findHolds(ctx context.Context) ([]hold, error) {
	before, after := m.tx.Tree, m.joined.Tree
	accepted, err := records.AcceptedIDs(ctx, m.tx.Store, m.tx.Head, m.other)
	if err != nil {
		return nil, err
	}
	groups := m.groups()
	parts := slices.Sorted(maps.Keys(groups))
	m.Progress("scanning what came in")
	refused, locked := install.Refused(before, after, parts, accepted), lockedChanges(before, after)
	var holds []hold
	for _, first := range parts {
		h := hold{parts: groups[first]}
		if h.parts[0] != first {
			continue
		}
		for _, part := range h.parts {
			h.findings = append(h.findings, refused[part]...)
			if slices.Contains(locked, part) {
				h.locked = append(h.locked, part)
			}
		}
		if len(h.findings)+len(h.locked) > 0 {
			holds = append(holds, h)
		}
	}
	return holds, nil
}

// groups maps each part that the merge changes to the sorted parts that it cannot land without.
// Half of a move, or a merge's archiving without its umbrella, would take a skill from the agent.
func (m *merge) groups() map[string][]string {
	before, after := m.tx.Tree, m.joined.Tree
	groups := map[string][]string{}
	var ties [][]string
	for _, delta := range before.Diff(after) {
		parts := change.PartsOf(before, after, delta)
		for _, part := range parts {
			groups[part] = []string{part}
		}
		if len(parts) > 1 {
			ties = append(ties, parts)
		}
	}
	for _, move := range change.InferMoves(before, after) {
		ties = append(ties, []string{move.From, move.To})
	}
	for _, commit := range m.commits {
		if h := change.ParseHeader(commit); h.Into != "" {
			ties = append(ties, append(h.Skills, h.Into))
		}
	}
	for _, p := range m.waiting {
		if p.Hold != nil {
			ties = append(ties, p.Hold.Parts)
		}
	}
	for _, tie := range ties {
		var group []string
		for _, part := range tie {
			group = append(group, groups[part]...)
		}
		slices.Sort(group)
		group = slices.Compact(group)
		for _, part := range group {
			groups[part] = group
		}
	}
	return groups
}

// lockedChanges lists the locked skills that after changes or unlocks, and new ones that take a locked skill's name.
func lockedChanges(before, after gitstore.Tree) []string {
	touched := change.Touched(before, after)
	var found []string
	for mark := range before.Files(layout.MarksDir, nil) {
		locked, kind, _ := layout.ParseMark(mark.Path)
		if kind != layout.Locked {
			continue
		}
		if change.Fingerprint(after, locked) != change.Fingerprint(before, locked) || !after.File(mark.Path).Exists() {
			found = append(found, locked)
		}
		name := change.Name(before, locked)
		for _, skill := range touched {
			isNew := !layout.IsArchived(skill) && !change.HasSkill(before, skill)
			if isNew && (change.Name(after, skill) == name || path.Base(skill) == path.Base(locked)) {
				found = append(found, skill)
			}
		}
	}
	return found
}

func isHold(p change.Proposal) bool { return p.Action == change.Sync }

// propose keeps the whole merge aside, and makes each hold a proposal. One that has not changed keeps its id.
func (m *merge) propose(holds []hold, whole change.Change) error {
	tx := m.tx
	if len(holds) == 0 {
		tx.SetRef(repo.HeldRef, gitstore.ID{})
		return nil
	}
	held := tx.Held()
	isCurrent := held.Parent() == tx.Tip && held.Tree == whole.Tree.ID()
	if !isCurrent || held.ID != m.other && !slices.Contains(held.Parents, m.other) {
		tx.SetHeld(whole, m.other)
	}
	for _, h := range holds {
		p := change.Proposal{
			Intent: change.Intent{Action: change.Sync, Skills: change.LivePaths(h.parts)},
			Actor:  change.Unknown, Why: h.why(m.from), Approval: change.OneByOne, NeverOutdated: true,
			OverLock: true, OverPin: true, Hold: tx.Held().NewHold(h.parts, h.findings),
		}
		if m.isFirst && len(h.locked) == 0 {
			// A new machine meets a whole library's findings at once.
			p.Approval = change.Flagged
		}
		i := slices.IndexFunc(m.waiting, func(old change.Proposal) bool {
			return old.Hold != nil && old.Hold.Digest == p.Hold.Digest && slices.Equal(old.Hold.Parts, h.parts)
		})
		var err error
		if i >= 0 {
			old := m.waiting[i]
			old.Why, old.Hold = p.Why, p.Hold
			p, tx.Queue = old, append(tx.Queue, old)
		} else {
			p, err = tx.Enqueue(p)
		}
		if err != nil {
			return err
		}
		m.holds = append(m.holds, Hold{history.ProposalEntry(p), append([]scan.Finding{}, h.findings...), p.Approval})
	}
	return nil
}

func (h hold) why(from string) string {
	changes := "changes what is locked here (" + text.List(h.locked, 3) + ")"
	if len(h.findings) == 0 {
		return from + " " + changes
	}
	brings := from + " brings " + text.Count(len(h.findings), "dangerous finding")
	brings += " in " + text.List(change.LivePaths(h.parts), 3)
	if len(h.locked) == 0 {
		return brings
	}
	return brings + ", and " + changes
}
