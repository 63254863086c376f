package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"curator/consolidate"
	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/gitstore"
	"curator/internal/llm"
	"curator/internal/review"
	"curator/internal/secrets"
	"curator/internal/settings"
	"curator/internal/text"
	"curator/repo"
)

// Consolidation is what a run's search for merges covered, and what it cost.
type Consolidation struct {
	// Eligible counts the skills that could be merged, and Groups the overlaps among them.
	Eligible int `json:"eligible"`
	Groups   int `json:"groups"`
	// Settled groups were judged or declined before. Offered ones went to the model, which got through Judged.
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

	Routing consolidate.Routing `json:"routing"`
	Notes   []string            `json:"notes,omitempty"`
}

// consolidate fills run.plans and the report's model fields. tx is a rehearsal.
func (run *runner) consolidate(ctx context.Context, tx *repo.Tx) error {
	model, err := llm.New(tx.Settings)
	if err != nil && !errors.Is(err, settings.ErrNoModel) {
		return run.report.noteModelError(err)
	}
	run.Progress("looking for overlaps")
	run.merges = consolidate.Make(ctx, consolidate.Request{
		View: tx.View, Draft: tx.Fork(), Withheld: withheld(tx), Model: model,
		Progress: func(p judge.Progress) {
			run.Progress(fmt.Sprintf("judging overlaps: %d/%d groups, %s, %s", p.Judged, p.Offered, text.Count(p.Calls, "call"), text.Count(p.Tokens, "token")))
		},
	})
	for _, step := range run.merges.Steps {
		inputs := map[string]gitstore.ID{}
		for _, skill := range step.Intent.Subjects() {
			inputs[skill] = change.Fingerprint(tx.Tree, skill)
		}
		run.plans = append(run.plans, plan{Intent: step.Intent, inputs: inputs, why: step.Why, care: step.Approval})
	}
	run.report.notePlan(run.merges)
	if model != nil {
		run.report.Model, run.report.Provider = model.Model(), model.Provider()
		for _, notice := range model.Notices() {
			run.repo.Warn(errors.New(notice))
			run.report.Consolidation.Notes = append(run.report.Consolidation.Notes, notice)
		}
	}
	run.report.LLMSummary = run.report.ConsolidationLines()[0]
	return run.report.noteModelError(run.merges.Log.Err)
}

// withheld names the skills that this run has other plans for, or that a person has yet to decide on.
func withheld(tx *repo.Tx) map[string]string {
	why := map[string]string{}
	for _, skill := range tx.Library.Skills {
		if isIdle(tx, skill) {
			why[skill.Path] = "idle, and due to be archived"
		}
	}
	for skill := range review.Busy(tx.Queue) {
		why[skill] = "in a proposal that waits for review"
	}
	return why
}

func (r *Report) noteModelError(err error) error {
	if err != nil {
		r.LLMError = new(secrets.Mask(err.Error()))
	}
	return err
}

func (r *Report) notePlan(p consolidate.Plan) {
	log := p.Log
	r.Consolidation = &Consolidation{
		Eligible: p.Eligible, Groups: p.Groups, Settled: p.Settled, Offered: log.Offered, Judged: log.Judged, Changes: len(p.Steps),
		Calls: log.Calls, PromptTokens: log.Usage.Prompt, CompletionTokens: log.Usage.Completion, CachedTokens: log.Usage.Cached,
		Limit: log.Limit, Routing: p.Routing,
	}
	for _, why := range slices.Compact(slices.Sorted(slices.Values(log.Abandoned))) {
		r.Consolidation.Notes = append(r.Consolidation.Notes, "A batch was given up: "+why+". The next run offers it again.")
	}
	for _, call := range log.ToolCalls {
		r.ToolCalls = append(r.ToolCalls, ToolCall{call.Name, call.Arguments, call.Refused})
	}
	for _, left := range p.LeftAlone {
		r.skip(left.Skills, left.Why)
	}
	r.LLMFinal = strings.Join(slices.Compact(log.Replies), "\n\n")
	r.UnbackedClaims = append(r.UnbackedClaims, slices.Compact(log.Unbacked)...)
}

// ConsolidationLines sums up the search for merges, a sentence or two to a line. It is empty if there was none.
func (r *Report) ConsolidationLines() []string {
	c := r.Consolidation
	if c == nil {
		return nil
	}
	lines := []string{r.coverage()}
	if c.Limit != "" {
		lines = append(lines, fmt.Sprintf("Stopped early: %s. The next run goes on from here.", c.Limit))
	}
	if why := r.whyNoMerges(); why != "" {
		lines = append(lines, why)
	}
	if routing := c.Routing; routing.Checked > 0 {
		lines = append(lines,
			fmt.Sprintf("Routing check: %d of %d merged skills (%d%%) are still found from the index.", routing.Found, routing.Checked, 100*routing.Found/routing.Checked),
			fmt.Sprintf("The agent's index: about %d → %d tokens, once every merge has landed.", routing.IndexTokensBefore, routing.IndexTokensAfter))
	}
	return append(lines, c.Notes...)
}

func (r *Report) coverage() string {
	c := r.Consolidation
	found := fmt.Sprintf("%s among the %s that may be merged.", text.Count(c.Groups, "overlapping group"), text.Count(c.Eligible, "skill"))
	switch {
	case c.Calls > 0:
		if c.Judged < c.Offered {
			found += fmt.Sprintf(" Still to be judged: %d of %s of skills.", c.Offered-c.Judged, text.Count(c.Offered, "set"))
		}
		return fmt.Sprintf("%s The model took %s and %s.", found, text.Count(c.Calls, "call"), text.Count(c.PromptTokens+c.CompletionTokens, "token"))
	case r.Model == "" && c.Groups > 0:
		return found + " With no model, only the clear ones are proposed; to have the rest judged, set [curator.llm] in settings.toml."
	case c.Settled > 0 && c.Offered == 0:
		return found + " None has changed since it was judged or declined, so the model was not called."
	}
	return found
}

func (r *Report) whyNoMerges() string {
	c := r.Consolidation
	refused := slices.IndexFunc(r.ToolCalls, func(call ToolCall) bool { return call.Error != "" })
	switch {
	case c.Changes > 0 || c.Calls == 0 || c.Limit != "" || r.LLMError != nil:
		return ""
	case refused >= 0:
		return "No merges: the model's calls were refused, the first because " + text.Cut(r.ToolCalls[refused].Error, 200) + ". run.json has them all."
	case len(r.ToolCalls) == 0:
		return "No merges: the model called no tool. If its reply in the report gives no reason, choose a model that can call tools."
	}
	return "No merges: the model read the skills and kept them apart. Its reply is in the report."
}
