package main

import (
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() { scriptCommands["machine"] = scriptMachine }

// machine NAME: carry on in the Hermes home $WORK/NAME.
func scriptMachine(ts *testscript.TestScript, _ bool, args []string) {
	home := filepath.Join(ts.Getenv("WORK"), args[0])
	ts.Check(os.MkdirAll(home, 0o755))
	ts.Setenv("HERMES_HOME", home)
	ts.Setenv("LIB", filepath.Join(home, "skills"))
}
