// Package hubtest stands in, on loopback, for every source that curator installs from.
package hubtest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/testenv"
)

// Server serves real git repositories under /git, and files everywhere else.
type Server struct {
	URL string
	// Mux takes a test's own handlers.
	Mux  *http.ServeMux
	t    testing.TB
	root string
}

// New starts an empty server, which stops when the test ends.
func New(t testing.TB) *Server {
	t.Helper()
	s := &Server{Mux: http.NewServeMux(), t: t, root: t.TempDir()}
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	s.Mux.Handle("/git/", &cgi.Handler{Path: git, Args: []string{"http-backend"}, Root: "/git", Stderr: io.Discard, Env: []string{
		"GIT_PROJECT_ROOT=" + filepath.Join(s.root, "git"), "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_NOSYSTEM=1",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=uploadpack.allowFilter", "GIT_CONFIG_VALUE_0=true",
	}})
	s.Mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		data, err := os.ReadFile(filepath.Join(s.root, "web", strings.ReplaceAll(r.URL.Path, "/", "%")))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(data)
	})
	server := httptest.NewServer(s.Mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Env points every source at the server.
func (s *Server) Env() []string {
	return []string{
		"CURATOR_GITHUB_URL=" + s.URL + "/git",
		"CURATOR_SKILLS_SH_URL=" + s.URL + "/skills-sh",
		"CURATOR_CLAWHUB_URL=" + s.URL + "/clawhub",
		"CURATOR_LOBEHUB_URL=" + s.URL + "/lobehub",
		"CURATOR_BROWSE_SH_URL=" + s.URL + "/browse",
		"CURATOR_HERMES_INDEX_URL=" + s.URL + "/index.json",
	}
}

// Getenv reads [Server.Env].
func (s *Server) Getenv(name string) string {
	for _, pair := range s.Env() {
		if value, ok := strings.CutPrefix(pair, name+"="); ok {
			return value
		}
	}
	return ""
}

// Put serves content at a URL path.
func (s *Server) Put(path, content string) {
	testenv.Write(s.t, filepath.Join(s.root, "web"), map[string]string{strings.ReplaceAll(path, "/", "%"): content})
}

// Protect serves the repository open under the name private too, but only to a client with the password.
func (s *Server) Protect(private, open, password string) {
	s.Mux.HandleFunc("/git/"+private+"/", func(w http.ResponseWriter, r *http.Request) {
		if _, given, _ := r.BasicAuth(); given != password {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		r.URL.Path = strings.Replace(r.URL.Path, private, open, 1)
		s.Mux.ServeHTTP(w, r)
	})
}

// Dir returns the work tree of the repository owner/name.
func (s *Server) Dir(repository string) string { return filepath.Join(s.root, "git", repository) }

// Commit writes files to the repository owner/name, which it makes if need be, and returns the new commit.
func (s *Server) Commit(repository string, files map[string]string) string {
	dir := s.Dir(repository)
	testenv.Write(s.t, dir, files)
	testenv.Git(s.t, dir, "init", "--quiet", "--template=", "--initial-branch=main")
	testenv.Git(s.t, dir, "add", "--all", "--force")
	testenv.Git(s.t, dir, "commit", "--quiet", "--message=Publish")
	return testenv.Git(s.t, dir, "rev-parse", "HEAD")
}

// Skill returns a SKILL.md.
func Skill(name, body string) string {
	return fmt.Sprintf("---\nname: %s\ndescription: Notes on %s\n---\n%s\n", name, name, body)
}

// Zip returns an archive of files.
func Zip(files map[string]string) string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range files {
		member, _ := archive.Create(name)
		_, _ = member.Write([]byte(content))
	}
	_ = archive.Close()
	return out.String()
}

// Offer is a skill that [Server.OfferEveryKind] serves.
type Offer struct{ Typed, Kind, Path string }

// OfferEveryKind serves one skill from each kind of source.
func (s *Server) OfferEveryKind() []Offer {
	skill := func(name string) string { return Skill(name, "See `references/more.md`.") }
	s.Commit("acme/tools", map[string]string{
		"skills/from-github/SKILL.md": skill("from-github"), "skills/from-github/references/more.md": "More.\n",
		"skills/from-git/SKILL.md": skill("from-git"), ".claude/skills/from-skills-sh/SKILL.md": skill("from-skills-sh"),
	})
	s.Commit("NousResearch/hermes-agent", map[string]string{"optional-skills/ops/from-official/SKILL.md": skill("from-official")})
	local := filepath.Join(s.root, "download")
	testenv.Write(s.t, local, map[string]string{"SKILL.md": skill("from-folder")})
	for path, content := range map[string]string{
		"/raw/SKILL.md":                          skill("from-url"),
		"/raw/references/more.md":                "More.\n",
		"/.well-known/skills/index.json":         `{"skills":[{"name":"from-site","description":"A site's own","files":["SKILL.md","a b.md"]}]}`,
		"/.well-known/skills/from-site/SKILL.md": skill("from-site"),
		"/.well-known/skills/from-site/a b.md":   "More.\n",
		"/skills-sh/api/search":                  `{"skills":[{"id":"acme/tools/from-skills-sh","name":"from-skills-sh","installs":3}]}`,
		"/clawhub/api/v1/search":                 `{"results":[{"slug":"from-clawhub","ownerHandle":"ann","summary":"A claw"}]}`,
		"/clawhub/api/v1/skills/from-clawhub":    `{"owner":{"handle":"ann"},"latestVersion":{"version":"1.2.0"}}`,
		"/clawhub/api/v1/download":               Zip(map[string]string{"SKILL.md": skill("from-clawhub")}),
		"/lobehub/index.json":                    `{"agents":[{"identifier":"from-lobehub","meta":{"description":"翻译助手"}}]}`,
		"/lobehub/from-lobehub.json":             `{"meta":{"title":"Lobe","description":"Use when: asked"},"config":{"systemRole":"Translate."}}`,
		"/browse/api/skills":                     `{"skills":[{"slug":"example.com/task-1","name":"from-browse"}]}`,
		"/browse/api/skills/example.com/task-1":  `{"name":"from-browse","skillMdUrl":"` + s.URL + `/blob/1.md"}`,
		"/blob/1.md":                             skill("from-browse"),
		"/index.json":                            `{"skills":[{"name":"from-github","source":"github","identifier":"acme/tools/skills/from-github"}]}`,
	} {
		s.Put(path, content)
	}
	return []Offer{
		{local, "local", "from-folder"},
		{s.URL + "/git/acme/tools#skills/from-git@main", "git", "from-git"},
		{"acme/tools/skills/from-github", "github", "from-github"},
		{s.URL + "/raw/SKILL.md", "url", "from-url"},
		{s.URL + "/.well-known/skills/index.json#from-site", "well-known", "from-site"},
		{"official/ops/from-official", "official", "ops/from-official"},
		{"skills-sh/acme/tools/from-skills-sh", "skills.sh", "from-skills-sh"},
		{"clawhub/from-clawhub", "clawhub", "from-clawhub"},
		{"lobehub/from-lobehub", "lobehub", "from-lobehub"},
		{"browse-sh/example.com/task-1", "browse-sh", "from-browse"},
	}
}
