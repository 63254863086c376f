package syncing

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/history"
	"curator/internal/install"
	"curator/internal/install/records"
	"curator/internal/library/layout"
	"curator/internal/scan"
	"curator/internal/secrets"
	"curator/internal/text"
	"curator/repo"
)

// hold is an incoming change that waits for a person, with all that must land together with it.
type hold struct {
	parts []string
	// locked, needed and findings say why it waits.
	locked   []string
	needed   []string
	findings []scan.Finding
	// authors and rejections are as in [change.Hold].
	authors    []string
	rejections []gitstore.ID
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
	locked = append(locked, m.changedSinceLocked()...)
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
			if !change.HasSkill(after, part) && m.isRejected(part) && m.dependence(part) != "" {
				h.needed = append(h.needed, part)
			}
		}
		if len(h.findings)+len(h.locked)+len(h.needed) > 0 {
			holds = append(holds, h)
		}
	}
	return holds, m.trace(ctx, holds)
}

// isRejected reports whether a rejection that came in, now or with a waiting hold, names a part.
func (m *merge) isRejected(part string) bool {
	_, isIncoming := m.rejectionOf(part)
	waits := func(p change.Proposal) bool {
		return p.Hold != nil && len(p.Hold.Rejections) > 0 && slices.Contains(p.Hold.Parts, part)
	}
	return isIncoming || slices.ContainsFunc(m.waiting, waits)
}

// rejectionOf finds the latest incoming commit that rejects a change to a part.
func (m *merge) rejectionOf(part string) (change.Header, bool) {
	for _, h := range m.headers {
		if slices.Contains(repo.RejectedParts(h), part) {
			return h, true
		}
	}
	return change.Header{}, false
}

// trace finds who made each held change, and which rejections are in it.
// The live branch may have merged their commits already, so an earlier hold's answers count too.
func (m *merge) trace(ctx context.Context, holds []hold) error {
	if len(holds) == 0 {
		return nil
	}
	store := m.tx.Store
	rejections, authors := slices.Clone(m.upheld), map[string][]string{}
	for _, p := range m.waiting {
		if p.Hold != nil {
			rejections = append(rejections, p.Hold.Rejections...)
			for _, part := range p.Hold.Parts {
				authors[part] = p.Hold.Authors
			}
		}
	}
	for i, commit := range slices.Backward(m.commits) {
		header := m.headers[i]
		if len(repo.RejectedParts(header)) > 0 && !slices.Contains(rejections, commit.ID) {
			rejections = append(rejections, commit.ID)
		}
		for _, part := range subjectsOf(store, commit) {
			if header.Author != "" {
				authors[part] = append(slices.Clip(authors[part]), header.Author)
			}
		}
	}
	for i := range holds {
		h := &holds[i]
		for _, part := range h.parts {
			h.authors = append(h.authors, authors[part]...)
		}
		for _, id := range rejections {
			// It is in the hold if it takes something from the live tree that the merged tree lacks too.
			isLive, err := undoesAny(ctx, id, m.tx.Tree, h.parts)
			isMerged, mergedErr := undoesAny(ctx, id, m.joined.Tree, h.parts)
			if err := cmp.Or(err, mergedErr); err != nil {
				return err
			}
			if isLive && !isMerged {
				h.rejections = append(h.rejections, id)
				h.authors = append(h.authors, change.ParseHeader(store.Commit(id)).Author)
			}
		}
		slices.Sort(h.authors)
		h.authors = slices.DeleteFunc(slices.Compact(h.authors), func(name string) bool { return name == "" })
	}
	return nil
}

func undoesAny(ctx context.Context, rejection gitstore.ID, tree gitstore.Tree, parts []string) (bool, error) {
	upheld, err := repo.Uphold(ctx, tree, rejection)
	return change.Take(tree, upheld, parts).ID() != tree.ID(), err
}

// dropRejected takes out of the merge each change that a person here has rejected before.
func (m *merge) dropRejected(holds []hold) (left []hold, err error) {
	live, merged, incoming := m.tx.Tree, m.joined.Tree, m.tx.Store.TreeOf(m.incoming)
	for _, h := range holds {
		isRejected := false
		if len(h.rejections) == 0 {
			with := merged
			if change.Take(live, incoming, h.parts).ID() == change.Take(live, merged, h.parts).ID() {
				// The rejection names this tree, and other machines will never see the merged one.
				with = incoming
			}
			if isRejected, err = m.tx.RejectAgain(h.parts, with); err != nil {
				return nil, err
			}
		}
		if !isRejected {
			left = append(left, h)
			continue
		}
		m.joined.Tree = change.Leave(live, m.joined.Tree, h.parts)
		for _, part := range change.LivePaths(h.parts) {
			m.joined.Kept = append(m.joined.Kept, change.Kept{Path: part, Reason: "the same change was rejected before"})
		}
	}
	return left, nil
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
	for _, h := range m.headers {
		if h.Into != "" {
			ties = append(ties, append(slices.Clip(h.Skills), h.Into))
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

// lockedChanges lists the locked skills that after changes or unlocks, and those that take a locked skill's name.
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
		hasName := func(tree gitstore.Tree, skill string) bool {
			return change.HasSkill(tree, skill) && (change.Name(tree, skill) == name || path.Base(skill) == path.Base(locked))
		}
		for _, skill := range touched {
			if !layout.IsArchived(skill) && hasName(after, skill) && !hasName(before, skill) {
				found = append(found, skill)
			}
		}
	}
	return found
}

// changedSinceLocked lists the skills here whose lock comes in together with a change that was not locked with it.
// Without that, whether the change waits would depend on how often this machine syncs.
func (m *merge) changedSinceLocked() []string {
	if m.isFirst {
		return nil
	}
	store := m.tx.Store
	incoming := store.TreeOf(m.incoming)
	var found []string
	for mark := range m.joined.Tree.Files(layout.MarksDir, nil) {
		skill, kind, _ := layout.ParseMark(mark.Path)
		if kind != layout.Locked || m.tx.Tree.File(mark.Path).Exists() || !change.HasSkill(m.tx.Tree, skill) {
			continue
		}
		hasMark := func(commit gitstore.ID) bool { return store.TreeOf(commit).File(mark.Path).Exists() }
		locksAnother := func(commit gitstore.Commit) bool {
			return hasMark(commit.ID) && !slices.ContainsFunc(commit.Parents, hasMark) &&
				change.Fingerprint(store.Tree(commit.Tree), skill) != change.Fingerprint(incoming, skill)
		}
		if slices.ContainsFunc(m.commits, locksAnother) {
			found = append(found, skill)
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
		p.Hold.Authors, p.Hold.Rejections = h.authors, h.rejections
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
	var does []string
	if len(h.findings) > 0 {
		findings := text.Count(len(h.findings), "dangerous finding")
		does = append(does, "brings "+findings+" in "+text.List(change.LivePaths(h.parts), 3))
	}
	if len(h.locked) > 0 {
		does = append(does, "changes what is locked here ("+text.List(h.locked, 3)+")")
	}
	if len(h.needed) > 0 {
		// The job is not named, since a rejection would publish these words.
		does = append(does, "removes what a job or link needs here ("+text.List(h.needed, 3)+")")
	}
	why := from + " " + strings.Join(does, ", and ")
	if len(h.rejections) > 0 {
		why += ", undoing a change that was rejected"
	}
	if len(h.authors) > 0 {
		why += ", by " + secrets.Excerpt(text.List(h.authors, 3), 100)
	}
	return why
}
