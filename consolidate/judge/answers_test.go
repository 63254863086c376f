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

func (untouched) Changed() int                  { return 0 }
func (untouched) Fate(string) (fate judge.Fate) { return fate }

func TestAFailedReplyJudgesNothing(t *testing.T) {
	var tasks []judge.Task
	for _, message := range []string{"tea and coffee", "fireworks and rockets"} {
		tasks = append(tasks, judge.Task{
			Role: judge.Edit, Message: message, IsComplete: func() bool { return false },
			Perform: func(llm.ToolCall) (string, error) { return "", errors.New("there is no such tool") },
		})
	}
	for name, tt := range map[string]struct {
		reply    llmtest.Reply
		unjudged int
	}{
		"empty":               {llmtest.Reply{}, 1},
		"malformed":           {llmtest.Reply{Finish: "MALFORMED_FUNCTION_CALL"}, 1},
		"silent after a call": {llmtest.Call("no_such_tool", "{}"), 1},
		"filtered":            {llmtest.Reply{Finish: "content_filter"}, 1},
		"moderated":           {llmtest.Reply{Status: 403, Body: `{"error":{"metadata":{"reasons":["violence"]}}}`}, 1},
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
		offered, judged := pass.Judge(t.Context(), tasks...)
		log := pass.Log()
		if offered-judged != tt.unjudged || log.Err != nil || len(log.Abandoned) != tt.unjudged {
			t.Errorf("%s: %d unjudged, %+v", name, offered-judged, log)
		}
	}
}
