//go:build e2e_model

// Package model_test runs curator against a real, very small model behind llama.cpp. Run it with: make e2e-model
package model_test

import (
	"cmp"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	serverKey     = "only-for-this-test"
	serverContext = 4096
)

// startServer serves MODEL_GGUF on loopback until the test ends, and returns the base URL.
func startServer(t *testing.T) string {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("LLAMA_SERVER"), "llama-server"))
	if err != nil || os.Getenv("MODEL_GGUF") == "" {
		t.Fatalf("this test needs llama.cpp's llama-server (or LLAMA_SERVER) and MODEL_GGUF: %v", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := fmt.Sprint(listener.Addr().(*net.TCPAddr).Port)
	listener.Close()

	log := filepath.Join(t.TempDir(), "server.log")
	args := []string{
		"--model", os.Getenv("MODEL_GGUF"), "--host", "127.0.0.1", "--port", port, "--api-key", serverKey, "--log-file", log,
		"--ctx-size", fmt.Sprint(serverContext), "--parallel", "1", "--threads", "1", "--seed", "1", "--jinja",
	}
	if strings.HasPrefix(filepath.Base(os.Getenv("MODEL_GGUF")), "smollm2") {
		args = append(args, "--chat-template-file", "tools.jinja")
	}
	server := exec.CommandContext(t.Context(), program, args...)
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = server.Wait() })

	root := "http://127.0.0.1:" + port
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if resp, err := http.Get(root + "/health"); err == nil {
			resp.Body.Close()
			if resp.StatusCode == http.StatusOK {
				return root + "/v1"
			}
		}
	}
	said, _ := os.ReadFile(log)
	t.Fatalf("llama-server did not come up:\n%s", said)
	return ""
}
