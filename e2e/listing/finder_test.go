//go:build e2e

package listing_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"curator/e2e/agenttest"
	"curator/internal/cost"
	"curator/internal/library/layout"
)

// The finder is listed, even far over a budget. Its command works in the agent's shell and leads to a skill that
// sorts last, and status says what the agent sent.
func TestFinder(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, u *agenttest.User) {
		if u.Agent == agenttest.Claude || u.Agent == agenttest.Codex {
			install(t, u, wholeCorpus...)
		}
		u.AddSkill("zz-kiln", "Fire pottery", "Bisque firing ends at cone 04.\n\nThen let it cool for 19 hours.")
		u.OpenSkills()
		u.Run("curator", "setup", string(u.Agent))
		finder, err := os.ReadFile(u.SkillFile(layout.Finder))
		if err != nil {
			t.Fatal(err)
		}
		command := regexp.MustCompile(`(?m)^    (.*)WORDS$`).FindStringSubmatch(string(finder))[1]
		var status struct{ Index []cost.Total }
		if err := json.Unmarshal([]byte(u.Run("curator", "status", "--json", "--dir", u.Skills)), &status); err != nil {
			t.Fatal(err)
		}

		session := u.Session("go",
			agenttest.Load(layout.Finder),
			agenttest.Shell(command+"earthenware"),
			agenttest.Shell(command+"bisque firing temperature"),
			agenttest.Read(u.SkillFile("zz-kiln")))
		for i, want := range []string{
			command, "No skill has: earthenware", "read: " + filepath.Join(u.Skills, "zz-kiln", "SKILL.md"), "19 hours",
		} {
			if !strings.Contains(session.Results[i], want) {
				t.Errorf("want %q in result %d:\n%s", want, i, session.Results[i])
			}
		}

		list, f := listIn(t, u, session.Opening), formats[u.Agent]
		if !strings.Contains(list, layout.Finder) {
			t.Errorf("the finder is not listed:\n%s", list)
		}
		if len(status.Index) != 1 {
			t.Fatalf("want one reader: %+v", status.Index)
		}
		got := status.Index[0]
		listed, described := len(f.entry.FindAllString(list, -1))-1, max(0, len(f.described.FindAllString(list, -1))-1)
		t.Logf("status: %v; sent: %d listed, %d described", got, listed, described)
		isNear := func(said, sent int) bool { return math.Abs(float64(said-sent)) <= 0.05*float64(sent) }
		if !isNear(got.Listed, listed) || !isNear(got.Described, described) {
			t.Error("status is more than 5% off")
		}
	})
}
