package console

import (
	"fmt"
	"strings"
	"unicode"

	"curator/internal/diff"
	"curator/internal/secrets"
	"curator/internal/text"
)

const (
	filesPerPage = 25
	// previewLines of a file are shown among others, and wholeLines when it is opened alone.
	previewLines = 300
	wholeLines   = 20_000
	lineChars    = 4000
	maxFileBytes = 2 << 20
)

// diffPage is a page of a change's files.
type diffPage struct {
	Files []fileDiff `json:"files"`
	Total int        `json:"total"`
	Pager pager      `json:"pager"`
	// Layouts are the choices of unified and side by side.
	Layouts []facet `json:"-"`
}

type fileDiff struct {
	Verb string `json:"verb"`
	Path string `json:"path"`
	From string `json:"from,omitempty"`
	// Unchanged lists the files of a folded move or copy.
	Unchanged []string `json:"unchanged,omitempty"`
	Notes     []string `json:"notes,omitempty"`
	Added     int      `json:"added"`
	Removed   int      `json:"removed"`
	Hunks     []hunk   `json:"hunks"`
	// Rest leads to the whole of a long diff.
	Rest  string `json:"rest,omitempty"`
	Split bool   `json:"-"`
}

type hunk struct {
	Header string `json:"header"`
	Lines  []line `json:"lines"`
}

type line struct {
	Kind string `json:"kind"` // keep, remove or add
	Old  int    `json:"old,omitempty"`
	New  int    `json:"new,omitempty"`
	Text string `json:"text"`
	// The first head and last tail bytes are the same in the line that this one replaces, or is replaced by.
	head, tail int
}

// Parts cuts the line into what is before, in and after its edit.
func (l line) Parts() [3]string {
	if l.head+l.tail == 0 || l.head+l.tail > len(l.Text) {
		return [3]string{l.Text}
	}
	return [3]string{l.Text[:l.head], l.Text[l.head : len(l.Text)-l.tail], l.Text[len(l.Text)-l.tail:]}
}

// Pairs sets the lines side by side. A side with no line is nil.
func (h hunk) Pairs() [][2]*line {
	var pairs [][2]*line
	unanswered := 0
	for i := range h.Lines {
		switch l := &h.Lines[i]; {
		case l.Kind == "keep":
			pairs, unanswered = append(pairs, [2]*line{l, l}), 0
		case l.Kind == "remove":
			pairs, unanswered = append(pairs, [2]*line{l, nil}), unanswered+1
		case unanswered > 0:
			pairs[len(pairs)-unanswered][1] = l
			unanswered--
		default:
			pairs = append(pairs, [2]*line{nil, l})
		}
	}
	return pairs
}

// showDiff reads only the files that are on the page.
func (r *request) showDiff(groups []diff.Group) diffPage {
	limit, split := previewLines, r.query.Get("layout") == "split"
	if only := r.query.Get("only"); only != "" {
		groups, limit = keep(groups, func(g diff.Group) bool { return g.Files[0].Path() == only }), wholeLines
	}
	shown := diffPage{Layouts: []facet{
		{Label: "Unified", URL: r.with("layout", ""), Active: !split},
		{Label: "Side by side", URL: r.with("layout", "split"), Active: split},
	}}
	for _, group := range groups {
		shown.Total += len(group.Files)
	}
	groups, shown.Pager = paginate(r, groups, filesPerPage)
	for _, group := range groups {
		if group.Folded() {
			shown.Files = append(shown.Files, fileDiff{
				Verb: group.Files[0].Verb(), From: group.From, Path: group.To,
				Unchanged: convert(group.Files, diff.File.Path),
			})
			continue
		}
		file, cut := compare(group.Files[0], limit)
		file.Split = split
		if cut && limit < wholeLines {
			file.Rest = r.with("only", file.Path)
		}
		shown.Files = append(shown.Files, file)
	}
	return shown
}

func compare(f diff.File, limit int) (shown fileDiff, cut bool) {
	shown = fileDiff{Verb: f.Verb(), Path: f.Path()}
	note := func(format string, args ...any) { shown.Notes = append(shown.Notes, fmt.Sprintf(format, args...)) }
	paired := f.Old != nil && f.New != nil
	if paired && f.Old.Path != f.New.Path {
		shown.From = f.Old.Path
	}
	if paired && f.Old.Mode != f.New.Mode {
		note("Mode changed from %o to %o.", f.Old.Mode, f.New.Mode)
	}
	content, err := diff.File{Old: maskedSide(f.Old), New: maskedSide(f.New)}.Compare()
	switch {
	case err != nil:
		note("Not shown: %v.", err)
	case content.Binary:
		note("Binary file.")
	case content.Endings != "":
		note("Only line endings changed: %s.", content.Endings)
	case len(content.Hunks) == 0 && paired && f.Old.ID != f.New.ID:
		note("Only masked text changed.")
	case len(content.Hunks) == 0 && !paired:
		note("Empty file.")
	default:
		shown.Added, shown.Removed = content.Lines()
		shown.Hunks, cut = numbered(content.Hunks, limit)
		if cut {
			note("Only the first %s lines are shown.", grouped(limit))
		}
	}
	return shown, cut
}

// maskedSide masks a file whole: a key that spans lines would be missed in a hunk.
func maskedSide(side *diff.Side) *diff.Side {
	if side == nil {
		return nil
	}
	safe := *side
	safe.Read = func() ([]byte, error) {
		if isPrivate(side.Path) {
			return nil, errPrivate
		}
		data, err := side.Read()
		switch {
		case err != nil || text.IsBinary(data):
			return data, err
		case len(data) > maxFileBytes:
			return nil, errTooLarge
		}
		return []byte(secrets.MaskIn(side.Path, string(data))), nil
	}
	return &safe
}

func numbered(hunks []diff.Hunk, limit int) (shown []hunk, cut bool) {
	for _, h := range hunks {
		if limit == 0 {
			return shown, true
		}
		next := hunk{Header: h.Header()}
		for _, from := range first(h.Lines, limit) {
			l := line{
				Kind: "keep", Old: from.Old, New: from.New,
				Text: text.Safe(text.Cut(strings.TrimRight(from.Text, "\r\n"), lineChars)),
			}
			switch from.Op {
			case diff.Remove:
				l.Kind, l.New = "remove", 0
			case diff.Add:
				l.Kind, l.Old = "add", 0
			}
			next.Lines = append(next.Lines, l)
		}
		for _, pair := range next.Pairs() {
			if pair[0] != nil && pair[1] != nil && pair[0] != pair[1] {
				markEdit(pair[0], pair[1])
			}
		}
		shown, limit, cut = append(shown, next), limit-len(next.Lines), len(next.Lines) < len(h.Lines)
	}
	return shown, cut
}

// markEdit finds the words that differ between a line and its replacement, if they have enough in common.
func markEdit(before, after *line) {
	a, b := []rune(before.Text), []rune(after.Text)
	shorter, head, tail := min(len(a), len(b)), 0, 0
	inWord := func(r rune) bool { return r < 0x2e80 && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	for head < shorter && a[head] == b[head] {
		head++
	}
	splitsWord := func(s []rune, at int) bool { return at > 0 && at < len(s) && inWord(s[at-1]) && inWord(s[at]) }
	for splitsWord(a, head) || splitsWord(b, head) {
		head--
	}
	for tail < shorter-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for splitsWord(a, len(a)-tail) || splitsWord(b, len(b)-tail) {
		tail--
	}
	if 4*(head+tail) >= shorter {
		before.head, before.tail = len(string(a[:head])), len(string(a[len(a)-tail:]))
		after.head, after.tail = before.head, before.tail
	}
}

// snippetDiff shows the edit that a tool call asked for. Its place in the file is unknown, so lines have no numbers.
func snippetDiff(before, after string) []line {
	whole := func(s string) string {
		if s == "" {
			return ""
		}
		return strings.TrimSuffix(secrets.Mask(s), "\n") + "\n"
	}
	hunks, cut := numbered(diff.Hunks(whole(before), whole(after)), previewLines)
	var lines []line
	for _, h := range hunks {
		lines = append(lines, h.Lines...)
	}
	if cut {
		lines = append(lines, line{Kind: "keep", Text: "…"})
	}
	return lines
}
