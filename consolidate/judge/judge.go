// Package judge holds a run's conversations with a model, within the run's limits.
//
// The model reaches the library only through a [Task]. Whatever it answers,
// every conversation ends, and its words alone change nothing.
package judge

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"curator/internal/llm"
)

// A Task is one fresh conversation. The pass calls the functions of all its tasks one at a time.
type Task struct {
	Role    Role
	Message string
	// ReplyTokens is about what the answer takes to write.
	ReplyTokens int
	// Perform carries out a call. An error is a refusal, and the model is told it.
	Perform func(llm.ToolCall) (result string, err error)
	// IsComplete is asked after each reply. If no call was refused, it spares the one in which the model would sign off.
	IsComplete func() bool
	// Finish, if set, is called once the model has given its verdict. A failed, empty or filtered reply is none.
	Finish func()
	// Smaller, if set, returns tasks that do the rest of this one's work and each ask less, or none if it cannot shrink.
	Smaller func() []Task
}

// A Workspace says what the accepted calls have done, so that the model's claims can be checked.
type Workspace interface {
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
	Model     *llm.Client
	Workspace Workspace
	Limits    Limits
	// Progress, if set, is called after each reply, one call at a time.
	Progress func(Log)

	// mu guards the workspace, the tasks and what follows.
	mu       sync.Mutex
	log      Log
	reserved int
	started  time.Time
	usesAll  bool
	// ended is the limit or the failure after which no call is made.
	ended error
}

// Log is the record of a pass.
type Log struct {
	// Role is that of the latest tasks. Offered counts those tasks, and Judged the finished ones.
	Role            Role
	Offered, Judged int

	Calls     int
	Usage     llm.Usage
	ToolCalls []ToolCall
	// Replies holds the closing words of each conversation that had any.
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

// Judge puts tasks of one role to the model. It counts them, as they were split, and those that got a verdict.
func (p *Pass) Judge(ctx context.Context, tasks ...Task) (offered, judged int) {
	if len(tasks) == 0 {
		return 0, 0
	}
	if p.Limits.Time > 0 {
		if p.started.IsZero() {
			p.started = time.Now()
		}
		deadline := p.started.Add(share(p, p.Limits.Time))
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, deadline, limitError{"max_minutes", p.Limits.Time.String()})
		defer cancel()
	}
	tasks = p.fit(tasks)
	p.update(func() { p.log.Role, p.log.Offered, p.log.Judged = tasks[0].Role, len(tasks), 0 })
	var workers errgroup.Group
	workers.SetLimit(max(p.Limits.Concurrency, 1))
	for _, task := range tasks {
		workers.Go(func() error {
			p.judge(ctx, task)
			return nil
		})
	}
	_ = workers.Wait() // Failures are kept in p.ended.
	return p.log.Offered, p.log.Judged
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

// Room is how many tokens a conversation may grow to, after the role's prompt and tools.
func (p *Pass) Room(role Role) int {
	return p.Model.ContextTokens() - p.Model.ReplyTokens() - role.tokens()
}

// fit splits the tasks that would leave no room for a correction, or for the model to think.
func (p *Pass) fit(tasks []Task) (fitting []Task) {
	for _, task := range tasks {
		var parts []Task
		if llm.EstimateTokens(task.Message) > p.Room(task.Role)*3/4 || task.ReplyTokens > p.Model.ReplyTokens()*3/4 {
			parts = task.smaller()
		}
		if len(parts) == 0 {
			fitting = append(fitting, task)
		} else {
			fitting = append(fitting, p.fit(parts)...)
		}
	}
	return fitting
}

func (t Task) smaller() []Task {
	if t.Smaller == nil {
		return nil
	}
	return t.Smaller()
}

// judge holds a task's conversation, and smaller ones if it proves too much for the model.
func (p *Pass) judge(ctx context.Context, task Task) {
	err := p.converse(ctx, task)
	var parts []Task
	p.update(func() {
		// Smaller tasks also keep a skill that sets off a filter from holding up the others.
		isFiltered := errors.Is(err, llm.ErrFiltered)
		isTooMuch := errors.Is(err, llm.ErrContextOverflow) || errors.Is(err, llm.ErrCutOff)
		if isTooMuch || isFiltered {
			// The refusal may have told the client that the window is smaller than it thought.
			parts = p.fit(task.smaller())
		}
		switch {
		case len(parts) > 0:
			p.log.Offered += len(parts) - 1
		case err == nil:
			p.log.Judged++
			if task.Finish != nil {
				task.Finish()
			}
		case errors.As(err, new(abandoned)), isFiltered, errors.Is(err, llm.ErrNoAnswer),
			isTooMuch && task.Role == Edit: // One long group must not stop the others.
			p.log.Abandoned = append(p.log.Abandoned, err.Error())
		case p.ended == nil:
			p.ended = err
		}
	})
	for _, part := range parts {
		p.judge(ctx, part)
	}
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
