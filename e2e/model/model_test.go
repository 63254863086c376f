//go:build e2e_model

package model_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

const (
	pinned = "data/pg-dump-offsite"
	evals  = `{"evals": [{"prompt": "Which command backs up a PostgreSQL database?", "expectations": ["Names pg_dump"]}]}`
)

var descriptions = map[string]string{
	"data/pg-dump-nightly": "Back up a PostgreSQL database with pg_dump every night",
	"data/pg-dump-weekly":  "Back up a PostgreSQL database with pg_dump every week",
	"data/pg-dump-check":   "Check a PostgreSQL database backup made with pg_dump",
	pinned:                 "Back up a PostgreSQL database with pg_dump to another site",
	"home/sourdough":       "Feed a sourdough starter and bake bread",
	"home/tax-return":      "Collect receipts for the yearly tax return",
}

// user is someone with a small library, and a real model to point curator at.
type user struct {
	t           *testing.T
	binary, lib string
	env         []string
}

func newUser(t *testing.T, url string, settings ...string) user {
	home := t.TempDir()
	u := user{t: t, binary: testenv.Binary(t), lib: filepath.Join(home, ".hermes", "skills")}
	u.env = slices.Concat(testenv.Environ(home), []string{
		"CURATOR_LLM_BASE_URL=" + url, "CURATOR_LLM_MODEL=small", "CURATOR_LLM_API_KEY=" + serverKey,
		fmt.Sprint("CURATOR_LLM_CONTEXT_LENGTH=", serverContext), "CURATOR_LLM_MAX_REPLY_TOKENS=256",
		"CURATOR_MAX_ITERATIONS=8", "CURATOR_MAX_MINUTES=8", "CURATOR_CONCURRENCY=1",
	}, settings)
	files := map[string]string{"data/pg-dump-nightly/evals/evals.json": evals}
	for skill, description := range descriptions {
		files[skill+"/SKILL.md"] = fmt.Sprintf("---\nname: %s\ndescription: %s\n---\n\n%[2]s.\nRun scripts/go.sh.\n", path.Base(skill), description)
		files[skill+"/scripts/go.sh"] = "echo " + description + "\n" // It names no path, which a merge would rewrite.
	}
	testenv.Write(t, u.lib, files)
	u.curator("pin", pinned)
	return u
}

// curator fails the test unless the command ends by itself, with success or an explained failure.
func (u user) curator(args ...string) (stdout, stderr string) {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), 10*time.Minute)
	defer cancel()
	var out, errOut bytes.Buffer
	cmd := exec.CommandContext(ctx, u.binary, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = u.env, &out, &errOut
	err := cmd.Run()
	if code := cmd.ProcessState.ExitCode(); code != 0 && (code != 1 || !strings.Contains(errOut.String(), "error:")) {
		u.t.Fatalf("curator %s: %v\n%s", strings.Join(args, " "), err, &errOut)
	}
	return out.String(), errOut.String()
}

// files reads the library, less its dot files.
func (u user) files() map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(u.lib), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(u.lib, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		u.t.Fatal(err)
	}
	return files
}

type report struct {
	Run          string
	Consolidated []struct{ Name, Into string }
	Commits      []struct{ Subject string }
	ToolCalls    []struct{ Name, Arguments string } `json:"tool_calls"`
	Final        string                             `json:"llm_final"`
	Summary      string                             `json:"llm_summary"`
	Error        string                             `json:"llm_error"`
}

// runLosesNothing runs curator, checks the library whatever the model did, and undoes the run.
func (u user) runLosesNothing() report {
	t := u.t
	before := u.files()
	stdout, stderr := u.curator("run", "--yes", "--json")
	var r report
	if err := json.Unmarshal([]byte(stdout), &r); err != nil {
		t.Fatalf("no report: %v\n%s", err, stderr)
	}
	t.Logf("%+v\n%s", r, stderr)

	after := u.files()
	for name, content := range before {
		archived, _ := os.ReadFile(filepath.Join(u.lib, ".archive", name))
		if _, isLive := after[name]; !isLive && string(archived) != content {
			t.Errorf("%s is neither live nor archived", name)
		}
		if strings.HasPrefix(name, pinned+"/") && after[name] != content {
			t.Errorf("%s is pinned, and has changed", name)
		}
	}
	live := slices.Collect(maps.Values(after))
	for skill := range descriptions {
		isMerged := slices.ContainsFunc(r.Consolidated, func(c struct{ Name, Into string }) bool { return c.Name == path.Base(skill) })
		if isMerged && !slices.Contains(live, before[skill+"/scripts/go.sh"]) {
			t.Errorf("%s was merged, and no live skill has its script", skill)
		}
	}
	testenv.Git(t, u.lib, "fsck", "--strict")
	if status := testenv.Git(t, u.lib, "status", "--porcelain"); status != "" {
		t.Errorf("the library is not clean:\n%s", status)
	}
	if len(r.Commits) > 0 {
		_, stderr = u.curator("revert", "--run", r.Run)
	}
	if !maps.Equal(u.files(), before) {
		t.Errorf("undoing the run did not bring the library back\n%s", stderr)
	}
	return r
}

// mergeShaped has the server force each reply into the shape of a merge, written as text, since so small a
// model rarely calls a tool by itself. The model picks the skills, good or bad, and writes the words.
func mergeShaped() string {
	choices, _ := json.Marshal(append(slices.Sorted(maps.Keys(descriptions)), "../outside"))
	const words = `{"type": "string", "pattern": "^[A-Za-z ]{20,60}$"}`
	return fmt.Sprintf(`CURATOR_LLM_EXTRA_BODY={"tools": [], "response_format": {"type": "json_object", "schema": {
		"type": "object", "required": ["name", "arguments"], "properties": {"name": {"const": "skill_merge"}, "arguments": {
			"type": "object", "required": ["sources", "umbrella", "description", "overview", "reason"], "properties": {
				"sources": {"type": "array", "minItems": 2, "maxItems": 3, "items": {"enum": %s}},
				"umbrella": {"type": "string", "pattern": "^[a-z]{2,10}-[a-z]{2,10}$"},
				"description": %s, "overview": %[2]s, "reason": %[2]s}}}}}}`, choices, words)
}

func TestRealModel(t *testing.T) {
	url := startServer(t)
	t.Run("left to itself", func(t *testing.T) {
		r := newUser(t, url).runLosesNothing()
		if r.Final == "" && len(r.ToolCalls) == 0 && !strings.Contains(r.Error, "cut off") {
			t.Error("the model was never heard from")
		}
	})
	t.Run("made to merge", func(t *testing.T) {
		if r := newUser(t, url, mergeShaped(), "CURATOR_MAX_ITERATIONS=3").runLosesNothing(); len(r.ToolCalls) == 0 {
			t.Error("no call was read from the model's text")
		}
	})
	t.Run("compare", func(t *testing.T) {
		stdout, stderr := newUser(t, url, "CURATOR_LLM_MAX_REPLY_TOKENS=128").curator("compare", "pg-dump-nightly", "none", "--runs", "1")
		t.Log(stdout, stderr)
		isEmpty := strings.Contains(stderr, "could not be read") || strings.Contains(stderr, "nothing to compare")
		if strings.Contains(stdout, "graded blind") == isEmpty {
			t.Error("want either a result, or the reason that there is none")
		}
	})
	t.Run("doctor", func(t *testing.T) {
		stdout, _ := newUser(t, url, "CURATOR_LLM_MAX_REPLY_TOKENS=32").curator("doctor")
		if t.Log(stdout); !strings.Contains(stdout, "small at custom answers") {
			t.Error("the model was not reached")
		}
	})
	for want, setting := range map[string]string{
		"refused the key": "CURATOR_LLM_API_KEY=wrong",
		"doubled slash":   "CURATOR_LLM_BASE_URL=" + strings.Replace(url, "/v1", "//v1", 1),
	} {
		t.Run(want, func(t *testing.T) {
			if r := newUser(t, url, setting).runLosesNothing(); !strings.Contains(r.Error, want) {
				t.Errorf("got %q", r.Error)
			}
		})
	}
	t.Run("overflow", func(t *testing.T) {
		u := newUser(t, url, "CURATOR_LLM_CONTEXT_LENGTH=100000", "CURATOR_LLM_MAX_REPLY_TOKENS=16")
		testenv.Write(t, u.lib, map[string]string{"data/pg-dump-nightly/SKILL.md": strings.Repeat("1 ", 2*serverContext)})
		u.curator("snapshot")
		stdout, stderr := u.curator("compare", "pg-dump-nightly", "HEAD", "none", "--runs", "1") // A goes first, so its failure is the one told.
		t.Log(stdout, stderr)
		if !strings.Contains(stdout+stderr, "larger than the model's context") {
			t.Error("the overflow is not explained")
		}
	})
}
