package main

import (
	"io"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/diff"
	"curator/internal/history"
	"curator/internal/text"
)

// printLanded ends a command that changes something: what it did, and how to undo that.
// If nothing landed, it prints otherwise.
func (a *app) printLanded(landed []change.Landed, otherwise string) error {
	if a.json {
		entries := make([]history.Entry, len(landed))
		for i, c := range landed {
			entries[i] = history.NewEntry(c, a.clock())
		}
		return a.printJSON(entries)
	}
	if len(landed) == 0 {
		a.printf("%s\n", otherwise)
		return nil
	}
	undo := []string{"revert"}
	for _, c := range landed {
		a.printf("%s  %s\n", a.style(yellow, c.ID), describe(c.Header))
		undo = slices.Insert(undo, 1, c.ID)
	}
	a.printf("Undo with: %s\n", a.command(undo...))
	return nil
}

func describe(h change.Header) string {
	skills := text.List(h.Skills, 8)
	if h.Action == change.Merge {
		return "Merged " + skills + " into " + h.Into
	}
	verb, ok := map[change.Action]string{
		change.Archive: "Archived", change.Restore: "Restored", change.Adopt: "Adopted", change.Pin: "Pinned", change.Unpin: "Unpinned",
		change.Lock: "Locked", change.Unlock: "Unlocked", change.Edit: "Edited", change.Uninstall: "Uninstalled",
	}[h.Action]
	if !ok {
		return text.Line(h.Subject)
	}
	return verb + " " + skills
}

// writeChange writes a change's header and diff. In a pipe the header is a preamble that git apply skips.
func (a *app) writeChange(w io.Writer, c change.Landed, notes ...string) error {
	fprintf(w, "%s  %s\n", a.style(yellow, c.ID), a.style(bold, text.Line(c.Subject)))
	by := "by " + string(c.Actor)
	for _, part := range [][2]string{{" with ", c.Tool}, {" in session ", c.Session}, {" in run ", c.Run}} {
		if part[1] != "" {
			by += part[0] + part[1]
		}
	}
	files := history.Files(c)
	lines := slices.Concat([]string{by}, notes, strings.Split(c.Reason, "\n"), c.Details[:min(len(c.Details), 20)])
	for _, line := range lines {
		if line != "" {
			fprintf(w, "    %s\n", text.Line(line))
		}
	}
	fprintf(w, "\n")
	return a.writeDiff(w, files)
}

func (a *app) writeDiff(w io.Writer, files []diff.File) error {
	return diff.Write(w, files, diff.Options{Color: a.hasColor(a.stdout), Terminal: isTerminal(a.stdout)})
}
