package run

import (
	"curator/internal/text"
)

// hermesFailure matches what Hermes's own curator stores as its model's answer when the call failed.
// It sets llm_error only for an exception.
var hermesFailure = text.Pattern(`^(?:HTTP [45]\d\d\b|Error code: [45]\d\d\b|API call failed after|` +
	`Invalid API response after|Billing or credits exhausted|Context length exceeded|Request payload too large)`)

// ModelFailure says why the run's model failed, or is "". The report may be curator's or Hermes's.
func (r *Report) ModelFailure() string {
	switch {
	case r.LLMError != nil:
		return *r.LLMError
	case r.Commits == nil && hermesFailure().MatchString(r.LLMFinal):
		return r.LLMFinal
	}
	return ""
}
