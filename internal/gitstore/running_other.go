//go:build !unix

package gitstore

import (
	"os"
	"os/exec"
)

// A child inherits no lock here.

func handOver(*os.File, *exec.Cmd) {}

func isHandedOver(string) bool { return false }
