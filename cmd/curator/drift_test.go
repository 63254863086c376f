package main

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"curator/internal/hermes"
	"curator/internal/hermes/stores/sample"
)

func init() {
	scriptCommands["managed"] = scriptManaged
	scriptCommands["replace"] = scriptReplace
	scriptCommands["shipped"] = scriptShipped
	scriptCommands["drifts"] = scriptDrifts
}

var scriptEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r")

// managed SESSION MINUTES-AGO KEY VALUE...: state.db gets a skill_manage call, which with ! has failed. No file changes.
func scriptManaged(ts *testscript.TestScript, neg bool, args []string) {
	minutes, err := strconv.Atoi(args[1])
	ts.Check(err)
	result, arguments := sample.OK, args[2:]
	if neg {
		result = `{"success": false, "error": "no"}`
	}
	for i, argument := range arguments {
		arguments[i] = scriptEscapes.Replace(argument)
	}
	ts.Check(sample.WriteSessions(ts.Getenv("HERMES_HOME"), sample.Session{
		ID: args[0], Source: "cli", Start: time.Now().Add(-time.Duration(minutes) * time.Minute),
		Turns: []sample.Turn{sample.Call("skill_manage", result, arguments...)},
	}))
}

// replace FILE OLD NEW: replace text wherever a file has it.
func scriptReplace(ts *testscript.TestScript, _ bool, args []string) {
	content, old := ts.ReadFile(args[0]), scriptEscapes.Replace(args[1])
	if !strings.Contains(content, old) {
		ts.Fatalf("%s does not hold %q", args[0], old)
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(content, old, scriptEscapes.Replace(args[2]))), 0o644))
}

// shipped PATH...: Hermes's manifest lists these skills as they are now. A later line wins.
func scriptShipped(ts *testscript.TestScript, _ bool, args []string) {
	for _, skill := range args {
		files, dir := map[string][]byte{}, os.DirFS(filepath.Join(ts.Getenv("LIB"), skill))
		ts.Check(fs.WalkDir(dir, ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files[name], err = fs.ReadFile(dir, name)
			}
			return err
		}))
		scriptAppend(ts, false, []string{filepath.Join(ts.Getenv("LIB"), ".bundled_manifest"), filepath.Base(skill) + ":" + hermes.BundledHash(files)})
	}
}

// drifts PATH=STATUS...: drift gives these statuses, both for the whole library and for each skill alone.
func scriptDrifts(ts *testscript.TestScript, _ bool, args []string) {
	statuses := func(args ...string) map[string]string {
		ts.Check(ts.Exec("curator", append([]string{"drift", "--json"}, args...)...))
		var drifts []struct{ Path, Status string }
		ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &drifts))
		byPath := map[string]string{}
		for _, drift := range drifts {
			byPath[drift.Path] = drift.Status
		}
		return byPath
	}
	all := statuses()
	for _, pair := range args {
		skill, want, _ := strings.Cut(pair, "=")
		if all[skill] != want || want != "" && statuses(skill)[skill] != want {
			ts.Fatalf("%s is not %q both alone and in %v", skill, want, all)
		}
	}
}
