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
	// FoldsCopies gives one hit for the skills that a reader could not tell apart by name, description and state.
	FoldsCopies bool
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
	// Copies are the files of the skills that were folded into it.
	Copies []string `json:"-"`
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
	// copies has the files of each hit's copies.
	copies map[look][]string
}

// A look is what a reader chooses a hit by.
type look struct {
	name, description, into string
	isArchived              bool
}

func lookOf(hit Hit) look {
	return look{hit.Name, hit.Description, hit.Into, hit.State == hermes.Archived}
}

// foldCopy reports whether a skill looks like a better hit, and then adds it to that one's copies.
func (f finder) foldCopy(skill *library.Skill) bool {
	hit := f.describe(skill, search.Hit{})
	copies, isCopy := f.copies[lookOf(hit)]
	if isCopy {
		copies = append(copies, hit.File)
	}
	f.copies[lookOf(hit)] = copies
	return isCopy
}

// Search returns the skills that answer a query best.
func Search(ctx context.Context, v *repo.View, q Query) (Result, error) {
	f := finder{view: v, query: q, leads: NewLeads(v), copies: map[look][]string{}}
	skills := slices.Concat(v.Library.Skills, v.Library.Archived())
	// The library has warned of these.
	skills = slices.DeleteFunc(skills, func(skill *library.Skill) bool { return skill.Problem != nil })
	documents, unlisted := listFiles(skills)
	for i, skill := range skills {
		documents[i].IsWithheld = func() bool {
			return q.ForAgent && f.isWithheld(ctx, skill) || q.FoldsCopies && f.foldCopy(skill)
		}
	}
	found, err := search.Find(ctx, documents, q.Words, q.Limit)
	result := Result{
		Hits: []Hit{}, HasMore: found.Total > len(found.Hits), Missing: found.Missing,
		Unreadable: append(unlisted, found.Unreadable...),
	}
	for _, hit := range found.Hits {
		described := f.describe(skills[hit.Document], hit)
		described.Copies = f.copies[lookOf(described)]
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
