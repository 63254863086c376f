package screen

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gdamore/tcell/v3"

	"curator/internal/change"
	"curator/internal/review"
	"curator/internal/text"
)

// key is a character that was typed, or else a special key.
type key struct {
	typed   string
	special tcell.Key
}

type mode int

const (
	listing mode = iota
	filtering
	reading
	confirming
)

// entry is a proposal, and what the person has said of it so far.
type entry struct {
	review.Item
	verdict review.Verdict
	picks   []change.Choice
	// searched is the text that the filter looks in.
	searched string

	// built is the change with the picks, and conflicts are all that it has without them. Both are built on demand.
	built     *change.Landed
	conflicts []change.Conflict
	err       error
}

// row is a line of the list: one entry, or a heading over those of its group that the filter shows.
type row struct {
	entries   []*entry
	isHeading bool
}

// board is the state of the screen. Keys change it, and it knows nothing of the terminal but its size.
type board struct {
	Options
	width, height int
	mode          mode

	entries []*entry
	filter  string
	rows    []row
	// cursor is the current row, top the first row in view, and scroll the first line in view of a diff.
	cursor, top, scroll int
	page                page
	// notice answers the last key.
	notice string

	isDone    bool
	confirmed []review.Decision
}

func newBoard(options Options) *board {
	b := &board{Options: options}
	for _, item := range options.Items {
		words := slices.Concat([]string{item.ID, item.Group, item.Why, item.Reason}, item.Proposal.Subjects())
		for _, subject := range item.Subjects {
			words = append(words, subject.Description, subject.Use(b.Now))
		}
		b.entries = append(b.entries, &entry{Item: item, searched: text.Fold(strings.Join(words, "\n"))})
	}
	b.setFilter("")
	if options.Open {
		b.open()
	}
	return b
}

func (b *board) setFilter(filter string) {
	b.filter, b.rows, b.cursor, b.top = filter, nil, 0, 0
	words, heading := strings.Fields(text.Fold(filter)), 0
	for _, e := range b.entries {
		if slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(e.searched, word) }) {
			continue
		}
		if len(b.rows) == 0 || b.rows[heading].entries[0].Group != e.Group {
			heading, b.rows = len(b.rows), append(b.rows, row{isHeading: true})
		}
		b.rows[heading].entries = append(b.rows[heading].entries, e)
		b.rows = append(b.rows, row{entries: []*entry{e}})
	}
}

// current is nil on a heading, and if the filter shows nothing.
func (b *board) current() *entry {
	if len(b.rows) == 0 || b.rows[b.cursor].isHeading {
		return nil
	}
	return b.rows[b.cursor].entries[0]
}

func (b *board) shown() (entries []*entry) {
	for _, r := range b.rows {
		if r.isHeading {
			entries = append(entries, r.entries...)
		}
	}
	return entries
}

func (b *board) decisions() (decisions []review.Decision) {
	for _, e := range b.entries {
		if e.verdict != "" {
			decisions = append(decisions, review.Decision{ID: e.ID, Verdict: e.verdict, Picks: e.picks})
		}
	}
	return decisions
}

func (b *board) press(k key) {
	b.notice = ""
	switch b.mode {
	case filtering:
		b.editFilter(k)
	case confirming:
		b.confirm(k)
	case listing, reading:
		b.move(k)
		b.act(k)
	}
}

func (b *board) editFilter(k key) {
	switch {
	case k.special == tcell.KeyEnter:
		b.mode = listing
	case k.special == tcell.KeyEscape:
		b.mode = listing
		b.setFilter("")
	case k.special == tcell.KeyBackspace:
		_, size := utf8.DecodeLastRuneInString(b.filter)
		b.setFilter(b.filter[:len(b.filter)-size])
	case k.typed != "":
		b.setFilter(b.filter + k.typed)
	}
}

func (b *board) confirm(k key) {
	switch {
	case strings.EqualFold(k.typed, "y"):
		b.isDone, b.confirmed = true, b.decisions()
	case strings.EqualFold(k.typed, "n"):
		b.isDone = true
	case k.special == tcell.KeyEscape:
		b.mode = listing
	}
}

func (b *board) move(k key) {
	const far = math.MaxInt32
	screenful := b.listHeight()
	if b.mode == reading {
		screenful = b.bodyHeight()
	}
	step := map[key]int{
		{typed: "j"}: 1, {special: tcell.KeyDown}: 1, {typed: "k"}: -1, {special: tcell.KeyUp}: -1,
		{typed: " "}: screenful, {special: tcell.KeyPgDn}: screenful, {special: tcell.KeyPgUp}: -screenful,
		{typed: "G"}: far, {special: tcell.KeyEnd}: far, {typed: "g"}: -far, {special: tcell.KeyHome}: -far,
	}[k]
	switch {
	case b.mode == reading:
		b.scroll = max(min(b.scroll+step, len(b.pageOf(b.current()))-screenful), 0)
	case k.special == tcell.KeyTab:
		b.toHeading(1)
	case k.special == tcell.KeyBacktab:
		b.toHeading(-1)
	default:
		b.cursor = max(min(b.cursor+step, len(b.rows)-1), 0)
	}
}

func (b *board) toHeading(step int) {
	for at := b.cursor + step; at >= 0 && at < len(b.rows); at += step {
		if b.rows[at].isHeading {
			b.cursor = at
			return
		}
	}
}

func (b *board) act(k key) {
	switch k {
	case key{typed: "a"}:
		b.markRow(review.Accepted)
	case key{typed: "r"}:
		b.markRow(review.Rejected)
	case key{typed: "u"}:
		b.markRow("")
	case key{typed: "1"}:
		b.pick(change.KeepFirst)
	case key{typed: "2"}:
		b.pick(change.KeepSecond)
	case key{typed: "b"}:
		b.pick(change.KeepBoth)
	}
	if b.mode == reading {
		if k.typed == "q" || k.typed == "d" || k.special == tcell.KeyEscape {
			b.mode = listing
		}
		return
	}
	switch k {
	case key{typed: "A"}:
		b.markMany(b.shown(), review.Accepted)
	case key{typed: "R"}:
		b.markMany(b.shown(), review.Rejected)
	case key{typed: "U"}:
		b.markMany(b.shown(), "")
	case key{typed: "d"}, key{special: tcell.KeyEnter}:
		b.open()
	case key{typed: "/"}:
		b.mode = filtering
		b.setFilter("")
	case key{special: tcell.KeyEscape}:
		b.setFilter("")
	case key{typed: "q"}:
		b.mode, b.isDone = confirming, len(b.decisions()) == 0
	}
}

// open shows the diff of the current entry, or of the first under a heading.
func (b *board) open() {
	if len(b.rows) == 0 {
		return
	}
	if b.current() == nil {
		b.cursor++
	}
	b.mode, b.scroll = reading, 0
}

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
