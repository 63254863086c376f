package console

import (
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"curator/internal/hermes/stores"
	"curator/internal/hermes/stores/sample"
	"curator/internal/testenv"
	"curator/transitions"
)

func searchHome(t *testing.T) string {
	t.Helper()
	home := t.TempDir()
	tagged := func(name, tags, body string) string {
		return fmt.Sprintf("---\nname: %s\ndescription: About %[1]s.\ntags: [%s]\n---\n%s\n", name, tags, body)
	}
	testenv.Write(t, home, map[string]string{
		"skills/data/postgresql/SKILL.md":            tagged("postgresql", "SQL, Machine Learning", "Vacuum the shop's tables."),
		"skills/data/postgresql/references/locks.md": "# Locks\n\nA deadlock ends one of the queries.\n",
		"skills/data/dump/SKILL.md":                  tagged("dump", "sql", "Copy the shop database to a bucket."),
		"skills/web/wechat/SKILL.md":                 tagged("wechat", "采集", "先登录微信，再采集文章。The colour is #fff."),
		"skills/web/chat/SKILL.md":                   tagged("chat", "web", "用微信聊天。No SQL here."),
	})
	long := []sample.Turn{sample.User("Hello.")}
	for i := range messagesPerPage + 5 {
		long = append(long, sample.Agent(fmt.Sprintf("Filler number %d.", i)))
	}
	long = append(long, sample.User("Thanks.\nNow back up the Shop database, please."),
		sample.Call("terminal", `{"output": "`+strings.Repeat(`Copying.\n`, 2000)+`pg_dump: permission denied", "exit_code": 1}`, "command", "make backup"))
	must(t, sample.WriteSessions(home,
		sample.Session{ID: "long", Source: "cli", Title: "A long day", Start: now.Add(-48 * time.Hour), Turns: long},
		sample.Session{ID: "zh", Source: "telegram", Title: "采集微信的文章", Start: now.Add(-time.Hour), Turns: []sample.Turn{
			sample.User("帮我采集，来源是微信"), sample.User("只说了微信。"), sample.User("Is the DB up? 有猫"),
			sample.User("帮我采集，来源是微信"),
			sample.User("\x00json:" + `[{"type": "text", "text": "See:\nthe invoice \u53d1\u7968"}, {"type": "image_url"}]`),
			sample.Call("web_search", `{"title": "\u5929\u6c14\u9884\u62a5"}`, "query", "forecast"),
		}}))
	return home
}

func (s site) foundSkills(query string) string {
	s.t.Helper()
	list, _ := fetch[skillList](s, "/skills?"+query)
	return strings.Join(convert(list.Skills, func(c *card) string { return c.Name }), " ")
}

func q(words string) string { return "q=" + url.QueryEscape(words) }

func TestSearchReadsASkillsWholeText(t *testing.T) {
	t.Parallel()
	home := searchHome(t)
	snapshot(t, home)
	s := serve(t, home)
	for query, want := range map[string]string{
		q("deadlocks query"):        "postgresql",
		q("shop database"):          "dump",
		q("bucket zebra"):           "dump",
		q("gresq"):                  "postgresql",
		q("微信采集"):                   "wechat",
		q("微信 采集"):                  "wechat",
		q("#SQL"):                   "dump postgresql",
		q("#sql vacuum"):            "postgresql",
		q("#machine learning"):      "postgresql",
		q("＃采集"):                    "wechat",
		q("#fff"):                   "wechat",
		"tag=sql":                   "dump postgresql",
		"tag=%23Sql":                "dump postgresql",
		q("wechat 微信") + "&tag=web": "",
		q("微信") + "&sort=name":      "chat wechat",
		q("?!"):                     "",
	} {
		if got := s.foundSkills(query); got != want {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	s.expect("/skills?q=deadlock", "A <mark>deadlock</mark> ends", `href="/skills/data/postgresql?file=references%2Flocks.md"`)
	s.expect("/skills?q=bucket+zebra", "Without <s>zebra</s>")

	testenv.Write(t, home, map[string]string{"skills/data/dump/SKILL.md": skillText("dump", "Copy it to a zebra.")})
	snapshot(t, home)
	if old, fresh := s.foundSkills("q=bucket"), s.foundSkills("q=zebra"); old != "" || fresh != "dump" {
		t.Errorf("after an edit, the old text finds %q and the new %q", old, fresh)
	}
}

func TestSearchOpensAMergedSkillWhereItsTextIs(t *testing.T) {
	t.Parallel()
	home := searchHome(t)
	s, r := serve(t, home), openRepo(t, home)
	for _, merge := range []transitions.MergeRequest{
		{Skills: []string{"data/dump", "data/postgresql"}, Into: "data/databases", Description: "Databases."},
		{Skills: []string{"data/databases"}, Into: "data/all", Description: "Everything."},
	} {
		_, err := transitions.Merge(t.Context(), r, merge)
		must(t, err)
		list, _ := fetch[skillList](s, "/skills?q=dump+bucket")
		if list.Skills[0].Name != "dump" || list.Matches[0].Into.URL != "/skills/"+merge.Into ||
			!strings.HasPrefix(list.Matches[0].URL, "/skills/"+merge.Into) {
			t.Fatalf("first came %s, with %+v", list.Skills[0].Path, list.Matches[0])
		}
		s.expect(list.Matches[0].URL, "Copy the shop database to a bucket.")
	}
	must(t, os.RemoveAll(r.Abs(".archive")))
	list, _ := fetch[skillList](s, "/skills?q=bucket")
	s.expect(list.Matches[0].File.URL, "Copy the shop database to a bucket.")
}

func TestSearchReadsMessagesWithOrWithoutHermessTables(t *testing.T) {
	t.Parallel()
	for name, statements := range map[string]string{
		"whole":   "SELECT 1",
		"deleted": "DROP TABLE messages_fts_trigram",
		"damaged": "UPDATE messages_fts_trigram_data SET block = x'ffffffffffff'",
		"behind":  "DROP TRIGGER messages_fts_trigram_insert; DELETE FROM messages_fts_trigram",
	} {
		home := searchHome(t)
		execute(t, home, statements)
		s := serve(t, home)
		for query, want := range map[string]string{
			q("shop database"):             "Now back up the Shop database, please.",
			q(`"DATAB" ｓｈｏｐ`):              "Now back up the Shop database, please.",
			q("shop zebra"):                "",
			q("微信采集"):                      "帮我采集，来源是微信",
			q("微信，采集"):                     "帮我采集，来源是微信",
			q("db"):                        "Is the DB up? 有猫",
			q("猫"):                         "Is the DB up? 有猫",
			q("invoice 发票"):                "the invoice 发票",
			q("天气"):                        "天气预报",
			q("make backup"):               "make backup",
			q("denied"):                    "pg_dump: permission denied",
			q("denied") + "&role=user":     "",
			q("denied") + "&source=cron":   "",
			q("denied") + "&tool=memory":   "",
			q(`NOT (a* OR "b) ^c:{d} ' -`): "",
		} {
			list, problems := fetch[sessionList](s, "/sessions?"+query)
			got := strings.Join(convert(list.Messages.Hits, func(hit messageHit) string { return hit.Line }), "|")
			if got != want || len(problems) > 0 {
				t.Errorf("%s, %s: got %q, want %q; %v", name, query, got, want, problems)
			}
		}
		seen := map[string]bool{}
		for page := "/sessions?q=filler"; page != ""; {
			list, _ := fetch[sessionList](s, page)
			for _, hit := range list.Messages.Hits {
				seen[hit.Line] = true
			}
			page = list.Messages.Older
		}
		if len(seen) != messagesPerPage+5 {
			t.Errorf("%s: the pages have %d messages", name, len(seen))
		}
	}
}

func execute(t *testing.T, home, statements string) {
	t.Helper()
	db, err := sql.Open("sqlite", stores.StateDB(home))
	must(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statements)
	must(t, err)
}

func TestSearchGoesByTheTablesThatHermesWrote(t *testing.T) {
	t.Parallel()
	home := testenv.CapturedHome(t)
	s := serve(t, home)
	s.expect("/sessions?q=shop+database", "<mark>shop</mark> <mark>database</mark>")
	s.expect("/sessions?q=sh+da", "<mark>sh</mark>")
	// Only a search that asks the table can miss them now.
	execute(t, home, "DELETE FROM messages_fts_trigram")
	s.expect("/sessions?q=shop+database", "!<mark>")
	s.expect("/sessions?q=sh+da", "!<mark>")
}

func TestChineseFindsTheSameWithAndWithoutSpaces(t *testing.T) {
	t.Parallel()
	s := serve(t, searchHome(t))
	for _, words := range []string{"微信采集", "微信 采集"} {
		s.expect("/timeline?"+q(words), "采集微信的文章")
		s.expect("/sessions?"+q(words), "1 title")
	}
	s.expect("/sessions?q=微信&source=cli", "!<mark>", `href="/sessions?q=%E5%BE%AE%E4%BF%A1&source=telegram"`)
	s.expect("/timeline?"+q("微信支付"), "!采集微信的文章")
}

// Two homes differ only in their secrets, so every search must answer the same in both.
func TestNoSearchTellsSecretsApart(t *testing.T) {
	t.Parallel()
	secrets := []string{"redQ7vK2mXp9LwT4zRb8NcY5hJ3fDs6GaE1u", "Zx8PqW3nV6tB9kM2yH5cL7jF4gS1dA0eRuIoTw4Kq"}
	var sites []site
	for _, secret := range secrets {
		home, key := t.TempDir(), "ghp_"+secret
		testenv.Write(t, home, map[string]string{
			"skills/ops/a/SKILL.md":  skillText("a", "Deploy with "+key+"\nDeploy twice."),
			"skills/ops/b/SKILL.md":  skillText("b", "Deploy with something that is plain.\nDeploy twice."),
			"skills/ops/c/SKILL.md":  "---\nname: c\ndescription: Deploy " + key + "\ntags: [" + key + "]\n---\n",
			"skills/ops/c/token.txt": secret + "\n",
			"skills/ops/c/auth.json": `{"user": "` + secret + `"}`,
			"skills/ops/c/.notes":    secret,
		})
		turns := []sample.Turn{sample.User("Deploy, it is all plain.")}
		for i := range 3 * hitsPerPage {
			turns = append(turns, sample.User(fmt.Sprint("Deploy ", i, " with ", key)))
		}
		turns = append(turns, sample.Call("login", `{"password": "`+secret+`"}`, "passphrase", secret[:8]+" and so on"))
		must(t, sample.WriteSessions(home, sample.Session{ID: "s1", Source: "cli", Title: "Deploy " + key, Start: now, Turns: turns}))
		must(t, sample.WriteTasks(home, sample.Task{ID: "t1", Title: "Deploy " + key, Status: "todo", Created: now}))
		snapshot(t, home)
		testenv.Git(t, home+"/skills", "-c", "core.hooksPath="+os.DevNull, "commit", "--allow-empty", "-m", "Deploy "+key)
		sites = append(sites, serve(t, home))
		sites[len(sites)-1].await("/api/overview", `"pending": false`)
	}
	// Ids, times and the counts of tokens differ too.
	incidental := regexp.MustCompile(`\b[0-9a-f]{7,40}\b|\d{4}-\d\d-\d\dT[^"]*|put": \d+`)
	answer := func(s site, path string) string {
		_, body := s.get("/api" + path)
		return incidental.ReplaceAllString(strings.ReplaceAll(body, s.Home, ""), "")
	}
	queries := []string{q("deploy"), "tag=ghp_" + secrets[0], q("#ghp_" + secrets[0])}
	for _, guess := range []string{"red", "q7", secrets[0][:6], secrets[0], "ghp_red", "ghp_" + secrets[0], "Zx8P"} {
		queries = append(queries, q(guess), q("deploy "+guess))
	}
	for _, view := range []string{"/skills?", "/sessions?", "/timeline?", "/changes?tab=history&", "/tasks?"} {
		if !strings.Contains(answer(sites[0], view+q("deploy")), "[redacted]") {
			t.Errorf("%s finds nothing with a secret, so it was not tested", view)
		}
		for _, query := range queries {
			if one, other := answer(sites[0], view+query), answer(sites[1], view+query); one != other {
				t.Errorf("%s%s tells them apart:\n%.1500s\n%.1500s", view, query, one, other)
			}
		}
	}
}

func TestSearchInABrowser(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	home := searchHome(t)
	_, err := transitions.Merge(t.Context(), openRepo(t, home),
		transitions.MergeRequest{Skills: []string{"data/dump"}, Into: "data/postgresql"})
	must(t, err)
	b := openTab(startBrowser(t), serve(t, home))
	search := func(words string) {
		b.MustElement("input[type=search]").MustSelectAllText().MustInput(words)
		b.navigate(func() { b.Keyboard.MustType(input.Enter) })
	}
	const mapIsFirst = `["map", "cards"].map(c => document.querySelector("." + c).getBoundingClientRect().top).reduce((a, b) => a < b)`
	b.open("/skills")
	b.check(mapIsFirst, "true")
	b.MustSetViewport(360, 740, 1, false)
	b.check(mapIsFirst, "false")

	search("#WEB 微信聊天")
	b.check(`document.querySelector(".cards").innerText.split("\n")[0] + document.querySelector("mark").innerText`, "chat微信聊天")
	search("shop database")
	b.check("document.documentElement.scrollWidth <= innerWidth", "true")
	// The link's ::after covers the card, so a click would wait for ever for the link to be uncovered.
	b.navigate(func() { b.MustElementR(".card .item", "^dump$").MustType(input.Enter) })
	b.check(`location.pathname + document.querySelector("article").innerText.includes("to a bucket")`, "/skills/data/postgresqltrue")

	const target = `(m => (r => r.top < innerHeight && r.bottom > 0)(m.getBoundingClientRect()) + m.innerText)(document.querySelector(":target"))`
	b.open("/skills?q=shop+database")
	b.click(".elsewhere a", "messages")
	b.click(".hits .item", "A long day")
	b.check(target, "true")
	b.check(target, "Now back up the Shop database")
	b.open("/sessions?q=permission+denied")
	b.click(".hits .item", "A long day")
	b.check(`(r => document.elementFromPoint(r.x + 2, r.y + r.height / 2))(document.querySelector("mark").getClientRects()[0]).outerHTML`,
		">permission</mark>")
}
