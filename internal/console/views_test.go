package console

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"curator/internal/change"
	"curator/internal/hermes"
	"curator/internal/hermes/stores/sample"
	"curator/internal/library/layout"
	"curator/internal/review"
	"curator/internal/testenv"
	"curator/transitions"
)

func smallHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	testenv.Write(t, home, map[string]string{
		"skills/data/dump/SKILL.md":        skillText("dump", "Run pg_dump. See [the script](scripts/dump.sh)."),
		"skills/data/dump/scripts/a.sh":    "echo a\n",
		"skills/data/dump/scripts/dump.sh": "pg_dump shop\n",
		"skills/data/restore/SKILL.md":     skillText("restore", "Run pg_restore."),
		"skills/文档/笔记/SKILL.md":            "\ufeff---\r\nname: 笔记\r\ndescription: 整理会议记录\r\nversion: 1.10\r\ntags: [PDF]\r\n---\r\n第一行\r\n第二行\r\n",
		"skills/.usage.json":               `{"dump": {"use_count": 7, "state": "stale"}}`,
	})
	return home
}

func TestTheCapturedHomeIsCrossLinked(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	home := testenv.CapturedHome(t)
	before := fingerprint(t, home)
	s := serve(t, home)
	s.expect("/", "31K", "1.6K", "curator init")
	s.expect("/skills/data/postgres-backups", "Absorbed", `href="/skills/.archive/pg-dump-nightly"`)
	s.expect("/skills/pg-dump-nightly", "Went into", "curator restore .archive/pg-dump-nightly")
	s.expect("/skills/weekly-report", `href="/cron/4d6e32c76563"`)
	s.expect("/skills/tax-notes?tab=sessions", "skill tax-notes is locked")
	s.expect("/soul", `href="/skills/devops/deploy-shop"`)
	s.expect("/memory", "114 of 2,200", "/sessions/20261225_102435_421cb0?at=8#m8")
	s.expect("/tasks/default/t_fa388e19", "Released 1.4.", "/sessions/20261225_102636_169983")
	s.expect("/sessions/20261225_102636_169983", "Release version 1.4")
	s.expect("/cron", "in 2d")
	s.expect("/plugins", "shop_order_lookup", "post_tool_call", "never called")
	s.await("/api/overview", `"pending": false`)
	t.Logf("%d pages", len(s.crawl()))
	if s.stop(); !maps.Equal(before, fingerprint(t, home)) {
		t.Error("the crawl changed the home")
	}
}

func TestAnEmptyHomeExplainsItself(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	for _, path := range views {
		s.expect(path, `!role="alert"`)
		if _, body := s.get(path); !strings.Contains(body, `class="empty"`) && !strings.Contains(body, `class="quiet"`) {
			t.Errorf("%s has no empty state", path)
		}
	}
	for _, path := range []string{"/nope", "/api/nope", "/skills/x", "/changes/abcdef12", "/runs/x", "/sessions/x", "/tasks/a/b", "/cron/x"} {
		if status, _ := s.get(path); status != http.StatusNotFound {
			t.Errorf("%s: status %d", path, status)
		}
	}
	s.expect("/timeline?page=99999999999999999999&source=x&q=%ff")
	s.expect("/skills?page=-1&sort=x")
}

func TestDamageEmptiesOnlyItsOwnView(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	for file, view := range map[string]string{
		"state.db": "/sessions", "kanban.db": "/tasks", "cron/jobs.json": "/cron", "SOUL.md/x": "/soul",
		"memories/USER.md/x": "/memory", "skills/.usage.json": "/skills", "curator/skills.git/config": "/changes",
	} {
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			home := smallHome(t)
			testenv.Write(t, home, map[string]string{file: strings.Repeat("[{junk\n", 200)})
			s := serve(t, home)
			s.expect(view, `role="alert"`, filepath.Base(strings.TrimSuffix(file, "/x")))
			s.expect("/skills", "整理会议记录")
			for _, other := range []string{"/sessions", "/tasks", "/soul", "/memory", "/cron", "/plugins"} {
				if other != view {
					s.expect(other, `!role="alert"`)
				}
			}
			s.crawl()
		})
	}
}

func TestSkillFilters(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	_, err := transitions.Archive(t.Context(), openRepo(t, home), transitions.ArchiveRequest{Skills: []string{"restore"}})
	must(t, err)
	_, err = transitions.SetMark(t.Context(), openRepo(t, home), transitions.MarkRequest{Skills: []string{"笔记"}, Mark: layout.Locked, On: true})
	must(t, err)
	s := serve(t, home)
	for query, want := range map[string]string{
		"": "dump 笔记", "q=会议": "笔记", "q=ｐｄｆ": "笔记", "q=about+RESTORE": "restore", "badge=archived": "restore", "badge=locked": "笔记",
		"badge=stale": "dump", "category=data": "dump", "tag=PDF": "笔记", "origin=hub": "", "category=data&badge=locked": "",
	} {
		list, _ := fetch[skillList](s, "/skills?"+query)
		if got := strings.Join(convert(list.Skills, func(c *card) string { return c.Name }), " "); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	s.expect("/skills/文档/笔记", `lang="zh"`, "第一行第二行", "1.10")
	s.expect("/skills/data/dump", `href="/skills/data/dump?file=scripts%2Fdump.sh">the script`)
}

func TestAProposalIsFollowedUntilItIsUndone(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	s := serve(t, home)
	s.expect("/changes", "No history yet")
	p := propose(t, home, change.Intent{Action: change.Merge, Skills: []string{"data/dump", "data/restore"}, Into: "data/backups", Description: "Back up."})
	page := "/changes/" + p.ID
	s.expect("/", page)
	s.expect("/changes", "curator accept "+p.ID)
	s.expect(page, "curator reject "+p.ID, "a person wrote it", "data/dump/ → .archive/data/dump/", "3 files, unchanged", "Back up.")

	accepted, err := review.Accept(t.Context(), openRepo(t, home), review.Selection{All: true})
	must(t, err)
	hash := accepted.Landed[0].Commit.Short()
	s.expect(page, "curator revert "+hash, "!curator accept")
	s.expect("/skills/data/backups", "Absorbed", `href="/skills/.archive/data/dump"`)
	s.expect("/skills/.archive/data/dump?tab=history", "Went into", hash)

	_, err = transitions.Revert(t.Context(), openRepo(t, home), []string{p.ID})
	must(t, err)
	s.expect(page, "Undone by", "!curator revert "+hash)
	s.expect("/skills/data/dump", "!Went into")
	o, _ := fetch[overview](s, "/")
	if got := fmt.Sprint(convert(o.Size.Points, func(p point) int { return p.Skills })); got != "[3 2 3 3]" {
		t.Errorf("the library's size went %s", got)
	}
}

func TestDiffs(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	snapshot(t, home)
	testenv.Write(t, home, map[string]string{
		"skills/data/restore/SKILL.md": skillText("restore", "Run pg_restore --clean."), "skills/data/dump/scripts/a.sh": "echo a\r\n",
		"skills/data/dump/logo.png": "\x00", "skills/data/dump/long.txt": strings.Repeat("line\n", previewLines) + "the end\n",
	})
	skills := filepath.Join(home, "skills")
	testenv.Git(t, skills, "add", ".")
	testenv.Git(t, skills, "commit", "-m", "By hand")
	s, page := serve(t, home), "/changes/"+testenv.Git(t, skills, "rev-parse", "HEAD")
	s.expect(page, " --clean</mark>", "LF to CRLF", "Binary file", "Show the whole file", "!the end", "!split\"><colgroup")
	s.expect(page+"?only=data/dump/long.txt", "the end", "!Binary file")
	s.expect(page+"?layout=split&skill=data/restore", "split\"><colgroup", "Show the whole change", "!Binary file")
}

func TestWhyASkillSaysWhatItDoes(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	write := func(body string) { testenv.Write(t, home, map[string]string{"skills/a/SKILL.md": body}) }
	talk := func(id string, age time.Duration, result string, arguments ...string) {
		call := sample.Call("skill_manage", result, append(arguments, "name", "a")...)
		must(t, sample.WriteSessions(home, sample.Session{ID: id, Start: now.Add(-age), Turns: []sample.Turn{call}}))
	}
	talk("creator", 4*time.Hour, sample.OK, "action", "create", "content", "first line\nsecond line\n")
	talk("patcher", 3*time.Hour, sample.OK, "action", "patch", "old_string", "second", "new_string", "better")
	talk("rewriter", 2*time.Hour, sample.OK, "action", "edit", "content", "first line\nbetter line\nthird line\n")
	talk("refused", time.Hour, `{"error": "no"}`, "action", "patch", "old_string", "x", "new_string", "third line")
	write("first line\nbetter line\nthird line\n")
	snapshot(t, home)
	write("on top\nfirst line\nbetter line\nthird line\n")
	testenv.Git(t, filepath.Join(home, "skills"), "commit", "-am", "By hand")
	write("on top\nfirst line\nbetter line\nthird line\nunsaved")
	p, _ := fetch[skillPage](serve(t, home), "/skills/a?as=origins")
	got := convert(p.File.Passages, func(p passage) string { return fmt.Sprintf("%d %.7s %s", p.Line, p.Change.Text, p.Session.Text) })
	if want := []string{"1 By hand ", "2 init: 1 creator", "3 init: 1 patcher", "4 init: 1 rewriter", "5 Not com "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestNewSessionsAndEditsInPlaceAppear(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	testenv.Write(t, home, map[string]string{"plugins/shop/plugin.yaml": "provides_tools: [look_up]\nrequires_env: [A, B]", ".env": "A=1"})
	s := serve(t, home)
	s.expect("/plugins", "never called", `data-kind="set"`, `data-kind="missing"`)
	for i := range rowsPerPage + 1 {
		turns := []sample.Turn{sample.Call("look_up", sample.OK), sample.Call("skill_view", sample.OK, "name", "data/dump")}
		must(t, sample.WriteSessions(home, sample.Session{ID: fmt.Sprint(i), Title: fmt.Sprintf("Talk %d.", i), Start: now.Add(time.Duration(i) * time.Minute), Turns: turns}))
		if i == 0 {
			s.expect("/sessions", "Talk 0.")
		}
	}
	s.expect("/plugins", "51 sessions", "Talk 50.")
	s.expect("/timeline", "Talk 50.", "Talk 1.", "!Talk 0.")
	s.expect("/timeline?page=2", "Talk 0.", "!Talk 1.")
	s.expect("/skills/data/dump?tab=sessions&page=2", "Talk 0.")

	must(t, os.WriteFile(filepath.Join(home, "skills/data/dump/SKILL.md"), []byte("---\ndescription: Edited in place\n---\n"), 0o644))
	s.await("/skills", "Edited in place")
}

func TestDrift(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	snapshot(t, home)
	testenv.Write(t, home, map[string]string{
		"skills/data/dump/scripts/a.sh": "echo behind your back\n", "skills/data/restore/SKILL.md": skillText("restore", "Run pg_restore --clean."),
	})
	must(t, os.RemoveAll(filepath.Join(home, "skills/文档")))
	patch := sample.Call("skill_manage", sample.OK, "action", "patch", "name", "restore", "old_string", "pg_restore.", "new_string", "pg_restore --clean.")
	must(t, sample.WriteSessions(home, sample.Session{ID: "s1", Start: now.Add(time.Minute), Turns: []sample.Turn{patch}}))
	s := serve(t, home)
	s.await("/", `href="/skills/data/dump?tab=baseline"`)
	s.expect("/", `data-kind="missing"`, "笔记", "!/skills/data/restore?tab=baseline")
	s.expect("/skills?badge=drifted", "About dump", "!About restore")
	s.expect("/skills?badge=patched", "About restore", `data-kind="patched"`, "!About dump")
	s.expect("/skills/data/dump?tab=baseline", "behind your back", "curator acknowledge data/dump")
	s.expect("/skills/data/restore?tab=baseline", "--clean", "!curator acknowledge")
}

func TestParallelReadersDuringWrites(t *testing.T) {
	t.Parallel()
	home := smallHome(t)
	snapshot(t, home)
	s, done := serve(t, home), make(chan struct{})
	var readers sync.WaitGroup
	for i := range 20 {
		readers.Go(func() {
			for {
				s.expect(views[i%4], `!role="alert"`)
				select {
				case <-done:
					return
				case <-time.After(100 * time.Millisecond):
				}
			}
		})
	}
	defer readers.Wait()
	defer close(done)
	for i := range 2 {
		_, err := transitions.Archive(t.Context(), openRepo(t, home), transitions.ArchiveRequest{Skills: []string{"dump"}})
		must(t, err)
		testenv.Git(t, filepath.Join(home, "skills"), "repack", "-adq")
		must(t, sample.WriteSessions(home, sample.Session{ID: fmt.Sprint(i), Start: now, Turns: []sample.Turn{sample.User("hello")}}))
		_, err = transitions.Restore(t.Context(), openRepo(t, home), transitions.RestoreRequest{Skills: []string{"dump"}})
		must(t, err)
	}
	if p, _ := fetch[skillPage](s, "/skills/data/dump?tab=history"); len(p.Revisions) != 5 {
		t.Errorf("got %d revisions, want the import and four moves", len(p.Revisions))
	}
}

func TestTheMapShowsSizeAsArea(t *testing.T) {
	t.Parallel()
	var categories []facet
	total := 0
	for size := 40; size > 0; size-- {
		categories, total = append(categories, facet{Count: size}), total+size
	}
	covered := 0.0
	for _, tile := range treemap(categories) {
		covered += tile.W * tile.H / 1e4
		if want := float64(tile.Count) / float64(total); math.Abs(tile.W*tile.H/1e4-want) > 1e-3 || tile.X+tile.W > 100.1 || tile.Y+tile.H > 100.1 {
			t.Errorf("a share of %.3f got %+v", want, tile)
		}
	}
	if math.Abs(covered-1) > 1e-3 {
		t.Errorf("the tiles cover %.3f", covered)
	}
}

func TestNextRun(t *testing.T) {
	t.Parallel()
	for want, job := range map[string]hermes.Job{
		"Dec 28 09:00:00": {Enabled: true, Schedule: hermes.Schedule{Expr: "0 9 * * 1"}},
		"Dec 25 12:30:00": {Enabled: true, LastRun: now, Schedule: hermes.Schedule{Minutes: 30}},
		"Dec 25 12:00:00": {Enabled: true, NextRun: now, Schedule: hermes.Schedule{Minutes: 30}},
		"Jan  1 00:00:00": {State: "paused", NextRun: now},
	} {
		if got := nextRun(job, now).Format(time.Stamp); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
