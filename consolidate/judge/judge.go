// Package judge asks a model which overlapping skills are one skill.
//
// The model reaches the library only through a [Workspace]. Whatever it answers,
// every conversation ends, and its words alone change nothing.
package judge

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"curator/internal/llm"
)

// A Workspace is all that a model can reach. The pass calls one method at a time.
type Workspace interface {
	// Perform carries out a call, and reports whether it is of a kind that changes the library.
	// An error is a refusal, and the model is told it.
	Perform(llm.ToolCall) (result string, writes bool, err error)
	// Fate says what has become of the skill with this name or path.
	Fate(skill string) Fate
	// Changed counts the skills whose fate is [Changed].
	Changed() int
}

// Fate is what the accepted calls do to a skill.
type Fate int

// The fates of a skill.
const (
	Unknown Fate = iota
	Untouched
	Changed
)

// A Pass is one run's work with a model. Its limits span all calls of [Pass.Judge].
type Pass struct {
	Model *llm.Client
	// Prompt and Tools open every request and never vary, so a provider can cache them.
	Prompt    string
	Tools     []llm.Tool
	Workspace Workspace
	Limits    Limits
	// Progress, if set, is called after each reply, one call at a time.
	Progress func(Log)

	// mu guards the workspace and what follows.
	mu       sync.Mutex
	log      Log
	reserved int
	deadline time.Time
	// ended is the limit or the failure after which no call is made.
	ended error
}

// Log is the record of a pass.
type Log struct {
	Offered, Judged, Calls int
	Usage                  llm.Usage
	ToolCalls              []ToolCall
	// Replies holds the closing words of each conversation.
	Replies []string
	// Unbacked holds the claims in Replies that no accepted call backs.
	Unbacked []string
	// Abandoned says why conversations were cut short while the pass went on.
	Abandoned []string
	// Limit names the limit that ended the pass, and Err the failure that did.
	Limit string
	Err   error
}

// ToolCall is one call that the model made. Its JSON is part of a run's report.
type ToolCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
	// Refused is the reason that the model was given, if the call was not accepted.
	Refused string `json:"error,omitempty"`
}

// Judge puts the offers to the model, and returns those that it did not get through.
func (p *Pass) Judge(ctx context.Context, offers []Offer) (unjudged []Offer) {
	if p.Limits.Time > 0 {
		if p.deadline.IsZero() {
			p.deadline = time.Now().Add(p.Limits.Time)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, p.deadline, limitError{"max_minutes", p.Limits.Time.String()})
		defer cancel()
	}
	p.update(func() { p.log.Offered += len(offers) })
	batches := pack(offers, p.room(), p.Model.ReplyTokens())
	left := make([][]Offer, len(batches))
	var workers errgroup.Group
	workers.SetLimit(max(p.Limits.Concurrency, 1))
	for i, b := range batches {
		workers.Go(func() error {
			left[i] = p.judge(ctx, b)
			return nil
		})
	}
	_ = workers.Wait() // Failures are kept in p.ended.
	return slices.Concat(left...)
}

// Log returns the record so far. Call it between calls of [Pass.Judge].
func (p *Pass) Log() Log {
	log := p.log
	if errors.As(p.ended, &limitError{}) {
		log.Limit = p.ended.Error()
	} else {
		log.Err = p.ended
	}
	return log
}

// room is how many tokens a conversation may grow to, after the prompt and the tools.
func (p *Pass) room() int {
	return p.Model.ContextTokens() - p.Model.ReplyTokens() - p.prefixTokens()
}

func (p *Pass) prefixTokens() int {
	return llm.EstimateTokens(p.Prompt) + llm.EstimateTokens(encode(p.Tools))
}

// judge holds a conversation about b, and smaller ones if it proves too much for the model.
func (p *Pass) judge(ctx context.Context, b batch) (unjudged []Offer) {
	// A refusal elsewhere may have told the client that the window is smaller than it thought.
	parts := pack(b, p.room(), p.Model.ReplyTokens())
	if len(parts) > 1 {
		return p.judgeEach(ctx, parts)
	}
	err := p.converse(ctx, parts[0])
	if err == nil {
		p.update(func() { p.log.Judged += len(b) })
		return nil
	}
	var rest batch
	p.update(func() {
		rest = slices.DeleteFunc(slices.Clone(b), p.actedOn)
		p.log.Judged += len(b) - len(rest)
	})
	tooMuch := errors.Is(err, llm.ErrContextOverflow) || errors.Is(err, llm.ErrCutOff)
	if tooMuch && len(rest) == 0 {
		return nil
	}
	// Smaller batches also keep a skill that sets off a filter from holding up the others.
	isFiltered := errors.Is(err, llm.ErrFiltered)
	if (tooMuch || isFiltered && len(rest) > 1) && rest.smaller() != nil {
		return p.judgeEach(ctx, rest.smaller())
	}
	p.update(func() {
		if errors.As(err, new(abandoned)) || isFiltered || errors.Is(err, llm.ErrNoAnswer) {
			p.log.Abandoned = append(p.log.Abandoned, err.Error())
		} else if p.ended == nil {
			p.ended = err
		}
	})
	return rest
}

func (p *Pass) judgeEach(ctx context.Context, batches []batch) (unjudged []Offer) {
	for _, b := range batches {
		unjudged = append(unjudged, p.judge(ctx, b)...)
	}
	return unjudged
}

func (p *Pass) actedOn(offer Offer) bool {
	return slices.ContainsFunc(offer.Skills, func(card Card) bool {
		return len(card.Holds) == 0 && p.Workspace.Fate(card.Path) == Changed
	})
}

// update runs change under the lock, then reports progress.
func (p *Pass) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	if p.Progress != nil {
		p.Progress(p.log)
	}
}
