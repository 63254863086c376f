package consolidate

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"curator/consolidate/judge/judgetest"
	"curator/internal/llm/llmtest"
	"curator/internal/review"
	"curator/internal/testenv"
)

func TestAClaimWithNoCallChangesNothing(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	plan, _ := f.plan(llmtest.Script(llmtest.Say("I merged ten skills into two umbrellas.")))
	f.expect(plan)
	if len(plan.Log.Unbacked) != 1 {
		t.Errorf("got unbacked claims %q", plan.Log.Unbacked)
	}
	plan, _ = f.plan(judgetest.MergeAll)
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/pg-dump-kit")
}

func TestASecondRunCostsNothing(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(), pairs(20))
	plan, requests := f.plan(func(req llmtest.Request) llmtest.Reply {
		reply := judgetest.MergeAll(req)
		reply.Calls = reply.Calls[:len(reply.Calls)/2]
		return reply
	})
	for _, req := range requests {
		if req.Messages[0] != requests[0].Messages[0] {
			t.Error("the prompt varies, so it cannot be cached")
		}
	}
	f.land(plan)
	again, requests := f.plan(judgetest.MergeAll)
	if len(plan.Proposals) < 9 || len(requests) > 0 || again.Settled == 0 {
		t.Fatalf("after %d merges: %d calls, %d settled groups", len(plan.Proposals), len(requests), again.Settled)
	}
	testenv.Write(t, f.Dir, files{"data/pg-dump/notes.md": "More."})
	plan, _ = f.plan(judgetest.MergeAll)
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/pg-dump-kit")
}

func TestAProposalHoldsItsGroupUntilItIsOutOfDate(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres())
	plan, _ := f.plan(judgetest.MergeAll)
	f.propose(plan)
	f.daysLater(21)
	if _, requests := f.plan(judgetest.MergeAll); len(requests) > 0 {
		t.Errorf("asked again about %s", requests[0].Last().Content)
	}
	testenv.Write(t, f.Dir, files{"data/pg-dump/notes.md": "More."})
	plan, _ = f.plan(judgetest.MergeAll)
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/pg-dump-kit")

	f.propose(plan)
	if _, err := review.Reject(t.Context(), f.Repo, review.Selection{All: true}); err != nil {
		t.Fatal(err)
	}
	if _, requests := f.plan(judgetest.MergeAll); len(requests) > 0 {
		t.Errorf("asked about a rejected merge: %s", requests[0].Last().Content)
	}
	testenv.Write(t, f.Dir, files{"lights/notes.md": "More.", "doors/SKILL.md": "Lock the doors."})
	f.daysLater(22)
	f.plan(nil)
	f.daysLater(40)
	plan, _ = f.plan(llmtest.Script(merge("other-name", "pg-dump", "pg-restore")))
	if f.expect(plan); !strings.Contains(plan.Log.ToolCalls[0].Refused, "turned down") {
		t.Errorf("got %+v", plan.Log.ToolCalls)
	}
}

func TestAFailureHalfWayKeepsWhatIsDone(t *testing.T) {
	t.Parallel()
	for name, failure := range map[string]llmtest.Reply{"drop": {Drop: true}, "429": {Status: 429, RetryAfter: "0"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, pairs(20))
			f.Settings.Concurrency = 1
			var calls atomic.Int32
			first, _ := f.plan(func(req llmtest.Request) llmtest.Reply {
				if calls.Add(1) > 1 {
					return failure
				}
				return judgetest.MergeAll(req)
			})
			if first.Log.Err == nil || len(first.Proposals) == 0 || len(first.Proposals) == 20 {
				t.Fatalf("got %d steps and error %v", len(first.Proposals), first.Log.Err)
			}
			f.land(first)
			if second, _ := f.plan(judgetest.MergeAll); second.Log.Err != nil || len(first.Proposals)+len(second.Proposals) != 20 {
				t.Errorf("%d merges, then %d: %v", len(first.Proposals), len(second.Proposals), second.Log.Err)
			}
		})
	}
}

func TestEveryLoopEnds(t *testing.T) {
	t.Parallel()
	wander := func(req llmtest.Request) llmtest.Reply {
		return llmtest.Call("skills_list", args{"query": fmt.Sprint(len(req.Messages))})
	}
	for name, tt := range map[string]struct {
		limit    func(*fixture)
		model    llmtest.Model
		want     string
		maxCalls int
	}{
		"calls":  {func(f *fixture) { f.Settings.MaxIterations = 3 }, wander, "max_iterations", 3},
		"tokens": {func(f *fixture) { f.Settings.MaxTokens = 5000 }, wander, "max_tokens", 4},
		"time": {
			func(f *fixture) { f.Settings.MaxMinutes = 0.001 },
			func(llmtest.Request) llmtest.Reply { return llmtest.Reply{Delay: time.Hour} }, "max_minutes", 1,
		},
		"only reading": {func(*fixture) {}, wander, "circles", 12},
		"one call again and again": {
			func(*fixture) {}, func(llmtest.Request) llmtest.Reply { return merge("u", "absent", "gone") }, "circles", 4,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := setUp(t, postgres())
			tt.limit(f)
			plan, requests := f.plan(tt.model)
			if why := fmt.Sprint(plan.Log.Limit, plan.Log.Abandoned); !strings.Contains(why, tt.want) || plan.Log.Err != nil || len(requests) > tt.maxCalls {
				t.Errorf("ended after %d calls with %q and error %v", len(requests), why, plan.Log.Err)
			}
		})
	}
}

func TestABatchShrinksUntilItFits(t *testing.T) {
	t.Parallel()
	for name, tooMuch := range map[string]llmtest.Reply{
		"overflow": {Status: 400, Text: "This request exceeds the maximum context length."},
		"cut off":  {Text: "Let me", Finish: "length"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan, _ := setUp(t, pairs(8)).plan(func(req llmtest.Request) llmtest.Reply {
				if len(judgetest.Offers(req)) > 2 {
					return tooMuch
				}
				return judgetest.MergeAll(req)
			})
			if len(plan.Proposals) != 8 || plan.Log.Err != nil || plan.Log.Judged != plan.Log.Offered {
				t.Errorf("got %d steps: %+v", len(plan.Proposals), plan.Log)
			}
		})
	}
}

func TestBatchesFitASmallWindow(t *testing.T) {
	t.Parallel()
	f := setUp(t, pairs(30))
	f.env = []string{"CURATOR_LLM_CONTEXT_LENGTH=4096"}
	plan, requests := f.plan(judgetest.MergeAll)
	for _, req := range requests {
		if len(req.Body) > 4*4096 {
			t.Errorf("a request of %d bytes", len(req.Body))
		}
	}
	if len(plan.Proposals) != 30 {
		t.Errorf("got %d steps", len(plan.Proposals))
	}
}

func TestTheLastLookJoinsAcrossBatches(t *testing.T) {
	t.Parallel()
	f := setUp(t, pairs(14))
	plan, _ := f.plan(func(req llmtest.Request) llmtest.Reply {
		reply := judgetest.MergeAll(req)
		for _, call := range reply.Calls {
			// Two umbrellas turn out to be on one subject.
			if call := call.Args.(args); call["umbrella"] == "aax-one-kit" || call["umbrella"] == "anx-one-kit" {
				call["description"] = call["umbrella"].(string)[:3] + "a: brew espresso, grind coffee beans, steam milk, pour latte, descale the boiler"
			} else if call["umbrella"] == "aax-one-kit-kit" {
				call["description"] = "aaxa anxa"
			}
		}
		return reply
	})
	if len(plan.Proposals) != 13 || len(plan.Proposals[0].Skills)+len(plan.Proposals[12].Skills) != 6 {
		t.Errorf("got %+v", plan.Proposals)
	}
}
