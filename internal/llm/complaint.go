package llm

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// complaint is a response that holds no reply.
type complaint struct {
	status int
	// message is the server's own explanation. body is all that it sent, in lower case.
	message, body string
	isJSON        bool
	// isFiltered is true if moderation refused the text.
	isFiltered bool
}

// readComplaint knows the shapes of OpenAI, OpenRouter, Gemini, Ollama, vLLM and FastAPI.
func readComplaint(status int, body []byte) complaint {
	found := complaint{status: status, body: strings.ToLower(string(body)), isJSON: json.Valid(body)}
	if !found.isJSON {
		if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) && status >= 400 {
			found.message = string(body)
		}
		return found
	}
	var outer, inner object
	_ = json.Unmarshal(firstOf(body), &outer) // Whatever is missing reads as empty.
	if outer["error"] == nil {
		_ = json.Unmarshal(firstOf(outer["choices"]), &outer)
	}
	if json.Unmarshal(outer["error"], &inner) != nil {
		inner = object{"message": outer["error"]}
	}
	found.message = cmp.Or(asText(inner["message"]), asText(outer["detail"]))
	if outer["choices"] == nil {
		found.message = cmp.Or(found.message, asText(outer["message"]), asText(outer["msg"]))
	}
	// OpenRouter gives the cause here. The flagged text, which it also gives, stays out of messages.
	var metadata struct{ Reasons, Raw json.RawMessage }
	_ = json.Unmarshal(inner["metadata"], &metadata) // Most errors have none.
	if cause := cmp.Or(asText(metadata.Reasons), asText(metadata.Raw)); cause != "" {
		found.message += ": " + cause
	}
	found.isFiltered = metadata.Reasons != nil ||
		slices.Contains([]string{"content_filter", "content_policy_violation"}, asText(inner["code"]))
	// A gateway that has already sent 200 puts the real status in the body.
	if code, _ := strconv.Atoi(asText(inner["code"])); status < 300 && code >= 400 && code < 600 {
		found.status = code
	}
	return found
}

// firstOf returns the first element of a JSON list, and any other value as it is.
func firstOf(value json.RawMessage) json.RawMessage {
	var list []json.RawMessage
	if json.Unmarshal(value, &list) == nil && len(list) > 0 {
		return list[0]
	}
	return value
}

func (c complaint) says(phrases ...string) bool {
	return c.message != "" && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(c.body, phrase) })
}

func (c complaint) is(statuses ...int) bool { return slices.Contains(statuses, c.status) }

func (c complaint) isOverflow() bool {
	return c.is(http.StatusRequestEntityTooLarge) || !c.is(http.StatusTooManyRequests) && c.says(
		"context_length", "context length", "context size", "context window", "context_size", "maximum context",
		"prompt is too long", "input is too long", "exceeds the maximum number of tokens", "maximum model length",
		"exceeded model token limit", "range of input length")
}

func (c complaint) isUnknownModel() bool {
	return c.says("model_not_found", "unknown model", "invalid model", "not a valid model", "no such model", "no endpoints found for", `"model: `) ||
		c.says("model") && c.says("not found", "not exist", "is not supported for", "not available")
}

// window returns the context size that the server names, or 0.
func (c complaint) window() int64 {
	match := windowPattern().FindStringSubmatch(c.body)
	if match == nil {
		return 0
	}
	tokens, _ := strconv.ParseInt(match[1], 10, 64)
	return tokens
}

var windowPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:"n_ctx":|context (?:length|size) (?:is|of)(?: only)?|context size \(|tokens (?:>|\\u003e)|tokens allowed \() ?(\d{3,9})`)
})

// explainResponse gives each kind of complaint its cause and its fix.
func (c *Client) explainResponse(l lane, x *exchange) *failure {
	got := readComplaint(x.status, x.body)
	isRefusal := got.is(http.StatusUnauthorized, http.StatusForbidden) || got.says("api key not valid", "valid api key", "invalid_api_key", "incorrect api key")
	said := fmt.Sprintf("HTTP %d", got.status)
	if got.message != "" {
		said += ": " + c.quote(got.message, isRefusal)
	}
	pause := retryAfter(x.header, x.body)
	switch {
	case got.isFiltered:
		return filtered(l, said)
	case isRefusal && l.key.Secret() == "":
		return fail(otherProvider, l.KeyAdvice, "%s wants a key, and none is set for that host (%s)", l.address(), said)
	case isRefusal:
		return fail(otherKey, "renew that key: "+l.KeyAdvice, "%s refused the key from %v (%s)", l.address(), l.key, said)
	case got.is(http.StatusPaymentRequired), got.says("insufficient_quota", "credit balance", "insufficient balance"):
		return fail(otherKey, "add credit with the provider, or choose another model", "the account at %s is out of credit (%s)", l.Provider, said)
	case got.isOverflow():
		l.shrinkWindow(got.window())
		return fail(giveUp, "set context_length under [curator.llm] to the model's real window, or give the server a larger one",
			"%s: %w (%s)", l.modelName(), ErrContextOverflow, said)
	case got.is(http.StatusTooManyRequests):
		fix := "run again later, lower concurrency, or add a fallback provider"
		if pause > longestPause {
			fix = fmt.Sprintf("run again in %v, or add a fallback provider", pause.Round(time.Minute))
		}
		return fail(otherKey, fix, "%s keeps limiting the rate (%s)", l.Provider, said).retryAfter(pause)
	}
	if failed := explainRequest(l, got, said); failed != nil {
		return failed
	}
	if failed := explainAddress(l, got, said, x.header); failed != nil {
		return failed
	}
	switch {
	case got.status >= 500, got.is(http.StatusRequestTimeout):
		return fail(otherProvider, "run again later, or add a fallback provider", "the server at %s failed (%s)", l.address(), said).retryAfter(pause)
	case got.status < 300:
		return fail(otherProvider, "check that "+l.URLAt+" is an OpenAI-compatible API and that the model is up, then run again",
			`%s sent a reply with no "choices" (%s)`, l.address(), said).retryAfter(pause)
	}
	return fail(giveUp, "check the model, and extra_body if you set it, in "+l.ModelAt, "%s refused the request (%s)", l.address(), said)
}

// explainRequest returns nil unless the server dislikes the model or a part of the request.
func explainRequest(l lane, got complaint, said string) *failure {
	switch {
	case got.says("tools with reasoning_effort"):
		l.quirks.Or(wantsNoReasoning)
		return fail(giveUp, "choose a model that calls tools in chat completions, in "+l.ModelAt,
			"%s cannot call tools (%s)", l.modelName(), said)
	case got.says("not support tools", "support tool use", "tools param requires", "tool choice requires", "not support function"):
		return fail(giveUp, "choose a model that calls tools; llama.cpp needs --jinja, and vLLM --enable-auto-tool-choice",
			"%s cannot call tools (%s)", l.modelName(), said)
	case got.says("max_tokens", "max_completion_tokens") && got.status < 500:
		if got.says("use 'max_completion_tokens'") {
			l.quirks.Or(wantsCompletionTokens)
		}
		return fail(giveUp, "lower max_reply_tokens, or change max_tokens_field, under [curator.llm]",
			"%s refused the limit on its reply (%s)", l.modelName(), said)
	case got.isUnknownModel() && got.status < 500:
		return fail(giveUp, "name a model that the provider lists, in "+l.ModelAt, "%s does not know the model %q (%s)", l.address(), l.modelName(), said)
	}
	return nil
}

// explainAddress returns nil unless the response says that base_url leads to no chat API.
func explainAddress(l lane, got complaint, said string, header http.Header) *failure {
	isRedirect := got.status >= 300 && got.status < 400
	isAstray := got.is(http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented) || got.says("unexpected endpoint")
	if !isRedirect && !isAstray && (got.status >= 300 || got.isJSON || got.body == "") {
		return nil
	}
	written := strings.TrimRight(l.url.Path, "/")
	instead := func(better string) string {
		return fmt.Sprintf("write %s in %s", showURL(&url.URL{Scheme: l.url.Scheme, Host: l.url.Host, Path: better}), l.URLAt)
	}
	target, err := l.url.Parse(header.Get("Location"))
	switch {
	case strings.Contains(written, "//"):
		return fail(giveUp, instead(path.Clean(written)), "%s has a doubled slash (%s)", l.address(), said)
	case strings.HasSuffix(written, "/chat/completions"):
		return fail(giveUp, instead(strings.TrimSuffix(written, "/chat/completions")), "%s ends in /chat/completions, which curator adds (%s)", l.address(), said)
	case strings.HasSuffix(written, "/v1/v1"):
		return fail(giveUp, instead(strings.TrimSuffix(written, "/v1")), "%s has /v1 twice (%s)", l.address(), said)
	case isRedirect && err == nil:
		target.Path = strings.TrimSuffix(target.Path, "/chat/completions")
		return fail(giveUp, "if you trust that address with your key, write it in "+l.URLAt, "%s redirects to %s", l.address(), showURL(target))
	case !strings.Contains(written, "/v1"):
		return fail(giveUp, instead(written+"/v1"), "%s has no chat API, and probably lacks /v1 (%s)", l.address(), said)
	}
	return fail(giveUp, "name an OpenAI-compatible API in "+l.URLAt, "%s does not answer as a chat API does (%s)", l.address(), said)
}
