//go:build e2e_model

package quality_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/change"
	"curator/internal/llm/llmtest"
)

// entry is a change or a proposal in a run's report.
type entry struct {
	ID, Action, Into, Waits string
	Skills                  []string
}

// routesWorse reads the only sign that a report gives of a failed test with requests.
func (e entry) routesWorse() bool { return strings.Contains(e.Waits, "routes worse") }

// runRecord is the part of a run's report that is measured, and the calls that the run made.
type runRecord struct {
	Commits, Proposals []entry
	Skipped            []json.RawMessage
	ToolCalls          []struct{ Name, Error string } `json:"tool_calls"`
	Consolidation      struct{ Notes []string }
	Calls              []call
}

// consolidate runs curator on a fresh copy of the skills. The whole report is saved as HOME.report.json.
func (s study) consolidate(t *testing.T, home string, r *recorder, model llmtest.Model) (record runRecord) {
	s.copyHome(t, before, s.home(home))
	out, err := s.curator(t, home, s.endpoint.settings(llmtest.New(t, model).URL), "run", "--consolidate", "--json")
	check(t, err)
	check(t, json.Unmarshal(out, &record))
	s.save(t, home+".report.json", json.RawMessage(out))
	record.Calls = r.record()
	return record
}

func (s study) merge(t *testing.T) {
	s.forget(t, "merge.json", "accept.json", "route-after.json")
	r := s.newRecorder(t)
	s.save(t, "merge.json", s.consolidate(t, proposed, r, r.answer))
}

// A decision is what the person did with one change of the run.
type decision struct {
	entry
	// Left says why it did not land, or is "".
	Left      string
	Kind      change.MergeKind
	Conflicts []change.Conflict
	// Superseded is the text that the person saw go, with the losing side of each conflict.
	Superseded []string
}

// accept lands all but the merges that failed a check. It keeps the first side of each conflict, unless picks.json
// in the work folder maps the conflict's topic to "2" or "both".
func (s study) accept(t *testing.T) {
	run := load[runRecord](t, s, "merge.json")
	var picks map[string]string
	if _, err := os.Stat(filepath.Join(s.dir, "picks.json")); err == nil {
		picks = load[map[string]string](t, s, "picks.json")
	}
	s.forget(t, "accept.json", "route-after.json")
	s.copyHome(t, proposed, s.home(after))
	var decisions []decision
	for _, landed := range run.Commits {
		decisions = append(decisions, decision{entry: landed})
	}
	for _, waiting := range run.Proposals {
		d := decision{entry: waiting}
		if err := s.review(t, &d, picks); err != nil {
			d.Left = err.Error()
			t.Logf("the change to %v stays out: %v", d.Skills, err)
		}
		decisions = append(decisions, d)
	}
	s.save(t, "accept.json", decisions)
}

// review notes what a proposal shows a person, and accepts it.
func (s study) review(t *testing.T, d *decision, picks map[string]string) error {
	out, err := s.curator(t, after, nil, "show", "--json", d.ID)
	if err != nil {
		return err
	}
	var shown struct{ Summary change.Summary }
	check(t, json.Unmarshal(out, &shown))
	d.Kind, d.Conflicts = shown.Summary.Kind, shown.Summary.Conflicts
	for _, replaced := range shown.Summary.Superseded {
		d.Superseded = append(d.Superseded, replaced.Old)
	}
	if d.routesWorse() || strings.Contains(d.Waits, "dangerous text") {
		return errors.New("it failed a check")
	}
	args := []string{"accept"}
	for _, conflict := range d.Conflicts {
		pick := cmp.Or(picks[conflict.Topic], "1")
		if slices.Contains(d.Superseded, conflict.Sides[0].Quote) {
			pick = "2" // An earlier pick has dropped the first side.
		}
		args = append(args, "--pick", pick)
		if loser, isSettled := map[string]int{"1": 1, "2": 0}[pick]; isSettled {
			d.Superseded = append(d.Superseded, conflict.Sides[loser].Quote)
		}
	}
	_, err = s.curator(t, after, nil, append(args, d.ID)...)
	return err
}

// A verdict is what the product's test with requests made of a labelled description.
type verdict struct {
	description
	IsRefused bool
	Waits     string
}

// tryDescriptions scripts the merge of each labelled group with its description. The model only tests them.
func (s study) tryDescriptions(t *testing.T) {
	s.forget(t, "descriptions.json")
	r := s.newRecorder(t)
	run := s.consolidate(t, described, r, func(req llmtest.Request) llmtest.Reply {
		if judgetest.Is(req, judge.Group) || judgetest.Is(req, judge.Edit) {
			return s.mergeAsDescribed(req)
		}
		return r.answer(req)
	})
	var verdicts []verdict
	for _, tried := range s.Descriptions {
		all := slices.Concat(run.Commits, run.Proposals)
		at := slices.IndexFunc(all, func(e entry) bool { return path.Base(e.Into) == tried.Group })
		if at < 0 {
			t.Fatalf("%s was not merged: see %s.report.json", tried.Group, s.home(described))
		}
		if hasAny(all[at].Waits, []string{"could not test", "cut short"}) {
			t.Fatalf("%s has no verdict: %s", tried.Group, all[at].Waits)
		}
		verdicts = append(verdicts, verdict{tried, all[at].routesWorse(), all[at].Waits})
	}
	s.save(t, "descriptions.json", verdicts)
}

func (s study) mergeAsDescribed(req llmtest.Request) llmtest.Reply {
	if req.Last().Role != "user" {
		return llmtest.Say("Done.")
	}
	var groups [][]string
	var merges llmtest.Reply
	reading, _ := judgetest.Opening[judge.Reading](req)
	for _, tried := range s.Descriptions {
		group := s.Groups[tried.Group]
		groups = append(groups, group)
		if slices.ContainsFunc(reading.Skills, func(card judge.Card) bool { return card.Path == group[0] }) {
			merges.Calls = append(merges.Calls, llmtest.ToolCall{Name: "skill_merge", Args: map[string]any{
				"umbrella": tried.Group, "sources": group, "description": tried.Text, "reason": "One subject.",
			}})
		}
	}
	if judgetest.Is(req, judge.Edit) {
		return merges
	}
	return judgetest.Groups(groups...)
}
