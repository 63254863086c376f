package hub

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"curator/internal/install/hub/hubtest"
)

func wantError(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: want %q, got %v", what, want, err)
	}
}

func TestAFileOverTheLimitIsRefusedFromEachKindOfSource(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	big := strings.Repeat("0", maxFileSize+1)
	s.Commit("acme/big", map[string]string{"SKILL.md": big})
	s.Put("/big/SKILL.md", big)
	for _, typed := range []string{"acme/big", s.Dir("acme/big"), s.URL + "/big/SKILL.md"} {
		_, err := fetch(t, newClient(t, s), typed)
		wantError(t, typed, err, "over the limit of 10 MiB")
	}
}

func TestFilesWithinTheLimitCanMakeASkillThatIsOverIt(t *testing.T) {
	t.Parallel()
	var b Bundle
	full := make([]byte, maxFileSize)
	for i := range maxSkillSize / maxFileSize {
		if err := b.add(File{Path: fmt.Sprint(i), Data: full}); err != nil {
			t.Fatal(err)
		}
	}
	wantError(t, "one byte more", b.add(File{Path: "SKILL.md", Data: []byte("x")}), "the skill is over the limit of 50 MiB")
}

func TestAnAnswerWithNoEndIsCutOff(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Mux.HandleFunc("/endless", func(w http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 64<<10); ; {
			if _, err := w.Write(chunk); err != nil {
				return
			}
		}
	})
	_, _, err := newClient(t, s).visit().get(t.Context(), s.URL+"/endless", 1<<20)
	wantError(t, "an endless answer", err, "over the limit of 1 MiB")
}

func TestRedirectsAreFewAndNeverLeaveHTTPS(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Put("/file", "x")
	s.Mux.HandleFunc("/plain", func(http.ResponseWriter, *http.Request) { t.Error("the plain address was asked") })
	secure := httptest.NewTLSServer(s.Mux)
	t.Cleanup(secure.Close)
	s.Mux.Handle("/up", http.RedirectHandler(secure.URL+"/file", http.StatusFound))
	s.Mux.Handle("/down", http.RedirectHandler(s.URL+"/plain", http.StatusFound))
	s.Mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	newVisit := func() *visit {
		v := newClient(t, s).visit()
		v.transport.TLSClientConfig = secure.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
		return v
	}
	v := newVisit()
	if data, _, err := v.get(t.Context(), s.URL+"/up", 1); string(data) != "x" {
		t.Errorf("from HTTP to HTTPS: %v", err)
	}
	_, _, err := v.get(t.Context(), s.URL+"/plain", 1)
	wantError(t, "an address that an index supplies", err, "from HTTPS to http://")
	_, _, err = newVisit().get(t.Context(), secure.URL+"/down", 1)
	wantError(t, "a redirect", err, "from HTTPS to http://")
	_, _, err = newVisit().get(t.Context(), s.URL+"/loop", 1)
	wantError(t, "a loop", err, "gave up after 6 redirects")
}
