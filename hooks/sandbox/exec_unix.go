//go:build unix

package sandbox

import (
	"os"
	"syscall"
)

// Exec replaces this process with a command line, so that signals and the exit status are its own.
func Exec(argv []string) error { return syscall.Exec(argv[0], argv, os.Environ()) }
