//go:build e2e

package console

import (
	"encoding/json"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

func userWithSkill(t *testing.T, model llmtest.Model) *hermestest.User {
	u := hermestest.New(t)
	u.Configure(model, false)
	testenv.Write(t, filepath.Join(u.Home, ".hermes"), map[string]string{
		"skills/brew/SKILL.md": "---\nname: brew\ndescription: Make tea.\n---\n\nSteep for one minute.\n",
		"scripts/__init__.py":  "raise ValueError('no *tea* left')\n",
	})
	return u
}

// reader returns a way to check a page for some texts, and to follow its first link that matches a pattern.
func reader(t *testing.T, u *hermestest.User) (expect func(path string, texts ...string), follow func(path, link string) string) {
	get := serve(t, u)
	expect = func(path string, texts ...string) {
		t.Helper()
		_, page, _ := strings.Cut(html.UnescapeString(get(path)), "<main")
		for _, text := range texts {
			if text, absent := strings.CutPrefix(text, "!"); strings.Contains(page, text) == absent {
				t.Errorf("%s: %q should be absent: %v\n%s", path, text, absent, page)
			}
		}
	}
	follow = func(path, link string) string {
		t.Helper()
		match := regexp.MustCompile(link).FindStringSubmatch(get(path))
		if match == nil {
			t.Fatalf("%s has no link like %s", path, link)
		}
		return match[1]
	}
	return expect, follow
}

const (
	sessionLink = `href="(/sessions/[^"]+)"`
	failedBadge = `data-kind="failed"`
	skillLink   = `href="/skills/brew"`
)

func TestFailedCronRuns(t *testing.T) {
	u := userWithSkill(t, func(r llmtest.Request) llmtest.Reply {
		switch body := string(r.Body); {
		case strings.Contains(body, "Order tea."):
			return llmtest.Reply{Status: 401, Text: "The key has expired."}
		case strings.Contains(body, "Count the cups."):
			return llmtest.Say("")
		}
		return llmtest.Say("Tea is ready.")
	})
	due := time.Now().Format(time.RFC3339)
	u.Run("hermes", "cron", "create", due, "Order tea.", "--name", "Order", "--skill", "brew", "--skill", "gone")
	u.Run("hermes", "cron", "create", due, "Count the cups.", "--name", "Count")
	u.Run("hermes", "cron", "create", due, "--name", "Stock", "--script", "__init__.py", "--no-agent")
	u.Run("hermes", "cron", "tick")
	u.Run("hermes", "cron", "create", "0 16 * * *", "Announce tea.", "--name", "Announce", "--deliver", "telegram")
	u.Run("hermes", "cron", "run", "Announce")

	expect, follow := reader(t, u)
	job := func(name string) string { return follow("/cron", `href="(/cron/\w+)"[^>]*>`+name+`<`) }
	expect("/cron", "No longer scheduled", "401", "empty response", "ValueError: no *tea* left", "undelivered")
	expect(job("Order"), failedBadge, "The key has expired.", "Order tea.", skillLink, "could not find: <code>gone", "!IMPORTANT")
	expect(follow(job("Order"), sessionLink), "This run failed", "401", skillLink, job("Order"))
	expect(job("Count"), failedBadge, "empty response")
	expect(follow(job("Count"), sessionLink), "This run failed", `data-kind="empty_response"`)
	expect(job("Stock"), failedBadge, "<pre>Script exited with code 1", "scripts/__init__.py")
	expect(job("Announce"), "Tea is ready.", "not delivered: no delivery target", "!"+failedBadge)
	expect("/timeline?source=cron", "4 events", "undelivered", skillLink, "/sessions/cron_")
	expect("/timeline?source=cron&q=failed", "3 events")
}

func TestCrashedWorker(t *testing.T) {
	waiting := make(chan struct{})
	reached := sync.OnceFunc(func() { close(waiting) })
	u := userWithSkill(t, func(r llmtest.Request) llmtest.Reply {
		if r.Last().Role != "tool" {
			return llmtest.Call("terminal", map[string]string{"command": "echo boiling; echo dry; exit 3"})
		}
		reached()
		return llmtest.Reply{Delay: time.Hour}
	})
	created := u.Run("hermes", "kanban", "create", "Boil water", "--assignee", "default", "--skill", "brew", "--max-retries", "1")
	id := regexp.MustCompile(`t_[0-9a-f]+`).FindString(created)
	u.Run("hermes", "kanban", "dispatch")
	var runs []struct {
		PID int `json:"worker_pid"`
	}
	out := u.Run("hermes", "kanban", "runs", id, "--json")
	if err := json.Unmarshal([]byte(out), &runs); err != nil || len(runs) != 1 || runs[0].PID <= 0 {
		t.Fatalf("no worker in %s: %v", out, err)
	}
	worker, _ := os.FindProcess(runs[0].PID)
	select {
	case <-waiting:
	case <-time.After(3 * time.Minute):
		t.Error("the worker never came back to the model")
	}
	if err := worker.Kill(); err != nil {
		t.Fatal(err)
	}
	dispatch := u.Command("hermes", "kanban", "dispatch")
	dispatch.Env = append(dispatch.Env, "HERMES_KANBAN_CRASH_GRACE_SECONDS=0")
	if out, err := dispatch.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}

	expect, follow := reader(t, u)
	task := "/tasks/default/" + id
	expect(task, `data-kind="crashed"`)
	session := follow(task, sessionLink)
	expect(session, "This run failed: pid", task, skillLink, failedBadge, "exit code 3", "<pre>boiling\ndry</pre>")
	expect("/timeline?q=crashed", session)
}
