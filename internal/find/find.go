// Package find searches the whole text of a library's live, archived and merged skills. It writes nothing.
package find

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"curator/internal/agent"
	"curator/internal/hermes"
	"curator/internal/library"
	"curator/internal/secrets"
	"curator/internal/similar/search"
	"curator/internal/skillmd"
	"curator/internal/text"
	"curator/repo"
)

// Merged is the state of a skill that went into an umbrella.
const Merged hermes.State = "merged"

// Query is a search.
type Query struct {
	Words string
	// Limit is the most results to give, or 0 for all.
	Limit int
	// ForAgent leaves out what a person put away, and what a gate or the scan holds. Agent says which, or is nil.
	ForAgent bool
	Agent    *agent.Agent
}

// Hit is a skill that has some of the words. Its texts have keys masked.
type Hit struct {
	Name string `json:"name"`
	// Path is where it is now, which may be the archive.
	Path string `json:"path"`
	// State is active, stale, archived or merged.
	State hermes.State `json:"state"`
	// Into is the umbrella that holds a merged skill now.
	Into        string `json:"into"`
	Description string `json:"description"`
	// File is what to read in order to use it, as an absolute path.
	File string `json:"file"`
	// Words are those of the query that it has, and Line is its best line.
	Words []string `json:"words"`
	Line  string   `json:"line"`
	// Copies are the paths of skills with the same name and files, which get no hit of their own.
	Copies []string `json:"copies,omitempty"`
}

// Result is the answer to a query.
type Result struct {
	// Hits are best first, and never nil.
	Hits []Hit
	// HasMore is set if the limit may have left some out.
	HasMore bool
	// Missing lists the words that no skill has.
	Missing []string
	// Unreadable names the files and folders that were not searched.
	Unreadable []error
}

type finder struct {
	view  *repo.View
	query Query
	leads Leads
}

// Search returns the skills that answer a query best.
func Search(ctx context.Context, v *repo.View, q Query) (Result, error) {
	f := finder{view: v, query: q, leads: NewLeads(v)}
	skills := slices.Concat(v.Library.Skills, v.Library.Archived())
	// The library has warned of these.
	skills = slices.DeleteFunc(skills, func(skill *library.Skill) bool { return skill.Problem != nil })
	documents, unlisted := listFiles(skills)
	isWithheld := func(i int) bool { return q.ForAgent && f.isWithheld(ctx, skills[i]) }
	copiesOf := func(i int) []int { return slices.DeleteFunc(findCopies(documents, i), isWithheld) }
	for i := range skills {
		// Of several copies the first is given, so a live one goes before one in the archive.
		documents[i].IsWithheld = func() bool {
			return isWithheld(i) || slices.ContainsFunc(copiesOf(i), func(other int) bool { return other < i })
		}
	}
	found, err := search.Find(ctx, documents, q.Words, q.Limit)
	result := Result{
		Hits: []Hit{}, HasMore: found.Total > len(found.Hits), Missing: found.Missing,
		Unreadable: append(unlisted, found.Unreadable...),
	}
	for _, hit := range found.Hits {
		described := f.describe(skills[hit.Document], hit)
		for _, other := range copiesOf(hit.Document) {
			described.Copies = append(described.Copies, skills[other].Path)
		}
		result.Hits = append(result.Hits, described)
	}
	return result, err
}

func (f finder) describe(skill *library.Skill, found search.Hit) Hit {
	hit := Hit{
		Name: skill.Name, Path: skill.Path, State: skill.State, File: filepath.Join(skill.Dir, skillmd.FileName),
		Description: text.Line(secrets.Mask(skill.Doc().Description)),
		Words:       append([]string{}, found.Words...), Line: strings.TrimSpace(found.Line.Text),
	}
	if lead, ok := f.leads.Of(skill); ok && lead.Into != "" {
		hit.State, hit.Into, hit.File = Merged, lead.Into, f.view.Abs(lead.File)
	}
	return hit
}
