// Package testenv gives tests a clean home, real git, and the shared data where it is present.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// moduleRoot is found at start-up, before a test can change the directory.
var moduleRoot = findModuleRoot()

func findModuleRoot() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Root returns the checkout's top folder.
func Root() string { return moduleRoot }

// Environ returns an environment for a child process with home as HOME and nothing of the user's but PATH.
func Environ(home string) []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"USERPROFILE=" + home,
		"HERMES_HOME=" + filepath.Join(home, ".hermes"),
		"TMPDIR=" + os.TempDir(),
		"GIT_CONFIG_NOSYSTEM=1",
		// The race detector otherwise sleeps for a second as each child exits.
		"GORACE=atexit_sleep_ms=0",
	}
}

// Isolate gives this process the [Environ] of a new temporary home until the test ends, and returns that home.
func Isolate(t testing.TB) string {
	t.Helper()
	home := t.TempDir()
	clean := Environ(home)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "" {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for _, pair := range clean {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return home
}

// Write creates files, keyed by slash-separated path, under dir.
func Write(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

// Git runs git in dir as a person with no configuration would, and returns its trimmed output.
func Git(t testing.TB, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, Environ(t.TempDir())
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("git %s: %v\n%s", strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// Slow skips a test under -short. These are the ones that the race detector would make ten times slower.
func Slow(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("slow")
	}
}

// Shared returns the path of a file in the shared data beside the checkout, and skips the test without it.
func Shared(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(moduleRoot, "..", "shared", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("needs ../shared/%s, which is not part of this repository", name)
	}
	return path
}

// Corpus unpacks the public skills and returns the folder that holds their three libraries.
func Corpus(t testing.TB) string {
	t.Helper()
	Slow(t)
	return unpack(t, "corpus/public-skills.tar.gz")
}

// CapturedHome unpacks a home that Hermes wrote around 2026-12-25, and returns its .hermes folder.
func CapturedHome(t testing.TB) string {
	t.Helper()
	return filepath.Join(unpack(t, "hermes/captured/home.tar.gz"), ".hermes")
}

func unpack(t testing.TB, name string) string {
	t.Helper()
	archive, dir := Shared(t, name), t.TempDir()
	out, err := exec.CommandContext(t.Context(), "tar", "--no-same-owner", "-xzf", archive, "-C", dir).CombinedOutput()
	if err != nil {
		t.Fatalf("unpack %s: %v\n%s", name, err, out)
	}
	return dir
}

// HermesVenv returns the virtual environment that holds Hermes from PyPI, and skips the test without one.
// Call it before [Isolate].
func HermesVenv(t testing.TB) string {
	t.Helper()
	venv := os.Getenv("HERMES_VENV")
	if venv == "" {
		t.Skip("needs Hermes from PyPI: run make e2e, or set HERMES_VENV")
	}
	return venv
}

// Output runs a command, which must succeed, and returns its standard output.
func Output(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, stderr.String())
	}
	return string(out)
}
