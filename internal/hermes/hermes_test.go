package hermes

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

func TestFindHome(t *testing.T) {
	user := t.TempDir()
	testenv.Write(t, user, map[string]string{
		".hermes/profiles/work/SOUL.md": "",
		"other/active_profile":          "\ufeffplay\r\n", "other/profiles/play/SOUL.md": "", "other/profiles/work/SOUL.md": "",
	})
	for _, tt := range []struct{ name, configured, profile, want string }{
		{"the usual place", "", "", ".hermes"},
		{"a flag", "", "Work", ".hermes/profiles/work"},
		{"default is the root", ".hermes/profiles/work", "default", ".hermes"},
		{"HERMES_HOME", "bare", "", "bare"},
		{"the active profile beats a plain HERMES_HOME", "other", "", "other/profiles/play"},
		{"but not one that names a profile", "other/profiles/work", "", "other/profiles/work"},
		{"a missing profile", "", "nobody", ""},
		{"a name that leads out", "", "../profiles", ""},
	} {
		env := map[string]string{"HOME": user}
		if tt.configured != "" {
			env["HERMES_HOME"] = filepath.Join(user, tt.configured)
		}
		got, err := FindHome(tt.profile, func(name string) string { return env[name] })
		if (err != nil) != (tt.want == "") || err == nil && got != filepath.Join(user, tt.want) {
			t.Errorf("%s: got %q, %v", tt.name, got, err)
		}
	}
}

func TestParseTime(t *testing.T) {
	want := time.Date(2026, 5, 1, 13, 5, 0, 0, time.UTC)
	for _, spelling := range []string{
		"2026-05-01T13:05:00+00:00", "2026-05-01T13:05:00.000000Z", "2026-05-01T15:05:00+0200", "2026-05-01 13:05:00", " 2026-05-01t13:05z ",
		"2026/5/1 13:05", "May 1, 2026 1:05 pm", "Fri, 01 May 2026 13:05:00 GMT", "1777640700", "1777640700000",
	} {
		if got, ok := ParseTime(spelling); !ok || !got.Equal(want) {
			t.Errorf("%q: got %v", spelling, got)
		}
	}
	for _, unclear := range []string{"01/05/2026", "yesterday", "46143", "NaN"} {
		if got, ok := ParseTime(unclear); ok {
			t.Errorf("%q: guessed %v", unclear, got)
		}
	}
}

func TestEditUsageWritesAsHermesDoes(t *testing.T) {
	library := t.TempDir()
	testenv.Write(t, library, map[string]string{UsageFile: "\ufeff" + `{"z": {"extra": [1e3, "<&>"], "pinned": "True"}, "note": 5, "记": {}}`})
	edits := []RecordEdit{{Key: "z", State: Archived}, {Key: "absent", Pinned: new(false)}}
	if err := EditUsage(t.Context(), library, edits, time.Date(2026, 5, 1, 13, 5, 42, 120_000_000, time.UTC)); err != nil {
		t.Fatal(err)
	}
	const want = `{
  "note": 5,
  "z": {
    "archived_at": "2026-05-01T13:05:42.120000+00:00",
    "extra": [
      1e3,
      "<&>"
    ],
    "pinned": "True",
    "state": "archived"
  },
  "记": {}
}`
	if got, _ := os.ReadFile(filepath.Join(library, UsageFile)); string(got) != want {
		t.Errorf("got:\n%s", got)
	}
	if usage, err := ReadUsage(library); err != nil || !usage["z"].Pinned || len(usage) != 2 {
		t.Errorf("read back %+v, %v", usage, err)
	}
}

func TestADamagedFileIsNeverEmpty(t *testing.T) {
	for _, content := range []string{"", " \n", "null", "[]", `{"a": {"pinned": true`, "\x00\x00\x00\x00"} {
		library := t.TempDir()
		testenv.Write(t, library, map[string]string{UsageFile: content})
		_, readErr := ReadUsage(library)
		editErr := EditUsage(t.Context(), library, []RecordEdit{{Key: "a", State: Stale}}, time.Now())
		after, _ := os.ReadFile(filepath.Join(library, UsageFile))
		if !errors.As(readErr, new(*DamagedError)) || editErr == nil || string(after) != content {
			t.Errorf("%q: read %v, edit %v, left %q", content, readErr, editErr, after)
		}
	}
}

func TestParseJobs(t *testing.T) {
	for _, content := range []string{
		`{"jobs": [{"skills": ["a", " b "], "skill": "a"}]}`,
		`[{"skills": "a, b", "id": 7, "schedule": "daily"}]`,
		"{\"jobs\": [{\"prompt\": \"a \\\" raw\nline\", \"skills\": [\"a\"], \"skill\": \"b\"}]}",
	} {
		if jobs, err := parseJobs(content); err != nil || len(jobs) != 1 || !slices.Equal(jobs[0].Skills, []string{"a", "b"}) {
			t.Errorf("%s: got %+v, %v", content, jobs, err)
		}
	}
	for _, content := range []string{`{"tasks": [{"skill": "a"}]}`, `{"jobs": {"a": 1}}`, `[{"skills": {"a": 1}}]`} {
		if _, err := parseJobs(content); err == nil {
			t.Errorf("%s: read as if it protected nothing", content)
		}
	}
}

// The vectors come from running Hermes.
func TestHashes(t *testing.T) {
	files := map[string][]byte{"SKILL.md": []byte("hi\n"), "a/b": []byte("1"), "a.md": []byte("2")}
	if got := BundledHash(files) + " " + ContentHash(files); got != "a2fb105f52e79e3e214d46f915953dac sha256:139b19db346aced3" {
		t.Errorf("got %s", got)
	}
}

func FuzzStateFiles(f *testing.F) {
	f.Add(`{"a": {"pinned": 1, "last_used_at": "2026-05-01"}, "b": []}`)
	f.Add(`{"jobs": [{"skills": ["a"], "schedule": {"minutes": "5"}}], "installed": {"a": {"install_path": "/"}}}`)
	f.Fuzz(func(t *testing.T, content string) {
		home := t.TempDir()
		testenv.Write(t, home, map[string]string{UsageFile: content, runStateFile: content, "cron/jobs.json": content, ".hub/lock.json": content})
		_, jobsErr := ReadJobs(home)
		_, hubErr := ReadHubLock(home)
		_, stateErr := ReadRunState(home)
		before, usageErr := ReadUsage(home)
		for _, err := range []error{jobsErr, hubErr, stateErr, usageErr} {
			if err != nil && !strings.Contains(err.Error(), home) {
				t.Errorf("the error names no file: %v", err)
			}
		}
		if usageErr != nil {
			return
		}
		err := EditUsage(t.Context(), home, []RecordEdit{{Key: "edited", State: Stale}}, time.Now())
		after, _ := ReadUsage(home)
		for key, record := range before {
			if err != nil || record.Pinned != after[key].Pinned {
				t.Errorf("editing another record changed %q: %v", key, err)
			}
		}
	})
}
