package screen

import (
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/review"
	"curator/internal/text"
)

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
