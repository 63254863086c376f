package testenv

import (
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
)

var buildOnce = sync.OnceValues(func() (string, error) {
	binary := filepath.Join(moduleRoot, "bin", "test", "curator")
	build := exec.Command("go", "build", "-tags=urfave_cli_no_docs", "-ldflags=-s -w", "-o", binary, "./cmd/curator")
	build.Dir, build.Env = moduleRoot, append(build.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return string(out), err
	}
	return binary, nil
})

// Binary builds curator as it is released, once, and returns its path. Call it before [Isolate].
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := buildOnce()
	if err != nil {
		t.Fatalf("go build: %v\n%s", err, binary)
	}
	return binary
}
