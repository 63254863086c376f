//go:build !unix

package gitstore

import (
	"os"
	"os/exec"
)

// A child inherits no lock here.

func shareLock(*os.File, *exec.Cmd) {}

func isLockShared(string) bool { return false }
