// Package judgetest scripts a model for the consolidation pass. It judges nothing:
// it is for testing and measuring the pipeline around a model.
package judgetest

import (
	"encoding/json"
	"path"
	"strings"

	"curator/consolidate/judge"
	"curator/internal/llm/llmtest"
)

// Offers returns the groups that a request asks about.
func Offers(req llmtest.Request) []judge.Offer {
	var batch struct{ Groups []judge.Offer }
	if len(req.Messages) > 1 {
		_, data, _ := strings.Cut(req.Messages[1].Content, "\n")
		_ = json.Unmarshal([]byte(data), &batch)
	}
	return batch.Groups
}

// MergeAll merges each group as it is offered, all in one reply, and then says that it is done.
// An umbrella is named after its first skill, and described by the terms that its skills share.
// It does not act on a refusal or on a failed routing check: see [MergeAndRevise].
func MergeAll(req llmtest.Request) llmtest.Reply {
	reply := llmtest.Say("Done.")
	if req.Last().Role != "user" {
		return reply
	}
	for _, offer := range Offers(req) {
		if strings.HasPrefix(offer.Why, "not a group") {
			continue
		}
		var sources []string
		for _, card := range offer.Skills {
			sources = append(sources, card.Path)
		}
		description := offer.Skills[0].Description
		if _, shared, found := strings.Cut(offer.Why, "shared terms: "); found {
			description, _, _ = strings.Cut(shared, ";")
		}
		reply.Calls = append(reply.Calls, llmtest.ToolCall{Name: "skill_merge", Args: map[string]any{
			"umbrella": path.Base(sources[0]) + "-kit", "sources": sources,
			"description": description, "overview": "Open the source that fits the task.", "reason": offer.Why,
		}})
	}
	return reply
}

// MergeAndRevise is [MergeAll], and repeats each call that failed the routing check with the suggested keywords.
func MergeAndRevise(req llmtest.Request) llmtest.Reply {
	const opening = 2
	first := MergeAll(llmtest.Request{Messages: req.Messages[:min(opening, len(req.Messages))]})
	if req.Last().Role == "user" {
		return first
	}
	reply := llmtest.Say("Done.")
	if results := req.Messages[opening+1:]; len(results) == len(first.Calls) {
		for i, call := range first.Calls {
			if _, keywords, found := strings.Cut(results[i].Content, "keywords such as: "); found {
				call.Args.(map[string]any)["description"] = keywords
				reply.Calls = append(reply.Calls, call)
			}
		}
	}
	return reply
}
