// Package consolidate plans the merging of skills that overlap.
//
// A model groups the skills from the whole index, reads and edits each group, and tests the merges with requests.
// Each of its calls is tried on a draft in memory. Nothing here writes: the result is a list of proposals,
// each of which repo has accepted once and will check again as it lands.
package consolidate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/cost"
	"curator/internal/gitstore"
	"curator/internal/llm"
	"curator/internal/similar/overlap"
	"curator/internal/text"
	"curator/repo"
)

// Request says what to plan on.
type Request struct {
	View *repo.View
	// Draft holds the tree to start from. It is left as it is.
	Draft *repo.Draft
	// Withheld maps further skills to leave alone to the reason, which completes "the skill is …".
	Withheld map[string]string
	// Model may be nil: only true duplicates are then merged.
	Model *llm.Client
	// Readers are the agents that load the library. Merges are tested on the index of the first that reads the
	// folder itself, and on Hermes's if none does.
	Readers []cost.Reader
	// Progress may be nil.
	Progress func(judge.Log)
}

// Plan is what a run should do.
type Plan struct {
	Summary
	// Proposals can land in any order. Which of them wait is for review to decide.
	Proposals []change.Proposal
	// LeftAlone holds the overlaps that could not be merged.
	LeftAlone []Omission
	// Log is the record of the model's work. If its Err is set, the proposals are still whole.
	Log judge.Log

	judged memory
}

// Summary is what the search for merges covered, and what it cost. Its JSON is part of a run's report.
type Summary struct {
	// Eligible counts the skills that could be merged, and Groups the overlaps among them.
	Eligible int `json:"eligible"`
	Groups   int `json:"groups"`
	// Settled groups were judged or declined before. Offered counts the parts of the index and the groups
	// that went to the model, which got through Judged.
	Settled int `json:"groups_settled"`
	Offered int `json:"groups_offered"`
	Judged  int `json:"groups_judged"`
	// Changes counts what was planned, whether it landed or waits.
	Changes int `json:"changes"`

	Calls            int `json:"calls"`
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	CachedTokens     int `json:"cached_tokens"`
	// Limit names the limit that ended the model's work, if one did.
	Limit string `json:"limit,omitempty"`

	Routing Routing  `json:"routing"`
	Notes   []string `json:"notes,omitempty"`
}

// Omission is a change that was not planned, and why.
type Omission struct {
	Skills []string
	Why    error
}

// Make plans one run's consolidation.
func Make(ctx context.Context, req Request) Plan {
	pl := newPlanner(req)
	found := overlap.Find(pl.candidates())
	pl.plan.Eligible, pl.plan.Groups = len(pl.eligible), len(found.Groups)
	for _, skill := range pl.tooYoung() {
		age := text.Count(req.View.Settings.MinAgeDays, "day")
		why := fmt.Errorf("%s overlaps another skill, but is not merged until it is %s old", skill, age)
		pl.leaveAlone([]string{skill}, why)
	}
	if req.Model == nil {
		pl.mergeDuplicates()
	} else {
		pl.askModel(ctx, found)
	}
	after := pl.combine()
	pl.plan.judged = pl.memory(after)
	return pl.plan
}

func (pl *planner) askModel(ctx context.Context, found overlap.Result) {
	settings := pl.View.Settings
	pass := judge.Pass{Model: pl.Model, Workspace: pl, Progress: pl.Progress}
	pass.Limits = judge.Limits{
		Calls:       settings.MaxIterations,
		Tokens:      settings.MaxTokens,
		Time:        time.Duration(settings.MaxMinutes * float64(time.Minute)),
		Concurrency: settings.Concurrency,
	}
	parts, partsJudged := pass.Judge(ctx, pl.groupTasks(found)...)
	groups, groupsJudged := pass.Judge(ctx, pl.editTasks(pass.Room(judge.Edit))...)
	pass.UseTheRest()
	pl.testMerges(ctx, &pass)

	plan, log := &pl.plan, pass.Log()
	plan.Offered, plan.Judged = parts+groups, partsJudged+groupsJudged
	plan.Log, plan.Calls, plan.Limit = log, log.Calls, log.Limit
	usage := log.Usage
	plan.PromptTokens, plan.CompletionTokens, plan.CachedTokens = usage.Prompt, usage.Completion, usage.Cached
	for _, why := range slices.Compact(slices.Sorted(slices.Values(log.Abandoned))) {
		note := "A conversation was given up: " + why + ". The next run takes up any skill left unjudged."
		plan.Notes = append(plan.Notes, note)
	}
}

// combine puts in the plan the proposals that can land together, and returns the tree that they give.
func (pl *planner) combine() gitstore.Tree {
	together := pl.Draft.Fork()
	var landing []*change.Proposal
	for _, p := range pl.proposals() {
		if _, err := pl.apply(together, p.Intent); err != nil {
			pl.leaveAlone(p.Subjects(), err)
			continue
		}
		p.ByModel = pl.Model != nil
		p.SetInputs(pl.tree)
		pl.plan.Proposals = append(pl.plan.Proposals, *p)
		landing = append(landing, p)
	}
	pl.plan.Changes = len(pl.plan.Proposals)
	pl.plan.Routing.IndexTokensBefore = pl.indexWith(nil, nil).tokens
	pl.plan.Routing.IndexTokensAfter = pl.indexWith(landing, nil).tokens
	return together.Tree
}

func (pl *planner) leaveAlone(skills []string, why error) {
	pl.plan.LeftAlone = append(pl.plan.LeftAlone, Omission{skills, why})
}

// Overlaps finds the groups among all of a library's skills, whether or not a run may merge them.
func Overlaps(view *repo.View) overlap.Result {
	lib := view.Library
	return overlap.Find(overlap.Read(slices.Concat(lib.Skills, lib.Archived())))
}
