package consolidate

import (
	"fmt"
	"strings"
	"testing"

	"curator/consolidate/judge"
	"curator/internal/llm/llmtest"
	"curator/internal/secrets"
	"curator/internal/secrets/secretstest"
)

func TestNoSecretReachesTheModel(t *testing.T) {
	t.Parallel()
	planted, values := secretstest.Skill()
	// The twins' rarest shared word is a secret.
	shared := "Upload it. The token is " + values["planted/SKILL.md"]
	f := setUp(t, postgres(), planted, skill("up-one", "Upload reports", shared), skill("up-two", "Upload reports", shared+"."))
	var calls []llmtest.Reply
	for file := range planted {
		calls = append(calls, llmtest.Call("skill_view", args{"name": "planted", "file_path": strings.TrimPrefix(file, "planted/")}))
	}
	plan, requests := f.plan(editing("planted up-one up-two", together(calls...), merge("uploads", "planted", "up-one", "up-two")))
	if leaked := secretstest.Leaked(fmt.Sprint(requests, plan.Log)); len(leaked) > 0 {
		t.Errorf("the model or the log got the secrets of %v", leaked)
	}
	if len(ofRole(requests, judge.Route)) != 2 {
		t.Errorf("the merge was not tested: %+v", plan.Log)
	}
	messages := ofRole(requests, judge.Edit)[1].Messages
	for _, result := range messages[len(messages)-len(calls):] {
		if !strings.Contains(result.Content, secrets.Redacted) {
			t.Errorf("nothing is masked in %q", result.Content)
		}
	}
}
