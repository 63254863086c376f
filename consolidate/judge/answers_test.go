package judge_test

import (
	"errors"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/internal/llm"
	"curator/internal/llm/llmtest"
)

// untouched is a library in which nothing has changed.
type untouched struct{}

func (untouched) Perform(llm.ToolCall) (string, bool, error) {
	return "", false, errors.New("there is no such tool")
}

func (untouched) Changed() int                  { return 0 }
func (untouched) Fate(string) (fate judge.Fate) { return fate }

func TestAFailedReplyJudgesNothing(t *testing.T) {
	offers := []judge.Offer{
		{Skills: []judge.Card{{Path: "tea"}, {Path: "coffee"}}},
		{Skills: []judge.Card{{Path: "fireworks"}, {Path: "rockets"}}},
	}
	for name, tt := range map[string]struct {
		reply    llmtest.Reply
		unjudged int
	}{
		"empty":               {llmtest.Reply{}, 2},
		"malformed":           {llmtest.Reply{Finish: "MALFORMED_FUNCTION_CALL"}, 2},
		"silent after a call": {llmtest.Call("no_such_tool", "{}"), 2},
		"filtered, for one":   {llmtest.Reply{Finish: "content_filter"}, 1},
		"moderated, for one":  {llmtest.Reply{Status: 403, Body: `{"error":{"metadata":{"reasons":["violence"]}}}`}, 1},
		"a verdict":           {llmtest.Say("They differ."), 0},
	} {
		srv := llmtest.New(t, func(r llmtest.Request) llmtest.Reply {
			switch {
			case r.Last().Role == "tool":
				return llmtest.Reply{}
			case strings.Contains(r.Last().Content, "fireworks"):
				return tt.reply
			}
			return llmtest.Say("They differ.")
		})
		pass := judge.Pass{Model: srv.Client(t, "CURATOR_LLM_RETRIES=0"), Workspace: untouched{}}
		left := pass.Judge(t.Context(), offers)
		log := pass.Log()
		if len(left) != tt.unjudged || log.Err != nil || len(log.Abandoned) != min(tt.unjudged, 1) {
			t.Errorf("%s: %d unjudged, %+v", name, len(left), log)
		}
	}
}
