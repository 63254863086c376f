//go:build e2e

// Package console checks the console against the stores that real Hermes writes.
package console

import (
	"bufio"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"curator/e2e/hermestest"
	"curator/internal/llm/llmtest"
)

func TestMain(m *testing.M) { os.Exit(hermestest.Main(m)) }

func TestReadingWhileHermesWrites(t *testing.T) {
	u := hermestest.New(t)
	u.Configure(llmtest.Script(
		llmtest.Call("skill_manage", map[string]string{"action": "create", "name": "brew", "content": "---\nname: brew\ndescription: Make tea.\n---\n\nSteep for one minute.\n"}),
		llmtest.Call("skill_manage", map[string]string{"action": "patch", "name": "brew", "old_string": "one minute", "new_string": "three minutes"}),
		llmtest.Call("memory", map[string]string{"action": "add", "target": "user", "content": "Likes strong tea."}),
	), false)
	u.Run("curator", "init")
	get := serve(t, u)

	chat := u.Command("hermes", "chat", "-Q", "-q", "Learn to make tea.")
	done := make(chan error, 1)
	go func() { done <- chat.Run() }()
	reads := 0
	for ; len(done) == 0; reads++ {
		get([]string{"/timeline", "/sessions", "/"}[reads%3])
		time.Sleep(20 * time.Millisecond)
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	t.Logf("%d pages were read meanwhile", reads)

	u.Run("curator", "snapshot")
	links := regexp.MustCompile(`href="(/sessions/[^"#]+)#m`).FindAllStringSubmatch(get("/skills/brew?as=origins"), -1)
	if len(links) != 2 || !strings.Contains(get(links[1][1]), `class="add">three minutes`) {
		t.Errorf("the text should lead to the calls that created and patched it, got %v", links)
	}
	u.Run("hermes", "kanban", "create", "Buy tea")
	u.Run("hermes", "cron", "create", "0 16 * * *", "Tea time")
	for path, want := range map[string]string{"/memory": "?at=", "/tasks": "Buy tea", "/cron": "next run", "/soul": "<article"} {
		if !strings.Contains(get(path), want) {
			t.Errorf("%s lacks %q", path, want)
		}
	}
}

// serve starts the console, and returns a way to get a page that must report no problem.
func serve(t *testing.T, u *hermestest.User) func(path string) string {
	cmd := u.Command("curator", "serve", "--addr", "127.0.0.1:0")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	address, _ := bufio.NewReader(out).ReadString('\n')
	base, token, _ := strings.Cut(strings.TrimSpace(address), "/?token=")
	return func(path string) string {
		req, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, base+path, nil)
		req.Header.Set("Authorization", "Bearer "+token)
		resp, err := http.DefaultClient.Do(req)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		if _, problem, found := strings.Cut(string(body), `role="alert"`); found || resp.StatusCode != http.StatusOK {
			t.Errorf("%s: %s %.400s", path, resp.Status, problem)
		}
		return string(body)
	}
}
