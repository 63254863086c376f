package main

import (
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["kill-before"] = scriptKillBefore }

// kill-before STEP PROGRAM ARGS...: exec, and kill the process before the write step of that name.
func scriptKillBefore(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("TEST_KILL_AT", args[0])
	defer ts.Setenv("TEST_KILL_AT", "")
	if err := ts.Exec(args[1], args[2:]...); err == nil || !strings.Contains(ts.ReadFile("stderr"), "killed before: "+args[0]) {
		ts.Fatalf("%s was not killed before the step %s", args[1], strconv.Quote(args[0]))
	}
}
