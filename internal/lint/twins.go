package lint

import (
	"fmt"
	"slices"
	"strings"

	"curator/internal/agent/listing"
	"curator/internal/secrets"
	"curator/internal/similar/overlap"
	"curator/internal/text"
)

// checkTwins reports skills that an agent cannot tell apart, once for each set of them.
func (l *linter) checkTwins(skills []overlap.Skill) {
	for _, set := range sets(skills, func(s overlap.Skill) string { return s.Name }) {
		l.reportSet(duplicateName, set, fmt.Sprintf("shares the name %q with", set[0].Name))
	}
	shown := func(s overlap.Skill) string {
		folded := []rune(strings.ToLower(listing.HermesShown(s.Doc.Description)))
		return text.Line(string(folded[:min(len(folded), listing.HermesShownChars)]))
	}
	for _, set := range sets(skills, shown) {
		if slices.ContainsFunc(set, func(s overlap.Skill) bool { return s.Name != set[0].Name }) {
			line := listing.HermesShown(secrets.Mask(set[0].Doc.Description))
			l.reportSet(confusable, set, fmt.Sprintf("shows as %q in the index, like", line))
		}
	}
}

// sets returns the sets of two or more skills that have the same key. An empty key is no key.
func sets(skills []overlap.Skill, key func(overlap.Skill) string) [][]overlap.Skill {
	byKey := map[string][]overlap.Skill{}
	for _, skill := range skills {
		k := key(skill)
		byKey[k] = append(byKey[k], skill)
	}
	var found [][]overlap.Skill
	for k, set := range byKey {
		if k != "" && len(set) > 1 {
			found = append(found, set)
		}
	}
	return found
}

func (l *linter) reportSet(rule string, set []overlap.Skill, lead string) {
	first := slices.IndexFunc(set, func(s overlap.Skill) bool { return l.chosen[s.Path] })
	if first < 0 {
		return
	}
	var others []string
	for i, skill := range set {
		if i != first {
			others = append(others, skill.Path)
		}
	}
	l.findings = append(l.findings,
		Finding{Path: set[first].Path, Rule: rule, Message: lead + " " + text.List(others, 3), Others: others})
}

func (l *linter) checkArchive(skills []overlap.Skill) {
	if len(l.lib.Archived()) == 0 {
		return
	}
	// The agent has a merged skill's text already, so restoring it would add nothing.
	isHeld, isMerged := map[string]bool{}, map[string]bool{}
	for _, skill := range skills {
		for _, name := range skill.Holds {
			isHeld[name] = isHeld[name] || !skill.Archived
		}
	}
	for _, skill := range skills {
		isMerged[skill.Path] = isHeld[skill.Name]
	}
	for _, pair := range overlap.Find(skills).LookAlikes {
		if live, archived := pair.Skills[0], pair.Skills[1]; l.chosen[live] && !isMerged[archived] {
			l.findings = append(l.findings,
				Finding{Path: live, Rule: repeatsArchived, Message: "repeats " + archived, Others: []string{archived}})
		}
	}
}
