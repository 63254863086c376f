package hub

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"curator/internal/install/hub/hubtest"
	"curator/internal/testenv"
)

func wantFiles(t *testing.T, c *Client, typed, want string) *Bundle {
	t.Helper()
	b, err := fetch(t, c, typed)
	if err != nil {
		t.Fatalf("%s: %v", typed, err)
	}
	if got := strings.Join(slices.Sorted(maps.Keys(b.Contents())), " "); got != want {
		t.Errorf("%s: got %s, want %s", typed, got, want)
	}
	return b
}

// tarGz makes a link of each file whose content starts with "->".
func tarGz(files map[string]string) string {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	archive := tar.NewWriter(zipped)
	for name, content := range files {
		header := &tar.Header{Name: name, Mode: 0o644, Size: int64(len(content))}
		if target, isLink := strings.CutPrefix(content, "->"); isLink {
			header.Typeflag, header.Linkname, header.Size, content = tar.TypeSymlink, target, 0, ""
		}
		_ = archive.WriteHeader(header)
		_, _ = archive.Write([]byte(content))
	}
	_, _ = archive.Close(), zipped.Close()
	return out.String()
}

func TestLinksBecomeCopiesOnlyWithinTheSource(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	top := s.Dir("acme/links")
	links := map[string]string{
		"good/README.md": "SKILL.md", "good/manual": "../docs", "docs/more.md": "../LICENSE", "good/key": "../.env",
		"up/x": "../../outside", "absolute/x": filepath.Join(top, "LICENSE"), "loop/x": "..", "broken/x": "nothing",
		"circle/x": "y", "circle/y": "x", "private/x": "../uncommitted",
	}
	files := map[string]string{"docs/index.md": "Index.", "LICENSE": "Free.", ".env": "A=1", "../outside": "Secret."}
	refused := []string{"up", "absolute", "loop", "broken", "circle", "private"}
	for _, name := range append(refused, "good") {
		files[name+"/SKILL.md"] = name
	}
	testenv.Write(t, top, files)
	for link, target := range links {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Skip(err)
		}
	}
	s.Commit("acme/links", nil)
	testenv.Write(t, top, map[string]string{"uncommitted": "Secret."})
	c := newClient(t, s)
	for _, source := range []string{"acme/links", top} {
		b := wantFiles(t, c, source+"/good", "README.md SKILL.md manual/index.md manual/more.md")
		if string(b.Contents()["manual/more.md"]) != "Free." || !slices.Equal(b.LeftOut, []string{"key"}) {
			t.Errorf("%s: got %+v", source, b)
		}
		for _, name := range refused {
			_, err := fetch(t, c, source+"/"+name)
			wantError(t, source+"/"+name, err, "is a link")
		}
	}
}

func TestArchives(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	c, dir := newClient(t, s), t.TempDir()
	pack := map[string]string{"kit/a/SKILL.md": "a", "kit/b/SKILL.md": "b", "kit/b/big": strings.Repeat("0", maxFileSize+1)}
	many := map[string]string{}
	for i := range maxMembers + 1 {
		many[fmt.Sprint(i, "/")] = ""
	}
	testenv.Write(t, dir, map[string]string{
		"top.zip":    hubtest.Zip(map[string]string{"SKILL.md": "x", `scripts\run.py`: "x"}),
		"pdf.SKILL":  hubtest.Zip(map[string]string{"pdf/SKILL.md": "x", "pdf/a.md": "x", "__MACOSX/pdf/._a.md": "x"}),
		"pack.zip":   hubtest.Zip(pack),
		"many.zip":   hubtest.Zip(many),
		"escape.tgz": tarGz(map[string]string{"SKILL.md": "x", "a/../../x": "x"}),
		"link.tgz":   tarGz(map[string]string{"SKILL.md": "x", "x": "->../x"}),
		"twice.zip":  hubtest.Zip(map[string]string{"SKILL.md": "x", "./SKILL.md": "y"}),
		"text.zip":   "Not an archive.",
	})
	s.Put("/kit.tar.gz", tarGz(map[string]string{"./SKILL.md": "x", "./README.md": "->SKILL.md"}))
	wantFiles(t, c, s.URL+"/kit.tar.gz", "README.md SKILL.md")
	wantFiles(t, c, dir+"/pack.zip#kit/a", "SKILL.md")
	if b := wantFiles(t, c, dir+"/top.zip", "SKILL.md scripts/run.py"); b.Name != "top" {
		t.Errorf("got the name %s", b.Name)
	}
	wantFiles(t, c, wantFiles(t, c, dir+"/pdf.SKILL", "SKILL.md a.md").Source.String(), "SKILL.md a.md")
	for name, want := range map[string]string{
		"pack.zip": "any of 2", "pack.zip#kit/b": "10 MiB", "many.zip": "10000 entries", "escape.tgz": "not safe",
		"link.tgz": "is a link", "twice.zip": "twice", "text.zip": "not a usable",
	} {
		_, err := fetch(t, c, dir+"/"+name)
		wantError(t, name, err, want)
	}
	full := unpacker{tree: new(tree), size: maxUnpackedSize}
	wantError(t, "a byte too many", full.zip([]byte(hubtest.Zip(map[string]string{"a": "x"}))), "250 MiB")
}

func TestASiteIndexOfVersion02(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	var entries []string
	offer := func(name, kind, address, served, promised string) {
		s.Put("/.well-known/agent-skills/"+address, served)
		entries = append(entries, fmt.Sprintf(`{"name":%q,"type":%q,"url":%q,"digest":"sha256:%x"}`,
			name, kind, address, sha256.Sum256([]byte(promised))))
	}
	archive := tarGz(map[string]string{"SKILL.md": "See ../plain/SKILL.md", "references/a.md": "a"})
	offer("plain", "skill-md", "plain/SKILL.md", "x", "x")
	offer("packed", "archive", "packed.tar.gz", archive, archive)
	offer("changed", "skill-md", "changed.md", "x", "y")
	offer("novel", "hologram", "novel", "x", "x")
	entries = append(entries, `{"name":"unchecked","type":"skill-md","url":"plain/SKILL.md"}`)
	s.Put("/.well-known/agent-skills/index.json",
		`{"$schema":"https://schemas.agentskills.io/discovery/0.2.0/schema.json","skills":[`+strings.Join(entries, ",")+`]}`)
	c := newClient(t, s)
	wantFiles(t, c, s.URL+"/.well-known/skills/plain", "SKILL.md")
	b := wantFiles(t, c, s.URL+"#packed", "SKILL.md references/a.md")
	if len(b.Reads) != 1 || !strings.HasSuffix(b.Reads[0].Sibling.ID, "/agent-skills/plain") {
		t.Errorf("it reads %+v", b.Reads)
	}
	for name, want := range map[string]string{"changed": "digest", "novel": "unknown type", "unchecked": "digest"} {
		_, err := fetch(t, c, s.URL+"/.well-known/agent-skills/"+name)
		wantError(t, name, err, want)
	}
}

func TestAURLBringsWhatItLinksOrNamesIt(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Put("/g/SKILL.md", "[a](./A%20B.md#top) [r](rules/r.md 'title') [gone](gone.md) [up](../up.md) [web](https://example.com/x.md)\n"+
		"[self](#here) [page](page.md)\n\n[ref]: <data/t.csv>\n")
	s.Put("/g/rules/r.md", "[next](next.md) [back](../SKILL.md)")
	s.Put("/g/page.md", "<!DOCTYPE html><title>Not found</title>")
	for _, name := range []string{"/g/A B.md", "/g/rules/next.md", "/g/data/t.csv", "/up.md"} {
		s.Put(name, "x")
	}
	b := wantFiles(t, newClient(t, s), s.URL+"/g/SKILL.md", "A B.md SKILL.md data/t.csv rules/next.md rules/r.md")
	if got := strings.Join(b.LeftOut, " "); got != "gone.md ../up.md page.md" {
		t.Errorf("left out %s", got)
	}
}

func TestAWholePackIsFetchedOnce(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Commit("acme/kit", map[string]string{"a/SKILL.md": "a", "a/x.md": "x", "b/SKILL.md": "b", "b/inner/SKILL.md": "c"})
	var fetches atomic.Int32
	s.Mux.HandleFunc("/git/acme/counted/", func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "/info/refs") {
			fetches.Add(1)
		}
		r.URL.Path = strings.Replace(r.URL.Path, "counted", "kit", 1)
		s.Mux.ServeHTTP(w, r)
	})
	c := newClient(t, s)
	wanted, err := c.Choose(t.Context(), "acme/counted", "", nil, Choice{All: true})
	for _, w := range wanted {
		if b, err := c.Fetch(t.Context(), w.Source); err != nil || len(b.Files) != 2 {
			t.Errorf("%s: got %+v, %v", w, b, err)
		}
	}
	if err != nil || len(wanted) != 2 || fetches.Load() != 1 {
		t.Errorf("got %v in %d fetches, %v", wanted, fetches.Load(), err)
	}
}

func TestASkillJustPushedIsFound(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	own, usual := Tap{Repo: "acme/kit", Path: "skills/"}, DefaultTaps()[0]
	c := newClient(t, s)
	count := func(refresh bool) int {
		defer c.Close()
		hits, _ := c.Search(t.Context(), Query{Words: "moon", Only: "github", Taps: []Tap{own}, Refresh: refresh})
		return len(hits)
	}
	for _, name := range []string{"tides", "moon"} {
		s.Commit(own.Repo, map[string]string{"skills/" + name + "/SKILL.md": "x"})
		s.Commit(usual.Repo, map[string]string{"skills/" + name + "/SKILL.md": "x"})
		count(false)
	}
	if cached, fresh := count(false), count(true); cached != 1 || fresh != 2 {
		t.Errorf("got %d hits, and %d with a refresh", cached, fresh)
	}
}
