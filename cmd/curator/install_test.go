package main

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"curator/internal/hermes"
	"curator/internal/install/hub/hubtest"
	"curator/internal/testenv"
)

// hubHome is a home with one skill of its own.
type hubHome struct {
	t       *testing.T
	library string
	env     []string
}

func newHubHome(t *testing.T, env ...string) hubHome {
	home := t.TempDir()
	h := hubHome{t, filepath.Join(home, ".hermes", "skills"), append(testenv.Environ(home), env...)}
	testenv.Write(t, h.library, map[string]string{"own/SKILL.md": hubtest.Skill("own", "Mine.")})
	return h
}

func (h hubHome) try(args ...string) (string, error) {
	cmd := exec.CommandContext(h.t.Context(), "curator", args...)
	cmd.Env = h.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (h hubHome) run(args ...string) string {
	h.t.Helper()
	out, err := h.try(args...)
	if err != nil {
		h.t.Fatalf("curator %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return out
}

func TestEverySourceInstallsAndIsThenUpToDate(t *testing.T) {
	t.Parallel()
	server := hubtest.New(t)
	h, offers := newHubHome(t, server.Env()...), server.OfferEveryKind()
	for _, offer := range offers {
		h.run("install", offer.Typed)
		lock, err := hermes.ReadHubLock(h.library)
		if entry := lock[path.Base(offer.Path)]; err != nil || entry.Source != offer.Kind || entry.InstallPath != offer.Path {
			t.Errorf("%s: got %+v, %v", offer.Typed, entry, err)
		}
	}
	if out := h.run("update"); strings.Count(out, "is up to date") != len(offers) {
		t.Errorf("update:\n%s", out)
	}
}

func TestAKilledInstallIsWholeOrAbsent(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	source := filepath.Join(t.TempDir(), "pdf")
	testenv.Write(t, source, map[string]string{"SKILL.md": hubtest.Skill("pdf", "Read."), "scripts/a.py": "pass\n"})
	h, outcomes := newHubHome(t), map[int]int{}
	h.run("init")
	pristine := t.TempDir()
	if err := os.CopyFS(pristine, os.DirFS(filepath.Dir(h.library))); err != nil {
		t.Fatal(err)
	}
	for step := 1; ; step++ {
		killed := h
		killed.env = append(killed.env, fmt.Sprint("TEST_KILL_AT=", step))
		out, err := killed.try("install", source)
		if err == nil {
			break
		} else if !strings.Contains(out, "killed before") {
			t.Fatalf("%v\n%s", err, out)
		}
		h.run("snapshot")
		lock, _ := hermes.ReadHubLock(h.library)
		audit, _ := os.ReadFile(filepath.Join(h.library, ".hub", "audit.log"))
		tracked := testenv.Git(t, h.library, "ls-files", "pdf")
		_, err = os.Stat(filepath.Join(h.library, "pdf"))
		got := fmt.Sprint(len(lock), strings.Count(string(audit), "\n"), len(strings.Fields(tracked)), err == nil)
		if got != "1 1 2 true" && got != "0 0 0 false" || testenv.Git(t, h.library, "status", "--porcelain") != "" {
			t.Errorf("%sentries, log lines, files and folder: %s", out, got)
		}
		outcomes[len(lock)]++
		testenv.Git(t, h.library, "fsck", "--strict")
		if err := os.RemoveAll(filepath.Dir(h.library)); err != nil {
			t.Fatal(err)
		}
		if err := os.CopyFS(filepath.Dir(h.library), os.DirFS(pristine)); err != nil {
			t.Fatal(err)
		}
	}
	if t.Log(outcomes); outcomes[0] == 0 || outcomes[1] == 0 {
		t.Errorf("the kills did not fall on both sides of the landing: %v", outcomes)
	}
}
