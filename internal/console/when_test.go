package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"

	"curator/internal/hermes/stores/sample"
	"curator/internal/testenv"
)

func cardNames(s site, path string) string {
	s.t.Helper()
	list, _ := fetch[skillList](s, path)
	return strings.Join(convert(list.Skills, func(c *card) string { return c.Name }), " ")
}

func TestChangedCountsHandEdits(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	files := map[string]string{}
	touch := func(name string, at time.Time) { must(t, os.Chtimes(filepath.Join(home, name), at, at)) }
	for _, name := range []string{"copied", "edited", "pruned"} {
		files["skills/"+name+"/SKILL.md"], files["skills/"+name+"/notes.md"] = skillText(name, "Text."), "One.\n"
	}
	testenv.Write(t, home, files)
	for name := range files {
		touch(name, now.AddDate(0, 0, -9))
	}
	touch("skills/pruned/notes.md", now.AddDate(0, 0, -2))
	if got := cardNames(serve(t, home), "/skills?sort=changed"); got != "pruned copied edited" {
		t.Errorf("without a repository: %s", got)
	}

	snapshot(t, home)
	for name := range files {
		testenv.Write(t, home, map[string]string{name: files[name] + "More.\n"})
	}
	snapshot(t, home)
	testenv.Write(t, home, map[string]string{"skills/edited/notes.md": "Two.\n"})
	must(t, os.Remove(filepath.Join(home, "skills/pruned/notes.md")))
	touch("skills/pruned", now.Add(time.Hour))
	touch("skills/edited/notes.md", now.Add(2*time.Hour))
	touch("skills/copied/SKILL.md", now.Add(3*time.Hour))
	if got := cardNames(serve(t, home), "/skills?sort=changed"); got != "edited pruned copied" {
		t.Errorf("with uncommitted edits: %s", got)
	}
}

func TestIdleIsWhatARunGoesBy(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"skills/new/SKILL.md": skillText("new", "Text."), "skills/old/SKILL.md": skillText("old", "Text."),
		"skills/used/SKILL.md": skillText("used", "Text."),
		"skills/.usage.json": `{"new": {"created_at": "2026-12-22T12:00:00+00:00"},
			"old": {"use_count": 1, "last_used_at": "2026-12-15T12:00:00+00:00"},
			"used": {"use_count": 1, "last_used_at": "2026-12-25T12:00:00+00:00"}}`,
	})
	s := serve(t, home)
	if got := cardNames(s, "/skills?sort=idle"); got != "old new used" {
		t.Errorf("longest idle first: %s", got)
	}
	s.expect("/skills?sort=idle", "idle 10 days", "idle 3 days", "!changed <time")
}

// longChat is a home whose chat began three days ago, and went on yesterday with a command that failed.
func longChat(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	must(t, sample.WriteSessions(home,
		sample.Session{ID: "long", Title: "Long chat", Start: now.AddDate(0, 0, -3), Turns: []sample.Turn{
			sample.User("Begin."), sample.Agent("Begun."), sample.User("Go on."),
			sample.Call("terminal", `{"output": "boiling\ndry", "exit_code": 3, "error": null}`, "command", "boil"),
			sample.Agent(traceback), sample.Agent("(empty)"),
		}},
		sample.Session{ID: "short", Title: "Short chat", Start: now.AddDate(0, 0, -2), Turns: []sample.Turn{sample.User("Hi.")}}))
	execSQL(t, filepath.Join(home, "state.db"), "UPDATE messages SET timestamp = timestamp + 2*86400 WHERE id BETWEEN 3 AND 7")
	return home
}

func TestAChatIsOnEachOfItsDays(t *testing.T) {
	t.Parallel()
	home := longChat(t)
	s := serve(t, home)
	check := func(path, want string) {
		t.Helper()
		page, _ := fetch[timeline](s, path)
		if got := strings.Join(convert(page.Events, func(e event) string { return e.URL }), " "); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
	const earlier = "/sessions/long?at=3#m3 /sessions/short /sessions/long"
	check("/timeline", earlier)
	check("/timeline?date="+now.AddDate(0, 0, -2).Local().Format(time.DateOnly), "/sessions/short /sessions/long")
	s.expect("/timeline?date=2020-01-01", "Nothing had happened by then")
	s.expect("/timeline?date=2026-02-30", "is not a date", "Long chat")
	if list, _ := fetch[sessionList](s, "/sessions"); list.Sessions[0].ID != "long" {
		t.Errorf("%s comes before the chat that was active last", list.Sessions[0].ID)
	}

	// Compaction copies an old message, and then the chat goes on.
	execSQL(t, filepath.Join(home, "state.db"), fmt.Sprintf(`
		INSERT INTO messages (session_id, role, timestamp) SELECT session_id, role, timestamp FROM messages WHERE id IN (1, 3);
		INSERT INTO messages (session_id, role, timestamp) VALUES ('long', 'user', %d)`, now.Unix()))
	check("/timeline", "/sessions/long?at=11#m11 "+earlier)
}

// browseDaysAndFailures is a part of [TestInABrowser].
func browseDaysAndFailures(t *testing.T, browser *rod.Browser) {
	home := longChat(t)
	testenv.Write(t, home, map[string]string{
		"skills/brew/SKILL.md": skillText("brew", "Steep."),
		"cron/output/once/2026-12-20_09-00-00.md": "# Cron Job: Once (FAILED)\n\n## Prompt\n\n" +
			`[IMPORTANT: The user has invoked the "brew" skill, indicating]` + "\n\n## Error\n\n" + traceback,
	})
	b := openTab(browser, serve(t, home))
	b.MustSetViewport(360, 740, 1, false)
	const main, fits = `document.querySelector("main").innerText`, "document.documentElement.scrollWidth <= innerWidth"
	b.open("/timeline")
	b.check(`document.querySelector(".timeline").innerText.replace(/\s+/g, " ").replace(/\d\d:\d\d /, "")`, "Yesterday Long chat continued")
	b.click(".timeline a", "Long chat")
	b.check(`document.querySelector(":target").previousElementSibling.innerText`, "Yesterday")
	b.MustElement(".call summary").MustClick()
	for _, want := range []string{"failed", "exit code 3", "boiling\ndry", traceback, "empty response"} {
		b.check(main, want)
	}
	b.check(fits, "true")

	b.open("/timeline")
	b.MustEval(`() => { document.querySelector("[name=date]").value = "2026-12-20" }`)
	b.click(".jump button", "Go")
	b.check(main, "1 event up to 2026-12-20")
	b.check(fits, "true")
	b.click(".timeline a", "Once")
	b.check(`document.querySelector(":target").innerText`, traceback)
	b.check(`document.querySelector(":target a").pathname`, "/skills/brew")
	b.check(fits, "true")

	b.open("/skills?sort=idle")
	b.check(main, "idle 0 days")
}
