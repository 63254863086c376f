package judge

import (
	"context"
	"errors"
	"strings"

	"curator/internal/llm"
	"curator/internal/secrets"
	"curator/internal/text"
)

const (
	// maxIdleTurns is how many replies in a row may change no further skill. Each sends the whole text again.
	maxIdleTurns = 5
	// maxResultTokens is the most that one tool result adds to a conversation.
	maxResultTokens = 6000
)

// abandoned ends one conversation and lets the others go on.
type abandoned string

func (a abandoned) Error() string { return string(a) }

var errEnded = errors.New("the pass has ended")

type conversation struct {
	Task
	messages []llm.Message
	// tokens is the size of the messages after the prompt.
	tokens int
	// changed counts the skills that its calls have changed. Only a new high is progress.
	changed, mostChanged int
	idleTurns            int
	isComplete           bool
}

func (p *Pass) converse(ctx context.Context, task Task) error {
	c := conversation{
		Task:     task,
		messages: []llm.Message{llm.System(task.Role.Prompt()), llm.User(task.Message)},
		tokens:   llm.EstimateTokens(task.Message),
	}
	for c.idleTurns < maxIdleTurns {
		reply, err := p.ask(ctx, &c)
		if err != nil {
			return err
		}
		if len(reply.ToolCalls) == 0 {
			return p.conclude(&c, reply.Text)
		}
		p.update(func() { p.answer(&c, reply) })
		if c.isComplete {
			return nil
		}
	}
	return abandoned("the model went round in circles")
}

func (p *Pass) ask(ctx context.Context, c *conversation) (llm.Reply, error) {
	if ctx.Err() != nil {
		return llm.Reply{}, context.Cause(ctx)
	}
	cost := c.Role.tokens() + c.tokens
	if !p.reserve(cost) {
		return llm.Reply{}, errEnded
	}
	reply, err := p.Model.Chat(ctx, llm.Request{Messages: c.messages, Tools: c.Role.tools()})
	p.update(func() {
		p.reserved -= cost
		p.log.Usage = p.log.Usage.Add(reply.Usage)
	})
	if err != nil && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return reply, err
}

// answer performs a reply's calls, and adds the reply and their results to the conversation.
func (p *Pass) answer(c *conversation, reply llm.Reply) {
	c.messages = append(c.messages, reply.Message)
	c.tokens += llm.EstimateTokens(reply.Text)
	before, isRefused := p.Workspace.Changed(), false
	for i, call := range reply.ToolCalls {
		result, err := c.Perform(call)
		record := ToolCall{Name: text.Cut(call.Name, 64), Arguments: secrets.Mask(call.Arguments)}
		if err != nil {
			record.Refused, result, isRefused = secrets.Mask(err.Error()), "Refused: "+err.Error(), true
		}
		if c.Role.changesSkills() {
			p.log.ToolCalls = append(p.log.ToolCalls, record)
		}
		c.tokens += llm.EstimateTokens(call.Arguments)
		share := (p.Room(c.Role) - c.tokens) / (len(reply.ToolCalls) - i + 1)
		result = clip(secrets.Mask(result), min(max(share, 200), maxResultTokens))
		c.tokens += llm.EstimateTokens(result)
		c.messages = append(c.messages, llm.ToolResult(call, result))
	}
	c.changed += p.Workspace.Changed() - before
	c.idleTurns++
	if c.changed > c.mostChanged {
		c.mostChanged, c.idleTurns = c.changed, 0
	}
	c.isComplete = c.IsComplete() && !isRefused // The task learns here that the reply has ended.
}

func clip(s string, tokens int) string {
	cost := llm.EstimateTokens(s)
	if cost <= tokens {
		return s
	}
	return strings.ToValidUTF8(s[:len(s)/cost*tokens], "") + "\n[The rest is left out, to save room.]"
}

// conclude records the closing words.
// A model that said nothing, or only said that it had merged, has judged nothing.
func (p *Pass) conclude(c *conversation, reply string) (err error) {
	reply = secrets.Mask(strings.TrimSpace(reply))
	if c.changed == 0 && reply == "" {
		return abandoned("the model stopped without a verdict")
	}
	if !c.Role.changesSkills() || reply == "" {
		return nil
	}
	p.update(func() {
		claims := unbacked(reply, c.changed, p.Workspace.Fate)
		p.log.Unbacked = append(p.log.Unbacked, claims...)
		p.log.Replies = append(p.log.Replies, reply)
		if c.changed == 0 && len(claims) > 0 {
			err = abandoned("the model described changes that it did not make")
		}
	})
	return err
}
