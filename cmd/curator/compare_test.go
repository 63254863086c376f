package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"curator/internal/llm/llmtest"
)

func init() { scriptCommands["examinee"] = scriptExaminee }

// examinee: serve a model that answers with the "Always" lines that it can find in a skill,
// and passes an expectation whose last word is in the answer.
func scriptExaminee(ts *testscript.TestScript, _ bool, _ []string) {
	rules, merged := regexp.MustCompile(`Always .*`), regexp.MustCompile(`references/[\w-]+\.md`)
	server := llmtest.Start(func(r llmtest.Request) llmtest.Reply {
		var sheet struct {
			Answer       string
			Expectations []string
		}
		if json.Unmarshal([]byte(r.Last().Content), &sheet) == nil {
			var grades strings.Builder
			for i, expectation := range sheet.Expectations {
				met := strings.Contains(sheet.Answer, expectation[strings.LastIndex(expectation, " ")+1:])
				fmt.Fprintf(&grades, "%d: %s\n", i+1, map[bool]string{true: "PASS", false: "FAIL"}[met])
			}
			return llmtest.Say(grades.String())
		}
		if file := merged.FindString(r.Messages[0].Content); file != "" && r.Last().Role == "user" {
			return llmtest.Call("skill_view", map[string]string{"file_path": file})
		}
		return llmtest.Say("So: " + strings.Join(rules.FindAllString(r.Messages[0].Content+"\n"+r.Last().Content, -1), " "))
	})
	ts.Defer(server.Close)
	for _, pair := range server.Env() {
		name, value, _ := strings.Cut(pair, "=")
		ts.Setenv(name, value)
	}
}
