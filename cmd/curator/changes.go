package main

import (
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/history"
	"curator/internal/review"
	"curator/internal/text"
)

// printLanded ends a command that changes something: what it did, and how to undo that.
// If nothing landed, it prints otherwise.
func (a *app) printLanded(landed []change.Landed, otherwise string) error {
	entries := make([]history.Entry, len(landed))
	for i, c := range landed {
		entries[i] = history.NewEntry(c, a.clock())
		a.printf("%s  %s\n", a.style(yellow, c.ShownID()), describe(c.Header))
	}
	if len(landed) == 0 {
		a.printf("%s\n", otherwise)
	} else {
		a.printf("Undo with: %s\n", a.command(undoArgs(entries)...))
	}
	return a.printJSON(entries)
}

// undoArgs is the command that undoes consecutive changes, given oldest first.
func undoArgs(entries []history.Entry) []string {
	args := []string{"revert"}
	hasNoCommit := func(e history.Entry) bool { return e.ShownID != e.Commit.Short() }
	if len(entries) > 8 && !slices.ContainsFunc(entries, hasNoCommit) {
		return append(args, entries[0].Commit.Short()+"~.."+entries[len(entries)-1].Commit.Short())
	}
	for _, entry := range slices.Backward(entries) {
		args = append(args, entry.ShownID)
	}
	return args
}

func describe(h change.Header) string {
	kind, skills := h.Action.Kind(), text.List(h.Skills, 8)
	switch {
	case kind.Verb == "":
		return text.Line(h.Subject)
	case kind.Merges:
		return kind.Verb + " " + skills + " into " + h.Into
	}
	return kind.Verb + " " + skills
}

// writeChange writes a change's header and diff. In a pipe the header is a preamble that git apply skips.
func (a *app) writeChange(w io.Writer, id string, c change.Landed, notes ...string) error {
	fprintf(w, "%s  ", a.style(yellow, id))
	a.writeHeader(w, c, notes...)
	return a.writeDiff(w, history.Files(c))
}

// writeHeader leads with a merge's summary, which must be masked already.
func (a *app) writeHeader(w io.Writer, c change.Landed, notes ...string) {
	fprintf(w, "%s\n", a.style(bold, text.Line(c.Subject)))
	styles := map[review.Tone]string{review.Strong: bold, review.Faint: dim, review.Bad: red, review.Good: green}
	for _, line := range review.SummaryLines(c.Summary, nil, a.width()-4) {
		if line.Text == "" {
			fprintf(w, "\n")
		} else {
			fprintf(w, "    %s\n", a.style(styles[line.Tone], line.Text))
		}
	}
	if c.Summary != nil {
		fprintf(w, "\n")
	}
	by := "by " + string(c.Actor)
	if c.Author != "" && (c.Actor == change.User || c.Actor == change.Unknown) {
		by = "by " + c.Author
	} else if c.Author != "" {
		by += " for " + c.Author
	}
	for _, part := range [][2]string{{" with ", c.Tool}, {" in session ", c.Session}, {" in run ", c.Run}} {
		if part[1] != "" {
			by += part[0] + part[1]
		}
	}
	lines := slices.Concat([]string{by}, notes, strings.Split(c.Reason, "\n"), c.Details[:min(len(c.Details), 20)])
	for _, line := range lines {
		if line != "" {
			fprintf(w, "    %s\n", text.Line(line))
		}
	}
	fprintf(w, "\n")
}

// width is that of the terminal, or else one that suits a log.
func (a *app) width() int {
	if file, ok := a.stdout.(*os.File); ok {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return 120
}

func (a *app) writeDiff(w io.Writer, files []diff.File) error {
	return diff.Write(w, files, diff.Options{Color: a.hasColor(a.stdout), Terminal: isTerminal(a.stdout)})
}
