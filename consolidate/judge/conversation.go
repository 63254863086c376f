package judge

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"curator/internal/llm"
	"curator/internal/secrets"
	"curator/internal/text"
)

const (
	// maxRepeats is how many replies may hold nothing but calls that were made before.
	maxRepeats = 3
	// maxIdleTurns is how many replies in a row may only read, or be refused.
	maxIdleTurns = 12
	// maxResultTokens is the most that one tool result adds to a conversation.
	maxResultTokens = 6000
)

// abandoned ends one conversation and lets the others go on.
type abandoned string

func (a abandoned) Error() string { return string(a) }

var errEnded = errors.New("the pass has ended")

type conversation struct {
	messages []llm.Message
	// tokens is the size of the messages after the prompt.
	tokens             int
	seen               map[[2]string]bool
	changed            int
	repeats, idleTurns int
}

func (p *Pass) converse(ctx context.Context, b batch) error {
	opening := b.message()
	c := conversation{
		messages: []llm.Message{llm.System(p.Prompt), llm.User(opening)},
		tokens:   llm.EstimateTokens(opening),
		seen:     map[[2]string]bool{},
	}
	// One merge a turn and one correction of it, for each skill, is more than any honest model needs.
	turns := maxIdleTurns
	for _, offer := range b {
		turns += 2 * len(offer.Skills)
	}
	for range turns {
		reply, err := p.ask(ctx, &c)
		if err != nil {
			return err
		}
		if len(reply.ToolCalls) == 0 {
			return p.conclude(&c, reply.Text)
		}
		p.update(func() { p.answer(&c, reply) })
		if c.repeats >= maxRepeats || c.idleTurns >= maxIdleTurns {
			break
		}
	}
	return abandoned("the model went round in circles")
}

func (p *Pass) ask(ctx context.Context, c *conversation) (llm.Reply, error) {
	if ctx.Err() != nil {
		return llm.Reply{}, context.Cause(ctx)
	}
	cost := p.prefixTokens() + c.tokens
	if !p.reserve(cost) {
		return llm.Reply{}, errEnded
	}
	reply, err := p.Model.Chat(ctx, llm.Request{Messages: c.messages, Tools: p.Tools})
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
	c.idleTurns++
	novel := false
	for i, call := range reply.ToolCalls {
		key := [2]string{call.Name, call.Arguments}
		novel = novel || !c.seen[key]
		before := p.Workspace.Changed()
		result, writes, err := p.Workspace.Perform(call)
		c.changed += p.Workspace.Changed() - before
		record := ToolCall{Name: text.Cut(call.Name, 64), Arguments: secrets.Mask(call.Arguments)}
		if err != nil {
			record.Refused = secrets.Mask(err.Error())
			result = "Refused: " + err.Error()
		} else if writes && !c.seen[key] {
			c.idleTurns = 0
		}
		c.seen[key] = true
		p.log.ToolCalls = append(p.log.ToolCalls, record)

		c.tokens += llm.EstimateTokens(call.Arguments)
		share := (p.room() - c.tokens) / (len(reply.ToolCalls) - i + 1)
		result = clip(secrets.Mask(result), min(max(share, 200), maxResultTokens))
		c.tokens += llm.EstimateTokens(result)
		c.messages = append(c.messages, llm.ToolResult(call, result))
	}
	if !novel {
		c.repeats++
	}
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
	p.update(func() {
		claims := unbacked(reply, c.changed, p.Workspace.Fate)
		p.log.Unbacked = append(p.log.Unbacked, claims...)
		p.log.Replies = append(p.log.Replies, cmp.Or(reply, "(no text)"))
		if c.changed == 0 && len(claims) > 0 {
			err = abandoned("the model described changes that it did not make")
		}
		if c.changed == 0 && reply == "" {
			err = abandoned("the model stopped without a verdict")
		}
	})
	return err
}
