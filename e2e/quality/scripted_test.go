//go:build e2e_model

package quality_test

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/consolidate/judge/judgetest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

// TestScripted proves the harness, not the product: its model reads the labels, and its figures mean nothing.
func TestScripted(t *testing.T) {
	testenv.HermesVenv(t)
	s := study{labels: readLabels(t), dir: t.TempDir()}
	server := llmtest.New(t, s.scriptedModel)
	s.endpoint = endpoint{url: server.URL, model: "scripted"}
	s.runStages(t)
	o := s.readOutcome(t)

	t.Run("the rows follow from the script", func(t *testing.T) {
		if got := o.pairsOffered().misses; !slices.Equal(got, []string{"find-nearby + maps"}) {
			t.Errorf("pairs not offered: %q", got)
		}
		if got := o.duplicatesResolved(); got.hits != 1 || hasAny(strings.Join(got.misses, " "), []string{"toutiao"}) {
			t.Errorf("want only the superseded set resolved, got %d and not %q", got.hits, got.misses)
		}
		if known, others := o.conflictsReported(); known.hits != 1 || len(others) > 0 {
			t.Errorf("want the one scripted conflict, got %s and %q", known, others)
		}
		if lost := o.losses(); len(lost.blocks)+len(lost.needs) > 0 {
			t.Errorf("lost: %q %q", lost.blocks, lost.needs)
		}
		spent := o.cost(o.trips())
		if spent.hopsAfter == 0 || spent.hopsAfter == spent.count || spent.after <= spent.before {
			t.Errorf("routers cost a hop and tokens, and one text does not: %+v", spent)
		}
		for _, v := range o.verdicts {
			if v.IsRefused != strings.Contains(v.Text, "TODO") {
				t.Errorf("the script objects to one description only: %+v", v)
			}
		}
	})
	t.Run("damage shows", func(t *testing.T) {
		damaged := s.readOutcome(t)
		umbrella := damaged.is[damaged.holder("mlops/faiss")]
		damage := strings.NewReplacer("faiss.write_index", "", "faiss-gpu,", "", "- faiss-gpu", "- numpy")
		for file, content := range umbrella {
			umbrella[file] = damage.Replace(content)
		}
		umbrella[skillFile] += "\nFirst call skill_view(name='pinecone').\n"
		was, is := o.losses(), damaged.losses()
		if len(is.blocks) != len(was.blocks)+1 || len(is.needs) != len(was.needs)+1 || len(is.stale) != len(was.stale)+1 {
			t.Errorf("want one more of each, got %q, %q, %q", is.blocks, is.needs, is.stale)
		}
	})
	t.Run("answers are used again", func(t *testing.T) {
		asked := len(server.Requests())
		s.merge(t)
		s.route(t, after)
		if again := len(server.Requests()) - asked; again > 0 {
			t.Errorf("%d calls were made again", again)
		}
	})
}

func (s study) scriptedModel(req llmtest.Request) llmtest.Reply {
	switch {
	case req.Last().Role != "user":
		return llmtest.Say("Done.")
	case judgetest.Is(req, judge.Group):
		groups := maps.Clone(s.Groups)
		delete(groups, "places") // Their gates differ.
		return judgetest.Groups(slices.Collect(maps.Values(groups))...)
	case judgetest.Is(req, judge.Edit):
		var reply llmtest.Reply
		reading, blocks := judgetest.Opening[judge.Reading](req)
		for _, group := range reading.Groups {
			reply.Calls = append(reply.Calls, s.scriptedMerges(s.groupOf(group.Skills[0]), blocks)...)
		}
		return reply
	case judgetest.Is(req, judge.Request):
		return judgetest.MergeAll(req)
	case judgetest.Is(req, judge.Route):
		return s.scriptedTrial(req)
	}
	var choices []choice
	for _, found := range regexp.MustCompile(`(?m)^Request (\d+): (.*)`).FindAllStringSubmatch(req.Last().Content, -1) {
		number, _ := strconv.Atoi(found[1])
		skill := s.Requests[slices.IndexFunc(s.Requests, func(r request) bool { return r.Ask == found[2] })].Skill
		chosen := choice{Request: number, Skill: s.nameIn(req.Messages[0].Content, path.Base(skill))}
		if file := "references/" + path.Base(skill) + ".md"; strings.Contains(req.Last().Content, file) {
			chosen.Files = []string{file}
		}
		choices = append(choices, chosen)
	}
	return llmtest.Call(req.Tools[0], map[string]any{"choices": choices})
}

// nameIn finds a skill in an index, or else its umbrella.
func (s study) nameIn(index, folder string) string {
	names := []string{folder, folder + "-quantization", "serving-llms-" + folder}
	if strings.HasPrefix(folder, "toutiao") {
		names = append(names, "toutiao-enhanced")
	}
	for name, group := range s.Groups {
		if slices.ContainsFunc(group, func(skill string) bool { return path.Base(skill) == folder }) {
			names = append(names, name)
		}
	}
	for _, name := range names {
		if strings.Contains(index, "    - "+name+":") {
			return name
		}
	}
	return "none"
}

// scriptedTrial objects to a description that says TODO, and to no other.
func (s study) scriptedTrial(req llmtest.Request) llmtest.Reply {
	trial, index := judgetest.Opening[judge.Trial](req)
	var picks []map[string]any
	for _, r := range trial.Requests {
		folder, _, _ := strings.Cut(r.Text, ":")
		name := s.nameIn(index, folder)
		picks = append(picks, map[string]any{
			"request": r.Number, "skill": name, "misdescribed": strings.Contains(index, name+": TODO"),
		})
	}
	return llmtest.Call("skill_pick", map[string]any{"picks": picks})
}

// scriptedMerges routes each group, but for one supersede. It reports one conflict.
func (s study) scriptedMerges(name, blocks string) []llmtest.ToolCall {
	blockWith := func(words string) int {
		above, _, _ := strings.Cut(blocks, words)
		numbers := regexp.MustCompile(`(?m)^\[(\d+)\] `).FindAllStringSubmatch(above, -1)
		number, _ := strconv.Atoi(numbers[len(numbers)-1][1])
		return number
	}
	route := map[string]any{"umbrella": name, "sources": s.Groups[name], "description": name, "reason": "One subject."}
	var more []llmtest.ToolCall
	switch name {
	case "local-llm":
		route["conflicts"] = []map[string]any{
			{"topic": "the build", "blocks": []int{blockWith("cmake -B"), blockWith("make GGML_CUDA")}},
		}
	case "collectors":
		isTwin := func(skill string) bool { return strings.HasPrefix(skill, "toutiao") }
		route["sources"] = slices.DeleteFunc(slices.Clone(s.Groups[name]), isTwin)
		more = append(more, llmtest.ToolCall{Name: "skill_merge", Args: map[string]any{
			"kind": "supersede", "umbrella": "toutiao-enhanced", "sources": []string{"toutiao-browser-collector-v4"},
			"description": "Toutiao", "reason": "Two versions.",
			"superseded": []map[string]any{{
				"blocks": strconv.Itoa(blockWith("toutiao_browser_collector_v4.py")),
				"by":     blockWith("toutiao_enhanced.py"), "reason": "The later script.",
			}},
		}})
	}
	return append(more, llmtest.ToolCall{Name: "skill_merge", Args: route})
}
