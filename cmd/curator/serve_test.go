package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"regexp"
	"strings"
	"testing"

	"curator/internal/testenv"
)

func TestDemoServesItsOwnHomeAndRemovesIt(t *testing.T) {
	testenv.Isolate(t)
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	output, stdout := io.Pipe()
	a := newApp()
	a.stdout, a.stderr = stdout, io.Discard
	done := make(chan error, 1)
	go func() {
		done <- a.execute(ctx, []string{"demo", "--serve", "--addr", "127.0.0.1:0"})
		stdout.Close()
	}()
	address, err := bufio.NewReader(output).ReadString('\n')
	if err != nil {
		t.Fatal(<-done)
	}
	jar, _ := cookiejar.New(nil)
	get := func(url string) string {
		resp, err := (&http.Client{Jar: jar}).Get(url)
		if err != nil {
			t.Fatal(err)
		}
		defer resp.Body.Close()
		body, _ := io.ReadAll(resp.Body)
		return string(body)
	}
	get(strings.TrimSpace(address))
	base, _, _ := strings.Cut(address, "?")
	for page, want := range map[string]string{
		"": "into refunds", "skills/postgres-backups": "Absorbed", "skills/sourdough-schedule?as=origins": "The loaves were flat", "changes?tab=runs": "Curator run",
		"timeline": "is locked", "soul": "bakery", "memory": "We ran out of rye", "tasks": "1 failure", "cron": "next run", "plugins": "29 sessions",
	} {
		if body := get(base + page); !strings.Contains(body, want) || strings.Contains(body, `role="alert"`) {
			t.Errorf("/%s lacks %q, or reports a problem", page, want)
		}
	}
	home := regexp.MustCompile(`HERMES_HOME=(\S+) curator reject --all`).FindStringSubmatch(get(base + "changes"))
	if home == nil {
		t.Fatal("a copied command would reach the user's own library")
	}
	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
	if _, err := os.Stat(home[1]); err == nil {
		t.Errorf("%s is left behind", home[1])
	}
}
