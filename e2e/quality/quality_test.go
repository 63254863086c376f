//go:build e2e_model

// Package quality_test measures what a model's merges do for an agent, on labelled public skills.
//
// Each stage reads the work folder and rebuilds its own part of it. The model's answers are kept there too,
// so a stage that is run again asks only what it has not asked before.
package quality_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"curator/internal/testenv"
)

// A study is one measurement: a work folder, and the model that answers.
type study struct {
	labels
	dir      string
	endpoint endpoint
}

// The homes in the work folder: as copied, after the run, after review, and for the test of descriptions.
const (
	before    = "before"
	proposed  = "proposed"
	after     = "after"
	described = "described"
)

func TestQuality(t *testing.T) {
	dir := os.Getenv("QUALITY_DIR")
	if dir == "" {
		t.Skip("needs a work folder: run make e2e-quality, or set QUALITY_DIR")
	}
	s := study{labels: readLabels(t), dir: dir, endpoint: endpointFromEnv()}
	s.runStages(t)
}

func (s study) runStages(t *testing.T) {
	corpus := testenv.Corpus(t)
	for _, stage := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"copy", func(t *testing.T) { s.copySkills(t, corpus) }},
		{"merge", s.merge},
		{"accept", s.accept},
		{"route-before", func(t *testing.T) { s.route(t, before) }},
		{"route-after", func(t *testing.T) { s.route(t, after) }},
		{"descriptions", s.tryDescriptions},
		{"table", s.printTable},
	} {
		if !t.Run(stage.name, stage.run) {
			t.FailNow()
		}
	}
}

func (s study) copySkills(t *testing.T, corpus string) {
	check(t, os.RemoveAll(s.home(before)))
	for _, source := range s.Skills {
		check(t, os.CopyFS(filepath.Join(s.library(before), inLibrary(source)), os.DirFS(filepath.Join(corpus, source))))
	}
	// The model is shown the files' dates. If they varied, no answer could be used again.
	date := time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)
	check(t, filepath.WalkDir(s.library(before), func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(name, date, date)
	}))
	s.checkLabels(t, readLibrary(t, s.library(before)))
}

func (s study) home(name string) string { return filepath.Join(s.dir, name) }

func (s study) library(name string) string { return filepath.Join(s.home(name), ".hermes", "skills") }

// copyHome replaces the folder at target.
func (s study) copyHome(t *testing.T, name, target string) {
	t.Helper()
	check(t, os.RemoveAll(target))
	out, err := exec.CommandContext(t.Context(), "cp", "-a", s.home(name), target).CombinedOutput()
	if err != nil {
		t.Fatalf("%s is missing; run the earlier stages first: %v\n%s", s.home(name), err, out)
	}
}

// curator runs the released binary in a home. Its error holds what the command wrote to standard error.
func (s study) curator(t *testing.T, home string, env []string, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), args...)
	cmd.Env = append(testenv.Environ(s.home(home)), env...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("curator %s: %w: %s", strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, err
}

func (s study) save(t *testing.T, name string, record any) {
	t.Helper()
	check(t, writeJSON(filepath.Join(s.dir, name), record))
}

func load[Record any](t *testing.T, s study, name string) (record Record) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		t.Fatalf("run the earlier stages first: %v", err)
	}
	check(t, json.Unmarshal(data, &record))
	return record
}

// forget removes records that a stage is about to outdate, so that the table cannot mix two runs.
func (s study) forget(t *testing.T, names ...string) {
	for _, name := range names {
		check(t, os.RemoveAll(filepath.Join(s.dir, name)))
	}
}

func writeJSON(file string, value any) error {
	var data bytes.Buffer
	encoder := json.NewEncoder(&data)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := errors.Join(encoder.Encode(value), os.MkdirAll(filepath.Dir(file), 0o755)); err != nil {
		return err
	}
	if err := os.WriteFile(file+".part", data.Bytes(), 0o644); err != nil {
		return err
	}
	return os.Rename(file+".part", file)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
