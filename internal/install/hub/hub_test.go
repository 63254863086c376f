package hub

import (
	"fmt"
	"net/http"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/install/hub/hubtest"
	"curator/internal/scan"
	"curator/internal/testenv"
)

// The user's git settings and proxies must not send a test anywhere else.
func TestMain(m *testing.M) { testenv.Main(m) }

func newClient(t *testing.T, s *hubtest.Server) *Client {
	c := NewClient(t.TempDir(), s.Getenv)
	c.cacheDir = t.TempDir()
	t.Cleanup(c.Close)
	return c
}

func fetch(t *testing.T, c *Client, typed string) (*Bundle, error) {
	source, err := c.Resolve(t.Context(), typed, "", nil)
	if err != nil {
		return nil, err
	}
	return c.Fetch(t.Context(), source)
}

func TestParse(t *testing.T) {
	t.Parallel()
	for typed, want := range map[string]Source{
		"acme/tools/skills/pdf@v1/x":                    {GitHub, "acme/tools/skills/pdf", "v1/x"},
		"https://github.com/acme/tools.git":             {GitHub, "acme/tools", ""},
		"https://github.com/acme/me.github.io":          {GitHub, "acme/me.github.io", ""},
		"github.com/acme/tools/blob/dev/pdf/SKILL.md":   {GitHub, "acme/tools/pdf", "dev"},
		"git@example.com:acme/tools.git":                {Git, "git@example.com:acme/tools.git", ""},
		"git@example.com:acme/tools.git@v2":             {Git, "git@example.com:acme/tools.git", "v2"},
		"https://example.com/a/tools.git/skills/pdf@v2": {Git, "https://example.com/a/tools.git#skills/pdf", "v2"},
		"https://example.com/a/SKILL.md?raw=1":          {URL, "https://example.com/a/SKILL.md?raw=1", ""},
		"https://example.com/.well-known/skills/x/":     {WellKnown, "well-known:https://example.com/.well-known/skills/x/", ""},
		"skills.sh/acme/tools/pdf":                      {SkillsSh, "skills-sh/acme/tools/pdf", ""},
		"clawhub/pdf@1.0.0":                             {ClawHub, "pdf", "1.0.0"},
		"https://clawhub.ai/ann/skills/pdf":             {ClawHub, "ann/pdf", ""},
		"acme/../etc":                                   {},
		"./missing":                                     {},
		"--upload-pack=x:y":                             {},
	} {
		if got, err := parse(typed); got != want || (err != nil) != (want == Source{}) {
			t.Errorf("%s: got %#v, %v", typed, got, err)
		}
	}
}

func TestEveryKindIsFetchedAndFetchedAgainByItsRecord(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	c := newClient(t, s)
	for _, offer := range s.OfferEveryKind() {
		b, err := fetch(t, c, offer.Typed)
		if err != nil {
			t.Errorf("%s: %v", offer.Kind, err)
			continue
		}
		// Nothing here came from GitHub itself, whatever its identifier says.
		if string(b.Source.Kind) != offer.Kind || path.Join(b.Category, b.Name) != offer.Path || b.Trust != Community || b.Pinned || b.doc().Problem != nil {
			t.Errorf("%s: got %+v", offer.Kind, b)
		}
		if again, err := c.Fetch(t.Context(), b.Source); err != nil || again.Source != b.Source || len(again.Files) != len(b.Files) {
			t.Errorf("%s again: %v", b.Source, err)
		}
	}
}

func TestTagsAndCommitsArePinsAndBranchesAreNot(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	first := s.Commit("acme/one", map[string]string{"SKILL.md": "first"})
	testenv.Git(t, s.Dir("acme/one"), "tag", "--annotate", "--message=v1", "v1")
	second := s.Commit("acme/one", map[string]string{"SKILL.md": "second"})
	for ref, want := range map[string]string{"v1": first, first: first, first[:8]: first, "main": second} {
		if b, err := fetch(t, newClient(t, s), "acme/one@"+ref); err != nil || b.Revision != want || b.Pinned != (want == first) || b.Name != "one" {
			t.Errorf("%s: got %+v, %v", ref, b, err)
		}
	}
}

func TestAFolderOfALocalRepositoryHasRefs(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Commit("acme/one", map[string]string{"skills/pdf/SKILL.md": "x"})
	top := s.Dir("acme/one")
	want := Source{Git, top + "#skills/pdf", "v1"}
	for _, typed := range []string{top + "#skills/pdf@v1", top + "/skills/pdf@v1", top + "/skills#pdf@v1", "file://" + top + "/skills/pdf@v1"} {
		got, err := parse(typed)
		if got.ID = strings.TrimPrefix(got.ID, "file://"); got != want || err != nil {
			t.Errorf("%s: got %#v, %v", typed, got, err)
		}
	}
	if got, err := newClient(t, s).Resolve(t.Context(), top+"/skills/pdf", "v1", nil); got != want || err != nil {
		t.Errorf("with --ref: got %#v, %v", got, err)
	}
}

func TestUnsafeOrOversizedSkillsAreRefused(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Put("/clawhub/api/v1/skills/x", `{"latestVersion":{"version":"1"}}`)
	many := map[string]string{}
	for i := range maxFiles {
		many[fmt.Sprint(i)] = ""
	}
	for want, cases := range map[string][]map[string]string{
		"not safe":          {{"../x": ""}, {"/x": ""}, {`a\..\x`: ""}, {"C:/x": ""}, {".GIT/config": ""}, {"a/.. /x": ""}, {"a\nb": ""}},
		"same path":         {{"skill.md": ""}},
		"file and a folder": {{"a": "", "A/b": ""}},
		"10 MiB":            {{"big": strings.Repeat("0", maxFileSize+1)}},
		"1000 files":        {many},
	} {
		for _, files := range cases {
			files["SKILL.md"] = "x"
			s.Put("/clawhub/api/v1/download", hubtest.Zip(files))
			if _, err := fetch(t, newClient(t, s), "clawhub/x"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got %v", want, err)
			}
		}
	}
}

func TestAMovedOrPrivateRepositoryIsFetched(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Commit("acme/new", map[string]string{"SKILL.md": "x"})
	s.Mux.Handle("/git/acme/old/", http.RedirectHandler("/git/acme/new/info/refs?service=git-upload-pack", http.StatusMovedPermanently))
	s.Protect("acme/private", "acme/new", "open-sesame")
	c := newClient(t, s)
	c.getenv = func(name string) string { return s.Getenv(name) + map[string]string{"GH_TOKEN": "open-sesame"}[name] }
	for _, typed := range []string{"acme/old", "acme/private", strings.Replace(s.URL, "//", "//me:open-sesame@", 1) + "/git/acme/private"} {
		if b, err := fetch(t, c, typed); err != nil || strings.Contains(b.Source.ID, "sesame") {
			t.Errorf("%s: got %+v, %v", typed, b, err)
		}
	}
}

func TestSearchAsksEverySourceAndOutlivesTheOnesThatFail(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.OfferEveryKind()
	s.Put("/index.json", `{"skills":[{"name":"from-disk","identifier":"/home/me/notes"},{"name":"from-afar","identifier":"http://example.com/SKILL.md"},7]}`)
	c := newClient(t, s)
	tap, _ := ParseTap("acme/tools")
	hits, failures := c.Search(t.Context(), Query{Words: "FROM", Taps: []Tap{tap}})
	var names []string
	for _, hit := range hits {
		names = append(names, hit.Name)
	}
	if got := strings.Join(names, " "); got != "from-official from-git from-github from-skills-sh from-clawhub from-lobehub from-browse" || len(failures) != len(DefaultTaps()) {
		t.Errorf("got %s, and %v", got, failures)
	}
	if hits, _ := c.Search(t.Context(), Query{Words: "翻译", Only: "lobehub"}); len(hits) != 1 {
		t.Errorf("in Chinese: got %v", hits)
	}
	if _, err := fetch(t, c, "from-clawhub"); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("a bare name while sources are down: %v", err)
	}
	for _, tap := range DefaultTaps() {
		s.Commit(tap.Repo, map[string]string{"skills/twin/SKILL.md": "x"})
	}
	if b, err := fetch(t, c, "from-clawhub"); err != nil || b.Source.Kind != ClawHub {
		t.Errorf("a bare name: %v", err)
	}
	if _, err := fetch(t, c, "twin"); err == nil || !strings.Contains(err.Error(), "any of 5") {
		t.Errorf("a name that several have: %v", err)
	}
}

func TestTrust(t *testing.T) {
	t.Parallel()
	for address, want := range map[string]Trust{
		"https://github.com/anthropics/skills":             Trusted,
		"git@github.com:NVIDIA/skills.git":                 Trusted,
		"https://github.com/NousResearch/hermes-agent":     Builtin,
		"https://github.com/anthropics/skills-extra":       Community,
		"http://github.com/anthropics/skills":              Community,
		"https://github.com.example.com/anthropics/skills": Community,
	} {
		if got := trustOf(address, true); got != want || trustOf(address, false) != Community {
			t.Errorf("%s: got %s", address, got)
		}
	}
	for trust, want := range map[Trust]string{Builtin: "true true true", Trusted: "true true false", Community: "false true false"} {
		if got := fmt.Sprint(trust.Allows(scan.Caution, false), trust.Allows(scan.Caution, true), trust.Allows(scan.Dangerous, true)); got != want {
			t.Errorf("%s: got %s", trust, got)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add([]byte(hubtest.Zip(map[string]string{"SKILL.md": "x", "a/b": "y"})))
	f.Fuzz(func(t *testing.T, data []byte) {
		var b Bundle
		if b.addArchive(t.Context(), data) != nil || b.finish() != nil {
			return
		}
		for _, file := range b.Files {
			if !filepath.IsLocal(file.Path) {
				t.Fatalf("kept %q", file.Path)
			}
		}
	})
}
