package llm

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"curator/internal/text"
)

// explainEnding returns nil only for a reply that ended normally. Providers keep inventing ways to fail,
// so a reason that is not known is a fault.
func (c *Client) explainEnding(a account, x *exchange, reason string, usage Usage) *failure {
	if refusal := x.message.Get("refusal").String(); refusal != "" {
		return filtered(a, c.quote(refusal, false))
	}
	is := func(reasons string) bool { return slices.Contains(strings.Fields(reasons), strings.ToLower(reason)) }
	said := "finish reason " + c.quote(reason, false)
	switch {
	case reason == "", is("stop end_turn stop_sequence eos eos_token complete"),
		is("tool_calls tool_call function_call tool_use"):
		return nil
	case is("length max_tokens model_length model_context_window_exceeded"):
		return c.explainCutOff(a, usage)
	case strings.HasPrefix(reason, "content_filter"), is("refusal safety sensitive recitation prohibited_content"):
		return filtered(a, said)
	}
	return noAnswer(a, said)
}

func filtered(a account, said string) *failure {
	return fail(giveUp, "choose a model with another filter, or pin the skill that sets this one off",
		"%s: %w (%s)", a.modelName(), ErrFiltered, said)
}

func noAnswer(a account, said string) *failure {
	return fail(otherProvider, "run again later, or choose another model",
		"%s: %w (%s)", a.modelName(), ErrNoAnswer, said).retryAfter(noPauseGiven)
}

func (c *Client) explainCutOff(a account, usage Usage) *failure {
	fix := fmt.Sprintf("raise max_reply_tokens (now %d) under [curator.llm], or choose a model that thinks less",
		c.replyTokens(a.endpoint))
	if usage.Completion < c.replyTokens(a.endpoint)*9/10 {
		fix = "the server stopped before curator's limit: give it a larger context, or set context_length under [curator.llm] to the size that it has"
	}
	return fail(giveUp, fix, "%s: %w after %s", a.modelName(), ErrCutOff, text.Count(usage.Completion, "token"))
}

// explainCutPrompt returns nil unless the server answered after reading only a part of the prompt.
//
// Ollama drops whole messages, then cuts to its window or to half of it plus two, and only its count shows that.
// Elsewhere a low count is no proof, since some gateways leave out what they had cached.
func explainCutPrompt(a account, x *exchange, counted int) *failure {
	const smallestWindow = 2048
	sent := estimateRequest(x.request)
	if counted <= 0 || sent <= smallestWindow {
		return nil
	}
	powerOfTwo := 1 << (bits.Len(uint(counted+1)) - 1)
	isAtLimit := powerOfTwo >= smallestWindow/2 && counted-powerOfTwo <= 2
	isOllama := a.Provider == "ollama" || bytes.Contains(x.body, []byte(`"fp_ollama"`))
	switch {
	case isAtLimit && counted < sent*3/4 && counted == powerOfTwo+2:
		a.shrinkWindow(int64(2 * powerOfTwo))
	case isAtLimit && counted < sent*3/4:
		a.shrinkWindow(int64(powerOfTwo))
	case !isOllama || counted >= sent/2:
		return nil
	}
	return fail(giveUp,
		"give the server a larger context (for Ollama, OLLAMA_CONTEXT_LENGTH), "+
			"and set context_length under [curator.llm] to it",
		"%s: %w (the server read %d of about %d tokens)", a.modelName(), ErrContextOverflow, counted, sent)
}
