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

	"github.com/tidwall/gjson"
)

// errorResponse is a response that holds no reply.
type errorResponse struct {
	status int
	// message is the server's own explanation. body is all that it sent, in lower case.
	message, body string
	isJSON        bool
	// isFiltered is true if moderation refused the text.
	isFiltered bool
}

// readErrorResponse knows the shapes of OpenAI, OpenRouter, Gemini, Ollama, vLLM and FastAPI.
func readErrorResponse(status int, body []byte) errorResponse {
	found := errorResponse{status: status, body: strings.ToLower(string(body)), isJSON: json.Valid(body)}
	if !found.isJSON {
		if !bytes.HasPrefix(bytes.TrimSpace(body), []byte("<")) && status >= 400 {
			found.message = string(body)
		}
		return found
	}
	outer := firstOf(body)
	if !outer.Get("error").Exists() && outer.Get("choices.0").Exists() {
		outer = outer.Get("choices.0")
	}
	inner := outer.Get("error")
	message := inner
	if inner.IsObject() {
		message = inner.Get("message")
	}
	found.message = cmp.Or(message.String(), outer.Get("detail").String())
	if !firstOf(body).Get("choices").Exists() {
		found.message = cmp.Or(found.message, outer.Get("message").String(), outer.Get("msg").String())
	}
	// OpenRouter gives the cause here. The flagged text, which it also gives, stays out of messages.
	reasons := inner.Get("metadata.reasons")
	if cause := cmp.Or(reasons.String(), inner.Get("metadata.raw").String()); cause != "" {
		found.message += ": " + cause
	}
	found.isFiltered = reasons.Exists() ||
		slices.Contains([]string{"content_filter", "content_policy_violation"}, inner.Get("code").Str)
	// A gateway that has already sent 200 puts the real status in the body.
	if code := int(inner.Get("code").Int()); status < 300 && code >= 400 && code < 600 {
		found.status = code
	}
	return found
}

// firstOf returns the first element of a JSON list, and any other value as it is.
func firstOf(body []byte) gjson.Result {
	if values := gjson.ParseBytes(body).Array(); len(values) > 0 {
		return values[0]
	}
	return gjson.Result{}
}

func (c errorResponse) says(phrases ...string) bool {
	return c.message != "" && slices.ContainsFunc(phrases, func(phrase string) bool {
		return strings.Contains(c.body, phrase)
	})
}

func (c errorResponse) is(statuses ...int) bool { return slices.Contains(statuses, c.status) }

func (c errorResponse) isOverflow() bool {
	return c.is(http.StatusRequestEntityTooLarge) || !c.is(http.StatusTooManyRequests) && c.says(
		"context_length", "context length", "context size", "context window", "context_size", "maximum context",
		"prompt is too long", "input is too long", "exceeds the maximum number of tokens", "maximum model length",
		"exceeded model token limit", "range of input length")
}

func (c errorResponse) isUnknownModel() bool {
	return c.says("model_not_found", "unknown model", "invalid model",
		"not a valid model", "no such model", "no endpoints found for", `"model: `) ||
		c.says("model") && c.says("not found", "not exist", "is not supported for", "not available")
}

// window returns the context size that the server names, or 0.
func (c errorResponse) window() int64 {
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

// explainResponse gives each kind of errorResponse its cause and its fix.
func (c *Client) explainResponse(a account, x *exchange) *failure {
	got := readErrorResponse(x.status, x.body)
	isRefusal := got.is(http.StatusUnauthorized, http.StatusForbidden) ||
		got.says("api key not valid", "valid api key", "invalid_api_key", "incorrect api key")
	said := fmt.Sprintf("HTTP %d", got.status)
	if got.message != "" {
		said += ": " + c.quote(got.message, isRefusal)
	}
	pause := retryAfter(x.header, x.body)
	switch {
	case got.isFiltered:
		return filtered(a, said)
	case isRefusal && a.key.Secret() == "":
		return fail(otherProvider, a.KeyAdvice, "%s wants a key, and none is set for that host (%s)", a.address(), said)
	case isRefusal:
		return fail(otherKey, "renew that key: "+a.KeyAdvice,
			"%s refused the key from %v (%s)", a.address(), a.key, said)
	case got.is(http.StatusPaymentRequired), got.says("insufficient_quota", "credit balance", "insufficient balance"):
		return fail(otherKey, "add credit with the provider, or choose another model",
			"the account at %s is out of credit (%s)", a.Provider, said)
	case got.isOverflow():
		a.shrinkWindow(got.window())
		return fail(giveUp,
			"set context_length under [curator.llm] to the model's real window, or give the server a larger one",
			"%s: %w (%s)", a.modelName(), ErrContextOverflow, said)
	case got.is(http.StatusTooManyRequests):
		fix := "run again later, lower concurrency, or add a fallback provider"
		if pause > longestPause {
			fix = fmt.Sprintf("run again in %v, or add a fallback provider", pause.Round(time.Minute))
		}
		return fail(otherKey, fix, "%s keeps limiting the rate (%s)", a.Provider, said).retryAfter(pause)
	}
	if failed := explainRequest(a, got, said); failed != nil {
		return failed
	}
	if failed := explainAddress(a, got, said, x.header); failed != nil {
		return failed
	}
	switch {
	case got.status >= 500, got.is(http.StatusRequestTimeout):
		return fail(otherProvider, "run again later, or add a fallback provider",
			"the server at %s failed (%s)", a.address(), said).retryAfter(pause)
	case got.status < 300:
		return fail(otherProvider,
			"check that "+a.URLAt+" is an OpenAI-compatible API and that the model is up, then run again",
			`%s sent a reply with no "choices" (%s)`, a.address(), said).retryAfter(pause)
	}
	return fail(giveUp, "check the model, and extra_body if you set it, in "+a.ModelAt,
		"%s refused the request (%s)", a.address(), said)
}

// explainRequest returns nil unless the server dislikes the model or a part of the request.
func explainRequest(a account, got errorResponse, said string) *failure {
	switch {
	case got.says("tools with reasoning_effort"):
		a.quirks.Or(wantsNoReasoning)
		return fail(giveUp, "choose a model that calls tools in chat completions, in "+a.ModelAt,
			"%s cannot call tools (%s)", a.modelName(), said)
	case got.says("not support tools", "support tool use",
		"tools param requires", "tool choice requires", "not support function"):
		return fail(giveUp,
			"choose a model that calls tools; llama.cpp needs --jinja, and vLLM --enable-auto-tool-choice",
			"%s cannot call tools (%s)", a.modelName(), said)
	case got.says("max_tokens", "max_completion_tokens") && got.status < 500:
		if got.says("use 'max_completion_tokens'") {
			a.quirks.Or(wantsCompletionTokens)
		}
		return fail(giveUp, "lower max_reply_tokens, or change max_tokens_field, under [curator.llm]",
			"%s refused the limit on its reply (%s)", a.modelName(), said)
	case got.isUnknownModel() && got.status < 500:
		return fail(giveUp, "name a model that the provider lists, in "+a.ModelAt,
			"%s does not know the model %q (%s)", a.address(), a.modelName(), said)
	}
	return nil
}

// explainAddress returns nil unless the response says that base_url leads to no chat API.
func explainAddress(a account, got errorResponse, said string, header http.Header) *failure {
	isRedirect := got.status >= 300 && got.status < 400
	isAstray := got.is(http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented) ||
		got.says("unexpected endpoint")
	if !isRedirect && !isAstray && (got.status >= 300 || got.isJSON || got.body == "") {
		return nil
	}
	written := strings.TrimRight(a.url.Path, "/")
	instead := func(better string) string {
		return fmt.Sprintf("write %s in %s",
			showURL(&url.URL{Scheme: a.url.Scheme, Host: a.url.Host, Path: better}), a.URLAt)
	}
	target, err := a.url.Parse(header.Get("Location"))
	switch {
	case strings.Contains(written, "//"):
		return fail(giveUp, instead(path.Clean(written)), "%s has a doubled slash (%s)", a.address(), said)
	case strings.HasSuffix(written, "/chat/completions"):
		return fail(giveUp, instead(strings.TrimSuffix(written, "/chat/completions")),
			"%s ends in /chat/completions, which curator adds (%s)", a.address(), said)
	case strings.HasSuffix(written, "/v1/v1"):
		return fail(giveUp, instead(strings.TrimSuffix(written, "/v1")), "%s has /v1 twice (%s)", a.address(), said)
	case isRedirect && err == nil:
		target.Path = strings.TrimSuffix(target.Path, "/chat/completions")
		return fail(giveUp, "if you trust that address with your key, write it in "+a.URLAt,
			"%s redirects to %s", a.address(), showURL(target))
	case !strings.Contains(written, "/v1"):
		return fail(giveUp, instead(written+"/v1"),
			"%s has no chat API, and probably lacks /v1 (%s)", a.address(), said)
	}
	return fail(giveUp, "name an OpenAI-compatible API in "+a.URLAt,
		"%s does not answer as a chat API does (%s)", a.address(), said)
}
