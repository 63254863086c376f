package screen

import (
	"slices"

	"curator/internal/change"
	"curator/internal/review"
	"curator/internal/text"
)

// markRow moves on to the next row of the same sort, so that the same key goes on deciding as much.
func (b *board) markRow(verdict review.Verdict) {
	e := b.current()
	switch {
	case len(b.rows) == 0:
	case e == nil:
		b.markMany(b.rows[b.cursor].entries, verdict)
		b.toHeading(1)
	case verdict == "":
		e.unmark()
	case verdict == review.Accepted && b.hasOpenConflict(e):
		b.open()
		b.notice = "First pick a side of each conflict: 1, 2, or b for both."
	default:
		e.verdict, b.mode = verdict, listing
		if next := slices.IndexFunc(b.rows[b.cursor+1:], func(r row) bool { return !r.isHeading }); next >= 0 {
			b.cursor += 1 + next
		}
	}
}

// markMany leaves what is decided, so that the exceptions can be marked first and then the rest.
func (b *board) markMany(entries []*entry, verdict review.Verdict) {
	passed, decided := 0, 0
	for _, e := range entries {
		switch {
		case verdict == "":
			e.unmark()
		case e.verdict != "":
			decided++
		case verdict == review.Accepted && e.Approval == change.OneByOne:
			passed++
		default:
			e.verdict = verdict
		}
	}
	if passed > 0 {
		b.notice = "Left " + text.Count(passed, "proposal") + " to be accepted one by one."
	} else if decided > 0 {
		b.notice = "Kept your earlier mark on " + text.Count(decided, "proposal") + ". u takes marks off."
	}
}

func (e *entry) unmark() {
	if len(e.picks) > 0 {
		e.built = nil
	}
	e.verdict, e.picks = "", nil
}

func (b *board) hasOpenConflict(e *entry) bool {
	if !e.Action.Kind().Merges {
		return false
	}
	b.build(e)
	return len(e.picks) < len(e.conflicts)
}

func (b *board) build(e *entry) {
	if e.built != nil {
		return
	}
	built, err := b.Show(e.Proposal)
	e.built, e.err = &built, err
	if built.Summary != nil {
		e.conflicts = built.Summary.Conflicts
	}
}

// pick settles the first open conflict, once its sides are on the screen.
func (b *board) pick(choice change.Choice) {
	e := b.current()
	if e == nil || !b.hasOpenConflict(e) {
		return
	}
	if b.mode != reading {
		b.open()
		return
	}
	picks := append(slices.Clone(e.picks), choice)
	built, err := b.Show(e.Proposal, picks...)
	if err != nil {
		b.notice = err.Error()
		return
	}
	e.picks, e.built, b.scroll = picks, &built, 0
}

func (b *board) decisions() (decisions []review.Decision) {
	for _, e := range b.entries {
		if e.verdict != "" {
			decisions = append(decisions, review.Decision{ID: e.ID, Verdict: e.verdict, Picks: e.picks})
		}
	}
	return decisions
}
