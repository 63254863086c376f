package stores

import (
	"bufio"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/internal/hermes/stores/sample"
	"curator/internal/testenv"
)

var start = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

// TestMain lets the test binary stand in for Hermes: SQLite shares its locks and index within a process.
func TestMain(m *testing.M) {
	path := os.Getenv("STORES_TEST_WRITER")
	if path == "" {
		os.Exit(m.Run())
	}
	db, _ := sql.Open("sqlite", path)
	db.SetMaxOpenConns(1)
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		_, err := db.Exec(lines.Text())
		fmt.Println(err)
	}
}

func startWriter(t *testing.T, home string) (run func(string), kill func()) {
	t.Helper()
	cmd := exec.Command(os.Args[0])
	cmd.Env = append(testenv.Environ(home), "STORES_TEST_WRITER="+StateDB(home))
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	must(t, cmd.Start())
	kill = func() { _, _ = cmd.Process.Kill(), cmd.Wait() }
	t.Cleanup(kill)
	replies := bufio.NewReader(out)
	return func(query string) {
		fmt.Fprintln(in, query)
		if reply, _ := replies.ReadString('\n'); reply != "<nil>\n" {
			t.Errorf("%s: %s", query, reply)
		}
	}, kill
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newHome(t *testing.T, turns ...sample.Turn) string {
	t.Helper()
	home := t.TempDir()
	must(t, sample.WriteSessions(home, sample.Session{ID: "s1", Source: "cli", Start: start, Turns: turns}))
	return home
}

func execSQL(t *testing.T, path, query string, args ...any) {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	defer db.Close()
	_, err = db.Exec(query, args...)
	must(t, err)
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		must(t, err)
		files[entry.Name()] = string(data)
	}
	return files
}

func TestReadingSeesEveryRowAndTouchesNothing(t *testing.T) {
	t.Parallel()
	home := filepath.Join(t.TempDir(), "odd #1 100% 家")
	must(t, os.Rename(newHome(t), home))
	check := func(state string, want int) {
		t.Helper()
		before := contents(t, home)
		if sessions, err := Sessions(t.Context(), home); err != nil || len(sessions) != want {
			t.Errorf("%s: got %d sessions, want %d: %v", state, len(sessions), want, err)
		}
		if !maps.Equal(before, contents(t, home)) {
			t.Errorf("%s: reading changed the home", state)
		}
	}
	check("closed", 1)
	run, kill := startWriter(t, home)
	run("INSERT INTO sessions (id) VALUES ('in the log')")
	run("BEGIN; INSERT INTO sessions (id) VALUES ('not committed')")
	check("being written", 2)
	kill()
	check("after a crash", 2)
	must(t, os.Remove(StateDB(home)+"-shm"))
	check("restored without its index", 2)
}

func TestReadingDuringWritesAndCheckpoints(t *testing.T) {
	t.Parallel()
	home := newHome(t)
	run, _ := startWriter(t, home)
	run("PRAGMA busy_timeout=5000; PRAGMA synchronous=OFF; PRAGMA wal_autocheckpoint=8; SELECT count(*) FROM sessions")
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 600 {
			run(fmt.Sprintf("INSERT INTO sessions (id) VALUES ('a%d'), ('b%d')", i, i))
		}
	}()
	for finished := false; !finished; {
		select {
		case <-done:
			finished = true
		default:
		}
		sessions, err := Sessions(t.Context(), home)
		if err != nil || len(sessions)%2 != 1 || finished && len(sessions) != 1201 {
			t.Errorf("got %d sessions: %v", len(sessions), err)
		}
	}
}

func TestMissingOldAndDamagedDatabases(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	if last, err := LastActivity(t.Context(), home); err != nil || !last.IsZero() {
		t.Errorf("missing: got %v, %v", last, err)
	}
	execSQL(t, StateDB(home), "CREATE TABLE sessions (id, started_at); INSERT INTO sessions VALUES ('old', '2026-03-01T09:00:00Z')")
	if sessions, err := Sessions(t.Context(), home); err != nil || len(sessions) != 1 || !sessions[0].Started.Equal(start) {
		t.Errorf("old schema: got %v, %v", sessions, err)
	}
	testenv.Write(t, home, map[string]string{"state.db": strings.Repeat("not a database", 100)})
	if _, err := LastActivity(t.Context(), home); err == nil || !strings.Contains(err.Error(), "state.db") {
		t.Errorf("damaged: got %v", err)
	}
}
