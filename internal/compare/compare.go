// Package compare tests two versions of a skill against each other on the skill's evals.
//
// Both versions get the same tasks, a model grades each answer blind, and a difference
// counts only if chance would rarely give it. Nothing is written, and no script is run.
package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"curator/internal/hint"
	"curator/internal/llm"
	"curator/internal/settings"
	"curator/internal/text"
)

// Plan is a comparison that is ready to run.
type Plan struct {
	// Versions are A and B: by default the older and the newer.
	Versions [2]Version
	// Runs is how often each version answers each eval.
	Runs  int
	evals []eval
}

// Answers counts the answers that Run will ask for. Each takes at least two calls, with its grading.
func (p Plan) Answers() int { return len(p.Versions) * p.Runs * len(p.evals) }

// trial is one answer and its grades.
type trial struct {
	done, unanswered bool
	// passed has a grade for each expectation, or is nil if the grader could not be understood.
	passed []bool
	tokens int
}

// pair is the two versions' trials of one eval in one run.
type pair struct {
	eval, run int
	sides     [2]trial
}

// tester makes the calls of one comparison, within the limits.
type tester struct {
	client *llm.Client
	limits settings.Settings

	mu     sync.Mutex
	calls  int
	usage  llm.Usage
	models map[string]bool
	// setback is why the first missing answer is missing.
	setback error
}

// Run carries the plan out, and calls progress after each graded answer.
// After an error the result still sums up the pairs that were finished.
func (p Plan) Run(
	ctx context.Context, client *llm.Client, limits settings.Settings, progress func(done, tokens int),
) (Result, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(limits.MaxMinutes*float64(time.Minute)),
		limitError("max_minutes", limits.MaxMinutes))
	defer cancel()
	t := &tester{client: client, limits: limits, models: map[string]bool{}}
	// Run by run, so that a comparison that ends early has still covered the evals evenly.
	pairs := make([]pair, p.Runs*len(p.evals))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limits.Concurrency)
	done := 0
	for i := range pairs {
		pairs[i].run, pairs[i].eval = i/len(p.evals), i%len(p.evals)
		for side, version := range p.Versions {
			group.Go(func() (err error) {
				if pairs[i].sides[side], err = t.try(ctx, version, p.evals[pairs[i].eval]); err != nil {
					return err
				}
				t.mu.Lock()
				defer t.mu.Unlock()
				done++
				progress(done, t.usage.Total())
				return nil
			})
		}
	}
	err := group.Wait()
	result := p.sumUp(pairs, t)
	switch {
	case err != nil || result.Answers() > 0:
		return result, err
	case result.Ungraded == 0:
		return result, fmt.Errorf("there is nothing to compare: %w", result.Setback)
	}
	return result, hint.Errorf("choose a stronger model under [curator.llm]",
		"the model's grades could not be read for %s", text.Count(result.Ungraded, "answer"))
}

func (t *tester) try(ctx context.Context, v Version, e eval) (trial, error) {
	answer, used, err := t.answer(ctx, v, e)
	if errors.Is(err, errNoAnswer) {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.setback = cmp.Or(t.setback, err)
		return trial{done: true, unanswered: true, passed: make([]bool, len(e.expectations)), tokens: used.Total()}, nil
	}
	if err != nil {
		return trial{}, err
	}
	passed, err := t.grade(ctx, e, answer)
	return trial{done: err == nil, passed: passed, tokens: used.Total()}, err
}

func (t *tester) chat(ctx context.Context, req llm.Request) (llm.Reply, error) {
	if err := t.admit(ctx); err != nil {
		return llm.Reply{}, err
	}
	reply, err := t.client.Chat(ctx, req)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.usage = t.usage.Add(reply.Usage)
	if reply.Model != "" {
		t.models[reply.Model] = true
	}
	return reply, err
}

func (t *tester) admit(ctx context.Context) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case t.calls >= t.limits.MaxIterations:
		return limitError("max_iterations", t.limits.MaxIterations)
	case t.usage.Total() >= t.limits.MaxTokens:
		return limitError("max_tokens", t.limits.MaxTokens)
	}
	t.calls++
	return nil
}

func limitError[N int | float64](key string, value N) error {
	return hint.Errorf("raise "+key+" under [curator], or lower --runs",
		"the comparison stopped early, at its limit of %s = %v", key, value)
}

// Answers counts the scored answers that the grader saw.
func (r Result) Answers() int {
	return 2*r.Pairs - r.Versions[0].Unanswered - r.Versions[1].Unanswered
}
