package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"curator/internal/gitstore"
	"curator/internal/llm/llmtest"
	"curator/internal/settings"
)

func version(t *testing.T, label string, files map[string]string) Version {
	store := gitstore.Open(t.TempDir(), "")
	tree := store.Tree(gitstore.ID{})
	for name, content := range files {
		tree = tree.With(store.NewFile(name, []byte(content)))
	}
	return Version{Label: label, Skill: "s", tree: tree}
}

// run compares two versions on one eval. answer plays the model at work, and grade the grader.
func run(t *testing.T, answer, grade llmtest.Model) (Result, []llmtest.Request, error) {
	t.Helper()
	plan := Plan{Runs: 2, evals: []eval{{id: "1", prompt: "the task", expected: "the solution", expectations: []string{"the expectation"}}}}
	for side, name := range []string{"elder", "younger"} {
		plan.Versions[side] = version(t, name+" label", map[string]string{
			"s/SKILL.md": name + " text", "s/notes.md": "the notes", "s/evals/evals.json": "the solution",
			"s/references/old/evals/evals.json": "the solution", "other/SKILL.md": "a neighbour",
		})
	}
	server := llmtest.New(t, func(r llmtest.Request) llmtest.Reply {
		if r.Messages[0].Content == gradePrompt {
			return grade(r)
		}
		return answer(r)
	})
	result, err := plan.Run(t.Context(), server.Client(t), settings.Default(), func(int, int) {})
	return result, server.Requests(), err
}

func says(text string) llmtest.Model {
	return func(llmtest.Request) llmtest.Reply { return llmtest.Say(text) }
}

func TestNeitherSideSeesWhatItShouldNot(t *testing.T) {
	pry := func(r llmtest.Request) llmtest.Reply {
		if r.Last().Role == "tool" {
			return llmtest.Say("my answer")
		}
		var reply llmtest.Reply
		for _, file := range []string{"evals/evals.json", "./references/old/evals/evals.json", "../other/SKILL.md", "./notes.md"} {
			reply.Calls = append(reply.Calls, llmtest.ToolCall{Name: "skill_view", Args: map[string]string{"file_path": file}})
		}
		return reply
	}
	result, requests, err := run(t, pry, says("1: PASS"))
	if err != nil || result.Pairs != 2 || result.Calls != 12 {
		t.Fatalf("got %+v, %v", result, err)
	}
	for _, r := range requests {
		hidden := []string{"the solution", "the expectation", "a neighbour"}
		if r.Messages[0].Content == gradePrompt {
			hidden = []string{"elder", "younger", "the notes"}
		} else if r.Last().Role == "tool" && r.Last().Content != "the notes" {
			t.Errorf("a support file read as %q", r.Last().Content)
		}
		for _, secret := range hidden {
			if strings.Contains(string(r.Body), secret) {
				t.Errorf("%q is in %s", secret, r.Body)
			}
		}
	}
}

func TestABadModelGivesNoFalseFigure(t *testing.T) {
	loop := func(llmtest.Request) llmtest.Reply { return llmtest.Call("skill_view", nil) }
	if result, _, err := run(t, loop, nil); !strings.Contains(fmt.Sprint(err), "nothing to compare") || result.Calls != 4*maxTurns {
		t.Errorf("a model that loops: %v after %d calls", err, result.Calls)
	}
	if result, _, err := run(t, says("an answer"), says("Looks fine!")); !strings.Contains(fmt.Sprint(err), "could not be read for 4 answers") || result.Pairs != 0 {
		t.Errorf("a grader that rambles: %v with %d pairs", err, result.Pairs)
	}
	youngerIsCutOff := func(r llmtest.Request) llmtest.Reply {
		if strings.Contains(r.Messages[0].Content, "younger") {
			return llmtest.Reply{Text: "half", Finish: "length"}
		}
		return llmtest.Say("whole")
	}
	result, _, err := run(t, youngerIsCutOff, says("1: PASS"))
	if b := result.Versions[1]; err != nil || b.Unanswered != 2 || result.Answers() != 2 || b.PassRate != 0 || result.Difference != -1 {
		t.Errorf("cut-off answers: %+v, %v", result, err)
	}
}

func TestReadGrades(t *testing.T) {
	for reply, want := range map[string][]bool{
		"1: PASS - fine\n2: FAIL - it would pass if":       {true, false},
		"Grades:\n- **2.** Passed\n- Expectation 1: fail.": {false, true},
		"1: PASS":                          nil,
		"1: PASS\n2: FAIL\n2: PASS":        nil,
		"1: PASS\n2: PASS\n3: PASS":        nil,
		"1: PASS or FAIL\n2: PASS or FAIL": nil,
		"1: passable\n2: PASS":             nil,
	} {
		if got := readGrades(reply, 2); !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v", reply, got)
		}
	}
}

// scores sums up evals of one expectation each, where passes decides every answer.
func scores(evals int, passes func(eval, run, side int) bool, models ...string) Result {
	const runs = 3
	plan := Plan{Runs: runs}
	var pairs []pair
	for e := range evals {
		plan.evals = append(plan.evals, eval{expectations: []string{"x"}})
		for r := range runs {
			pairs = append(pairs, pair{e, r, [2]trial{{passed: []bool{passes(e, r, 0)}}, {passed: []bool{passes(e, r, 1)}}}})
		}
	}
	t := &tester{models: map[string]bool{"m": true}}
	for _, model := range models {
		t.models[model] = true
	}
	return plan.sumUp(pairs, t)
}

func TestStatistics(t *testing.T) {
	onlyB := func(_, _, side int) bool { return side == 1 }
	// Of the 20 ways to deal three passes and three fails, two part them fully; with two evals, 2 of 400.
	if r := scores(1, onlyB); math.Abs(r.Chance-0.1) > 0.01 || r.Verdict != Unclear {
		t.Errorf("one eval: p = %v, %s", r.Chance, r.Verdict)
	}
	if r := scores(2, onlyB); math.Abs(r.Chance-0.005) > 0.002 || r.Verdict != Better {
		t.Errorf("two evals: p = %v, %s", r.Chance, r.Verdict)
	}
	if r := scores(2, onlyB, "fallback"); r.Verdict != Unclear {
		t.Errorf("two models gave the verdict %s", r.Verdict)
	}
	// The runs score 0, 0.5 and 1.
	if a := scores(2, func(e, run, _ int) bool { return e < run }).Versions[0]; a.PassRate != 0.5 || *a.Spread != 0.5 {
		t.Errorf("got %v ± %v", a.PassRate, *a.Spread)
	}
}

func TestNoiseRarelyGivesAVerdict(t *testing.T) {
	random, verdicts := rand.New(rand.NewPCG(5, 5)), 0
	for range 100 {
		if scores(4, func(e, _, _ int) bool { return random.IntN(5) <= e }).Verdict != Unclear {
			verdicts++
		}
	}
	if verdicts > 5 {
		t.Errorf("%d of 100 comparisons of equal versions had a verdict", verdicts)
	}
}

func TestEvalsAsPeopleWriteThem(t *testing.T) {
	read := func(content string) ([]eval, error) {
		return readEvals(version(t, "", map[string]string{"s/" + evalsFile: content, "s/evals/in.csv": "a,b", "s/x.png": "\x89PNG\x00\x00", "secret": "s"}))
	}
	want := []eval{{id: "1", task: "p", prompt: "p", expectations: []string{"e"}}}
	for _, content := range []string{
		"\xef\xbb\xbf{\"evals\": [\r\n{\"id\": 1, \"prompt\": \"p\", \"expectations\": [\"e\"], \"files\": null}]}",
		`[{"id": 1.0, "prompt": " p ", "expectations": "e"}]`,
		`{"Evals": [{"id": "1", "Prompt": "p", "assertions": [{"text": "e"}, ""]}]}`,
	} {
		if got, err := read(content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", content, got, err)
		}
	}
	if got, err := read(`[{"prompt": "p", "expected_output": "o", "files": ["evals\\in.csv", "in.csv"]}]`); err != nil || strings.Count(got[0].prompt, "a,b") != 2 {
		t.Errorf("input files: got %+v, %v", got, err)
	}
	for content, problem := range map[string]string{
		"{\n\"evals\": [,]}":                     "line 2 is not valid JSON",
		`{"tests": []}`:                          `no list of "evals"`,
		`[{"prompt": "p"}]`:                      "neither",
		`[{"prompt": 3}]`:                        "prompt cannot be a JSON number",
		`[{"prompt": "p", "expectations": [1]}]`: "lists of text",
		`[{"prompt": "p", "expectations": "e", "files": "x.png"}]`:        "not a tracked text file",
		`[{"prompt": "p", "expectations": "e", "files": "../../secret"}]`: "not a tracked text file",
	} {
		if _, err := read(content); !strings.Contains(fmt.Sprint(err), problem) || !strings.Contains(fmt.Sprint(err), "s/evals/evals.json") {
			t.Errorf("%s: got %v", content, err)
		}
	}
}

func FuzzEvals(f *testing.F) {
	f.Add(`{"evals": [{"id": [], "prompt": "p", "assertions": [{"text": "e"}], "files": ["a"]}]}`)
	f.Fuzz(func(t *testing.T, content string) {
		readGrades(content, 2)
		evals, err := parseEvals(content, func(string) []byte { return []byte("x") })
		for _, e := range evals {
			if err == nil && (e.prompt == "" || len(e.expectations) == 0) {
				t.Errorf("an eval that cannot be graded: %+v", e)
			}
		}
	})
}
