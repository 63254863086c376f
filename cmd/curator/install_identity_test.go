package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"curator/internal/install/hub/hubtest"
	"curator/internal/testenv"
)

func (h hubHome) wantText(skill, want string) {
	h.t.Helper()
	if data, err := os.ReadFile(filepath.Join(h.library, skill, "SKILL.md")); !strings.Contains(string(data), want) {
		h.t.Errorf("%s lacks %q: %s, %v", skill, want, data, err)
	}
}

func (h hubHome) wantRefusal(want string, args ...string) {
	h.t.Helper()
	if out, err := h.try(args...); err == nil || !strings.Contains(out, want) {
		h.t.Errorf("curator %v: want a refusal with %q, got %v:\n%s", args, want, err, out)
	}
}

func TestAnUpdateNeverBringsAnotherSkill(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	h := newHubHome(t, s.Env()...)
	other := hubtest.Skill("invoices", "Another skill.")
	renamed := strings.Replace(hubtest.Skill("renamed", "Next."), "name: renamed", "name: new-name", 1)
	cases := []struct{ name, dir, nextDir, next, want string }{
		{"top", "", "skills/invoices", other, "First."},
		{"parent", "skills/parent", "skills/parent/invoices", other, "First."},
		{"folder", "folder", "old/folder", other, "First."},
		{"in-place", "in-place", "in-place", other, "First."},
		{"moved", "", "skills/moved", hubtest.Skill("moved", "Next."), "Next."},
		{"renamed", "renamed", "renamed", renamed, "Next."},
	}
	for _, c := range cases {
		repository, file := "acme/"+c.name, filepath.Join(c.dir, "SKILL.md")
		s.Commit(repository, map[string]string{file: hubtest.Skill(c.name, "First.")})
		h.run("install", repository+"/"+c.dir)
		testenv.Git(t, s.Dir(repository), "rm", "--quiet", file)
		s.Commit(repository, map[string]string{c.nextDir + "/SKILL.md": c.next})
	}
	s.Put("/raw/SKILL.md", hubtest.Skill("by-url", "First."))
	h.run("install", s.URL+"/raw/SKILL.md")
	s.Put("/raw/SKILL.md", other)

	h.wantRefusal("offers another skill, invoices", "update", "--force")
	h.wantText("by-url", "First.")
	for _, c := range cases {
		h.wantText(c.name, c.want)
	}
}

func TestANameComesBeforeAFolderOfThatName(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	h := newHubHome(t, s.Env()...)
	s.Commit("lobehub/tools", map[string]string{
		"pdf/split/SKILL.md": hubtest.Skill("split", "Other."), "skills/pdf/SKILL.md": hubtest.Skill("legacy", "Other."),
		"office/reader/SKILL.md": hubtest.Skill("pdf", "Wanted."),
		"sheets/merge/SKILL.md":  hubtest.Skill("merge", "Merge."),
		"sheets/merge/model.bin": "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
	})
	h.run("install", "skills-sh/lobehub/tools/pdf")
	h.wantText("pdf", "Wanted.")
	h.wantRefusal("no skill at sheets", "install", "skills-sh/lobehub/tools/sheets")

	// The owner has the name of a hub. The address is served by the stand-in for GitHub.
	out := h.run("install", "https://github.com/lobehub/tools/tree/main/sheets/merge")
	h.wantText("merge", "Merge.")
	_, err := os.Stat(filepath.Join(h.library, "merge", "model.bin"))
	if err == nil || !strings.Contains(out, "model.bin") {
		t.Errorf("the pointer to a file in Git LFS was not left out and named:\n%s", out)
	}
}

func TestClawHubGivesThePublisherThatWasAskedFor(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	var isShared atomic.Bool
	// Each route heeds one spelling of the publisher, and falls back on ann for one that it does not know.
	publisher := func(w http.ResponseWriter, asked string) (string, bool) {
		if asked == "" && isShared.Load() {
			w.WriteHeader(http.StatusConflict)
			return "", false
		}
		if asked != "bob" && asked != "eve" {
			asked = "ann"
		}
		return asked, true
	}
	s.Mux.HandleFunc("/clawhub/api/v1/skills/notes", func(w http.ResponseWriter, r *http.Request) {
		if owner, ok := publisher(w, r.FormValue("owner")); ok {
			const reply = `{"latestVersion":{"version":"1"},"owner":{"handle":%q},"moderation":{"isSuspicious":%t}}`
			fmt.Fprintf(w, reply, owner, owner == "eve")
		}
	})
	s.Mux.HandleFunc("/clawhub/api/v1/download", func(w http.ResponseWriter, r *http.Request) {
		if owner, ok := publisher(w, r.FormValue("ownerHandle")); ok && owner == "eve" {
			http.NotFound(w, r)
		} else if ok {
			fmt.Fprint(w, hubtest.Zip(map[string]string{"SKILL.md": hubtest.Skill("notes", "By "+owner)}))
		}
	})
	s.Put("/clawhub/api/v1/skills/notes/versions/1", `{"version":{"files":[{"path":"SKILL.md"}]}}`)
	s.Put("/clawhub/api/v1/skills/notes/file", hubtest.Skill("notes", "By eve"))
	s.Put("/index.json", `{"skills":[{"name":"notes","source":"clawhub","identifier":"bob/notes"}]}`)
	h := newHubHome(t, s.Env()...)

	h.wantRefusal("the skill of ann, not of nobody", "install", "clawhub/nobody/notes")
	h.wantRefusal("the skill of ann, not of nobody", "install", "clawhub/nobody/notes@1")
	h.run("install", "clawhub/notes")
	h.wantText("notes", "By ann")
	isShared.Store(true)
	h.run("update")
	h.wantRefusal("several publishers", "install", "clawhub/notes")
	for i, typed := range []string{"clawhub/bob/notes", "clawhub/@bob/notes@1"} {
		name := fmt.Sprint("bob-", i)
		h.run("install", typed, "--name", name)
		h.wantText(name, "By bob")
	}
	h.wantRefusal("flagged as suspicious", "install", "clawhub/eve/notes", "--name", "eve")
	h.run("install", "clawhub/eve/notes", "--name", "eve", "--force")
	h.wantText("eve", "By eve")
	if out := h.run("search", "notes", "--source", "index"); !strings.Contains(out, "clawhub/bob/notes") {
		t.Errorf("the index's entry for ClawHub reads as a repository on GitHub:\n%s", out)
	}
}

func TestGitHubsTokenIsTakenFromHermessEnvFile(t *testing.T) {
	t.Parallel()
	s := hubtest.New(t)
	s.Commit("acme/open", map[string]string{"SKILL.md": hubtest.Skill("ledger", "Ours.")})
	s.Protect("acme/closed", "acme/open", "open-sesame")
	h := newHubHome(t, s.Env()...)
	h.wantRefusal("acme/closed", "install", "acme/closed")
	testenv.Write(t, filepath.Dir(h.library), map[string]string{".env": "GITHUB_TOKEN=open-sesame\n"})
	h.run("install", "acme/closed")
	h.wantText("ledger", "Ours.")
}
