package console

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"curator/internal/change"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
)

var (
	now   = time.Date(2026, 12, 25, 12, 0, 0, 0, time.UTC)
	views = []string{"/", "/timeline", "/skills", "/changes", "/sessions", "/soul", "/memory", "/tasks", "/cron", "/plugins"}
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func location(home string) library.Location {
	return library.Location{Home: home, Dir: filepath.Join(home, "skills"), InHome: true}
}

func openRepo(t *testing.T, home string) *repo.Repo {
	t.Helper()
	r, err := repo.Open(repo.Options{Location: location(home), Settings: settings.Default(), Clock: func() time.Time { return now }})
	must(t, err)
	return r
}

// snapshot commits what is on disk, and sets the repository up if need be.
func snapshot(t *testing.T, home string) {
	t.Helper()
	must(t, openRepo(t, home).Write(t.Context(), repo.Normal, func(*repo.Tx) error { return nil }))
}

func propose(t *testing.T, home string, in change.Intent) (p change.Proposal) {
	t.Helper()
	must(t, openRepo(t, home).Write(t.Context(), repo.Normal, func(tx *repo.Tx) (err error) {
		p, err = tx.Enqueue(change.Proposal{Actor: change.Curator, Why: "a person wrote it", Intent: in})
		return err
	}))
	return p
}

func skillText(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: About %[1]s.\n---\n\n%s\n", name, body)
}

// site is a running console.
type site struct {
	*Server
	t    *testing.T
	base string
	stop func()
}

func serve(t *testing.T, home string) site {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	command := func(args ...string) string { return "curator " + strings.Join(args, " ") }
	s, err := Listen(ctx, "0", Options{location(home), command, func(string) string { return "" }, func() time.Time { return now }})
	must(t, err)
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx); err != nil {
			t.Error(err)
		}
	}()
	stop := func() { cancel(); <-done }
	t.Cleanup(stop)
	return site{s, t, "http://" + s.listener.Addr().String(), stop}
}

func (s site) do(method, path string, edit func(*http.Request)) (int, http.Header, string) {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.base+path, nil)
	must(s.t, err)
	edit(req)
	resp, err := http.DefaultClient.Do(req)
	must(s.t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	must(s.t, err)
	return resp.StatusCode, resp.Header, string(body)
}

func (s site) authorize(r *http.Request) { r.Header.Set("Authorization", "Bearer "+s.token) }

func (s site) get(path string) (int, string) {
	s.t.Helper()
	status, _, body := s.do(http.MethodGet, path, s.authorize)
	return status, body
}

// expect checks a page for some texts. One that starts with "!" must not be there.
func (s site) expect(path string, texts ...string) {
	s.t.Helper()
	status, body := s.get(path)
	if status != http.StatusOK {
		s.t.Errorf("%s: status %d", path, status)
	}
	_, main, _ := strings.Cut(body, "<main")
	for _, text := range texts {
		if text, absent := strings.CutPrefix(text, "!"); strings.Contains(html.UnescapeString(main), text) == absent {
			s.t.Errorf("%s: %q should be absent: %v\n%s", path, text, absent, strings.Join(strings.Fields(regexp.MustCompile(`<[^>]*>`).ReplaceAllString(main, " ")), " "))
		}
	}
}

// await loads a page until it has a text that comes from work in the background.
func (s site) await(path, text string) {
	s.t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if _, body := s.get(path); strings.Contains(body, text) {
			return
		}
	}
	s.expect(path, text)
}

func fetch[T any](s site, path string) (T, []problem) {
	s.t.Helper()
	var envelope struct {
		Problems []problem
		Data     T
	}
	status, body := s.get("/api" + path)
	if err := json.Unmarshal([]byte(body), &envelope); err != nil || status != http.StatusOK {
		s.t.Fatalf("/api%s: status %d, %v: %s", path, status, err, body)
	}
	return envelope.Data, envelope.Problems
}

// crawl follows every link, the JSON of each page among them, and returns the bodies by path.
// It takes each filter alone: their combinations are legion.
func (s site) crawl() map[string]string {
	s.t.Helper()
	links := regexp.MustCompile(`(?:href|src)="(/[^"#]*)`)
	bodies := map[string]string{}
	for queue := []string{"/"}; len(queue) > 0; queue = queue[1:] {
		path := queue[0]
		parsed, err := url.Parse(path)
		must(s.t, err)
		query := parsed.Query()
		if query.Del("tab"); bodies[path] != "" || len(query) > 1 {
			continue
		}
		status, body := s.get(path)
		if status != http.StatusOK {
			s.t.Errorf("%s: status %d: %.300s", path, status, body)
		}
		bodies[path] = body
		for _, match := range links.FindAllStringSubmatch(body, -1) {
			queue = append(queue, html.UnescapeString(match[1]))
		}
	}
	return bodies
}

// fingerprint covers the name, mode, time and bytes of everything in a folder.
func fingerprint(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		data, _ := os.ReadFile(path)
		files[path] = fmt.Sprint(info.Mode(), info.ModTime(), sha256.Sum256(data))
		return err
	}))
	return files
}
