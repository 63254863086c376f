package listing

import (
	"cmp"
	"slices"
	"strings"
)

// Text spells the listed entries as the agent's model reads them, by name under their headings.
func Text(entries []Entry) string {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Unlisted != nil })
	slices.SortStableFunc(entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Heading, b.Heading), cmp.Compare(a.Name, b.Name))
	})
	var out strings.Builder
	for i, e := range entries {
		if i == 0 || e.Heading != entries[i-1].Heading {
			out.WriteString(e.Heading)
		}
		out.WriteString(e.Text)
	}
	return out.String()
}

// HermesShownChars is how much of a long description Hermes shows.
const HermesShownChars = hermesMaxDescription - len("...")

// HermesShown returns a description as Hermes's index shows it.
func HermesShown(description string) string {
	e := Entry{Description: strings.Trim(strings.TrimSpace(description), `'"`)}
	e.shorten(hermesMaxDescription, "...", hermesTooLong)
	return e.Description
}
