//go:build unix

package gitstore

import (
	"os"
	"os/exec"
	"syscall"
)

// shareLock locks a note and lets git inherit it, so that it stays locked until both curator and git have gone.
func shareLock(note *os.File, cmd *exec.Cmd) {
	if syscall.Flock(int(note.Fd()), syscall.LOCK_EX) == nil {
		cmd.ExtraFiles = append(cmd.ExtraFiles, note)
	}
}

func isLockShared(note string) bool {
	file, err := os.Open(note)
	if err != nil {
		return false
	}
	defer file.Close()
	return syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == syscall.EWOULDBLOCK
}
