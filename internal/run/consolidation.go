package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"curator/consolidate"
	"curator/consolidate/judge"
	"curator/internal/cost"
	"curator/internal/llm"
	"curator/internal/review"
	"curator/internal/secrets"
	"curator/internal/settings"
	"curator/internal/text"
	"curator/repo"
)

// planMerges asks the model during a rehearsal, which holds no lock: it can take minutes, and hooks must not wait.
// A failure of the model is kept in run.modelErr.
func (run *runner) planMerges(ctx context.Context) error {
	if !run.DryRun {
		// Whatever would stop the landing should do so before any tokens are spent.
		if err := run.repo.Write(ctx, repo.Normal, func(*repo.Tx) error { return nil }); err != nil {
			return err
		}
	}
	return run.repo.Write(ctx, repo.Dry, func(tx *repo.Tx) error {
		review.Prune(tx)
		model, err := llm.New(tx.Settings)
		if err == nil || errors.Is(err, settings.ErrNoModel) {
			run.Progress("looking for overlaps")
			run.merges = consolidate.Make(ctx, consolidate.Request{
				View: tx.View, Draft: tx.Fork(), Withheld: withheld(tx), Model: model, Progress: run.showJudging,
				Readers: cost.Readers(tx.View),
			})
			run.notePlan(model)
			err = run.merges.Log.Err
		}
		if err != nil {
			run.modelErr, run.report.LLMError = err, new(secrets.Mask(err.Error()))
		}
		return nil
	})
}

func (run *runner) showJudging(log judge.Log) {
	calls, tokens := text.Count(log.Calls, "call"), text.Count(log.Usage.Total(), "token")
	doing := map[judge.Role]string{
		judge.Group: "reading the index", judge.Edit: "editing groups",
		judge.Request: "writing requests", judge.Route: "routing requests",
	}
	run.Progress(fmt.Sprintf("%s: %d/%d, %s, %s", doing[log.Role], log.Judged, log.Offered, calls, tokens))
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

// notePlan fills the report's model fields. The model may be nil.
func (run *runner) notePlan(model *llm.Client) {
	r, log := run.report, run.merges.Log
	r.Consolidation = &run.merges.Summary
	r.ToolCalls = append(r.ToolCalls, log.ToolCalls...)
	for _, left := range run.merges.LeftAlone {
		r.skip(left.Skills, left.Why)
	}
	r.LLMFinal = strings.Join(slices.Compact(log.Replies), "\n\n")
	r.UnbackedClaims = append(r.UnbackedClaims, slices.Compact(log.Unbacked)...)
	if model != nil {
		r.Model, r.Provider = model.Model(), model.Provider()
		for _, notice := range model.Notices() {
			run.repo.Warn(errors.New(notice))
			r.Consolidation.Notes = append(r.Consolidation.Notes, notice)
		}
	}
	r.LLMSummary = r.coverage()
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
	routing := c.Routing
	if routing.Requests > 0 {
		lines = append(lines, fmt.Sprintf(
			"Of %s that the model wrote, %d found their skill before the merges, and %d after.",
			text.Count(routing.Requests, "test request"), routing.FoundBefore, routing.FoundAfter))
	}
	if c.Changes > 0 {
		lines = append(lines, fmt.Sprintf("The agent's index: about %d → %d tokens, once every merge has landed.",
			routing.IndexTokensBefore, routing.IndexTokensAfter))
	}
	return append(lines, c.Notes...)
}

func (r *Report) coverage() string {
	c := r.Consolidation
	found := fmt.Sprintf("%s among the %s that may be merged.",
		text.Count(c.Groups, "overlapping group"), text.Count(c.Eligible, "skill"))
	switch {
	case c.Calls > 0:
		if c.Judged < c.Offered {
			found += fmt.Sprintf(" Still to be judged: %d of %s of skills.",
				c.Offered-c.Judged, text.Count(c.Offered, "set"))
		}
		return fmt.Sprintf("%s The model took %s and %s.",
			found, text.Count(c.Calls, "call"), text.Count(c.PromptTokens+c.CompletionTokens, "token"))
	case r.Model == "" && c.Groups > 0:
		return found + " With no model, only true duplicates are proposed; " +
			"to have the rest judged, set [curator.llm] in settings.toml."
	case c.Settled > 0 && c.Offered == 0:
		return found + " None has changed since it was judged or declined, so the model was not called."
	}
	return found
}

func (r *Report) whyNoMerges() string {
	c := r.Consolidation
	refused := slices.IndexFunc(r.ToolCalls, func(call judge.ToolCall) bool { return call.Refused != "" })
	switch {
	case c.Changes > 0 || c.Calls == 0 || c.Limit != "" || r.LLMError != nil:
		return ""
	case refused >= 0:
		return "No merges: the model's calls were refused, the first because " +
			text.Cut(r.ToolCalls[refused].Refused, 200) + ". run.json has them all."
	case len(r.ToolCalls) == 0:
		return "No merges: the model called no tool. " +
			"If its reply in the report gives no reason, choose a model that can call tools."
	}
	return "No merges: the model kept the skills apart. Its calls and replies are in the report."
}
