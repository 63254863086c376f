package gitstore

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// unblockGit keeps git from waiting for ever on a named pipe called .gitignore or .gitattributes, until stop is called.
// Opening such a pipe for writing and closing it lets git read it as empty. Only a slow git is worth the search.
func unblockGit(ctx context.Context, workTree string) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	timer := time.AfterFunc(500*time.Millisecond, func() {
		pipes := rulePipes(ctx, workTree)
		for len(pipes) > 0 && ctx.Err() == nil {
			for _, pipe := range pipes {
				if f, err := os.OpenFile(pipe, os.O_WRONLY|syscall.O_NONBLOCK, 0); err == nil {
					_ = f.Close()
				}
			}
			time.Sleep(5 * time.Millisecond)
		}
	})
	return func() {
		timer.Stop()
		cancel()
	}
}

func rulePipes(ctx context.Context, workTree string) (pipes []string) {
	_ = fs.WalkDir(os.DirFS(workTree), ".", func(file string, entry fs.DirEntry, _ error) error {
		isPipe := entry != nil && entry.Type()&fs.ModeNamedPipe != 0
		if isPipe && (entry.Name() == ".gitignore" || entry.Name() == ".gitattributes") {
			pipes = append(pipes, filepath.Join(workTree, file))
		}
		return ctx.Err()
	})
	return pipes
}
