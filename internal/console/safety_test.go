package console

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"curator/internal/change"
	"curator/internal/hermes/stores/sample"
	"curator/internal/secrets"
	"curator/internal/testenv"
)

func randomText(seed uint64, length int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	rng, out := rand.New(rand.NewPCG(seed, 6)), make([]byte, length)
	for i := range out {
		out[i] = letters[rng.IntN(len(letters))]
	}
	return string(out)
}

// planted is a home with keys, scripts and remote images in every kind of text that the console shows.
type planted struct {
	home string
	// secrets must be on no page, and places must each be on one.
	secrets, places []string
}

func plant(t *testing.T, remote string) planted {
	t.Helper()
	token, password, keyLine, private := randomText(1, 36), randomText(2, 20), randomText(3, 64), "never-served-"+randomText(4, 6)
	p := planted{home: t.TempDir(), secrets: []string{token[:8], password, keyLine, private}}
	bait := func(place string) string {
		p.places = append(p.places, "at-"+place)
		return fmt.Sprintf(`at-%s ghp_%s "><script>window.planted=1</script><img src=%s/a onerror=window.planted=1> `+
			`![i](%[3]s/b) [j](javascript:window.planted=1) <javascript:window.planted=1>`, place, token, remote)
	}
	quoted := func(place string) string { data, _ := json.Marshal(bait(place)); return string(data) }
	pem := "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat(keyLine+"\n", 12) + "%s\n-----END RSA PRIVATE KEY-----\n"
	const oddName = `skills/ops/"><script>window.planted=1<x 100% #?`
	testenv.Write(t, p.home, map[string]string{
		"skills/ops/deploy/SKILL.md": "---\nname: deploy\ndescription: " + quoted("description") + "\nversion: " + quoted("version") +
			"\ntags: [" + quoted("tag") + "]\n---\n" + bait("body") + "\n\n<iframe src=" + remote + "></iframe>\n\n```\"><script>window.planted=1</script>\nx\n```\n",
		"skills/ops/deploy/page.html": bait("file"), "skills/ops/deploy/notes.txt": fmt.Sprintf(pem, keyLine[:40]),
		"skills/ops/deploy/.env": "X=" + private, "skills/ops/deploy/sub/Config.YAML": private, "skills/ops/deploy/pairing/a.txt": private,
		oddName + "/SKILL.md": "An odd folder.", "elsewhere/SKILL.md": skillText("linked", private),
		".env": "SHOP_KEY=" + private, "auth.json": private, "config.yaml": "model:\n  api_key: " + private,
		"SOUL.md": bait("soul"), "memories/MEMORY.md": bait("memory"),
		"plugins/p/plugin.yaml":                  "requires_env: [SHOP_KEY]\ndescription: " + quoted("plugin"),
		"cron/jobs.json":                         `[{"id": "j1", "base_url": "` + private + `", "name": ` + quoted("job") + `, "prompt": ` + quoted("prompt") + `, "last_error": ` + quoted("job-error") + `}]`,
		"cron/output/j1/2026-12-20_09-00-00.md":  "# Cron Job\n\n## Response\n" + bait("output"),
		"logs/curator/20261220-090000/REPORT.md": bait("report"),
	})
	must(t, os.Symlink("../../../.env", filepath.Join(p.home, "skills/ops/deploy/link.md")))
	must(t, os.Symlink("../elsewhere", filepath.Join(p.home, "skills/linked")))
	must(t, sample.WriteSessions(p.home,
		sample.Session{ID: "s1", Source: "cli", Title: bait("title"), Start: now.Add(-time.Hour), Turns: []sample.Turn{
			sample.User(bait("user")), sample.Agent(bait("reply")),
			sample.Call("terminal", bait("result"), "command", bait("argument"), "password", password),
			sample.Call("skill_manage", `{"error": `+quoted("refusal")+`}`, "action", "patch", "name", "deploy", "old_string", "x", "new_string", bait("patch")),
			sample.Call("memory", sample.OK, "action", "add", "content", bait("remembered")),
			sample.Agent(strings.Repeat("long ", messageChars/5-4) + "ghp_" + token),
		}},
		sample.Session{ID: "s2", Source: "cli", Start: now.Add(-time.Hour), Turns: []sample.Turn{sample.User(strings.Repeat("word ", 16) + "ghp_" + token)}}))
	must(t, sample.WriteTasks(p.home, sample.Task{ID: "t1", Title: bait("task"), Body: bait("task-body"), Created: now, Runs: []sample.Run{{Error: bait("task-error")}}}))
	snapshot(t, p.home)
	skills := filepath.Join(p.home, "skills")
	for _, end := range []string{keyLine[:40], keyLine[:20]} {
		testenv.Write(t, skills, map[string]string{"ops/deploy/notes.txt": fmt.Sprintf(pem, end) + bait("diff") + end[:2+len(end)/40]})
		testenv.Git(t, skills, "add", "--force", "ops/deploy")
		testenv.Git(t, skills, "commit", "-m", bait("subject"), "-m", bait("reason"))
	}
	propose(t, p.home, change.Intent{Action: change.Archive, Skills: []string{"ops/deploy"}, Reason: bait("proposal")})
	return p
}

func TestACrawlChangesNothingAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	p := plant(t, "http://127.0.0.1:1")
	before := fingerprint(t, p.home)
	s := serve(t, p.home)
	s.await("/api/overview", `"pending": false`)
	bodies := s.crawl()
	s.stop()
	if after := fingerprint(t, p.home); !maps.Equal(before, after) {
		maps.DeleteFunc(after, func(path, sum string) bool { return before[path] == sum })
		t.Errorf("the crawl changed the home: %v", after)
	}
	var pages strings.Builder
	active := regexp.MustCompile(`<script>|<iframe|<img src=h|<img src="h|href="javascript:`)
	for path, body := range bodies {
		for _, secret := range p.secrets {
			if at := strings.Index(body, secret); at >= 0 {
				t.Errorf("%s shows a secret: %s", path, body[max(at-80, 0):at+len(secret)])
			}
		}
		if found := active.FindString(body); found != "" {
			t.Errorf("%s holds %s", path, found)
		}
		if !strings.HasPrefix(path, "/api") {
			pages.WriteString(body)
		}
	}
	for _, place := range p.places {
		if !strings.Contains(pages.String(), place+" "+secrets.Redacted) {
			t.Errorf("no page shows the masked text %s, so it was not tested", place)
		}
	}
	t.Logf("%d pages, %d places", len(bodies), len(p.places))
}

func TestOnlyListedFilesAreServed(t *testing.T) {
	t.Parallel()
	p := plant(t, "http://127.0.0.1:1")
	s := serve(t, p.home)
	s.expect("/skills/ops/deploy?file=page.html", "at-file", "4 more not shown")
	s.expect("/skills/linked", "does not follow")
	paths := []string{"/assets/../.env", "/assets/..%2ftemplates%2fsoul.html", "/skills/..%2f.env", "/skills/%2e%2e/elsewhere", "/runs/..%2f..", "/cron/..%2f..", "/skills/linked?file=x"}
	for _, file := range []string{".env", "link.md", "sub/Config.YAML", "pairing/a.txt", "../../../.env", "./page.html", filepath.Join(p.home, ".env")} {
		paths = append(paths, "/skills/ops/deploy?file="+url.QueryEscape(file), "/api/skills/ops/deploy?file="+url.QueryEscape(file))
	}
	for _, path := range paths {
		if status, body := s.get(path); status < 400 || strings.Contains(body, "never-served") {
			t.Errorf("%s: status %d", path, status)
		}
	}
}

func TestGuard(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	bare := func(*http.Request) {}
	host := func(name string) func(*http.Request) { return func(r *http.Request) { s.authorize(r); r.Host = name } }
	_, header, _ := s.do(http.MethodGet, "/?token="+s.token, bare)
	cookie, err := http.ParseSetCookie(header.Get("Set-Cookie"))
	must(t, err)
	if !cookie.HttpOnly || cookie.SameSite != http.SameSiteStrictMode || !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") {
		t.Errorf("got %v", header)
	}
	for _, tt := range []struct {
		name, method, path string
		edit               func(*http.Request)
		want               int
	}{
		{"no token", "GET", "/", bare, 401},
		{"no token for JSON", "GET", "/api/skills", bare, 401},
		{"a wrong token", "GET", "/?token=" + s.token[1:], bare, 401},
		{"an empty cookie", "GET", "/", func(r *http.Request) { r.AddCookie(&http.Cookie{Name: cookie.Name}) }, 401},
		{"the token", "GET", "/api/skills?token=" + s.token, bare, 200},
		{"the cookie", "GET", "/skills", func(r *http.Request) { r.AddCookie(cookie) }, 200},
		{"a forwarded port", "GET", "/", host("localhost:9"), 200},
		{"another host's name", "GET", "/", host("console.example"), 403},
		{"a name that starts like loopback", "GET", "/", host("127.0.0.1.example:80"), 403},
		{"POST", "POST", "/", s.authorize, 405},
		{"DELETE", "DELETE", "/api/skills", s.authorize, 405},
	} {
		if status, _, body := s.do(tt.method, tt.path, tt.edit); status != tt.want || strings.Contains(body, s.token) {
			t.Errorf("%s: got %d, want %d and no token in the body", tt.name, status, tt.want)
		}
	}
}

func TestOnlyLoopbackAddresses(t *testing.T) {
	t.Parallel()
	for addr, want := range map[string]string{
		"8765": "127.0.0.1:8765", ":0": "127.0.0.1:0", "LocalHost:1": "127.0.0.1:1", "[::1]:1": "[::1]:1",
		"0.0.0.0:1": "", "[::]:1": "", "192.0.2.1:1": "", "console.example:1": "", "localhost": "", ":99999": "",
	} {
		if got, err := loopbackAddr(addr); got != want || (err == nil) != (want != "") {
			t.Errorf("%s: got %q, %v", addr, got, err)
		}
	}
}

func TestMaskingLeavesSharedDataAlone(t *testing.T) {
	t.Parallel()
	key := "ghp_" + randomText(1, 36)
	shared := &card{Tags: []string{key}}
	got := masked(page{Data: skillList{Skills: []*card{shared}}})
	if tag := got.Data.(skillList).Skills[0].Tags[0]; tag != secrets.Redacted || shared.Tags[0] != key {
		t.Errorf("the copy has %q, the original %q", tag, shared.Tags[0])
	}
}

func TestMarkdownDoesNotPutAKeyTogether(t *testing.T) {
	t.Parallel()
	token := randomText(1, 36)
	for _, source := range []string{`ghp\_` + token, "ghp&#95;" + token} {
		if got := string(markdown(source)); strings.Contains(got, token) {
			t.Errorf("got %s", got)
		}
	}
}

func FuzzMarkdown(f *testing.F) {
	for _, seed := range []string{
		"# <b x=y>\n[a](<data:text/html,x> \"t\") ![b](//x/y) <a@b.c> <x:y>", "|a|b|\n|:-|-:|\n|<i>|`<u>`|", "- [x] ~~a~~\n\n<!-- c -->\n<style>",
		"[a](#x\"y) [b](JaVaScRiPt&colon;x) [c][r]\n\n[r]: ../a.md\n\n```a\"b\nx", "#\n\n##\n",
	} {
		f.Add(seed)
	}
	tag := regexp.MustCompile(`<[^>]*>`)
	allowed := regexp.MustCompile(`^</?(p|h[2-6]|ul|ol|li|em|strong|del|code|pre|blockquote|hr|br|table|thead|tbody|tr|th|td|span|a|input)` +
		`( (id|class|title|rel|align|start|type|checked|disabled)="[^"]*"| href="(https?:|#|/skills/)[^"]*")*>$`)
	f.Fuzz(func(t *testing.T, source string) {
		for _, found := range tag.FindAllString(string(markdownIn(source, "/skills/a", "references/b.md", []string{"a.md"})), -1) {
			if !allowed.MatchString(found) {
				t.Errorf("%q gives %s", source, found)
			}
		}
	})
}
