package consolidate

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"curator/consolidate/judge"
	"curator/internal/change"
	"curator/internal/secrets"
	"curator/internal/text"
)

// Routing is the result of the test with requests, over all the merges of a plan.
type Routing struct {
	// Requests counts those that a model routed twice. FoundBefore of them led to a skill of their merge,
	// and FoundAfter to its umbrella.
	Requests    int `json:"requests"`
	FoundBefore int `json:"found_before"`
	FoundAfter  int `json:"found_after"`
	// The index's size now, and once every proposal has landed.
	IndexTokensBefore int `json:"index_tokens_before"`
	IndexTokensAfter  int `json:"index_tokens_after"`
}

// A request is what the owner might ask of one skill of a merge.
type request struct {
	change.Eval
	merge *change.Proposal
}

// A pick is the skill that the model would load for a request.
type pick struct {
	Request      int
	Skill        string
	Misdescribed bool
}

// A trial routes requests through one index.
type trial struct {
	index index
	room  int
	picks map[request]pick
}

// testMerges has requests written and routed, each in conversations that know nothing of the merges.
func (pl *planner) testMerges(ctx context.Context, pass *judge.Pass) {
	merges := slices.DeleteFunc(pl.proposals(), func(p *change.Proposal) bool { return p.Action != change.Merge })
	var sources []string
	for _, p := range merges {
		sources = append(sources, slices.DeleteFunc(p.Subjects(), pl.isNew)...)
	}
	if len(sources) == 0 {
		return
	}
	written := map[string][]string{}
	pass.Judge(ctx, pl.requestTask(sources, written))

	var requests []request
	for _, source := range sources {
		for _, prompt := range written[source] {
			requests = append(requests, request{change.Eval{Source: source, Prompt: prompt}, pl.pending[source]})
		}
	}
	room := pass.Room(judge.Route) / 2
	tested := slices.Collect(maps.Keys(pl.pending))
	before := trial{pl.indexWith(nil, tested), room, map[request]pick{}}
	after := trial{pl.indexWith(pl.proposals(), tested), room, map[request]pick{}}
	if len(requests) > 0 {
		pass.Judge(ctx, before.task(requests), after.task(requests))
	}
	for _, p := range merges {
		own := slices.DeleteFunc(slices.Clone(requests), func(r request) bool { return r.merge != p })
		if !pl.score(p, own, before, after) {
			p.Why, p.Approval = cmp.Or(p.Why, "its test with requests was cut short"), change.Flagged
		}
		pl.keepAsEvals(p, own)
	}
}

// score notes the skills that a merge makes harder to find, and reports whether each of its skills was tested.
func (pl *planner) score(p *change.Proposal, requests []request, before, after trial) bool {
	sources := slices.DeleteFunc(p.Subjects(), pl.isNew)
	tested, was, is := map[string]bool{}, map[string]int{}, map[string]int{}
	foundBefore, foundAfter := 0, 0
	for _, r := range requests {
		first, hasFirst := before.picks[r]
		second, hasSecond := after.picks[r]
		if !hasFirst || !hasSecond {
			continue
		}
		tested[r.Source] = true
		pl.plan.Routing.Requests++
		// A twin would have served too.
		if slices.ContainsFunc(sources, func(skill string) bool { return before.leadsTo(first, skill) }) {
			was[r.Source]++
			foundBefore++
		}
		if after.leadsTo(second, p.Into) && !second.Misdescribed {
			is[r.Source]++
			foundAfter++
		}
	}
	pl.plan.Routing.FoundBefore += foundBefore
	pl.plan.Routing.FoundAfter += foundAfter
	for _, skill := range sources {
		// A gain for one skill makes up for a miss of another, but not for its loss.
		isWorse := is[skill] < was[skill] && (is[skill] == 0 || foundAfter < foundBefore)
		if isWorse || tested[skill] && foundAfter == 0 {
			p.Unfound = append(p.Unfound, skill)
		}
	}
	return len(tested) == len(sources)
}

// keepAsEvals leaves the merge as it was if the umbrella cannot take them.
func (pl *planner) keepAsEvals(p *change.Proposal, requests []request) {
	if len(requests) == 0 {
		return
	}
	for _, r := range requests {
		p.Evals = append(p.Evals, r.Eval)
	}
	if _, err := pl.accept(p); err != nil {
		p.Evals = nil
		pl.plan.Notes = append(pl.plan.Notes, fmt.Sprintf("The requests for %s were not kept: %v.", p.Into, err))
	}
}

type requestCall struct {
	Skills []struct {
		Path     string
		Requests []string
	}
}

// requestTask asks for requests, and puts them in written by skill.
func (pl *planner) requestTask(skills []string, written map[string][]string) judge.Task {
	const (
		perSkill, perUmbrella = 2, 8
		// openingPerRequest and maxPrompt are in characters.
		openingPerRequest, maxPrompt = 250, 400
		tokensPerRequest             = 35
		sampleSize                   = 12
	)
	var sources judge.Sources
	for i := 0; i < len(pl.eligible); i += len(pl.eligible)/sampleSize + 1 {
		sources.Library = append(sources.Library, secrets.Excerpt(pl.docs[pl.eligible[i].Path].Description, 60))
	}
	wanted, total := map[string]int{}, 0
	for _, skill := range skills {
		card := pl.card(skill)
		// An umbrella's earlier sources must still be found too.
		count := min(perSkill+card.Holds, perUmbrella)
		wanted[skill], total = count, total+count
		sources.Skills = append(sources.Skills, judge.Card{
			Path: skill, Description: card.Description, Requests: count,
			Opening: secrets.Excerpt(pl.docs[skill].Body, openingPerRequest*count),
		})
	}
	return judge.Task{
		Role: judge.Request, Message: judge.Message(sources, ""), ReplyTokens: tokensPerRequest * total,
		Perform: only("skill_requests", func(call requestCall) (string, error) {
			for _, answer := range call.Skills {
				skill, _ := pl.find(answer.Path)
				for _, prompt := range answer.Requests {
					prompt = secrets.Excerpt(prompt, maxPrompt)
					if prompt != "" && len(written[skill]) < wanted[skill] {
						written[skill] = appendMissing(written[skill], prompt)
					}
				}
			}
			missing := slices.DeleteFunc(slices.Clone(skills), func(skill string) bool { return len(written[skill]) > 0 })
			return "", stillMissing(missing)
		}),
		IsComplete: func() bool { return true },
		Smaller: func() []judge.Task {
			return halves(skills, func(half []string) judge.Task { return pl.requestTask(half, written) })
		},
	}
}

func stillMissing(items []string) error {
	if len(items) == 0 {
		return nil
	}
	return fmt.Errorf("these have no answer yet: %s. Call again with only them", text.List(items, 100))
}

func (t trial) task(requests []request) judge.Task {
	const tokensPerPick = 18
	// In their own order, the requests would give away which skills go together.
	order := func(r request) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(r.Prompt+r.Source))) }
	shuffled := slices.Clone(requests)
	slices.SortFunc(shuffled, func(a, b request) int { return cmp.Compare(order(a), order(b)) })
	var head judge.Trial
	var wanted []string
	for i, r := range shuffled {
		head.Requests = append(head.Requests, judge.Numbered{Number: i + 1, Text: r.Prompt})
		wanted = append(wanted, r.merge.Subjects()...)
	}
	return judge.Task{
		Role: judge.Route, ReplyTokens: tokensPerPick * len(requests),
		Message: judge.Message(head, "The index:\n"+t.index.within(t.room, wanted)),
		Perform: only("skill_pick", func(call struct{ Picks []pick }) (string, error) {
			for _, answer := range call.Picks {
				if answer.Request >= 1 && answer.Request <= len(shuffled) {
					t.picks[shuffled[answer.Request-1]] = answer
				}
			}
			var missing []string
			for i, r := range shuffled {
				if _, isAnswered := t.picks[r]; !isAnswered {
					missing = append(missing, fmt.Sprint(i+1))
				}
			}
			return "", stillMissing(missing)
		}),
		IsComplete: func() bool { return true },
		Smaller:    func() []judge.Task { return halves(requests, t.task) },
	}
}

// leadsTo allows for a model that gives the category with the name.
func (t trial) leadsTo(answer pick, skill string) bool {
	name := text.Line(t.index.entries[skill].Name)
	picked := strings.TrimSpace(answer.Skill)
	return name != "" && (strings.EqualFold(picked, name) || strings.EqualFold(path.Base(picked), name))
}
