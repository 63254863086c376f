package main

import (
	"strings"

	"curator/internal/text"
	"curator/repo"
)

// describePrivate names every skill that an ignore rule keeps, whole or in part, on this machine.
func describePrivate(private repo.Private) []string {
	var lines []string
	add := func(label string, skills []string) {
		if len(skills) > 0 {
			lines = append(lines, label+": "+text.Line(strings.Join(skills, ", ")))
		}
	}
	add("Private (git ignores them, so they stay on this machine)", private.Whole)
	add("With private files, which stay on this machine", private.Partly)
	return lines
}
