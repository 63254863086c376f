// Package consolidate plans the merging of skills that overlap.
//
// A local search finds the groups, a model judges them, and each of its calls is
// tried on a draft in memory. Nothing here writes: the result is a list of
// intents, each of which repo has accepted once and will check again as it lands.
package consolidate

import (
	"context"
	"fmt"
	"slices"
	"time"

	"curator/consolidate/judge"
	"curator/internal/change"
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
	// Model may be nil: only the clear groups are then merged, and each waits for review.
	Model *llm.Client
	// Progress may be nil.
	Progress func(judge.Progress)
}

// Plan is what a run should do. Its steps can land in any order.
type Plan struct {
	Steps []Step
	// Eligible counts the skills that could have been merged, and Groups the overlaps among them.
	Eligible, Groups int
	// Settled counts the groups that were left out because they were judged or declined before.
	Settled int
	// LeftAlone holds the overlaps that could not be merged.
	LeftAlone []Omission
	Routing   Routing
	// Log is the record of the model's work. If its Err is set, the steps are still whole.
	Log judge.Log

	judged memory
}

// Step is one change.
type Step struct {
	Intent change.Intent
	// Why, if set, is the reason that the step must wait for a person, whoever wrote its skills.
	Why      string
	Approval change.Approval
}

// Omission is a change that was not planned, and why.
type Omission struct {
	Skills []string
	Why    error
}

// Routing is the result of the routing check, over all the merges of a plan.
type Routing struct {
	// Checked counts the merged skills, and Found those whose description still leads to their umbrella.
	Checked int `json:"checked"`
	Found   int `json:"found"`
	// The index's size now, and once every step has landed.
	IndexTokensBefore int `json:"index_tokens_before"`
	IndexTokensAfter  int `json:"index_tokens_after"`
}

// Make plans one run's consolidation.
func Make(ctx context.Context, req Request) Plan {
	d := newDesk(req)
	found := overlap.Find(d.candidates())
	plan := Plan{Eligible: len(d.eligible), Groups: len(found.Groups)}
	for _, skill := range d.heldByAge() {
		plan.LeftAlone = append(plan.LeftAlone, Omission{[]string{skill}, fmt.Errorf(
			"%s overlaps another skill, but is not merged until it is %s old", skill, text.Count(req.View.Settings.MinAgeDays, "day"))})
	}
	if req.Model == nil {
		d.mergeClear(found.Sure(), &plan)
		after := d.finish(&plan)
		plan.judged = d.memory(after, plan.omitted())
		return plan
	}
	limits := req.View.Settings
	pass := judge.Pass{Model: req.Model, Desk: d, Progress: req.Progress, Limits: judge.Limits{
		Calls:       limits.MaxIterations,
		Tokens:      limits.MaxTokens,
		Time:        time.Duration(limits.MaxMinutes * float64(time.Minute)),
		Concurrency: limits.Concurrency,
	}}
	offers := d.firstLook(found, &plan)
	unjudged := pass.Judge(ctx, offers)
	if len(unjudged) < len(offers) {
		unjudged = append(unjudged, pass.Judge(ctx, d.lastLook(offers, unjudged))...)
	}
	plan.Log = pass.Log()
	plan.judged = d.memory(d.finish(&plan), offerOf(unjudged))
	return plan
}

func (p *Plan) omitted() map[string]int {
	skills := map[string]int{}
	for _, omission := range p.LeftAlone {
		for _, skill := range omission.Skills {
			skills[skill]++
		}
	}
	return skills
}

// Overlaps finds the groups among all of a library's skills, whether or not a run may merge them.
func Overlaps(view *repo.View) overlap.Result {
	lib := view.Library
	return overlap.Find(overlap.Read(slices.Concat(lib.Skills, lib.Archived())))
}
