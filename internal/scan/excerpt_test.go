package scan

import (
	"fmt"
	"testing"

	"curator/internal/secrets/secretstest"
)

func TestAnExcerptHidesASecretThatAnotherLineNames(t *testing.T) {
	t.Parallel()
	_, secrets := secretstest.Skill()
	table := "| Password | Setup |\n|---|---|\n| " + secrets["planted/SKILL.md"] + " | a\u202eb |\n"
	var excerpts []string
	for _, f := range Files([]File{{Path: "a.md", Data: []byte(table)}}).Findings {
		if f.Excerpt != "" {
			excerpts = append(excerpts, f.Excerpt)
		}
	}
	if len(excerpts) == 0 || len(secretstest.Leaked(fmt.Sprint(excerpts))) > 0 {
		t.Errorf("got %q", excerpts)
	}
}
