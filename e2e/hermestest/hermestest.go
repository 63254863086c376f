//go:build e2e || bench

// Package hermestest runs real Hermes and a real curator binary against a scripted model on loopback.
package hermestest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"curator/internal/llm/llmtest"
	"curator/internal/testenv"
)

// insideVariable marks the copy of the test that runs in the namespace.
const insideVariable = "CURATOR_E2E_OFFLINE"

// Main is a TestMain. It runs the tests with no network but loopback, where bubblewrap allows that.
func Main(m *testing.M) int {
	if os.Getenv(insideVariable) != "" {
		return m.Run()
	}
	offline := []string{"--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", "--setenv", insideVariable, "1"}
	if err := exec.Command("bwrap", append(offline, "true")...).Run(); err != nil {
		fmt.Fprintf(os.Stderr, "no network namespace (%v): only its configuration keeps Hermes on loopback\n", err)
		return m.Run()
	}
	// The build of curator will have no network either.
	download := exec.Command("go", "list", "-deps", "./cmd/curator")
	download.Dir, download.Stderr = testenv.Root(), os.Stderr
	if download.Run() != nil {
		return 1
	}
	inner := exec.Command("bwrap", slices.Concat(offline, os.Args)...)
	inner.Stdout, inner.Stderr = os.Stdout, os.Stderr
	if inner.Run() != nil {
		return 1
	}
	return 0
}

// noLookups turns off what Hermes would download or ask for by default.
const noLookups = `model_catalog: {enabled: false}
security: {tirith_enabled: false, allow_lazy_installs: false}
lsp: {enabled: false}
bedrock: {discovery: {enabled: false}}
memory: {nudge_interval: 0}
`

// User is a person with Hermes and curator installed, and an empty home folder.
type User struct {
	Home string

	t    *testing.T
	venv string
}

// New returns a user. It skips the test if Hermes is not installed.
func New(t *testing.T) *User {
	home, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &User{Home: home, t: t, venv: testenv.HermesVenv(t)}
}

// Configure points Hermes at a model. With review, each turn is followed by a background review.
func (u *User) Configure(model llmtest.Model, review bool) {
	nudge := 0
	if review {
		nudge = 1
	}
	installed, _ := filepath.Glob(filepath.Join(u.venv, "lib", "*", "site-packages", "hermes_agent-*.dist-info"))
	if len(installed) != 1 {
		u.t.Fatalf("%s does not hold one hermes-agent", u.venv)
	}
	version := strings.TrimSuffix(strings.TrimPrefix(filepath.Base(installed[0]), "hermes_agent-"), ".dist-info")
	testenv.Write(u.t, filepath.Join(u.Home, ".hermes"), map[string]string{
		"config.yaml":        llmtest.New(u.t, model).HermesConfig() + noLookups + fmt.Sprintf("skills: {creation_nudge_interval: %d}\n", nudge),
		".no-bundled-skills": "",
		// Three more look-ups are skipped while their caches are fresh.
		".update_check":                        fmt.Sprintf(`{"ts": %d, "behind": 0, "rev": null, "ver": %q}`, time.Now().Unix(), version),
		"models_dev_cache.json":                `{"mock": {"models": {}}}`,
		"cache/openrouter_model_metadata.json": `{"mock-model": {"context_length": 128000, "pricing": {}}}`,
	})
}

// Command prepares "hermes" or "curator" to run in the user's home.
func (u *User) Command(program string, args ...string) *exec.Cmd {
	bin := filepath.Dir(testenv.Binary(u.t))
	dir := bin
	if program == "hermes" {
		dir = filepath.Join(u.venv, "bin")
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), 5*time.Minute)
	u.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, filepath.Join(dir, program), args...)
	cmd.Dir, cmd.WaitDelay = u.Home, time.Second
	cmd.Env = append(testenv.Environ(u.Home), "HERMES_HOME="+filepath.Join(u.Home, ".hermes"),
		"PATH="+bin+string(filepath.ListSeparator)+os.Getenv("PATH"))
	return cmd
}

// Run runs a Command, which must succeed, and returns its standard output.
func (u *User) Run(program string, args ...string) string {
	u.t.Helper()
	return testenv.Output(u.t, u.Command(program, args...))
}
