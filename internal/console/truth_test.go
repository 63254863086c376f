package console

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/hermes/stores/sample"
	"curator/internal/history"
	"curator/internal/review"
	"curator/internal/run"
	scheduler "curator/internal/schedule"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
	"curator/transitions"
)

// truthHome is one home, in one tab, that each step adds to.
type truthHome struct {
	tab
	t    *testing.T
	home string
	repo *repo.Repo
}

// shows checks the visible text of what a selector finds. A text that starts with "!" must not be there.
func (h truthHome) shows(selector string, texts ...string) {
	h.t.Helper()
	got := strings.Join(h.texts(selector), "\n")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(got, text) == absent {
			h.t.Errorf("at %s, %q should be absent from %s: %v\n%s", h.value("location"), text, selector, absent, got)
		}
	}
}

// click fails at once if the link is not there.
func (h truthHome) click(selector, text string) {
	h.t.Helper()
	if !h.MustHasR(selector, text) {
		h.t.Fatalf("at %s, no %s has %q: %q", h.value("location"), selector, text, h.texts("main"))
	}
	h.tab.click(selector, text)
}

func (h truthHome) texts(selector string) (texts []string) {
	const js = `s => [...document.querySelectorAll(s)].map(e => e.innerText.replace(/\s+/g, " "))`
	for _, text := range h.MustEval(js, selector).Arr() {
		texts = append(texts, text.Str())
	}
	return texts
}

func (h truthHome) write(file, content string) {
	testenv.Write(h.t, h.home, map[string]string{file: content})
}

func (h truthHome) add(skills ...string) {
	for _, skill := range skills {
		h.write("skills/"+skill+"/SKILL.md", skillText(filepath.Base(skill), "Steps for "+skill+"."))
	}
}

func (h truthHome) talk(title string, age time.Duration, turns ...sample.Turn) {
	must(h.t, sample.WriteSessions(h.home, sample.Session{ID: title, Title: title, Start: now.Add(-age), Turns: turns}))
}

func (h truthHome) did(_ []change.Landed, err error) {
	h.t.Helper()
	must(h.t, err)
}

func (h truthHome) merge(into string, skills ...string) {
	_, err := transitions.Merge(h.t.Context(), h.repo, transitions.MergeRequest{Skills: skills, Into: into, Description: "All."})
	must(h.t, err)
}

// paste runs a page's command through the code that the command calls.
func (h truthHome) paste(selector string) {
	h.t.Helper()
	switch words := strings.Fields(h.texts(selector)[0]); words[1] {
	case "restore":
		h.did(transitions.Restore(h.t.Context(), h.repo, transitions.RestoreRequest{Skills: words[2:]}))
	case "revert":
		h.did(transitions.RevertRun(h.t.Context(), h.repo, words[3]))
	default:
		_, err := review.Accept(h.t.Context(), h.repo, review.Selection{IDs: words[2:], All: words[2] == "--all"})
		must(h.t, err)
	}
}

func testPagesSayOnlyWhatIsTrue(t *testing.T, browser *rod.Browser) {
	home := t.TempDir()
	shared := openTab(browser, serve(t, home))
	for _, step := range []struct {
		name string
		test func(truthHome)
	}{
		{"who wrote a passage", whoWroteAPassage},
		{"who wrote a memory", whoWroteAMemory},
		{"where a skill went", whereASkillWent},
		{"what can be done", whatCanBeDone},
		{"the overview's lead", theOverviewsLead},
		{"what is unknown", whatIsUnknown},
	} {
		t.Run(step.name, func(t *testing.T) { step.test(truthHome{shared, t, home, openRepo(t, home)}) })
	}
}

func whoWroteAPassage(h truthHome) {
	const file = "skills/ops/ship/SKILL.md"
	path := filepath.Join(h.home, file)
	patch := func(old, replacement string) sample.Turn {
		return sample.Call("skill_manage", sample.OK, "action", "patch", "name", "ship", "old_string", old, "new_string", replacement)
	}
	h.write(file, "Use port 81.\nTest on staging.\nShip to live.\nWait.\nTell nobody.\n")
	h.talk("Short", time.Hour, patch("80", "81"))
	h.open("/skills/ops/ship?as=origins")
	h.shows(".passages li:first-child", "Use port 81.", "Short", "!staging")

	must(h.t, h.repoAt(-30*time.Minute, settings.Default()).Write(h.t.Context(), repo.Normal, func(*repo.Tx) error { return nil }))
	h.talk("Word", 4*time.Minute, patch("live", "staging"))
	h.talk("Tool", 3*time.Minute, sample.Call("patch", sample.OK, "path", path, "old_string", "Wait.", "new_string", "Wait a bit."))
	h.talk("Hunks", 2*time.Minute,
		sample.Call("patch", sample.OK, "mode", "patch", "patch",
			"*** Begin Patch\n*** Update File: "+path+"\n@@\n Wait a bit.\n-Tell nobody.\n+Tell Ann.\n*** End Patch"),
		sample.Call("write_file", `{"bytes_written": 6}`, "path", filepath.Dir(path)+"/notes.txt", "content", "Notes\n"))
	h.talk("Elsewhere", time.Minute,
		sample.Call("patch", sample.OK, "path", "/project/skills/ops/ship/SKILL.md", "old_string", "Ann.", "new_string", "Ann.\nRest."))
	h.write(file, "Use port 81.\nTest on staging.\nShip to staging.\nWait a bit.\nTell Ann.\nRest.\n")
	h.write("skills/ops/ship/notes.txt", "Notes\n")
	for range 2 {
		h.open("/skills/ops/ship?as=origins")
		want := []string{"Short", "Writer unknown", "Word", "Tool", "Hunks", "Writer unknown"}
		if got := h.texts(".passages .ref:first-child"); !slices.Equal(got, want) {
			h.t.Errorf("the writers are %q, want %q", got, want)
		}
		snapshot(h.t, h.home)
	}
	h.click(".passages a", "Tool")
	h.shows(":target", "patch")
	h.open("/skills/ops/ship?as=origins&file=notes.txt")
	h.shows(".passages", "Hunks")
	h.open("/skills/ops/ship?tab=history")
	h.shows(".chain li:last-child", "init", "Short")
	h.shows(".chain li:first-child", "Word", "Tool", "!Elsewhere")
}

func whoWroteAMemory(h truthHome) {
	add := func(result, content string) sample.Turn {
		return sample.Call("memory", result, "action", "add", "content", content)
	}
	h.talk("First", 50*time.Minute, add(sample.OK, "Tea at four."))
	h.talk("Again", 40*time.Minute, add(sample.OK, "Tea at four."),
		add(`{"success": true, "message": "Entry already exists (no duplicate added)."}`, "By hand."),
		add(`{"success": false, "error": "full"}`, "By hand."), add("[cancelled]", "By hand."),
		add(`{"success": true, "staged": true}`, "By hand."))
	h.write("memories/MEMORY.md", "Tea at four.\n§\nBy hand.")
	h.open("/memory")
	if got, want := h.texts(".pair .meta"), []string{"First", "Writer unknown"}; !slices.Equal(got, want) {
		h.t.Errorf("the writers are %q, want %q", got, want)
	}
}

func whereASkillWent(h truthHome) {
	h.add("db/dump", "db/load", "lost")
	h.merge("db/backups", "db/dump", "db/load")
	h.did(transitions.Restore(h.t.Context(), h.repo, transitions.RestoreRequest{Skills: []string{"db/load"}}))
	h.did(transitions.Archive(h.t.Context(), h.repo, transitions.ArchiveRequest{Skills: []string{"db/load"}}))
	h.merge("db/all", "db/backups")
	h.open("/skills/.archive/db/load")
	h.shows("main", "!Went into", "curator restore")

	// Namesakes, at the same path and at another.
	h.add("db/dump", "other/backups")
	snapshot(h.t, h.home)
	h.open("/skills/db/dump")
	h.shows("main", "!Went into")
	h.open("/skills/.archive/db/dump")
	h.shows(".head + .notice", "Went into backups, which went into all.")

	for _, gone := range []string{".archive/db/backups", "lost"} {
		must(h.t, os.RemoveAll(h.repo.Abs(gone)))
	}
	h.site.await("/skills/.archive/db/dump", `href="/skills/db/backups"`)
	h.open("/skills/.archive/db/dump")
	h.click(".notice a", "backups")
	h.shows("main", "Went into all.", "curator restore db/backups", "!other/backups")

	h.site.await("/", "curator restore lost")
	h.open("/")
	h.click("#drift a", "lost")
	h.shows("main", "missing", "Steps for lost.", "!Went into")
	h.paste(".notice code")
	h.open("/skills/lost")
	h.shows("main", "Steps for lost.", "!curator restore")
}

func whatCanBeDone(h truthHome) {
	h.add("tea-black", "tea-green", "tea-held", "coffee", "edited")
	for _, skill := range []string{"tea-black", "tea-green", "coffee", "edited"} {
		propose(h.t, h.home, change.Intent{Action: change.Archive, Skills: []string{skill}})
	}
	must(h.t, h.repo.Write(h.t.Context(), repo.Normal, func(tx *repo.Tx) error {
		in := change.Intent{Action: change.Archive, Skills: []string{"tea-held"}}
		_, err := tx.Enqueue(change.Proposal{Actor: change.Curator, Intent: in, Approval: change.OneByOne})
		return err
	}))
	h.write("skills/edited/new.txt", "An edit outdates the proposal.\n")
	h.open("/changes?tab=proposals&q=tea")
	h.shows(".actions", "Accept 2 of 3", "Reject the 3 found", "!--all")
	h.paste(".actions code")
	h.open("/changes?tab=proposals")
	h.shows(".rows", "coffee", "tea-held", "!tea-green", "!edited")
	h.shows(".actions", "accept --all")

	// An archive that a restore has undone.
	h.did(transitions.Restore(h.t.Context(), h.repo, transitions.RestoreRequest{Skills: []string{"tea-black"}}))
	h.open("/changes?tab=commits&q=tea-black&action=archive")
	h.shows(".rows", "undone", "!Undo")
	h.open("/changes?tab=commits&q=tea-green&action=archive")
	h.shows(".rows", "!undone", "Undo")
	_, err := review.Reject(h.t.Context(), h.repo, review.Selection{All: true})
	must(h.t, err)

	report := h.runAfterIdling("idle-one", -3*time.Hour)
	h.open(runURL(report.Run))
	h.paste(".actions code")
	h.open(runURL(report.Run))
	h.shows(".head, .actions", "undone", "!curator revert")
}

// runAfterIdling makes a run that archives one skill.
func (h truthHome) runAfterIdling(skill string, at time.Duration) *run.Report {
	h.add(skill)
	long := hermes.FormatTime(now.AddDate(-1, 0, 0))
	h.write("skills/.usage.json", `{"`+skill+`": {"created_by": "agent", "created_at": "`+long+`", "last_used_at": "`+long+`", "use_count": 1}}`)
	report, err := run.Run(h.t.Context(), h.repoAt(at, settings.Default()), run.Options{Yes: true})
	must(h.t, err)
	if !slices.Equal(report.Archived, []string{skill}) {
		h.t.Fatalf("the run archived %v", report.Archived)
	}
	return report
}

func (h truthHome) repoAt(at time.Duration, config settings.Settings) *repo.Repo {
	r, err := repo.Open(repo.Options{
		Location: location(h.home), Settings: config, Getenv: h.site.Getenv, Clock: func() time.Time { return now.Add(at) },
	})
	must(h.t, err)
	return r
}

func theOverviewsLead(h truthHome) {
	report := h.runAfterIdling("idle-two", -2*time.Hour)
	h.open("/")
	h.shows("#index", grouped(report.Index.After[0].Wanted)+" with no budget", grouped(report.Counts.After)+" skills listed")
	h.check(`document.querySelector("#index .step").getAttribute("d").split("L").length`, "5")
	h.shows("#last-run", "1 archived", "!failed", "!undone")
	h.shows("#fetched", "No agent has")

	agent := h.repoAt(0, settings.Default())
	agent.Caller.Agent = true
	must(h.t, agent.Write(h.t.Context(), repo.Manual, func(tx *repo.Tx) error {
		lead, _ := history.NewLeads(tx.View).Follow("idle-two")
		return transitions.Recall(tx, lead, change.Header{Session: "First"})
	}))
	h.write("skills/week/SKILL.md", skillText("week", "Keep 7 days."))
	h.write("skills/month/SKILL.md", skillText("month", "Keep 30 days."))
	snapshot(h.t, h.home)
	in := change.Intent{Action: change.Merge, Skills: []string{"week", "month"}, Into: "keep", Description: "Keep."}
	view, err := h.repo.View()
	must(h.t, err)
	defer view.Close()
	outline, err := change.NewOutline(view.Store.TreeOf(view.Head), in)
	must(h.t, err)
	days, err := outline.Conflict("how long to keep", len(outline.Blocks)/2, len(outline.Blocks))
	must(h.t, err)
	in.Basis, in.Conflicts = outline.Basis, []change.Conflict{days}
	proposal := propose(h.t, h.home, in)

	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"error": {"message": "The key has expired."}}`, http.StatusUnauthorized)
	}))
	defer refusing.Close()
	h.write("config.yaml", "model:\n  provider: custom\n  default: small\n  base_url: "+refusing.URL+"/v1\n  api_key: none\n")
	config, err := settings.Load(h.home, h.site.Getenv)
	must(h.t, err)
	if _, err := run.Run(h.t.Context(), h.repoAt(-time.Hour, config), run.Options{Consolidate: true}); err == nil {
		h.t.Fatal("the run did not fail")
	}
	h.open("/")
	h.shows("#last-run", "The model failed", "401")
	h.shows("#fetched", "idle-two", "First", "!tea-black")
	h.shows("#conflicts", "how long to keep", "Keep 7 days.", "Keep 30 days.")
	h.click("#conflicts a", "how long")
	h.shows("main", "Keep 30 days.", "curator review "+proposal.ID, "!curator accept")
	h.open("/changes?tab=runs")
	h.shows(".rows li:first-child", "failed", "401")
	h.click(".rows a", ".")
	h.shows(".failure", "401")

	must(h.t, scheduler.Job{Location: location(h.home)}.Note(scheduler.Outcome{At: now}, os.ErrPermission))
	h.open("/")
	h.shows("#last-run", "Unattended run", "failed", "permission denied")
}

func whatIsUnknown(h truthHome) {
	// An edit in place changes no stamp, so the comparison of all skills has not seen it.
	h.open("/skills/coffee?tab=baseline")
	h.shows("main", "No difference")
	h.write("skills/coffee/SKILL.md", skillText("coffee", "Grind it first."))
	h.open("/skills/coffee?tab=baseline")
	h.shows("main", "!No difference", "Grind it first.")

	h.write("plugins/shop/plugin.yaml", "provides_tools: [look_up]\n")
	h.write("state.db", strings.Repeat("junk", 500))
	h.site.await("/plugins", "look_up")
	h.open("/plugins")
	h.shows("main", "calls unknown", "!never called")
	h.open("/sessions")
	h.shows("main", "Unknown", "!0 conversations", "!No sessions")
	h.open("/skills/ops/ship?tab=sessions")
	h.shows("main", "Unknown", "state.db", "!No session")
	h.open("/skills/ops/ship?tab=baseline")
	h.shows("main", "state.db", "!no record")
	h.open("/")
	h.shows(".stats", "Sessions unknown", "!0 messages")
	h.shows("main", "!No sessions yet")

	h.write("curator/skills.git/config", "[{junk\n")
	h.site.await("/changes", `role="alert"`)
	for _, page := range []string{"/", "/changes", "/skills/coffee?tab=history", "/skills/coffee?tab=baseline"} {
		h.open(page)
		h.shows("main", "Unknown", "!history yet", "!No revisions", "!No baseline", "!accounted for", "!No proposals")
	}
}

func TestAComparisonUnderWayIsNotTakenForItsResult(t *testing.T) {
	t.Parallel()
	s := serve(t, smallHome(t))
	s.await("/", "Every edit to a skill is accounted for")
	release := make(chan struct{})
	defer close(release)
	s.drift.mu.Lock()
	s.drift.running = &loaded[*driftStatuses]{done: release}
	s.drift.mu.Unlock()
	s.expect("/", "Still comparing", "!accounted for")
}

func TestAnIndexIsDrawnAgainstItsBudget(t *testing.T) {
	t.Parallel()
	var chart indexChart
	for i, wanted := range []int{200, 100, 50} {
		p := indexPoint{Time: now.AddDate(0, 0, i)}
		p.Wanted, p.Tokens, p.Budget = wanted, min(wanted, 100), 100
		chart.Points = append(chart.Points, p)
	}
	if chart.draw(); chart.Line != "M0.0 4.0L50.0 52.0L100.0 76.0" || chart.Limit != "M0.0 52.0L50.0 52.0L100.0 52.0" {
		t.Errorf("got the line %s and the limit %s", chart.Line, chart.Limit)
	}
}
