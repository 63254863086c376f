//go:build unix

package repo

import "golang.org/x/sys/unix"

func isWritable(dir string) bool { return unix.Access(dir, unix.W_OK) == nil }
