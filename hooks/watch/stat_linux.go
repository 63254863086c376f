package watch

import (
	"io/fs"
	"syscall"
	"time"
)

// changeTime returns when a file was last written, renamed or given another mode. Unlike mtime, it cannot be set back.
func changeTime(info fs.FileInfo) time.Time {
	return time.Unix(info.Sys().(*syscall.Stat_t).Ctim.Unix())
}
