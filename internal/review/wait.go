package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/library"
	"curator/internal/scan"
	"curator/internal/skillmd"
	"curator/internal/text"
)

// A run archives unasked neither a skill with wellUsed uses, nor over half of a library of sizeableLibrary skills.
const (
	wellUsed        = 20
	sizeableLibrary = 20
)

// Policy decides which of a run's changes wait for a person, and why.
type Policy struct {
	Library *library.Library
	// Review and Scheduled are the run's options.
	Review, Scheduled bool
	// Removed counts the skills that all the run's changes would remove, and Total those that the library has.
	Removed, Total int
}

// Decide sets Why and Approval on a change that turns one tree into the other. Why stays "" if it may land.
// The first reason that applies is given.
func (policy Policy) Decide(p *change.Proposal, before, after gitstore.Tree) {
	var pinned, unowned, mentioned string
	for _, path := range change.Touched(before, after) {
		switch skill := policy.Library.At(path); {
		case skill == nil:
		case skill.Pinned:
			pinned = path
		case !skill.IsLocal() || skill.IsManaged():
		case slices.Contains(p.Subjects(), path):
			unowned = cmp.Or(unowned, path)
		default:
			mentioned = cmp.Or(mentioned, path)
		}
	}
	switch failed := failedCheck(p, before, after); {
	case pinned != "":
		p.Why, p.Approval, p.OverPin = pinned+" is pinned", change.OneByOne, true
	case failed != "":
		p.Why, p.Approval = failed, change.Flagged
	case p.Why != "":
		// The planner has given its own reason.
	case p.Action.Kind().Merges && !p.ByModel:
		p.Why = "it was planned without a model"
	case p.Action == change.Archive && p.ByModel:
		p.Why = "the model asked to archive it, with no merge"
	case policy.Review:
		p.Why = "review is on"
	case policy.Scheduled && policy.Removed*4 > policy.Total:
		p.Why = "a scheduled run would remove over a quarter of the library"
	case p.Action == change.Archive && policy.Total >= sizeableLibrary && policy.Removed*2 > policy.Total:
		p.Why = "the run would remove over half of the library"
	case p.Action == change.Archive && policy.uses(p.Target()) >= wellUsed:
		p.Why = fmt.Sprintf("it has %d or more uses", wellUsed)
	case unowned != "":
		p.Why = unowned + " " + policy.whyUnmanaged(unowned)
	case mentioned != "":
		p.Why = "it rewrites a reference in " + mentioned + ", which " + policy.whyUnmanaged(mentioned)
	}
}

func (policy Policy) whyUnmanaged(path string) string {
	if policy.Library.At(path).Origin == library.Agent {
		return "was made by the agent of another machine"
	}
	return "is not marked as the agent's"
}

func (policy Policy) uses(path string) int {
	if skill := policy.Library.At(path); skill != nil {
		return skill.Uses()
	}
	return 0
}

// failedCheck says why a person must look at a change even under --yes, or is "".
func failedCheck(p *change.Proposal, before, after gitstore.Tree) string {
	if p.Action == change.Archive {
		return ""
	}
	dangers := newDangers(p, before, after)
	sources := change.CountSources(after, p.Into)
	switch {
	case len(dangers) > 0:
		return "the model added dangerous text: " + dangers[0].String()
	case len(p.Unfound) > 0:
		return "it routes worse: test requests would miss " + text.List(p.Unfound, 3)
	case sources > change.MaxSources:
		return fmt.Sprintf("the umbrella would hold %d skills, and may have lost its focus", sources)
	}
	return ""
}

// newDangers scans the files that the model's text may have gone into: SKILL.md, and those of its plan.
func newDangers(p *change.Proposal, before, after gitstore.Tree) []scan.Finding {
	texts := func(tree gitstore.Tree, skill string) (files []scan.File) {
		for _, own := range change.OwnFiles(tree, skill) {
			file := strings.TrimPrefix(own.Path, skill+"/")
			if file == skillmd.FileName || p.Plan != nil && strings.HasSuffix(file, ".md") {
				files = append(files, scan.File{Path: file, Data: tree.Read(own.Path)})
			}
		}
		return files
	}
	var was []scan.File
	for _, skill := range p.Subjects() {
		was = append(was, texts(before, skill)...)
	}
	return scan.NewDangers(was, texts(after, p.Target()))
}
