//go:build e2e

// Package wayback checks that real agents reach the skills that a run took away, and are kept off a locked one.
package wayback

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"curator/e2e/agenttest"
	"curator/internal/testenv"
)

func TestMain(m *testing.M) { os.Exit(agenttest.Main(m)) }

const idle = `{"created_by": "agent", "created_at": "2020-01-01T00:00:00Z", "last_used_at": "2020-01-02T00:00:00Z"}`

// pointer finds the file in a hook's reply.
var pointer = regexp.MustCompile(`Read its text (from this file:|with this shell command: cat) (/\S+?\.md)`)

// follow is a model that reads the file which it was last sent to, if any.
func follow(told string) agenttest.Step {
	switch found := pointer.FindStringSubmatch(told); {
	case found == nil:
		return agenttest.Shell("true")
	case strings.HasSuffix(found[1], "cat"):
		return agenttest.Shell("cat " + found[2])
	default:
		return agenttest.Read(found[2])
	}
}

func TestTheAgentKeepsItsSkills(t *testing.T) {
	agenttest.Each(t, func(t *testing.T, u *agenttest.User) {
		curator := func(args ...string) string { return u.Run("curator", append([]string{"--dir", u.Skills}, args...)...) }
		for name, body := range map[string]string{
			"tea": "Warm the pot.", "cocoa": "Heat the milk.", "jam": "Stir the fruit.", "toast": "Slice it thick.",
			"eggs": "Six minutes.", "bread": "Knead it well.",
		} {
			u.AddSkill(name, "Make "+name, body)
		}
		testenv.Write(t, u.Skills, map[string]string{".usage.json": `{"tea": ` + idle + `, "cocoa": ` + idle +
			`, "bread": {"last_used_at": "` + time.Now().UTC().Format(time.RFC3339) + `"}}`})
		curator("setup", string(u.Agent))
		curator("lock", "bread")
		curator("merge", "jam", "toast", "--into", "pantry")
		curator("archive", "eggs")
		curator("run")
		if archived := curator("list-archived"); !strings.Contains(archived, "tea") || !strings.Contains(archived, "cocoa") {
			t.Fatalf("the run left the idle skills:\n%s", archived)
		}
		u.OpenSkills()

		// Hermes fires no hook for a typed name that it does not know.
		prompt, typed := "Make breakfast.", agenttest.Load("cocoa")
		if call, ok := map[agenttest.Agent]string{
			agenttest.Claude: "/cocoa", agenttest.Codex: "Make $cocoa.", agenttest.Gemini: "/cocoa",
		}[u.Agent]; ok {
			prompt, typed = call, agenttest.Then(follow)
		}
		session := u.Session(prompt, typed,
			agenttest.Load("tea"), agenttest.Then(follow),
			agenttest.Load("jam"), agenttest.Then(follow),
			agenttest.Load("eggs"),
			agenttest.Write(u.SkillFile("toast"), "To do.\n"),
			agenttest.Shell("echo Buy it. >"+u.SkillFile("bread")))
		told := session.Results
		for _, tt := range []struct{ got, want string }{
			{told[0], "Heat the milk."},
			{told[1] + told[2], "Warm the pot."},
			{told[3], "pantry"},
			{told[4], "Stir the fruit."},
			{told[5], "put away by the user"},
			{told[6], "Do not write a new skill"},
			{told[7], "has locked the skill"},
		} {
			if !strings.Contains(tt.got, tt.want) {
				t.Errorf("want %q in:\n%s", tt.want, tt.got)
			}
		}
		if strings.Contains(session.Opening, "Warm the pot.") || strings.Contains(session.Opening, "Stir the fruit.") {
			t.Error("the model had the text before it asked")
		}

		curator("run")
		for name, want := range map[string]string{"tea": "Warm the pot.", "bread": "Knead it well.", "toast": "", "eggs": ""} {
			data, err := os.ReadFile(u.SkillFile(name))
			if !strings.Contains(string(data), want) || want == "" && err == nil {
				t.Errorf("%s holds %q: %v", name, data, err)
			}
		}
	})
}
