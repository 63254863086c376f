package lint

import (
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/agent/listing"
	"curator/internal/cost"
	"curator/internal/library/layout"
	"curator/internal/regular"
)

// A remark is what one or more agents make of a skill, for one reason.
type remark struct {
	rule, path string
	reason     listing.Reason
	// isUnlisted tells a lost name from a lost description.
	isUnlisted bool
}

// checkIndexes reports the skills that a reader never lists, or whose description it cuts.
func (l *linter) checkIndexes(options Options) {
	readers := options.Readers
	isKnown := len(readers) > 0
	if !isKnown {
		// Hermes finds the most, so what it misses no agent will find.
		readers = []cost.Reader{{Agent: agent.Hermes, Dir: l.lib.Dir}}
	}
	agents := map[remark][]string{}
	var order []remark
	for _, reader := range readers {
		for _, r := range l.remarks(reader, options.Strays) {
			isWanted := r.reason.Kind == listing.Fault || isKnown && (options.Notes || r.rule != shortened)
			if !isWanted || slices.Contains(agents[r], reader.Agent.Name) {
				continue
			}
			if agents[r] == nil {
				order = append(order, r)
			}
			agents[r] = append(agents[r], reader.Agent.Name)
		}
	}

	isExplained := map[string]bool{}
	for _, finding := range l.findings {
		if finding.Rule == frontmatter || finding.Rule == missingField {
			isExplained[finding.Path] = true
		}
	}
	reported := map[[2]string]int{}
	for _, r := range order {
		if isExplained[r.path] && (r.rule == cutDescription || !isKnown) {
			continue
		}
		who := "an agent"
		if isKnown {
			who = strings.Join(agents[r], ", ")
		}
		if i, ok := reported[[2]string{r.rule, r.path}]; ok {
			l.findings[i].Message += ". Also " + r.message(who)
		} else {
			reported[[2]string{r.rule, r.path}] = len(l.findings)
			l.report(r.rule, r.path, "%s", r.message(who))
		}
	}
}

func (r remark) message(who string) string {
	message := "description cut by " + who
	if r.isUnlisted {
		message = "not listed by " + who
	}
	message += ", because " + r.reason.Text
	if r.reason.Fix != "" {
		message += ": " + r.reason.Fix
	}
	return message
}

func (l *linter) remarks(reader cost.Reader, withStrays bool) (remarks []remark) {
	found, _ := listing.Scan(reader.Dir) // The library warns of what cannot be read.
	entries := listing.Predictor(reader.Agent)(found, reader.Options).Entries
	// A skill that is out of sight may have a link that is not.
	isFound := map[string]bool{}
	for i, e := range entries {
		if e.Unlisted == nil || e.Unlisted.Kind != listing.Fault {
			isFound[found.Skills[i].Real] = true
		}
	}
	root := regular.RealPath(l.lib.Dir)
	for i, e := range entries {
		skill, r := found.Skills[i], remark{path: e.Path}
		if inside, err := filepath.Rel(root, filepath.Dir(skill.Real)); err == nil && filepath.IsLocal(inside) {
			r.path = filepath.ToSlash(inside)
		} else if reader.Links != nil {
			continue
		}
		// A folder that was meant as a skill is none of the library's. Inside a skill, skill.md is only a page.
		isStray := withStrays && skill.WrongCase && l.lib.Owner(r.path) == nil && !isHidden(r.path)
		reason := e.Cut
		if e.Unlisted != nil {
			reason, r.isUnlisted = e.Unlisted, true
		}
		switch {
		case reason == nil || reason.Kind == listing.Choice || !l.chosen[r.path] && !isStray:
			continue
		case reason.Kind == listing.Crowding:
			r.rule = overBudget
		case reason.Kind == listing.Length:
			r.rule = shortened
		case !r.isUnlisted:
			r.rule = cutDescription
		case isFound[skill.Real]:
			continue
		default:
			r.rule = unfound
		}
		r.reason = *reason
		remarks = append(remarks, r)
	}
	return remarks
}

func isHidden(path string) bool {
	return slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool { return layout.Hidden(name, false) })
}
