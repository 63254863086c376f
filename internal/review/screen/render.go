package screen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/history"
	"curator/internal/review"
	"curator/internal/secrets"
	"curator/internal/text"
)

// frame is the screen's lines, and the one that the cursor is on, or -1.
type frame struct {
	lines  []review.Line
	cursor int
}

// page is the last diff that was laid out, so that scrolling does not compare the files again.
type page struct {
	of    *change.Landed
	width int
	lines []review.Line
}

// bodyHeight leaves a line for the title and two for the keys.
func (b *board) bodyHeight() int { return max(b.height-3, 1) }

// listHeight leaves the rest of the body to the current row's details.
func (b *board) listHeight() int { return max(min(b.bodyHeight()*3/5, len(b.rows)), 1) }

func (b *board) render() frame {
	f := frame{cursor: -1}
	var body []review.Line
	if b.mode == reading {
		lines := b.pageOf(b.current())
		body = lines[min(b.scroll, len(lines)):]
	} else {
		body = b.list()
		if len(b.rows) > 0 {
			f.cursor = 1 + b.cursor - b.top
		}
	}
	hasMore := len(body) > b.bodyHeight()
	body = slices.Concat(body[:min(len(body), b.bodyHeight())], make([]review.Line, b.bodyHeight()))[:b.bodyHeight()]
	if hasMore && b.mode != reading && len(body) > b.listHeight() {
		body[len(body)-1] = review.Line{Text: "… d shows the rest", Tone: review.Faint}
	}
	f.lines = slices.Concat([]review.Line{b.title()}, body, b.footer())
	for i, line := range f.lines {
		f.lines[i].Text = review.Fit(line.Text, b.width)
	}
	return f
}

func count(entries []*entry, verdict review.Verdict) (n int) {
	for _, e := range entries {
		if e.verdict == verdict {
			n++
		}
	}
	return n
}

func tally(entries []*entry) string {
	return fmt.Sprintf("%d to accept, %d to reject, %d undecided",
		count(entries, review.Accepted), count(entries, review.Rejected), count(entries, ""))
}

func (b *board) title() review.Line {
	title := text.Count(len(b.entries), "proposal") + ": " + tally(b.entries)
	if b.mode == reading {
		total := len(b.pageOf(b.current()))
		title += fmt.Sprintf(" | line %d of %d", min(b.scroll+b.bodyHeight(), total), total)
	} else if b.filter != "" {
		title += fmt.Sprintf(" | %d with %q", len(b.shown()), text.Line(b.filter))
	}
	return review.Line{Text: title, Tone: review.Strong}
}

func (b *board) footer() []review.Line {
	first := review.Line{Text: "a accept  r reject  u unmark: this row or group   A R U: all shown", Tone: review.Faint}
	second := review.Line{Text: "j k move  tab next group  d diff  / filter  q finish", Tone: review.Faint}
	switch b.mode {
	case filtering:
		first = review.Line{Text: "/" + text.Safe(b.filter) + "_", Tone: review.Strong}
		second.Text = "enter keep the filter  esc clear it"
	case confirming:
		first.Tone, first.Text = review.Strong, fmt.Sprintf("Accept %d and reject %d?",
			count(b.entries, review.Accepted), count(b.entries, review.Rejected))
		second.Text = "y yes  n no, change nothing  esc back"
	case reading:
		first.Text, second.Text = "a accept  r reject  u unmark", "j k space scroll  esc back"
		if e := b.current(); b.hasOpenConflict(e) {
			first.Text = fmt.Sprintf("conflict %d: 1 keep left  2 keep right  b keep both   r reject  u unmark",
				len(e.picks)+1)
		}
	case listing:
	}
	if b.notice != "" {
		second = review.Line{Text: text.Line(b.notice), Tone: review.Bad}
	}
	return []review.Line{first, second}
}

func (b *board) list() []review.Line {
	if len(b.rows) == 0 {
		return []review.Line{{Text: "No proposal has all those words."}}
	}
	height := b.listHeight()
	b.top = max(min(b.top, b.cursor, len(b.rows)-height), b.cursor-height+1)
	var lines []review.Line
	for _, r := range b.rows[b.top : b.top+height] {
		lines = append(lines, b.rowLine(r))
	}
	lines = append(lines, review.Line{Text: strings.Repeat("─", b.width), Tone: review.Faint})
	if e := b.current(); e != nil {
		return append(lines, b.details(e)...)
	}
	// The other groups may be far below, so a heading shows them all.
	for i, r := range b.rows {
		if r.isHeading {
			line := b.rowLine(r)
			if i != b.cursor {
				line.Tone = review.Faint
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func (b *board) rowLine(r row) review.Line {
	e := r.entries[0]
	if r.isHeading {
		size := fmt.Sprint(len(r.entries))
		if undecided := count(r.entries, ""); undecided < len(r.entries) {
			size = fmt.Sprintf("%d left of %d", undecided, len(r.entries))
		}
		return review.Line{Text: "(" + size + ") " + e.Group, Tone: review.Strong}
	}
	total, name, width := e.Total(), e.Title(), max(b.width*3/10, 20)
	if e.Action == change.Archive && len(e.Skills) == 1 && e.Approval != change.OneByOne {
		name = endOfPath(text.Line(e.Skills[0]), width)
	}
	about := total.Description
	if e.Approval == change.OneByOne {
		about = e.Why
	}
	return review.Line{
		Text: fmt.Sprintf(" %-6s %s %s %s", e.verdict, review.Fit(text.Line(name), width),
			review.Fit(total.Use(b.Now), 23), text.Line(about)),
		Tone: map[review.Verdict]review.Tone{review.Accepted: review.Good, review.Rejected: review.Bad}[e.verdict],
	}
}

// endOfPath drops folders from the front of a path that is too wide: the skill's name is at its end.
func endOfPath(path string, width int) string {
	for displaywidth.String(path) > width {
		_, rest, hasFolder := strings.Cut(strings.TrimPrefix(path, "…/"), "/")
		if !hasFolder {
			return strings.TrimPrefix(path, "…/")
		}
		path = "…/" + rest
	}
	return path
}

// details leads with a merge's summary. Only a merge is built for it, so that moving through a list is quick.
func (b *board) details(e *entry) []review.Line {
	var lines []review.Line
	add := func(tone review.Tone, content string) {
		if content != "" {
			lines = append(lines, review.Wrap(tone, text.Line(secrets.Mask(content)), b.width)...)
		}
	}
	add(review.Strong, e.ID+"  "+e.Title())
	add(review.Plain, "waits because "+e.Why)
	if e.Action.Kind().Merges {
		b.build(e)
	}
	if e.err != nil {
		add(review.Bad, e.err.Error())
	}
	if e.built != nil && e.built.Summary != nil {
		summary := *e.built.Summary
		summary.Conflicts = e.conflicts
		lines = append(lines, review.SummaryLines(&summary, e.picks, b.width)...)
		lines = append(lines, review.Line{})
	}
	add(review.Plain, e.Reason)
	for _, subject := range e.Subjects {
		add(review.Plain, subject.Path+" ("+subject.Use(b.Now)+"): "+subject.Description)
	}
	return lines
}

// pageOf is an entry's details and its diff.
func (b *board) pageOf(e *entry) []review.Line {
	b.build(e)
	if b.page.of == e.built && b.page.width == b.width {
		return b.page.lines
	}
	lines := b.details(e)
	if e.err == nil {
		for _, detail := range e.built.Details {
			lines = append(lines, review.Wrap(review.Faint, text.Line(secrets.Mask(detail)), b.width)...)
		}
		lines = append(append(lines, review.Line{}), diffLines(*e.built, b.width)...)
	}
	b.page = page{e.built, b.width, lines}
	return lines
}

func diffLines(c change.Landed, width int) (lines []review.Line) {
	var patch strings.Builder
	err := diff.Write(&patch, history.Files(c), diff.Options{Terminal: true})
	tones := map[byte]review.Tone{'+': review.Good, '-': review.Bad, '@': review.Faint, ' ': review.Plain}
	for line := range strings.Lines(patch.String()) {
		tone, isHunk := tones[line[0]]
		if !isHunk {
			tone = review.Strong
		}
		lines = append(lines, review.Wrap(tone, strings.TrimSuffix(line, "\n"), width)...)
	}
	if err != nil {
		lines = append(lines, review.Wrap(review.Bad, err.Error(), width)...)
	}
	return lines
}
