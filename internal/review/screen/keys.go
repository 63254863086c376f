package screen

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/gdamore/tcell/v3"

	"curator/internal/change"
	"curator/internal/review"
)

// key is a character that was typed, or else a special key.
type key struct {
	typed   string
	special tcell.Key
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
