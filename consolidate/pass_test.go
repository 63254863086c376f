package consolidate

import (
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/change"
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
		if judgetest.Is(req, judge.Edit) && strings.Contains(req.Last().Content, "pg-dump") {
			reply.Calls = reply.Calls[:2]
		}
		return reply
	})
	// One call plans, seven edit three groups each, one keeps a group apart, one writes requests, and two route.
	if len(requests) != 1+7+1+1+2 {
		t.Errorf("%d calls", len(requests))
	}
	f.land(plan)
	again, requests := f.plan(judgetest.MergeAll)
	if len(plan.Proposals) != 20 || len(requests) > 0 || again.Settled == 0 {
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
	plan, requests := f.plan(editing(pg, merge("other-name", "pg-dump", "pg-restore")))
	if f.expect(plan); len(requests) != 1 {
		t.Errorf("a rejected merge was read again: %+v", plan.Log.ToolCalls)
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
				if calls.Add(1) > 5 {
					return failure
				}
				return judgetest.MergeAll(req)
			})
			if first.Log.Err == nil || len(first.Proposals) == 0 || len(first.Proposals) == 20 {
				t.Fatalf("got %d steps and error %v", len(first.Proposals), first.Log.Err)
			}
			if p := first.Proposals[0]; p.Approval != change.Flagged || !strings.Contains(p.Why, "cut short") {
				t.Errorf("an untested merge has %q and %q", p.Approval, p.Why)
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
	wander := judgetest.Editing(func(llmtest.Request) llmtest.Reply {
		return llmtest.Call("skill_view", args{"name": "pg-dump"})
	})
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
		"only reading": {func(*fixture) {}, wander, "circles", 6},
		"one call again and again": {
			func(*fixture) {}, func(llmtest.Request) llmtest.Reply { return merge("u", "absent", "gone") }, "circles", 5,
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
				index, _ := judgetest.Opening[judge.Index](req)
				trial, _ := judgetest.Opening[judge.Trial](req)
				if len(index.Skills) > 4 || len(trial.Requests) > 8 {
					return tooMuch
				}
				return judgetest.MergeAll(req)
			})
			if len(plan.Proposals) != 8 || plan.Log.Err != nil || plan.Judged != plan.Offered || plan.Routing.Requests != 32 {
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

func TestASkillIsNeverMergedUnread(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(), skill("data/pg-manual", "The PostgreSQL manual", prose("manual", 9000)))
	f.env = []string{"CURATOR_LLM_CONTEXT_LENGTH=8192"}
	model := judgetest.Editing(judgetest.MergeAll, []string{"pg-dump", "pg-manual", "pg-restore"})
	plan, _ := f.plan(model)
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/pg-dump-kit")
	if len(plan.LeftAlone) != 1 || !strings.Contains(plan.LeftAlone[0].Why.Error(), "pg-manual is too long") {
		t.Errorf("left alone: %v", plan.LeftAlone)
	}
}

func TestOneGroupThatIsCutOffStopsNoOther(t *testing.T) {
	t.Parallel()
	f := setUp(t, postgres(), pairs(1))
	f.Settings.Concurrency = 1
	plan, _ := f.plan(func(req llmtest.Request) llmtest.Reply {
		if judgetest.Is(req, judge.Edit) && strings.Contains(req.Last().Content, "aax-one") {
			return llmtest.Reply{Text: "Let me", Finish: "length"}
		}
		return judgetest.MergeAll(req)
	})
	f.expect(plan, "merge data/pg-dump data/pg-restore > data/pg-dump-kit")
	f.land(plan)
	plan, _ = f.plan(judgetest.MergeAll)
	f.expect(plan, "merge aax-one aax-two > aax-one-kit")
}

func TestARunThatReachesALimitStillTestsItsMerges(t *testing.T) {
	t.Parallel()
	f := setUp(t, pairs(36))
	f.Settings.MaxIterations = 15
	plan, requests := f.plan(judgetest.MergeAll)
	if merges := len(plan.Proposals); plan.Limit == "" || merges != 33 || plan.Routing.Requests != 4*merges || len(requests) != 15 {
		t.Errorf("%d merges in %d calls, with %+v and the limit %q", merges, len(requests), plan.Routing, plan.Limit)
	}
}
