// Package judgetest scripts a model for the consolidation pass. It judges nothing:
// it is for testing and measuring the pipeline around a model.
package judgetest

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"sync"

	"curator/consolidate/judge"
	"curator/internal/llm/llmtest"
)

type args = map[string]any

// Is reports whether a request is for this role.
func Is(req llmtest.Request, role judge.Role) bool {
	return len(req.Messages) > 1 && req.Messages[0].Content == role.Prompt()
}

// Opening returns the two parts of a conversation's first message.
func Opening[Head any](req llmtest.Request) (head Head, body string) {
	line, body, _ := strings.Cut(req.Messages[1].Content, "\n")
	_ = json.Unmarshal([]byte(line), &head)
	return head, body
}

// MergeAll takes the hints for its groups, and routes each into an umbrella that is named after its first skill.
// It does not act on a refusal or on advice.
func MergeAll(req llmtest.Request) llmtest.Reply {
	switch {
	case req.Last().Role != "user":
	case Is(req, judge.Group):
		index, _ := Opening[judge.Index](req)
		return Groups(index.Hints...)
	case Is(req, judge.Edit):
		reading, _ := Opening[judge.Reading](req)
		var reply llmtest.Reply
		for _, group := range reading.Groups {
			var names []string
			for _, skill := range group.Skills {
				names = append(names, path.Base(skill))
			}
			reply.Calls = append(reply.Calls, llmtest.ToolCall{Name: "skill_merge", Args: args{
				"umbrella": umbrellaOf(group), "sources": group.Skills,
				"description": strings.Join(names, ", "), "overview": "", "reason": "They overlap.",
			}})
		}
		return reply
	case Is(req, judge.Request):
		return writeRequests(req)
	case Is(req, judge.Route):
		return route(req, nil)
	}
	return llmtest.Say("Done.")
}

func umbrellaOf(group judge.Subject) string { return path.Base(group.Skills[0]) + "-kit" }

// MergeAndFind returns [MergeAll] with a memory: it finds each of its umbrellas, whatever the description.
func MergeAndFind() llmtest.Model {
	var mu sync.Mutex
	umbrellas := map[string]string{}
	return func(req llmtest.Request) llmtest.Reply {
		mu.Lock()
		defer mu.Unlock()
		if Is(req, judge.Route) {
			return route(req, umbrellas)
		}
		reading, _ := Opening[judge.Reading](req)
		for _, group := range reading.Groups {
			for _, skill := range group.Skills {
				umbrellas[path.Base(skill)] = umbrellaOf(group)
			}
		}
		return MergeAll(req)
	}
}

// Groups is the reply that makes these groups.
func Groups(groups ...[]string) llmtest.Reply {
	list := []args{}
	for _, skills := range groups {
		list = append(list, args{"skills": skills})
	}
	return llmtest.Call("skill_group", args{"groups": list})
}

// Editing leaves the test with requests to [MergeAll], and the groups too unless some are given.
// The model gets all other requests.
func Editing(model llmtest.Model, groups ...[]string) llmtest.Model {
	return func(req llmtest.Request) llmtest.Reply {
		switch {
		case Is(req, judge.Group) && len(groups) > 0 && req.Last().Role == "user":
			return Groups(groups...)
		case Is(req, judge.Group), Is(req, judge.Request), Is(req, judge.Route):
			return MergeAll(req)
		}
		return model(req)
	}
}

// writeRequests asks for each skill by its folder's name, and then by its description.
func writeRequests(req llmtest.Request) llmtest.Reply {
	sources, _ := Opening[judge.Sources](req)
	var skills []args
	for _, card := range sources.Skills {
		request := path.Base(card.Path) + ": " + card.Description
		skills = append(skills, args{"path": card.Path, "requests": []string{request, request + " Please."}})
	}
	return llmtest.Call("skill_requests", args{"skills": skills})
}

// route picks a request's umbrella if that is known and listed, and else the line that shares most words with it.
func route(req llmtest.Request, umbrellas map[string]string) llmtest.Reply {
	trial, index := Opening[judge.Trial](req)
	var names []string
	linesWith := map[string][]int{}
	for line := range strings.Lines(index) {
		if entry, isSkill := strings.CutPrefix(line, "    - "); isSkill {
			name, _, _ := strings.Cut(entry, ":")
			for word := range words(entry) {
				linesWith[word] = append(linesWith[word], len(names))
			}
			names = append(names, name)
		}
	}
	var picks []args
	for _, request := range trial.Requests {
		shared := make([]int, len(names))
		for word := range words(request.Text) {
			for _, line := range linesWith[word] {
				shared[line] += 1000 / len(linesWith[word])
			}
		}
		best, most := "none", 0
		for line, score := range shared {
			if score > most {
				best, most = names[line], score
			}
		}
		folder, _, _ := strings.Cut(request.Text, ":")
		if slices.Contains(names, umbrellas[folder]) {
			best = umbrellas[folder]
		}
		picks = append(picks, args{"request": request.Number, "skill": best})
	}
	return llmtest.Call("skill_pick", args{"picks": picks})
}

func words(s string) map[string]bool {
	found := map[string]bool{}
	isGap := func(r rune) bool { return strings.ContainsRune(" \n:,.", r) }
	for word := range strings.FieldsFuncSeq(strings.ToLower(s), isGap) {
		found[word] = true
	}
	return found
}
