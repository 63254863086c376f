//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/gdamore/tcell/v3/vt"

	"curator/internal/change"
	"curator/internal/history"
	"curator/internal/library"
	"curator/internal/review"
	"curator/internal/settings"
	"curator/repo"
)

const screenColumns, screenRows = 100, 30

// terminalScreen is curator on a pseudo-terminal, whose output goes through a terminal emulator.
type terminalScreen struct {
	t        *testing.T
	cmd      *exec.Cmd
	terminal *os.File
	keys     int
	ended    chan struct{}

	mu       sync.Mutex
	emulator vt.MockTerm
	output   strings.Builder
}

func (w *world) openScreen(args ...string) *terminalScreen {
	w.t.Helper()
	s := &terminalScreen{t: w.t, cmd: w.command(args...), ended: make(chan struct{})}
	s.cmd.Env = append(s.cmd.Env, "TERM=xterm", "LC_ALL=C.UTF-8")
	s.emulator = vt.NewMockTerm(vt.MockOptSize{X: screenColumns, Y: screenRows})
	if err := s.emulator.Start(); err != nil {
		w.t.Fatal(err)
	}
	var err error
	if s.terminal, err = pty.StartWithSize(s.cmd, &pty.Winsize{Cols: screenColumns, Rows: screenRows}); err != nil {
		w.t.Skip("needs a pseudo-terminal:", err)
	}
	w.t.Cleanup(func() {
		_ = s.cmd.Process.Kill()
		_ = s.terminal.Close()
		<-s.ended
		_ = s.emulator.Stop()
	})
	go func() {
		defer close(s.ended)
		for chunk := make([]byte, 1<<16); ; {
			n, err := s.terminal.Read(chunk)
			if err != nil {
				return
			}
			s.mu.Lock()
			s.output.Write(chunk[:n])
			_, _ = s.emulator.Write(chunk[:n])
			_ = s.emulator.Drain()
			s.mu.Unlock()
		}
	}()
	return s
}

func (s *terminalScreen) shown() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var out strings.Builder
	for y := range vt.Row(screenRows) {
		for x := range vt.Col(screenColumns) {
			out.WriteString(cmp.Or(s.emulator.GetCell(vt.Coord{X: x, Y: y}).C, " "))
		}
		out.WriteString("\n")
	}
	return out.String()
}

// await waits until the screen shows all these texts at once.
func (s *terminalScreen) await(texts ...string) *terminalScreen {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		shown := s.shown()
		if !slices.ContainsFunc(texts, func(want string) bool { return !strings.Contains(shown, want) }) {
			return s
		}
		if time.Now().After(deadline) {
			s.t.Fatalf("want %q on the screen:\n%s", texts, shown)
		}
	}
}

func (s *terminalScreen) press(keys string) *terminalScreen {
	s.keys += len(keys)
	_, _ = s.terminal.WriteString(keys)
	return s
}

// close waits for curator to end, and returns all that it wrote.
func (s *terminalScreen) close() string {
	s.t.Helper()
	select {
	case <-s.ended:
	case <-time.After(2 * time.Minute):
		s.t.Fatalf("curator is still running:\n%s", s.shown())
	}
	_ = s.cmd.Wait()
	return s.output.String()
}

func (w *world) waiting() []history.Entry {
	var entries []history.Entry
	w.decode(&entries, "review")
	return entries
}

func TestManyProposalsAreSortedInFewKeys(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	long := time.Now().AddDate(0, 0, -200).UTC().Format(time.RFC3339)
	files, records, kept := map[string]string{}, []string{}, []string{}
	for _, kind := range []struct {
		folder, record string
		count          int
		isKept         bool
	}{
		{"drafts", `"created_by": "agent", "created_at": "` + long + `"`, 70, false},
		{"mine", `"use_count": 9, "last_used_at": "` + long + `"`, 30, true},
		{"notes", `"created_by": "agent", "use_count": 2, "last_used_at": "` + long + `"`, 37, false},
		{"taxes", `"created_by": "agent", "use_count": 2, "last_used_at": "` + long + `"`, 12, true},
	} {
		for i := range kind.count {
			name := fmt.Sprintf("%s-%02d", kind.folder, i)
			files[kind.folder+"/"+name+"/SKILL.md"] = skillText(name)
			records = append(records, fmt.Sprintf("%q: {%s}", name, kind.record))
			if kind.isKept {
				kept = append(kept, kind.folder+"/"+name)
			}
		}
	}
	records = append(records, `"gone-today": {"last_used_at": "`+time.Now().UTC().Format(time.RFC3339)+`"}`)
	files[".usage.json"] = "{" + strings.Join(records, ",") + "}"
	w.write(files)
	if out := w.curator("run", "--review"); !strings.Contains(out, "  149 because review is on, such as archive: ") {
		t.Errorf("many proposals should be summed up by their reason:\n%s", out)
	}

	s := w.openScreen("review")
	s.await("149 proposals", "(79) archive idle skills: review is on", "(70) archive idle skills with no known use")
	s.press("/tax\r").await(`12 with "tax"`, "2 uses, last 200d ago", "How to do taxes-00.")
	s.press("R/mine\r").await("9 uses").press("R/\r").await("42 to reject").press("Aq").await("Accept 107 and reject 42?")
	out := s.press("y").close()
	if live := w.livePaths(); !slices.Equal(live, kept) || len(w.waiting()) > 0 || s.keys >= 20 {
		t.Fatalf("after %d keys, %v are live:\n%s", s.keys, live, out)
	}
	t.Logf("%d keys", s.keys)
}

func TestARunSaysWhatLandedBeforeItAsks(t *testing.T) {
	t.Parallel()
	const deep = "a-long-category/and-another-one/deep/the-name"
	w := newWorld(t)
	long := time.Now().AddDate(0, 0, -200).UTC().Format(time.RFC3339)
	w.write(map[string]string{
		deep + "/SKILL.md": skillText("the-name"), "old/SKILL.md": skillText("old"),
		".usage.json": fmt.Sprintf(`{"the-name": {"last_used_at": %[1]q}, "gone-today": {"last_used_at": %[2]q},
			"old": {"last_used_at": %[1]q, "created_by": "agent"}}`, long, time.Now().UTC().Format(time.RFC3339)),
	})
	s := w.openScreen("run").await("Landed 1 change that needed no review.", "Waiting for you (1):", "1 → 0 skills.")
	out := s.press("v\n").await("1 undecided", " …/deep/the-name ").press("q").close()
	if !strings.Contains(out, "Nothing was decided.") || !slices.Equal(w.livePaths(), []string{deep}) {
		t.Errorf("%v are live after:\n%s", w.livePaths(), out)
	}
}

func TestTheScreenChangesNothingUnconfirmed(t *testing.T) {
	t.Parallel()
	const escape = "\x1b]0;owned\x07"
	w := newWorld(t)
	w.write(map[string]string{
		"a/SKILL.md": "---\nname: a\ndescription: \"备份 \\e]0;owned\\a\"\n---\n", "b/SKILL.md": skillText("b"),
	})
	w.writeUsage(map[string]int{"a": 100, "b": 100})
	w.curator("run", "--review")
	for _, keys := range []string{"Aqn", "A\x03", "\x1b[200~Aqy\x1b[201~q", "AUq", "/none\rAad\tq"} {
		out := w.openScreen("review").await("2 undecided", "owned").press(keys).close()
		if len(w.waiting()) != 2 || strings.Contains(out, escape) {
			t.Fatalf("after %q:\n%q", keys, out)
		}
	}

	// A proposal that goes out of date while the screen is open does not cost the other decisions.
	s := w.openScreen("review").await("2 undecided")
	w.write(map[string]string{"a/SKILL.md": skillText("a")})
	var status statusReport
	if w.decode(&status, "status"); status.Waiting != 1 {
		t.Errorf("status counts %d proposals, and one of two is outdated", status.Waiting)
	}
	if out := s.press("Aqy").close(); !strings.Contains(out, "a has changed") || !slices.Equal(w.livePaths(), []string{"a"}) {
		t.Errorf("%v are live after:\n%s", w.livePaths(), out)
	}
}

// proposeFuse queues a merge that supersedes one block and has two conflicts.
func proposeFuse(t *testing.T) (w *world, id string) {
	w = newWorld(t)
	w.write(map[string]string{
		"dump/SKILL.md": skillText("dump") + "\nNever run `pg_dump -j 8` on https://db.test.\n\nWrite out/a.sql.\n\nKeep 7 days.\n",
		"save/SKILL.md": skillText("save") + "\nUse pg_dump.\n\nWrite out/b.sql.\n\nKeep 9 days.\n",
	})
	w.writeUsage(map[string]int{"dump": 1})
	w.curator("init")
	location := library.Location{Dir: w.lib(), Home: w.home + "/.hermes", InHome: true}
	r, err := repo.Open(repo.Options{Location: location, Settings: settings.Default()})
	if err == nil {
		err = r.Write(t.Context(), repo.Normal, func(tx *repo.Tx) error {
			in := change.Intent{Action: change.Merge, Kind: change.Fuse, Skills: []string{"dump", "save"}, Into: "u"}
			outline, _ := change.NewOutline(tx.Tree, in)
			file, _ := outline.Conflict("the file", 3, 7)
			days, _ := outline.Conflict("the days", 4, 8)
			in.Basis, in.Conflicts, in.Plan = outline.Basis, []change.Conflict{file, days}, &change.Plan{
				Files:      []change.PlanFile{{Parts: []change.Part{{Blocks: "6,3,7,4,8"}}}},
				Superseded: []change.Supersession{{Blocks: "2", By: 6, Reason: "Shorter."}},
			}
			p, err := tx.Enqueue(change.Proposal{Intent: in, Actor: change.Curator, Why: "review is on"})
			if id = p.ID; err != nil {
				return err
			}
			return review.Rebuild(t.Context(), tx)
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return w, id
}

const settledText = "---\nUse pg_dump.\n\nWrite out/b.sql.\n\nKeep 7 days.\n\nKeep 9 days.\n"

func TestAConflictIsSettledOnTheScreen(t *testing.T) {
	t.Parallel()
	w, _ := proposeFuse(t)
	s := w.openScreen("review").await("1 undecided").press("A").await("one by one", "0 to accept")
	s.press("j").await("1 superseded; 2 open conflicts").press("a").await("First pick a side", "[1] dump, 1 use, changed 2")
	s.press("1").await("Picked: 1").press("u2").await("Picked: 2", "! path gone: out/a.sql").press("baqy").close()
	if got := w.files()["u/SKILL.md"]; !strings.HasSuffix(got, settledText) {
		t.Errorf("got %q", got)
	}
}

func TestAConflictIsSettledByAFlag(t *testing.T) {
	t.Parallel()
	w, id := proposeFuse(t)
	before := w.files()
	shown := strings.Join(strings.Fields(w.curator("review", id)), " ")
	for _, want := range []string{
		"into u fuse: 5 blocks kept, 2 repeated, 1 superseded; 2 open conflicts tokens per task: dump ",
		"Write out/a.sql. | Write out/b.sql.", "on https://db.test. | Use pg_dump.", "waits because its skills disagree",
		"! prohibition gone: Never run `pg_dump -j 8` on https://db.test !",
		"! command gone: pg_dump -j 8", "! url gone: https://db.test", "! number gone: 8",
	} {
		if !strings.Contains(shown, want) {
			t.Errorf("want %q in %s", want, shown)
		}
	}
	w.curator("run", "--yes")
	w.curator("accept", "--all")
	for want, picks := range map[string][]string{
		"disagree on the file": nil, "disagree on the days": {"--pick", "1"},
		"3 picks for 2 conflicts": {"--pick", "1,1,1"}, `"3" is no side`: {"--pick", "3"},
	} {
		if _, err := w.try(append([]string{"accept", id}, picks...)...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %s", picks, err, want)
		}
	}
	w.requireFiles(before, "while a conflict is open")
	w.curator("accept", id, "--pick", "2", "--pick", "both")
	if got := w.files()["u/SKILL.md"]; !strings.HasSuffix(got, settledText) {
		t.Errorf("got %q", got)
	}
	w.curator("revert", id)
	w.requireFiles(before, "after the undo")
}
