//go:build unix

package llm_test

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"curator/internal/llm"
	"curator/internal/llm/llmtest"
	"curator/internal/settings"
	"curator/internal/testenv"
)

// expiredLogin gives a client whose token has expired, and a hermes that saves a new one for the address issuedFor.
func expiredLogin(t *testing.T, srv *llmtest.Server, issuedFor string) (c *llm.Client, home string) {
	home = t.TempDir()
	const login = `{"providers": {"nous": {"access_token": %q, "expires_at": "%d-01-01T00:00:00+00:00", "inference_base_url": %q}}}`
	testenv.Write(t, home, map[string]string{
		"config.yaml":       "model: {provider: nous, default: m}",
		"auth.json":         fmt.Sprintf(login, "old", 2020, srv.URL),
		"renewed.json":      fmt.Sprintf(login, oddKey, 2200, issuedFor),
		".local/bin/hermes": "#!/bin/sh\ncd \"$HERMES_HOME\" && echo \"$@\" >> calls && cp renewed.json auth.json\n",
	})
	if err := os.Chmod(filepath.Join(home, ".local/bin/hermes"), 0o755); err != nil {
		t.Fatal(err)
	}
	env := map[string]string{"HOME": home, "HERMES_MANAGED_DIR": home + "/none"}
	s, err := settings.Load(home, func(name string) string { return env[name] })
	if err != nil {
		t.Fatal(err)
	}
	if c, err = llm.New(s); err != nil {
		t.Fatal(err)
	}
	return c, home
}

func TestHermesRenewsAnExpiredLoginOnce(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script())
	c, home := expiredLogin(t, srv, srv.URL)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			if _, err := c.Chat(t.Context(), ask("use "+oddKey)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	for _, sent := range srv.Requests() {
		wantParts(t, sent.Header.Get("Authorization"), oddKey)
		wantParts(t, string(sent.Body), "!"+oddKey)
	}
	if calls, _ := os.ReadFile(filepath.Join(home, "calls")); string(calls) != "auth status nous\n" {
		t.Errorf("ran hermes with %q", calls)
	}
}

func TestARenewedTokenStaysWithItsHost(t *testing.T) {
	srv := llmtest.New(t, llmtest.Script())
	c, _ := expiredLogin(t, srv, llmtest.New(t, llmtest.Script()).URL)
	_, err := c.Chat(t.Context(), ask("go"))
	wantParts(t, fmt.Sprint(err), "Hermes did not renew it")
	if len(srv.Requests()) > 0 {
		t.Error("a token was sent")
	}
}
