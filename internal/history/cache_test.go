package history

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/change"
	"curator/internal/hermes/stores"
	"curator/internal/library"
	"curator/internal/settings"
	"curator/internal/testenv"
	"curator/repo"
)

// longHistory is a library whose drift is worth a cache.
type longHistory struct {
	t        *testing.T
	dir      string
	cacheDir string
	calls    []stores.SkillCall
}

func newLongHistory(t *testing.T) *longHistory {
	h := &longHistory{t: t, dir: t.TempDir(), cacheDir: t.TempDir()}
	var stream strings.Builder
	commit := func(header change.Header, edits string) {
		fmt.Fprintf(&stream, "commit refs/heads/main\ncommitter t <t@example.com> %d +0000\ndata <<END\n%s\nEND\n%s",
			time.Now().Unix(), header.Message(), edits)
	}
	put := func(skill, text string) string {
		return fmt.Sprintf("M 100644 inline %s/SKILL.md\ndata <<END\n%s\nEND\n", skill, text)
	}
	byHand := change.Header{Subject: "snapshot", Action: change.Snapshot, Actor: change.Unknown}
	commit(byHand, put("busy", "a")+put("hand", "a")+put("lost", "a")+put("old/moved", "a")+
		put("outer", "a")+put("outer/inner", "a")+put("quiet", "a"))
	for i := range minCachedCommits {
		commit(change.Header{Subject: "edit", Action: change.Edit, Actor: change.Agent}, put("busy", fmt.Sprint(i)))
	}
	commit(change.Header{Subject: "by git"}, "R old/moved new/moved\n")
	commit(byHand, "D lost\n")
	commit(byHand, put("outer", "b"))
	commit(byHand, put("hand", "b"))
	h.git("init", "-q", "-b", "main")
	load := exec.Command("git", "fast-import", "--quiet")
	load.Dir, load.Env, load.Stdin = h.dir, testenv.Environ(h.cacheDir), strings.NewReader(stream.String())
	if out, err := load.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	h.git("reset", "-q", "--hard")
	return h
}

func (h *longHistory) git(args ...string) {
	testenv.Git(h.t, h.dir, args...)
}

func (h *longHistory) view(cacheDir string) *repo.View {
	h.t.Helper()
	r, err := repo.Open(repo.Options{
		Location: library.Location{Dir: h.dir, Home: h.cacheDir}, Settings: settings.Default(), Clock: time.Now,
		Getenv: func(name string) string { return map[string]string{"XDG_CACHE_HOME": cacheDir}[name] },
	})
	if err != nil {
		h.t.Fatal(err)
	}
	v, err := r.View()
	if err != nil {
		h.t.Fatal(err)
	}
	h.t.Cleanup(func() { _ = v.Close() })
	return v
}

// check compares the skills that are not clean with want, and every detail with the answer that no cache gives.
func (h *longHistory) check(when, want string) {
	h.t.Helper()
	var details [2]string
	var statuses []string
	for i, cacheDir := range []string{"", h.cacheDir} {
		drifts, err := Drifts(h.t.Context(), h.view(cacheDir), Sources{Calls: h.calls})
		if err != nil {
			h.t.Fatalf("%s: %v", when, err)
		}
		for _, d := range drifts {
			details[i] += fmt.Sprintln(d.Path, d.Status, d.Baseline, d.Note, d.Unrecorded, d.base.ID(), len(d.Files()))
			if i == 1 && d.Status != Clean {
				statuses = append(statuses, d.Path+":"+string(d.Status))
			}
		}
	}
	if got := strings.Join(statuses, " "); got != want || details[0] != details[1] {
		h.t.Errorf("%s: got %q, want %q\nwithout a cache:\n%swith it:\n%s", when, got, want, details[0], details[1])
	}
}

func TestDriftIsTheSameWhateverTheCacheHolds(t *testing.T) {
	h := newLongHistory(t)
	const atFirst = "busy:patched hand:drifted lost:missing outer:drifted"
	h.check("at first", atFirst)
	file := cacheFile(h.view(h.cacheDir))
	whole, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	h.check("a second time", atFirst)

	for when, data := range map[string]string{
		"empty": "", "cut short": string(whole[:len(whole)/2]),
		"altered": strings.ReplaceAll(string(whole), "drifted", "patched"),
	} {
		testenv.Write(t, filepath.Dir(file), map[string]string{filepath.Base(file): data})
		h.check(when, atFirst)
	}
	if err := os.RemoveAll(filepath.Dir(file)); err != nil {
		t.Fatal(err)
	}
	h.check("deleted", atFirst)

	h.calls = []stores.SkillCall{{
		Call:    stores.Call{Tool: stores.SkillManage, Outcome: stores.Succeeded, Time: time.Now().Add(time.Minute)},
		SkillOp: stores.SkillOp{Action: opEdit, Name: "hand", Content: "b\n"},
	}}
	h.check("with a call that explains an edit", "busy:patched hand:patched lost:missing outer:drifted")
	h.calls = nil
	h.check("with that call pruned", atFirst)

	h.git("commit", "-q", "--amend", "-m", change.Header{Subject: "edit", Action: change.Edit, Actor: change.User}.Message())
	h.check("after an amend that keeps the files", "busy:patched hand:patched lost:missing outer:drifted")
	h.git("commit", "-q", "--allow-empty", "-m",
		change.Header{Subject: "seen", Action: change.Acknowledge, Actor: change.User, Skills: []string{"outer", "lost"}}.Message())
	h.check("after an acknowledgement", "busy:patched hand:patched outer:patched")

	h.git("reset", "-q", "--hard", "HEAD~4")
	h.git("reflog", "expire", "--expire=now", "--all")
	h.git("gc", "-q", "--prune=now")
	testenv.Write(t, h.dir, map[string]string{"new/moved/SKILL.md": "b\n"})
	h.check("after a reset and an edit on disk", "busy:patched new/moved:drifted")

	h.cacheDir = filepath.Join(h.dir, "quiet", "SKILL.md")
	h.check("with a file in the cache's place", "busy:patched new/moved:drifted")
}

func TestASecondDriftReadsNoOldCommit(t *testing.T) {
	h := newLongHistory(t)
	h.check("at first", "busy:patched hand:drifted lost:missing outer:drifted")
	v := h.view(h.cacheDir)
	cached := readCache(v)
	// Only a comparison that goes by the cache can repeat these two.
	for key := range cached.Accounts {
		cached.Accounts[key] = account{Status: Patched}
	}
	cached.Commits[2].Touched = nil
	cached.write(v)
	h.git("commit", "-q", "--allow-empty", "-m", "later")
	drifts, err := Drifts(t.Context(), h.view(h.cacheDir), Sources{})
	if err != nil || slices.ContainsFunc(drifts, Drift.NeedsAttention) {
		t.Errorf("the history was read again: %+v, %v", drifts, err)
	}
}
